"""Decides which records with the same id are the same post, whatever their order and whichever files hold them.

An id may be unique only within a file or a channel. Where several posts have one id, each gets a suffix, as in
`12~3f9a61c07be2`. References to that id go to the post of the file that makes them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from cypher.text import without_links
from ingest.readers.row_accounts import digest

ROWS_PER_BATCH = 50_000
TIME_UNITS = (86_400_000, 60_000, 1000, 1)  # a source may give only the day, the minute or the second
START_COMPARED = 20  # characters, since tools cut and rewrite a post's text in many ways

# A short number in a table, perhaps after a word, may be a row's number or a channel's own count.
# Records of format 2 do not say whether they are from a table.
_IS_LOCAL = r"(from_table IS NOT false AND regexp_full_match(id, '([a-z]\w*:)?[A-Za-z_-]*\d{1,9}'))"
_NAMED_BY = "CASE WHEN is_handle({0}) THEN 'handle' WHEN {0} LIKE 'name:%' THEN 'name' WHEN {0} <> '' THEN 'id' END"
_KEY = "hash(author, text, created_at)"
_NAMES_AND_MARKS = re.compile(r"^RT |@\w+|\W")


class Copy(NamedTuple):
    """What one record says of a post. One without `text` is a stub, which only says that the post exists."""

    id: str
    file: str
    key: int
    is_local: bool
    account: str | None  # the author, by id where that is known
    account_spelling: str | None  # id, handle or name
    author_spelling: str | None  # as the record has it
    text: str | None
    time: int | None

    @property
    def words(self) -> str:
        """Without links, which one tool shortens and another expands."""
        text = self.text or ""
        return " ".join(without_links(text).split()) or text.strip()

    @property
    def is_partial(self) -> bool:
        return not self.text or self.words.endswith(("…", "..."))


class Renaming(NamedTuple):
    """The new id of a file's copies with this `key`. Without a key, that of its stubs and references."""

    id: str
    file: str
    key: int | None
    account: str | None
    new_id: str


_RENAMINGS = pa.schema([(name, pa.uint64() if name == "key" else pa.string()) for name in Renaming._fields])


def find_contested(db: DuckDBPyConnection, rows: str) -> None:
    """The table `contested`: the ids that may be those of several posts. Only these are looked at closely."""
    db.execute(f"""
        CREATE TABLE contested AS
        SELECT id FROM {rows} WHERE text IS NOT NULL
        GROUP BY id, {_NAMED_BY.format("author")} HAVING min(hash(author)) <> max(hash(author))
        UNION SELECT id FROM {rows} WHERE id IN (SELECT id FROM {rows} WHERE {_IS_LOCAL}) GROUP BY id
        HAVING min(author) <> max(author)
            OR min({_KEY}) FILTER (text IS NOT NULL) <> max({_KEY}) FILTER (text IS NOT NULL)
    """)


def tell_apart(db: DuckDBPyConnection, x: str, rows: str) -> None:
    """The table `<x>_renamings`, for the contested ids in `rows`. It needs `<x>_holders`."""
    db.from_arrow(_RENAMINGS.empty_table()).create(f"{x}_renamings")
    if not db.execute("FROM contested LIMIT 1").fetchall():
        return
    batches = db.execute(f"""
        SELECT DISTINCT id, file, {_KEY}, {_IS_LOCAL}, coalesce(holder, author) AS account,
               {_NAMED_BY.format("account")}, {_NAMED_BY.format("author")}, text, created_at
        FROM (FROM {rows} SEMI JOIN contested USING (id))
        LEFT JOIN (SELECT handle, id AS holder FROM {x}_holders) ON handle = author ORDER BY id
    """)
    copies = (Copy(*row) for batch in iter(lambda: batches.fetchmany(ROWS_PER_BATCH), []) for row in batch)
    found = (each for _, same_id in groupby(copies, lambda copy: copy.id) for each in _renamings(list(same_id)))
    with db.cursor() as writer:
        while batch := list(islice(found, ROWS_PER_BATCH)):
            writer.from_arrow(pa.table(list(zip(*batch, strict=True)), _RENAMINGS)).insert_into(f"{x}_renamings")


def renamed(db: DuckDBPyConnection, x: str, rows: str) -> str:
    """`rows` of posts, with the ids and references that `<x>_renamings` gives them."""
    if not db.execute(f"FROM {x}_renamings LIMIT 1").fetchall():
        return f"(SELECT * EXCLUDE (file) FROM {rows})"
    targets = f"(FROM {x}_renamings WHERE key IS NULL)"
    kinds = ("reply", "quote", "retweet")
    return f"""(
        SELECT p.* EXCLUDE (file, key) REPLACE (
            coalesce(copy.new_id, stub.new_id, p.id) AS id,
            if(stub.new_id IS NULL, p.author, stub.account) AS author,
            coalesce(own.new_id, reply.new_id, reply_id) AS reply_id,
            coalesce(quote.new_id, quote_id) AS quote_id, coalesce(retweet.new_id, retweet_id) AS retweet_id)
        FROM (SELECT *, {_KEY} AS key FROM {rows}) p
        LEFT JOIN {x}_renamings copy ON copy.id = p.id AND copy.file = p.file AND copy.key = p.key
        LEFT JOIN {targets} stub ON stub.id = if(p.text IS NULL, p.id, NULL) AND stub.file = p.file
        {" ".join(f"LEFT JOIN {targets} {k} ON {k}.id = {k}_id AND {k}.file = p.file" for k in kinds)}
        -- Where one file holds several channels, a message answers one of its own channel.
        LEFT JOIN {x}_holders holder ON holder.handle = p.author
        LEFT JOIN (
            SELECT id, file, account, min(new_id) AS new_id FROM {x}_renamings WHERE key IS NOT NULL
            GROUP BY ALL HAVING min(new_id) = max(new_id)
        ) own ON own.id = reply_id AND own.file = p.file AND own.account = coalesce(holder.id, p.author)
    )"""


