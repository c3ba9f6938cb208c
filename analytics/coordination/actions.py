"""Turns posts into actions: who retweeted, replied to, linked to or said what, and when."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.coordination.record import ACTION_KINDS, UntestedPosts
from analytics.snapshot import Snapshot
from analytics.snapshot.dated import FIRST_COPIES, texts_of, with_rows
from analytics.snapshot.memory import release_memory
from analytics.text.copies import same_texts
from cypher.output.progress import share_of, step
from ingest.fields.ids import time_of

MIN_HASHTAGS = 3


def untested_posts(snapshot: Snapshot) -> UntestedPosts:
    """Counts the collected adverts, and the undated posts. Undated posts are counted whatever the period."""
    collected, promoted = pc.field("collected"), pc.field("promoted")
    undated = snapshot.at_all_times().read("posts", [], collected & ~promoted & pc.field("time").is_null())
    return UntestedPosts(len(snapshot.read("posts", [], collected & promoted)), len(undated))


def actions_of(snapshot: Snapshot, posts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each kind, each account's first action on each item, by item and time.

    The columns are `post` (a row of `posts`), `account`, `time`, `item` (a number) and `name` (the item's id or link).
    Retweets and replies also have the target's `author` (a number) and its time, `origin`; -1 where not known.
    Retweets and links have a `source` (a number for the author or site), and `offered`, its number of posts.
    """
    with step("Comparing texts", 1) as advance:
        batches = texts_of(snapshot, posts, share_of(advance, 0.6, len(posts)))
        first_copy = snapshot.shared(FIRST_COPIES, lambda: same_texts(batches, advance))
    copies = np.flatnonzero(first_copy >= 0)
    texts = _first(posts, pd.Series(first_copy[copies], copies))
    del first_copy, copies
    retweets, replies = (
        _with_origins(snapshot, _first(posts, posts["target"][(posts["kind"] == kind) & (posts["target"] != "")]))
        for kind in ("retweet", "reply")
    )
    authors = retweets["author"]
    written = np.bincount(posts["account"][posts["kind"] != "retweet"] + 1, minlength=len(snapshot.ids) + 1)
    links, hashtags, keys = _own_uses(snapshot, posts)
    found = {
        "retweet": retweets.assign(source=authors, offered=written[authors + 1]),
        "link": _first(posts, links["item"], source=pd.factorize(links["domain"])[0], offered=0),
        "reply": replies,
        "text": texts.assign(name=posts["id"].array[texts["name"].to_numpy()]),
        "hashtags": _first(posts, hashtags),
    }
    for kind, some in keys.groupby(keys.str.replace(r"(?s):.*", "", regex=True).to_numpy()):
        found[f"item:{kind}" if kind in ACTION_KINDS else kind] = _first(posts, some.str.slice(len(kind) + 1))
    release_memory()
    return found


def _own_uses(snapshot: Snapshot, posts: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The links, sets of hashtags and items of the posts that are not retweets, by row of `posts` and item."""
    own, links, hashtags, items = (posts["kind"] != "retweet").to_numpy(bool), [], [], []
    for part in with_rows(snapshot, posts, "uses", ["kind", "item", "domain"], pc.scalar(True)):
        part = part.filter(own[part["row"].to_numpy()]).sort_by([("row", "ascending"), ("item", "ascending")])
        uses = part.to_pandas().set_index("row")
        links.append(uses.loc[uses["kind"] == "link", ["item", "domain"]])
        hashtags.append(_hashtag_sets(uses["item"][uses["kind"] == "hashtag"]))
        items.append(uses["item"][uses["kind"] == "item"])
    return tuple(pd.concat(parts).sort_index(kind="stable") for parts in (links, hashtags, items))


def _first(posts: pd.DataFrame, names: pd.Series, **columns: np.ndarray | int) -> pd.DataFrame:
    """Each account's first action on each item. `names` has the items, indexed by the rows of `posts`, in order."""
    release_memory()
    rows = names.index.to_numpy(np.int64)
    acts = pd.DataFrame({"post": rows, "name": names.array, "item": pd.factorize(names)[0]} | columns)
    acts = acts.assign(account=posts["account"].to_numpy()[rows], time=posts["time"].to_numpy()[rows])
    return acts.drop_duplicates(["item", "account"]).sort_values(["item", "time", "account"], ignore_index=True)


def _hashtag_sets(tags: pd.Series) -> pd.Series:
    """The hashtags of each post that has enough, as one text. `tags` are in order of post and tag."""
    tags = tags[np.bincount(tags.index)[tags.index] >= MIN_HASHTAGS]
    rows, starts = np.unique(tags.index, return_index=True)
    lists = pa.LargeListArray.from_arrays(np.append(starts, len(tags)), pa.array(("#" + tags).tolist(), pa.string()))
    return pd.Series(pc.binary_join(lists, " ").to_pandas().array, rows)


def _with_origins(snapshot: Snapshot, acts: pd.DataFrame) -> pd.DataFrame:
    at, names = pd.factorize(acts["name"])
    wanted = pc.field("id").isin(pa.array(names.tolist(), pa.large_string()))
    origins = snapshot.at_all_times().read("posts", ["id", "account", "time"], wanted).to_pandas()
    origins = origins.drop_duplicates("id").set_index("id").reindex(names).fillna(-1).astype(np.int64)
    times = origins["time"].to_numpy(copy=True)
    times[times < 0] = [time_of(id) or -1 for id in names[times < 0]]  # of a tweet that no file holds
    times = times[at] // 1000
    return acts.assign(author=origins["account"].to_numpy()[at], origin=np.where(times <= acts["time"], times, -1))
