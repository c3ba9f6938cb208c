"""Joins the messages that are one post on Telegram, once all chunks of a file have been parsed.

Telegram keeps each picture of an album as a message of its own. The post gets the id of the first, and replies to
later parts and forwards of them lead to it. A comment answers the copy of a post in its channel's group, and is led
to the post itself.
"""

from pathlib import Path

import duckdb
import pyarrow.compute as pc
import pyarrow.parquet as pq

_LISTS = ("mentions", "hashtags", "urls", "pages", "items")
_OF_ALL_PARTS = ("text", "retweet_id", "version", "reply_count", "reply_id", *_LISTS)

_IS_MARK = "^(album|maybe-album|copy):"

# The readers mark a message with an item. `album:` names its album, and `copy:` the id of its copy. Desktop does not
# mark albums, so `maybe-album:` names only the sender. There an album is a run of messages, each within a second of the
# last, with one caption at most.
_PARTS = """
    CREATE TEMP TABLE parts AS
    WITH marked AS (
        SELECT id, min(items[1]) || '/' || split_part(id, '/', 1) AS mark,
               min(created_at) AS time, bool_or(text <> '') AS has_caption,
               CAST(split_part(id, '/', -1) AS BIGINT) AS number, min(retweet_id) AS original
        FROM posts WHERE regexp_matches(items[1], '^(maybe-)?album:')
                     AND regexp_matches(id, '^telegram:.*/-?\\d{1,18}$')
        GROUP BY id
    ), steps AS (
        SELECT *, mark LIKE 'maybe-album:%' AND NOT coalesce(
            number - lag(number) OVER by_number = 1 AND time - lag(time) OVER by_number <= 1000, false) AS begins
        FROM marked WINDOW by_number AS (PARTITION BY mark ORDER BY number)
    ), runs AS (
        SELECT *, count(*) FILTER (begins) OVER (PARTITION BY mark ORDER BY number) AS run FROM steps
    ), albums AS (
        SELECT *, greatest(1, count(*) FILTER (has_caption AND mark LIKE 'maybe-album:%')
                              OVER (PARTITION BY mark, run ORDER BY number)) AS caption
        FROM runs
    )
    SELECT id, number, original, arg_min(id, number) OVER album AS album_id,
           -- Without the original's number, only the caption tells which post was forwarded.
           arg_min(original, (original NOT LIKE 'stub:text:%', number)) OVER album AS album_original
    FROM albums WINDOW album AS (PARTITION BY mark, run, caption)
"""
_MOVES = """
    CREATE TEMP TABLE moves AS SELECT was, min(now) AS now FROM (
        SELECT id AS was, album_id AS now FROM parts
        UNION SELECT original, album_original FROM parts WHERE original NOT IN (SELECT id FROM parts)
        UNION SELECT items[-1][6:], coalesce(album_id, id) FROM posts LEFT JOIN parts USING (id)
        WHERE items[-1] LIKE 'copy:telegram:%'
    ) WHERE was <> now GROUP BY was
"""
_JOINED = f"""
    WITH own AS (
        SELECT DISTINCT ON (id) posts.*, album_id, album_original, number FROM posts JOIN parts USING (id)
        WHERE collected AND album_id IN (SELECT album_id FROM parts WHERE id <> album_id)
        ORDER BY id, version DESC NULLS LAST, text
    ), whole AS (
        SELECT album_id AS id, any_value(album_original) AS retweet_id, max(version) AS version,
               coalesce(string_agg(nullif(text, ''), E'\\n\\n' ORDER BY number), '') AS text,
               max(reply_count) AS reply_count, min(reply_id) AS reply_id,
               {", ".join(f"flatten(list({name} ORDER BY number)) AS {name}" for name in _LISTS)}
        FROM own GROUP BY album_id
    ), joined AS (
        SELECT own.* EXCLUDE (album_id, album_original, number) REPLACE (
            {", ".join(f"whole.{n} AS {n}" for n in _OF_ALL_PARTS)},
            if(whole.retweet_id IS NULL, own.retweet_author, NULL) AS retweet_author)
        FROM own JOIN whole USING (id)
        UNION ALL SELECT * FROM posts
        WHERE NOT if(collected, id IN (SELECT id FROM own), id IN (SELECT was FROM moves))
    )
    SELECT joined.* REPLACE (
        coalesce(reply.now, reply_id) AS reply_id, coalesce(retweet.now, retweet_id) AS retweet_id,
        list_filter(items, lambda item: NOT (regexp_matches(item, '{_IS_MARK}') AND id LIKE 'telegram:%')) AS items)
    FROM joined LEFT JOIN moves reply ON reply.was = reply_id LEFT JOIN moves retweet ON retweet.was = retweet_id
"""
# The first part of a forwarded album may be named nowhere else.
_WITH_TARGETS = f"""
    {_JOINED} UNION ALL BY NAME
    SELECT DISTINCT now AS id, author, false AS collected FROM posts JOIN moves ON was = id WHERE NOT collected
"""


def join(folder: Path) -> int:
    """Rewrite the posts in a folder of records. Returns how many messages became part of another."""
    parts = sorted(folder.glob("posts-*.parquet"))
    items = (pc.list_flatten(pq.ParquetFile(part).read(["items"])["items"]) for part in parts)
    if not any(pc.any(pc.match_substring_regex(some, _IS_MARK)).as_py() for some in items):
        return 0
    joined = folder / "joined.tmp"
    config = {"temp_directory": str(folder / "spill"), "memory_limit": "2GB", "autoinstall_known_extensions": "false"}
    with duckdb.connect(config=config) as db:  # type: ignore[arg-type]
        db.execute("SET enable_progress_bar = false")
        db.read_parquet(list(map(str, parts)), hive_partitioning=False).create_view("posts")
        db.execute(f"{_PARTS}; {_MOVES}")
        db.sql(_WITH_TARGETS).write_parquet(str(joined), compression="zstd")
        [(count,)] = db.execute("SELECT count(*) FROM parts WHERE id <> album_id").fetchall()
    for part in parts:
        part.unlink()
    joined.rename(parts[0])
    return count
