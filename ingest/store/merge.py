"""Merges records into the graph's tables, in DuckDB. No rule here depends on the order of the records.

A merge named `x` makes a table for each kind of node (`x_User`, ...) and of relationship (`x_rel_POSTED`, ...).
"""

from collections.abc import Sequence
from itertools import product

from duckdb import DuckDBPyConnection

from cypher.links import SHORTENERS
from cypher.output.progress import Advance, no_progress, share_of
from cypher.project import Project
from ingest import store
from ingest.records import Profile
from ingest.store import edges, identity

PROFILE_FIELDS = Profile._fields[3:]
POST_FIELDS = (
    "created_at",
    "lang",
    "source",
    "retweet_count",
    "favorite_count",
    "reply_count",
    "quote_count",
    "promoted",
    "indexed_at",
)
SIDES = ("old", "new")
TARGETS = {"reply": "REPLIES_TO", "quote": "QUOTES", "retweet": "RETWEETS"}

# A record without a time is older than any with one.
AGE = "coalesce(observed_at, -1)"
# Of profiles that differ only in time, only the newest is needed.
_LATEST = (
    "SELECT id, has_profile, max(observed_at) AS observed_at, " + ", ".join(PROFILE_FIELDS) + " FROM {} GROUP BY ALL"
)
_ADDRESSES = "SELECT DISTINCT * FROM (SELECT unnest(pages) AS page, unnest(urls) AS url FROM {}) WHERE {}"


def merge_all(db: DuckDBPyConnection, project: Project, digests: Sequence[str], advance: Advance = no_progress) -> None:
    """The whole graph, as the merge `new`. Progress totals 1."""
    db.execute("SET preserve_insertion_order = false")
    store.attach(db, project, "new", digests)
    holders(db, "new")
    edges.merge(db, "new")
    _run(
        db,
        [
            _follows("new"),
            _tweets("new", identity.told_apart(db, "new", "new_posts")),
            _users("new", "true"),
            _urls("new", "page_id IN (SELECT target FROM new_rel_LINKS_TO)"),
        ],
        advance,
        1,
    )


