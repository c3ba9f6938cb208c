"""Turns posts into actions: who retweeted, replied to, linked to or said what, and when."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.coordination.texts import same_texts
from analytics.snapshot import Snapshot
from cypher.output.progress import step
from cypher.results.rings import ACTION_KINDS, UntestedPosts

FEWEST_HASHTAGS = 3
_SNOWFLAKE_EPOCH = 1288834974657


def dated_posts(snapshot: Snapshot) -> pd.DataFrame:
    """Oldest first, adverts apart, with `time` in seconds. A retweet has no text here."""
    field = pc.field
    wanted = {name: field(name) for name in ("id", "kind", "target", "collected")}
    wanted |= {"account": field("account").cast(pa.int64()), "time": pc.divide(field("time"), 1000)}
    wanted["text"] = pc.if_else(field("kind") == "retweet", pa.scalar("", pa.large_string()), field("text"))
    posts = snapshot.read("posts", wanted, field("time").is_valid() & ~field("promoted"))
    order, columns = pc.sort_indices(posts, [("time", "ascending"), ("id", "ascending")]), {}
    for name in posts.column_names:  # one at a time, so that there are never two copies of all
        columns[name] = posts[name].take(order).to_pandas()
        posts = posts.drop_columns(name)
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(columns, copy=False)


def untested_posts(snapshot: Snapshot) -> UntestedPosts:
    """Of the collected posts. Those without a time are in no period, so they are counted whatever it is."""
    collected, promoted = pc.field("collected"), pc.field("promoted")
    undated = snapshot.at_all_times().read("posts", [], collected & ~promoted & pc.field("time").is_null())
    return UntestedPosts(len(snapshot.read("posts", [], collected & promoted)), len(undated))


def actions_of(snapshot: Snapshot, posts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each kind, each account's first action on each item, by item and time.

    It takes the texts out of `posts`, which are most of its memory. The columns are
    `post` (a row of `posts`), `account`, `time`, `item` (a number) and `name` (the item's id or link).
    Retweets and replies also have the target's `author` (a number) and its time, `origin`; -1 where not known.
    Retweets and links have a `source` (a number for the author or site), and how many posts that has `offered`.
    """
    with step("Comparing texts", 1) as advance:
        first_copy = same_texts(posts.pop("text"), advance)
    copies = np.flatnonzero(first_copy >= 0)
    retweets, replies = (
        _with_origins(snapshot, _first(posts, posts["target"][(posts["kind"] == kind) & (posts["target"] != "")]))
        for kind in ("retweet", "reply")
    )
    authors = retweets["author"]
    written = np.bincount(posts["account"][posts["kind"] != "retweet"] + 1, minlength=len(snapshot.ids) + 1)
    uses = _own_uses(snapshot, posts)
    links = uses[uses["kind"] == "link"]
    found = {
        "retweet": retweets.assign(source=authors, offered=written[authors + 1]),
        "link": _first(posts, links["item"], source=pd.factorize(links["domain"])[0], offered=0),
        "reply": replies,
        "text": _first(posts, pd.Series(posts["id"].array[first_copy[copies]], copies)),
        "hashtags": _first(posts, _runs(uses["item"][uses["kind"] == "hashtag"])),
    }
    keys = uses["item"][uses["kind"] == "item"]
    for kind, some in keys.groupby(keys.str.replace(r"(?s):.*", "", regex=True).to_numpy()):
        taken = kind in ACTION_KINDS
        found[f"item:{kind}" if taken else kind] = _first(posts, some.str.slice(len(kind) + 1))
    return found


def _own_uses(snapshot: Snapshot, posts: pd.DataFrame) -> pd.DataFrame:
    """The hashtags, links and items of the posts that are no retweets, by row of `posts` and item."""
    own = np.flatnonzero(posts["kind"] != "retweet")
    uses = snapshot.read("uses", ["id", "kind", "item", "domain"], pc.scalar(True))
    at = pc.index_in(uses["id"], pa.array(posts["id"].array[own], pa.large_string()))
    uses = uses.drop_columns("id").filter(at.is_valid()).append_column("row", pa.array(own[at.drop_null().to_numpy()]))
    uses = uses.sort_by([("row", "ascending"), ("item", "ascending")])
    return uses.to_pandas(categories=["kind", "domain"]).set_index("row")


def _first(posts: pd.DataFrame, names: pd.Series, **columns: np.ndarray | int) -> pd.DataFrame:
    """`names` are indexed by the rows of `posts`, in order."""
    rows = names.index.to_numpy(np.int64)
    acts = pd.DataFrame({"post": rows, "name": names.array, "item": pd.factorize(names)[0]} | columns)
    acts = acts.assign(account=posts["account"].to_numpy()[rows], time=posts["time"].to_numpy()[rows])
    return acts.drop_duplicates(["item", "account"]).sort_values(["item", "time", "account"], ignore_index=True)


def _runs(tags: pd.Series) -> pd.Series:
    """The hashtags of each post that has enough, as one text. `tags` are in order of post and tag."""
    tags = tags[np.bincount(tags.index)[tags.index] >= FEWEST_HASHTAGS]
    rows, starts = np.unique(tags.index, return_index=True)
    lists = pa.LargeListArray.from_arrays(np.append(starts, len(tags)), pa.array(("#" + tags).tolist(), pa.string()))
    return pd.Series(pc.binary_join(lists, " ").to_pandas().array, rows)


def _with_origins(snapshot: Snapshot, acts: pd.DataFrame) -> pd.DataFrame:
    at, names = pd.factorize(acts["name"])
    wanted = pc.field("id").isin(pa.array(names.tolist(), pa.large_string()))
    origins = snapshot.at_all_times().read("posts", ["id", "account", "time"], wanted).to_pandas()
    origins = origins.drop_duplicates("id").set_index("id").reindex(names).fillna(-1).astype(np.int64)
    # A tweet that no file holds has no time, but since 2010 its id holds one.
    from_id = [(int(id) >> 22) + _SNOWFLAKE_EPOCH if id.isdecimal() and 14 < len(id) < 20 else -1 for id in names]
    times = np.where(origins["time"] < 0, from_id, origins["time"]).astype(np.int64)[at] // 1000
    return acts.assign(author=origins["account"].to_numpy()[at], origin=np.where(times <= acts["time"], times, -1))
