"""Takes forgotten accounts and their posts out of records. The project knows them by hashes only."""

import csv
import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, tee
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cypher.project import Project
from ingest import store
from ingest.fields import entities
from ingest.parse import rejects
from ingest.store import merge

_ACCOUNTS = ("account", "follower", "followee", "author", "reply_author", "quote_author", "retweet_author")
_POSTS = ("reply_id", "quote_id", "retweet_id")
_FIND = """
    CREATE TABLE seen AS SELECT DISTINCT id, handle_of(id, screen_name) AS handle FROM new_profiles;
    CREATE TABLE accounts AS
    SELECT id FROM (
        SELECT unnest([id, handle]) AS id FROM seen
        UNION SELECT unnest([author, reply_author, quote_author, retweet_author]) FROM new_posts
        UNION SELECT unnest(mentions) FROM new_posts
        UNION SELECT unnest([follower, followee]) FROM new_follows UNION SELECT account FROM new_labels
    ) WHERE sha256(id) IN (FROM hashes)
    UNION SELECT id FROM seen WHERE sha256('holder of ' || handle) IN (FROM hashes);
    -- A handle that another account has also held is not this one's to take.
    INSERT INTO accounts SELECT handle FROM new_holders WHERE id IN (FROM accounts);

    CREATE TABLE posts AS
    SELECT DISTINCT id FROM new_posts WHERE author IN (FROM accounts) OR sha256('post ' || id) IN (FROM hashes);
    INSERT INTO posts SELECT id FROM new_posts WHERE retweet_id IN (FROM posts) OR retweet_author IN (FROM accounts)
    OR (retweet_id IS NOT NULL AND lower(regexp_extract(text, '^RT (@\\w+)', 1)) IN (FROM accounts));
"""


def hashed(name: str) -> str:
    """`name` is an account, `post <id>`, or `holder of <@handle>` where that is all that is known of an account."""
    return hashlib.sha256(name.encode()).hexdigest()


def remembered(project: Project) -> set[str]:
    with project.database() as db:
        return {each for (each,) in db.execute("SELECT hash FROM forgotten")}


@dataclass(frozen=True)
class Gone:
    accounts: set[str]  # ids and handles
    posts: set[str]  # theirs, and retweets of those
    hashes: set[str]

    def is_named_in(self, text: str) -> bool:
        words = {
            word.removeprefix("u") if word[1:].isdigit() else word
            for word in re.findall(r"(?<![\w.:])[\w.:]*\w", text) + re.findall(r"\w+", text)
        }
        # Another platform's id stands without its prefix in a rejected record or a file's name.
        return any(
            hashed(form) in self.hashes
            for word in words
            for form in (word, f"@{word.lower()}", f"post {word}", f"bare {word.lower()}")
        )

    def redacted(self, path: str) -> str:
        """People name a timeline's file after its account. Very short words are more likely to mean something else."""
        start, name = re.findall(r"(.*[/\\]|)(.*)", path, re.DOTALL)[0]
        for word in (r"\w{4,}", r"[^\W_]{4,}"):
            name = re.sub(word, lambda found: "forgotten" if self.is_named_in(found[0]) else found[0], name)
        return start + name


def find(project: Project, hashes: set[str], folders: Sequence[Path]) -> Gone:
    """What the records in `folders` hold of the accounts and posts with these hashes."""
    with store.engine(project) as (db, _):
        store.attach(db, project, "new", folders)
        db.register("hashes", pa.table({"hash": pa.array(hashes, pa.string())}))
        merge.holders(db, "new")
        db.execute(_FIND)
        accounts, posts = ({id for (id,) in db.execute(f"FROM {name}").fetchall()} for name in ("accounts", "posts"))
    bare = (f"bare {found[1].lower()}" for id in accounts if (found := re.fullmatch(r"[a-z0-9_]+:@?(\w{4,})", id)))
    return Gone(accounts, posts, hashes | set(map(hashed, [*accounts, *bare, *(f"post {id}" for id in posts)])))