def merge_changes(
    db: DuckDBPyConnection,
    project: Project,
    old: Sequence[str],
    new: Sequence[str],
    changed: Sequence[str],
    advance: Advance = no_progress,
    old_is_told_apart: bool = True,
) -> None:
    """The part of the graph that can differ between two sets of files: as it is (`old`), and as it should be (`new`).

    `changed` holds the records that come, go or are rewritten. Progress totals 1.
    `old_is_told_apart` is False for a graph of format 2, which has one post for each id.
    """
    kept = set(old) & set(new)
    sets = {"changed": set(changed), "kept": kept, "only_old": set(old) - kept, "only_new": set(new) - kept}
    for name, digests in sets.items():
        store.attach(db, project, name, sorted(digests))
    for x, table in product(SIDES, ("posts", "profiles", "follows", "edges", "features")):
        db.execute(f"CREATE VIEW {x}_{table} AS FROM kept_{table} UNION ALL FROM only_{x}_{table}")
    _run(db, [_narrowed("profiles", "names", query="SELECT DISTINCT id, screen_name FROM {}")], advance, 0.1)
    for x in SIDES:
        holders(db, x, "names")
        edges.merge(db, x)
    identity.find_contested(db, "(FROM new_posts UNION ALL FROM only_old_posts)")
    for x in SIDES:
        identity.tell_apart(db, x, f"(FROM {x}_posts WHERE {x == 'new' or old_is_told_apart})")
    db.execute(f"CREATE TABLE moved_ids AS SELECT DISTINCT id FROM {_differing('renamings')}")
    db.execute("""
        CREATE TABLE moved_handles AS
        SELECT handle, old_holders.id AS old_id, new_holders.id AS new_id
        FROM old_holders FULL JOIN new_holders USING (handle)
        WHERE old_holders.id IS DISTINCT FROM new_holders.id
    """)
    moved = db.execute("FROM moved_handles LIMIT 1").fetchall()
    any_follow = "FROM changed_follows UNION ALL FROM " + _differing("listed_follows")
    follows = "true" if moved or db.execute(f"{any_follow} LIMIT 1").fetchall() else "false"
    scripts = [_follows(x, follows) for x in SIDES]
    scripts.append("""
        CREATE TABLE same_follows AS FROM old_rel_FOLLOWS INTERSECT FROM new_rel_FOLLOWS;
        DELETE FROM old_rel_FOLLOWS WHERE (source, target) IN (FROM same_follows);
        DELETE FROM new_rel_FOLLOWS WHERE (source, target) IN (FROM same_follows);

        CREATE TABLE touched_tweets AS
        SELECT id FROM changed_posts
        -- A retweet takes its original's tags and links.
        UNION SELECT id FROM old_posts WHERE retweet_id IN (SELECT id FROM changed_posts WHERE text IS NOT NULL)
    """)
    if db.execute("FROM moved_ids LIMIT 1").fetchall():
        scripts.append("""
            INSERT INTO touched_tweets SELECT DISTINCT id
            FROM (SELECT id, unnest([id, reply_id, quote_id, retweet_id]) AS named FROM old_posts)
            WHERE named IN (FROM moved_ids)
        """)
    if moved:
        scripts.append("""
            INSERT INTO touched_tweets SELECT DISTINCT id FROM (
                SELECT id, unnest([author, reply_author, quote_author, retweet_author]) AS account FROM old_posts
                UNION ALL SELECT id, unnest(mentions) FROM old_posts
            ) WHERE account IN (SELECT handle FROM moved_handles)
        """)
    scripts.append("""
        INSERT INTO touched_tweets
        SELECT DISTINCT retweet_id
        FROM (SELECT id, retweet_id FROM new_posts UNION ALL SELECT id, retweet_id FROM changed_posts)
        WHERE retweet_id IS NOT NULL AND id IN (FROM touched_tweets)
    """)
    _run(db, scripts, advance, 0.2)
    _run(db, [_narrowed("posts", "posts", "id IN (FROM touched_tweets)")], advance, 0.2)
    copies = {x: identity.renamed(db, x, f"(FROM {x}_posts WHERE id IN (FROM touched_tweets))") for x in SIDES}
    _run(db, [_tweets(x, copies[x]) for x in SIDES], advance, 0.05)
    # Any post may hold a better address of a page than the touched ones do.
    touched = "page IN (SELECT page FROM old_addresses UNION SELECT page FROM new_addresses)"
    addresses = f"INSERT INTO new_addresses {_ADDRESSES.format('kept_posts', touched)}"
    _run(db, [addresses, *map(_urls, SIDES)], advance, 0.05)
    db.execute(f"""
        CREATE TABLE touched_users AS
        {_ends("old")} UNION {_ends("new")}
        UNION SELECT id FROM {_resolved("old", "changed_profiles", "id")}
        UNION SELECT id FROM {_resolved("new", "changed_profiles", "id")}
        UNION SELECT id FROM {_differing("listed")}
        -- A profile that is known by its handle alone moves with that.
        UNION SELECT unnest([handle, old_id, new_id]) FROM moved_handles
    """)
    with_handles = "FROM touched_users UNION SELECT handle FROM new_holders SEMI JOIN touched_users USING (id)"
    _run(db, [_narrowed("profiles", "profiles", f"id IN ({with_handles})", _LATEST)], advance, 0.2)
    _run(db, [_users(x, "id IN (FROM touched_users)") for x in SIDES], advance, 0.2)


def _differing(table: str) -> str:
    return f"((FROM old_{table} EXCEPT FROM new_{table}) UNION ALL (FROM new_{table} EXCEPT FROM old_{table}))"


def _run(db: DuckDBPyConnection, scripts: list[str], advance: Advance, share: float) -> None:
    commands = db.extract_statements(";".join(scripts))
    advance = share_of(advance, share, len(commands))
    for command in commands:
        db.execute(command)
        advance(1)


def _narrowed(table: str, name: str, scope: str = "true", query: str = "FROM {}") -> str:
    """`query` on `table`, as `old_<name>` and `new_<name>`. The files that both have are read once, for `scope`."""
    views = (
        f"CREATE OR REPLACE VIEW {x}_{name} AS FROM some_{name} UNION ALL {query.format(f'only_{x}_{table}')}"
        for x in SIDES
    )
    return ";".join([f"CREATE TABLE some_{name} AS {query.format(f'(FROM kept_{table} WHERE {scope})')}", *views])


def holders(db: DuckDBPyConnection, x: str, profiles: str = "profiles") -> None:
    """The table `<x>_holders`: each `@handle` that exactly one id has held, with that id."""
    db.execute(f"""
        CREATE TABLE {x}_holders AS
        SELECT handle_of(id, screen_name) AS handle, min(id) AS id
        FROM (SELECT DISTINCT id, screen_name FROM {x}_{profiles} WHERE screen_name IS NOT NULL) WHERE NOT is_handle(id)
        GROUP BY 1 HAVING min(id) = max(id)
    """)


