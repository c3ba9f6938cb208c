"""Removes forgotten accounts and their posts from records. The project knows those accounts only by hashes."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from cypher.account_links import MAY_LINK
from cypher.project import Project, hashes
from cypher.project.hashes import Hashes
from ingest import store
from ingest.readers import platforms
from ingest.store import edges, merge
from ingest.undo import tables
from ingest.undo.gone import Gone

_ACCOUNTS = ("account", "target", "follower", "followee", "author", "reply_author", "quote_author", "retweet_author")
_POSTS = ("reply_id", "quote_id", "retweet_id")
_TEXTS = ("text", "description", "location", "url")  # the fields in which a link may stand
_VIEWS = rf"""
    -- A reply or a quote may not say who wrote its target. On some platforms, the target's id does.
    CREATE TABLE authors_by_id AS
    SELECT id, regexp_extract(id, if(id LIKE 'at://%', '^at://([^/]+)', '^(?:made:)?(.+)/'), 1) AS author
    FROM new_posts WHERE contains(id, '/') GROUP BY id HAVING count(new_posts.author) = 0;
    CREATE VIEW referenced AS
    SELECT unnest([author, reply_author, quote_author, retweet_author]) AS id FROM new_posts
    UNION SELECT unnest(mentions) FROM new_posts UNION SELECT author FROM authors_by_id
    UNION SELECT unnest([follower, followee]) FROM new_follows UNION SELECT account FROM new_labels
    UNION {edges.NAMED.format("new")};
"""
_ACCOUNTS_FOUND = f"""
    CREATE TABLE seen AS SELECT DISTINCT id, handle_of(id, screen_name) AS handle FROM new_profiles;
    CREATE TABLE accounts AS
    SELECT id FROM (SELECT unnest([id, handle]) AS id FROM seen UNION FROM referenced) WHERE is_hashed(id)
    UNION SELECT id FROM seen WHERE is_hashed('holder of ' || handle);
    -- A handle that another account has also held is not this one's to take.
    INSERT INTO accounts SELECT handle FROM new_holders WHERE id IN (FROM accounts);
    -- A list of edges or of features may give a handle without its @.
    INSERT INTO accounts SELECT name
    FROM (SELECT name, {edges.AS_HANDLE.format("name")} AS handle FROM ({edges.NAMED.format("new")}))
    WHERE {edges.MAY_BE_HANDLE.format("name")} AND (handle IN (FROM accounts) OR is_hashed(handle))
      AND name NOT IN (SELECT id FROM seen);
"""
_TELEGRAM_NAMES = """
    SELECT name, bool_and(id IN (FROM accounts)) FROM (SELECT DISTINCT id, trim(name) AS name FROM new_profiles)
    WHERE id LIKE 'telegram:%' AND name != '' GROUP BY name HAVING bool_or(id IN (FROM accounts))
"""
_MAY_BE_ROW_NUMBER = r"([a-z]\w*:)?[A-Za-z_-]*\d{1,8}"  # so another account's post may have the same id
_WITHOUT_OTHERS = f"""
    DELETE FROM posts WHERE regexp_full_match(id, '{_MAY_BE_ROW_NUMBER}') AND NOT is_hashed('post ' || id) AND id IN (
        SELECT id FROM new_posts WHERE text IS NOT NULL AND author IS NOT NULL AND author NOT IN (FROM accounts)
        AND NOT is_retweet(retweet_id, retweet_author, text));