def clean(folder: Path, gone: Gone, out: Path, changed: Path) -> tuple[int, bool]:
    """Write the files to `out` without `gone`, and the records that differ to `changed`.

    Returns their number, and whether the rejects named someone forgotten.
    """
    sets = {name: pa.array(getattr(gone, name), pa.string()) for name in ("accounts", "posts")}
    count, suspect = 0, _is_in_rejects(folder, gone)
    for each in (out, changed):
        shutil.rmtree(each, ignore_errors=True)
        each.mkdir()
    for path in sorted(folder.iterdir()):
        if path.suffix != ".parquet":
            copy_without(path, gone, out / gone.redacted(path.name), suspect)
            continue
        table = pq.read_table(path)
        touched = _touched(table, **sets)
        if not pc.any(touched).as_py():
            shutil.copyfile(path, out / path.name)
            continue
        before = table.filter(touched)
        after = [_without(row, gone) for row in before.to_pylist() if "mentions" in row and row["id"] not in gone.posts]
        rest = pa.concat_tables([table.filter(pc.invert(touched)), pa.Table.from_pylist(after, table.schema)])
        pq.write_table(rest, out / path.name, compression="zstd")
        pq.write_table(before, changed / path.name)
        count += len(before)
    return count, suspect


def _touched(table: pa.Table, accounts: pa.Array, posts: pa.Array) -> pa.Array:
    is_posts = "mentions" in table.schema.names
    wanted = dict.fromkeys(_ACCOUNTS, accounts) | dict.fromkeys(_POSTS, posts) | {"id": posts if is_posts else accounts}
    marks = [pc.is_in(table[name], among) for name, among in wanted.items() if name in table.schema.names]
    for name, among in (("mentions", accounts), ("urls", posts)) if is_posts else ():
        lists = table[name].combine_chunks()
        items = pc.list_flatten(lists)
        items = pc.replace_substring_regex(items, r".*/status(?:es)?/(\d+).*", r"\1") if name == "urls" else items
        rows = pc.list_parent_indices(lists).filter(pc.is_in(items, among))
        marks.append(pc.is_in(pa.array(range(len(table)), pa.int64()), rows))
    return reduce(pc.or_, marks)


def _without(post: dict[str, Any], gone: Gone) -> dict[str, Any]:
    """Someone else's post keeps its words, and loses its references."""
    post |= {
        name: None
        for name in post
        if name in (*_ACCOUNTS, *_POSTS) and (post[name] in gone.accounts or post[name] in gone.posts)
    }
    post["mentions"] = post["mentions"] and [each for each in post["mentions"] if each not in gone.accounts]
    kept = [at for at, url in enumerate(post["urls"] or ()) if entities.link(url)[1] not in gone.posts]
    for name in ("urls", "pages"):
        post[name] = post[name] and [post[name][at] for at in kept]
    return post


def _is_in_rejects(folder: Path, gone: Gone) -> bool:
    for path in (path for path in folder.glob("*") if path.suffix != ".parquet"):
        with path.open(encoding="utf-8", errors="surrogateescape") as lines:
            if any(map(gone.is_named_in, lines)):
                return True
    return False


def unquoted(reason: str) -> str:
    """A reason may quote a record without naming its author, so a file with a forgotten one loses its quotations."""
    return re.sub(r"""(?<!\w)['"].*['"]""", "a value", reason)


def copy_without(path: Path, gone: Gone, out: Path, suspect: bool = False) -> None:
    """Nobody knows what is what in a rejected record or a user's table, so a row goes if it has the id or handle."""
    how: dict[str, Any] = {"encoding": "utf-8", "errors": "surrogateescape", "newline": ""}
    with path.open(**how) as old, out.open("w", **how) as new:
        if path.suffix == ".csv":
            lines, raw = tee(old)  # the rows that stay keep their bytes, whatever their delimiter
            rows, done = csv.reader(lines), 0
            for _ in rows:
                row, done = "".join(islice(raw, rows.line_num - done)), rows.line_num
                new.write(row if not new.tell() or not gone.is_named_in(row) else "")
        elif path.name == rejects.REASONS and suspect:
            for row in (row for row in map(json.loads, old) if not gone.is_named_in(row["reason"])):
                new.write(
                    json.dumps(row | {"file": gone.redacted(row["file"]), "reason": unquoted(row["reason"])}) + "\n"
                )
        else:
            new.writelines(line for line in old if not gone.is_named_in(line))


def keep_out(project: Project, folders: Iterable[Path]) -> dict[Path, tuple[int, bool]]:
    """Clean records that are about to be loaded, in place. Returns what `clean` does, for each folder."""
    folders, hashes = list(folders), remembered(project)
    if not hashes or not folders:
        return {}
    gone, found = find(project, hashes, folders), {}
    for folder in folders:
        found[folder] = clean(folder, gone, out := folder.with_suffix(".new"), folder.with_suffix(".changed"))
        shutil.rmtree(folder)
        out.rename(folder)
    return found