def _resolved(x: str, rows: str, column: str) -> str:
    """`rows` with each `@handle` in `column` replaced by its holder, where there is just one."""
    return f"""(SELECT r.* REPLACE (coalesce(h.id, r.{column}) AS {column})
                FROM {rows} r LEFT JOIN {x}_holders h ON h.handle = r.{column})"""


def _newest(rows: str, fields: Sequence[str], age: str) -> str:
    """For each id, the newest present value of each field; ties take the greater.

    Two passes of plain `max` are several times quicker than one `arg_max` over pairs.
    """
    times = ", ".join(f"max({age}) FILTER ({field} IS NOT NULL) AS {field}_age" for field in fields)
    values = ", ".join(f"max({field}) FILTER ({age} = {field}_age) AS {field}" for field in fields)
    return f"(SELECT id, {values} FROM {rows} JOIN (SELECT id, {times} FROM {rows} GROUP BY id) USING (id) GROUP BY id)"


def _follows(x: str, scope: str = "true") -> str:
    given = f"(FROM (FROM {x}_follows UNION ALL FROM {x}_listed_follows) WHERE {scope})"
    pairs = _resolved(x, _resolved(x, given, "follower"), "followee")
    return f"""CREATE TABLE {x}_rel_FOLLOWS AS
               SELECT DISTINCT follower AS source, followee AS target FROM {pairs} WHERE follower <> followee"""


def _tweets(x: str, copies: str) -> str:
    targets = ", ".join(  # a target's own id beats one that was made for it
        f"""coalesce(max({kind}_id) FILTER ({kind}_id NOT LIKE 'stub:%'), max({kind}_id)) AS {kind}_id,
            max({kind}_author) AS {kind}_author"""
        for kind in TARGETS
    )
    to_targets = (
        f"CREATE TABLE {x}_rel_{name} AS SELECT source, target FROM refs WHERE kind = '{kind}'"
        for kind, name in TARGETS.items()
    )
    return f"""
        CREATE TABLE copies AS FROM {copies};
        CREATE TABLE facts AS
        SELECT id, bool_or(collected) AS collected, {targets}, count(text) AS texts,
               -- An id beats a handle or a name, and what a tweet says of its author beats what others say.
               max((NOT (is_handle(author) OR author LIKE 'name:%'))::INT::TEXT
                   || (text IS NOT NULL)::INT::TEXT || author)[3:] AS author,
               max(retweet_id IS NOT NULL OR retweet_author IS NOT NULL) AS is_retweet
        FROM {_resolved(x, "copies", "author")} GROUP BY id;

        -- Text and entities come from one copy: the latest edit, the uncut, the longest, the best described.
        CREATE TABLE chosen AS
        SELECT id, text, truncated, mentions, hashtags, pages FROM copies
        WHERE text IS NOT NULL AND id IN (SELECT id FROM facts WHERE texts = 1)
        UNION ALL
        SELECT id, text, truncated, mentions, hashtags, pages FROM copies
        WHERE text IS NOT NULL AND id IN (SELECT id FROM facts WHERE texts > 1)
        QUALIFY 1 = row_number() OVER (
            PARTITION BY id ORDER BY version DESC NULLS LAST, truncated, length(text) DESC,
            len(mentions) + len(hashtags) + len(pages) DESC,
            len(list_filter(mentions, lambda m: is_handle(m))), collected DESC, text, mentions, hashtags, pages
        );

        CREATE TABLE refs AS {" UNION ALL ".join(_references(kind) for kind in TARGETS)};
        CREATE TABLE {x}_Tweet AS
        SELECT id, platform_of(id) AS platform, collected, nullif(text, '') AS text,
               nullif(truncated, false) AS truncated, {", ".join(POST_FIELDS)}
        FROM facts LEFT JOIN chosen USING (id) JOIN {_newest("copies", POST_FIELDS, AGE)} USING (id)
        UNION ALL BY NAME
        SELECT target AS id, platform_of(target) AS platform, false AS collected FROM refs WHERE author IS NOT NULL;

        CREATE TABLE {x}_rel_POSTED AS
        SELECT author AS source, id AS target FROM facts WHERE author IS NOT NULL
        UNION ALL SELECT author, target FROM {_resolved(x, "refs", "author")} WHERE author IS NOT NULL;

        CREATE TABLE mentions AS
        SELECT id AS source, unnest(mentions) AS target FROM chosen JOIN facts USING (id) WHERE NOT is_retweet
        -- TwiBot-22 has mentions in its edges too.
        UNION ALL SELECT id, unnest(mentions) FROM copies JOIN facts USING (id) WHERE text IS NULL AND NOT is_retweet;
        CREATE TABLE {x}_rel_SHARES AS SELECT DISTINCT id AS source, unnest(items) AS target
        FROM copies WHERE len(items) > 0;
        CREATE TABLE {x}_Item AS
        SELECT DISTINCT target AS key, split_part(target, ':', 1) AS kind, target[strpos(target, ':') + 1:] AS id
        FROM {x}_rel_SHARES;
        CREATE TABLE wordless AS SELECT id, hashtags, pages FROM copies WHERE text = '';
        CREATE TABLE {x}_addresses AS {_ADDRESSES.format("copies", "true")};
        DROP TABLE copies;
        CREATE TABLE {x}_rel_MENTIONS AS SELECT DISTINCT * FROM {_resolved(x, "mentions", "target")};

        -- A retweet has the tags and links of the full original, where a file holds that.
        CREATE TABLE entities AS
        SELECT facts.id, coalesce(original.hashtags, own.hashtags) AS hashtags,
               coalesce(original.pages, own.pages) AS pages
        FROM facts LEFT JOIN chosen own ON own.id = facts.id
                   LEFT JOIN chosen original ON original.id = facts.retweet_id
        UNION ALL FROM wordless;
        CREATE TABLE {x}_rel_TAGGED AS SELECT DISTINCT id AS source, unnest(hashtags) AS target FROM entities;
        CREATE TABLE {x}_Hashtag AS SELECT DISTINCT target AS tag FROM {x}_rel_TAGGED;
        CREATE TABLE {x}_rel_LINKS_TO AS
        SELECT source, sha256(page)[:32] AS target
        FROM (SELECT DISTINCT id AS source, unnest(pages) AS page FROM entities);
        {";".join(to_targets)};
        DROP TABLE facts; DROP TABLE chosen; DROP TABLE refs; DROP TABLE mentions; DROP TABLE entities;
        DROP TABLE wordless
    """