def told_apart(db: DuckDBPyConnection, x: str, rows: str) -> str:
    """`rows` with an id of its own for each post. It needs `<x>_holders`."""
    find_contested(db, rows)
    tell_apart(db, x, rows)
    return renamed(db, x, rows)


def _renamings(records: list[Copy]) -> Iterator[Renaming]:
    """For all the records of one id."""
    id, is_local = records[0].id, any(each.is_local for each in records)
    found = _posts([each for each in records if each.text is not None], is_local)
    if not found and not (
        is_local and any(_authors_differ(*pair) for pair in pairwise(sorted(records, key=_completeness)))
    ):
        return
    named: dict[str, list[Copy]] = defaultdict(list)
    for post in found:
        named[id if len(found) == 1 else _suffixed(id, post[0].account, post[0].text, post[0].time)] += post
    in_file: dict[str, dict[str, list[Copy]]] = defaultdict(dict)
    for new_id, post in named.items():
        for copy in post:
            in_file[copy.file][new_id] = post
            if new_id != id:
                yield Renaming(id, copy.file, copy.key, copy.account, new_id)
    stubs = sorted((each for each in records if each.text is None), key=lambda stub: stub.file)
    for file, of_file in groupby(stubs, lambda stub: stub.file):
        authors = {stub.account: stub for stub in of_file if stub.account}
        candidates = in_file[file] or named
        if len(candidates) > 1 or (is_local and not in_file[file]):
            candidates = {
                new_id: post
                for new_id, post in candidates.items()
                if not any(_authors_differ(stub, copy) for stub in authors.values() for copy in post)
            }
        if len(candidates) != 1:  # the file points to a post that no file holds, or it is unknown to which
            account = next(iter(authors)) if len(authors) == 1 else None
            yield Renaming(id, file, None, account, _suffixed(id, account))
        elif id not in candidates:
            yield Renaming(id, file, None, None, next(iter(candidates)))


def _suffixed(id: str, *told_apart_by: object) -> str:
    return f"{id}~{digest(' '.join(map(str, told_apart_by)))[:12]}"


def _posts(copies: list[Copy], is_local: bool) -> list[list[Copy]]:
    """Group copies into posts. The most complete come first, and each other copy joins the one post that it fits."""
    copies.sort(key=_completeness)
    found: list[list[Copy]] = []
    for block in _blocks(copies) if is_local else [copies]:
        posts: list[list[Copy]] = []
        for _, group in groupby(block, _completeness):
            first, *_ = alike = list(group)
            fitting = [post for post in posts if all(_may_be_one(first, other, is_local) for other in post)]
            if len(fitting) == 1:
                fitting[0] += alike
            else:
                posts.append(alike)
        found += posts
    return found


def _completeness(copy: Copy) -> tuple[object, ...]:
    lacks = (copy.is_partial, copy.account_spelling or "~", -len(copy.words), _unit(copy.time))
    return (*lacks, copy.account or "", copy.text or "", copy.time or 0, copy.author_spelling or "")


def _blocks(copies: Sequence[Copy]) -> Iterable[list[Copy]]:
    """Groups outside which no two copies can be one post. They avoid comparing all pairs of a common row number."""
    by_account = len({copy.account_spelling for copy in copies}) == 1
    by_words = not any(copy.is_partial for copy in copies)
    blocks = defaultdict(list)
    for copy in copies:
        blocks[by_account and copy.account, by_words and copy.words].append(copy)
    return blocks.values()


def _may_be_one(a: Copy, b: Copy, is_local: bool) -> bool:
    if is_local:  # the id proves nothing, so all else must agree
        return not _authors_differ(a, b) and _words_agree(a, b) and _times_agree(a.time, b.time)
    if a.account == b.account or a.author_spelling != b.author_spelling:
        return True
    # Two author ids mean two posts. A handle or name may have changed, so there the text decides.
    starts = (_NAMES_AND_MARKS.sub("", without_links(copy.text or ""))[:START_COMPARED] for copy in (a, b))
    shorter, longer = sorted(starts, key=len)
    return a.author_spelling != "id" and longer.startswith(shorter)


def _authors_differ(a: Copy, b: Copy) -> bool:
    """An id and a handle that no profile ties together may well be the same account."""
    return a.account != b.account and a.account_spelling == b.account_spelling


def _words_agree(a: Copy, b: Copy) -> bool:
    return a.words == b.words or any(
        part.is_partial and whole.words.startswith(part.words.rstrip("…. ")) for part, whole in ((a, b), (b, a))
    )


def _times_agree(a: int | None, b: int | None) -> bool:
    unit = max(_unit(a), _unit(b))
    return a is None or b is None or a // unit == b // unit


def _unit(time: int | None) -> int:
    """The coarsest unit in which the time may have been given."""
    return TIME_UNITS[0] + 1 if time is None else next(unit for unit in TIME_UNITS if time % unit == 0)