"""
_POSTS_FOUND = rf"""
    CREATE TABLE posts AS
    SELECT id FROM new_posts WHERE author IN (FROM accounts) OR is_hashed('post ' || id) OR is_hashed('own ' || id)
    UNION SELECT id FROM authors_by_id WHERE author IN (FROM accounts);
    CREATE MACRO is_retweet(original, original_author, words) AS coalesce(
        original IN (FROM posts) OR original_author IN (FROM accounts)
        OR (original IS NOT NULL AND lower(regexp_extract(words, '^RT (@\w+)', 1)) IN (FROM accounts)), false);
    {_WITHOUT_OTHERS}
    INSERT INTO posts SELECT id FROM new_posts WHERE is_retweet(retweet_id, retweet_author, text);
    {_WITHOUT_OTHERS}
    -- The unknown original of a retweet without words is named after the retweet.
    INSERT INTO posts SELECT id FROM new_posts
    WHERE id IN (SELECT 'stub:' || id || ':' || unnest(['retweet', 'reply', 'quote']) FROM posts);
    CREATE TABLE shared_ids AS SELECT id FROM new_posts WHERE author IN (FROM accounts) EXCEPT FROM posts;
"""


@contextmanager
def records(project: Project, folders: Sequence[Path]) -> Iterator[DuckDBPyConnection]:
    """The records in `folders`, and the view `referenced` of the accounts that they name outside profiles."""
    with store.engine(project) as (db, _):
        store.attach(db, project, "new", folders)
        db.execute(_VIEWS)
        yield db


def find(db: DuckDBPyConnection, known: Hashes) -> Gone:
    """What the `records` hold of the accounts and posts with these hashes."""
    db.register("hashes", pa.table({"hash": pa.array(known.rows, pa.string())}))
    db.execute(f"CREATE MACRO is_hashed(name) AS {known.as_sql('name', 'hashes')}")
    merge.holders(db, "new")
    db.execute(_ACCOUNTS_FOUND)
    own_names = [id for id, is_own in ids_by_name(db).items() if is_own]
    db.execute("INSERT INTO accounts SELECT unnest(?::TEXT[])", [own_names])
    db.execute(_POSTS_FOUND)
    found_in = ("accounts", "posts", "shared_ids")
    accounts, posts, shared = ({id for (id,) in db.execute(f"FROM {name}").fetchall()} for name in found_in)
    prefixed = (re.fullmatch(r"(?:name:)?[a-z0-9_]+:@?(.{4,})", id) for id in accounts)
    bare = (f"bare {unquote(found[1]).lower()}" for found in prefixed if found)
    own = (f"{'own' if re.fullmatch(_MAY_BE_ROW_NUMBER, id) else 'post'} {id}" for id in posts)
    return Gone(accounts, posts, known.adding([*accounts, *bare, *own]), frozenset(shared))


def ids_by_name(db: DuckDBPyConnection) -> dict[str, bool]:
    """Telegram's forwards may give their source by its display name alone, which makes an account of that name.

    After `find`: such ids for the accounts that it found, and for each whether no other account has had that name.
    """
    rows = db.execute(_TELEGRAM_NAMES).fetchall()
    return {platforms.scoped("telegram", platforms.by_name(name)): is_own for name, is_own in rows}


def clean(folder: Path, gone: Gone, out: Path, changed: Path) -> tuple[int, bool]:
    """Write the files to `out` without `gone`, and the records that differ to `changed`.

    Returns their number, and whether the rejects named someone forgotten.
    """
    gone = replace(gone, posts=gone.posts | _own_in(folder, gone)) if gone.shared_ids else gone
    sets = {name: pa.array(getattr(gone, name), pa.string()) for name in ("accounts", "posts")}
    count, suspect = 0, _is_in_rejects(folder, gone)
    for each in (out, changed):
        shutil.rmtree(each, ignore_errors=True)
        each.mkdir()
    for path in sorted(folder.iterdir()):
        if path.suffix != ".parquet":
            tables.copy_without(path, gone, out / gone.redacted(path.name), suspect=suspect)
            continue
        table = pq.read_table(path)
        touched = _touched(table, gone, **sets)
        if not pc.any(touched).as_py():
            shutil.copyfile(path, out / path.name)
            continue
        before = table.filter(touched)
        after = [_without(row, gone) for row in before.to_pylist() if _stays(row, gone)]
        rest = pa.concat_tables([table.filter(pc.invert(touched)), pa.Table.from_pylist(after, table.schema)])
        pq.write_table(rest, out / path.name, compression="zstd")
        pq.write_table(before, changed / path.name)
        count += len(before)
    return count, suspect


def _own_in(folder: Path, gone: Gone) -> set[str]:
    """The `shared_ids` that in this file are those of forgotten accounts' posts alone."""
    own, others = set[str](), set[str]()
    for path in folder.glob("posts-*"):
        table = pq.read_table(path, columns=["id", "author"])
        for post in table.filter(pc.is_in(table["id"], pa.array(gone.shared_ids, pa.string()))).to_pylist():
            if post["author"]:
                (own if post["author"] in gone.accounts else others).add(post["id"])
    return own - others