def _urls(x: str, scope: str = "true") -> str:
    """Of the addresses by which a page was shared, it keeps the plainest: https first, then the shortest."""
    shorteners = ", ".join(f"'{site}'" for site in SHORTENERS)
    return f"""
        CREATE TABLE {x}_Url AS
        SELECT page_id AS id, url, CASE WHEN site NOT IN (SELECT unnest([{shorteners}])) THEN site END AS domain FROM (
            SELECT sha256(page)[:32] AS page_id, min((url LIKE 'http:%', length(url), url))[3] AS url,
                   regexp_extract(page, '^[^/?#:]*') AS site
            FROM {x}_addresses GROUP BY page
        ) WHERE {scope}"""


def _references(kind: str) -> str:
    """Tweets with their targets of one kind. Where only the target's `author` is known, the target is a stub."""
    return f"""
        SELECT '{kind}' AS kind, id AS source, coalesce({kind}_id, 'stub:' || id || ':{kind}') AS target,
               if({kind}_id IS NULL, {kind}_author, NULL) AS author
        FROM facts WHERE coalesce({kind}_id, {kind}_author) IS NOT NULL AND is_retweet = {kind == "retweet"}"""


def _ends(x: str) -> str:
    """The accounts at the ends of relationships."""
    return f"""SELECT source AS id FROM {x}_rel_POSTED UNION SELECT target FROM {x}_rel_MENTIONS
               UNION SELECT source FROM {x}_rel_FOLLOWS UNION SELECT target FROM {x}_rel_FOLLOWS"""


def _users(x: str, scope: str) -> str:
    # A full profile outranks a record that only ties a handle to an id.
    newest = _newest("sightings", PROFILE_FIELDS, f"({AGE} + has_profile::BIGINT * (1::BIGINT << 60))")
    return f"""
        CREATE TABLE sightings AS FROM {_resolved(x, f"{x}_profiles", "id")} WHERE {scope};
        CREATE TABLE {x}_User AS
        WITH seen AS (
            SELECT id, bool_or(has_profile) AS has_profile, max(observed_at) FILTER (has_profile) AS observed_at
            FROM sightings GROUP BY id
        ), users AS (
            SELECT * REPLACE (
                coalesce(has_profile, false) AS has_profile,
                coalesce(screen_name, name_in(id)) AS screen_name
            )
            FROM (SELECT id FROM seen UNION SELECT id FROM {x}_listed WHERE {scope} UNION {_ends(x)})
            LEFT JOIN seen USING (id) LEFT JOIN {newest} USING (id) LEFT JOIN {x}_listed USING (id)
        )
        SELECT *, lower(screen_name) AS handle, platform_of(id) AS platform FROM users;
        DROP TABLE sightings
    """