def _stays(record: dict[str, Any], gone: Gone) -> bool:
    """Of the records that name someone forgotten, only others' posts and profiles stay."""
    if "mentions" not in record:
        return "id" in record and record["id"] not in gone.accounts
    return gone.posts.isdisjoint((record["id"], record["retweet_id"])) and gone.accounts.isdisjoint(
        (record["author"], record["retweet_author"])
    )


def _touched(table: pa.Table, gone: Gone, accounts: pa.Array, posts: pa.Array) -> pa.Array:
    fields = table.schema.names
    is_posts = "mentions" in fields
    wanted = dict.fromkeys(_ACCOUNTS, accounts) | dict.fromkeys(_POSTS, posts) | {"id": posts if is_posts else accounts}
    for name in (name for name in _TEXTS if name in fields):
        wanted[name] = _linking(table[name], lambda text: gone.without_links(text) != text)
    marks = [pc.is_in(table[name], among) for name, among in wanted.items() if name in fields]
    for name in ("mentions", "urls") if is_posts else ():
        lists = table[name].combine_chunks()
        items = pc.list_flatten(lists)
        among = _linking(items, gone.is_linked_by) if name == "urls" else accounts
        rows = pc.list_parent_indices(lists).filter(pc.is_in(items, among))
        marks.append(pc.is_in(pa.array(range(len(table)), pa.int64()), rows))
    return reduce(pc.or_, marks)


def _linking(texts: pa.Array, test: Callable[[str], bool]) -> pa.Array:
    """The texts that pass `test`. Arrow first rules out the many that link to no account at all."""
    likely = pc.unique(texts.filter(pc.match_substring_regex(texts, MAY_LINK)))
    return pa.array(list(filter(test, likely.to_pylist())), pa.string())


def _without(record: dict[str, Any], gone: Gone) -> dict[str, Any]:
    """Someone else's post or profile keeps its words, and loses its references and links."""
    for name, value in record.items():
        if name in (*_ACCOUNTS, *_POSTS) and (value in gone.accounts or value in gone.posts):
            record[name] = None
        elif name in _TEXTS and value:
            record[name] = gone.without_links(value)
    if "mentions" in record:
        record["mentions"] = record["mentions"] and [each for each in record["mentions"] if each not in gone.accounts]
        kept = [at for at, url in enumerate(record["urls"] or ()) if not gone.is_linked_by(url)]
        for name in ("urls", "pages"):
            record[name] = record[name] and [record[name][at] for at in kept]
    return record


def _is_in_rejects(folder: Path, gone: Gone) -> bool:
    for path in (path for path in folder.glob("*") if path.suffix != ".parquet"):
        with path.open(encoding="utf-8", errors="surrogateescape") as lines:
            if any(map(gone.is_named_in, lines)):
                return True
    return False


def keep_out(project: Project, folders: Iterable[Path]) -> dict[Path, tuple[int, bool]]:
    """Clean records that are about to be loaded, in place. Returns what `clean` does, for each folder."""
    folders, known, found = list(folders), hashes.read(project), {}
    if not known or not folders:
        return {}
    with records(project, folders) as db:
        gone = find(db, known)
    for folder in folders:
        found[folder] = clean(folder, gone, out := folder.with_suffix(".new"), folder.with_suffix(".changed"))
        shutil.rmtree(folder)
        out.rename(folder)
    return found
