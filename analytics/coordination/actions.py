"""Turns posts into actions: who retweeted, replied to, linked to or said what, and when."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.coordination import texts
from analytics.coordination.record import ACTION_KINDS, UntestedPosts
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.memory import release_memory
from analytics.snapshot.parts import runs_of_accounts
from cypher.output.progress import Advance, share_of, step
from ingest.fields.ids import time_of

FEWEST_HASHTAGS = 3


def dated_posts(snapshot: Snapshot) -> pd.DataFrame:
    """Oldest first, adverts apart, with `time` in seconds. `texts_of` has their texts."""
    field = pc.field
    wanted = {name: field(name) for name in ("id", "kind", "target", "collected")}
    wanted |= {"account": field("account").cast(pa.int64()), "time": pc.divide(field("time"), 1000)}
    posts = snapshot.read("posts", wanted, field("time").is_valid() & ~field("promoted"))
    order, columns = pc.sort_indices(posts, [("time", "ascending"), ("id", "ascending")]), {}
    for name in posts.column_names:  # one at a time, so that there are never two copies of all
        columns[name] = posts[name].take(order).to_pandas(strings_to_categorical=name == "kind")
        posts = posts.drop_columns(name)
        release_memory()
    return pd.DataFrame(columns, copy=False)


def with_rows(
    snapshot: Snapshot, posts: pd.DataFrame, table: str, columns: list[str], where: pc.Expression
) -> Iterator[pa.Table]:
    """What `table` says of `posts`, in parts. Each has the `row` of `posts`, is in that order, and has whole posts."""
    accounts, ids = posts["account"].to_numpy(), posts["id"].array
    by_account, counts, start = np.argsort(accounts), np.bincount(accounts), 0
    for some in runs_of_accounts(counts):
        rows = by_account[start : start + counts[some].sum()]
        start += len(rows)
        found = snapshot.read(table, ["id", *columns], where & by_accounts(some))
        at = pc.index_in(found["id"], pa.array(ids[rows], pa.large_string()))
        found = found.drop_columns("id").filter(at.is_valid())
        yield found.append_column("row", pa.array(rows[at.drop_null().to_numpy()])).sort_by("row")


def texts_of(snapshot: Snapshot, posts: pd.DataFrame, advance: Advance) -> Iterator[pa.Array]:
    """The texts of `posts`, in their order and in batches. A retweet has none here. It advances by a post."""
    bounds = [*range(0, len(posts), texts.POSTS_AT_ONCE), len(posts)]
    batches: list[list[pa.Table]] = [[] for _ in bounds[1:]]
    for part in with_rows(snapshot, posts, "posts", ["text"], pc.field("kind") != "retweet"):
        for pieces, (start, end) in zip(batches, pairwise(np.searchsorted(part["row"], bounds)), strict=True):
            pieces.append(part.take(np.arange(start, end)))  # a slice would keep all of the part
    for start, end in pairwise(bounds):
        yield _in_order(pa.concat_tables(batches.pop(0)), start, end)
        release_memory()
        advance(end - start)


def _in_order(found: pa.Table, start: int, end: int) -> pa.Array:
    """The text of each row from `start` to `end`, or null."""
    at = np.full(end - start, -1)
    at[found["row"].to_numpy() - start] = np.arange(len(found))
    return found["text"].take(pa.array(at, mask=at < 0)).combine_chunks()


def untested_posts(snapshot: Snapshot) -> UntestedPosts:
    """Of the collected posts. Those without a time are in no period, so they are counted whatever it is."""
    collected, promoted = pc.field("collected"), pc.field("promoted")
    undated = snapshot.at_all_times().read("posts", [], collected & ~promoted & pc.field("time").is_null())
    return UntestedPosts(len(snapshot.read("posts", [], collected & promoted)), len(undated))


def actions_of(snapshot: Snapshot, posts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each kind, each account's first action on each item, by item and time.

    The columns are `post` (a row of `posts`), `account`, `time`, `item` (a number) and `name` (the item's id or link).
    Retweets and replies also have the target's `author` (a number) and its time, `origin`; -1 where not known.
    Retweets and links have a `source` (a number for the author or site), and how many posts that has `offered`.
    """
    with step("Comparing texts", 1) as advance:
        first_copy = texts.same_texts(texts_of(snapshot, posts, share_of(advance, 0.6, len(posts))), advance)
    copies = np.flatnonzero(first_copy >= 0)
    wordings = _first(posts, pd.Series(first_copy[copies], copies))
    del first_copy, copies
    retweets, replies = (
        _with_origins(snapshot, _first(posts, posts["target"][(posts["kind"] == kind) & (posts["target"] != "")]))
        for kind in ("retweet", "reply")
    )
    authors = retweets["author"]
    written = np.bincount(posts["account"][posts["kind"] != "retweet"] + 1, minlength=len(snapshot.ids) + 1)
    links, runs, keys = _own_uses(snapshot, posts)
    found = {
        "retweet": retweets.assign(source=authors, offered=written[authors + 1]),
        "link": _first(posts, links["item"], source=pd.factorize(links["domain"])[0], offered=0),
        "reply": replies,
        "text": wordings.assign(name=posts["id"].array[wordings["name"].to_numpy()]),
        "hashtags": _first(posts, runs),
    }
    for kind, some in keys.groupby(keys.str.replace(r"(?s):.*", "", regex=True).to_numpy()):
        taken = kind in ACTION_KINDS
        found[f"item:{kind}" if taken else kind] = _first(posts, some.str.slice(len(kind) + 1))
    release_memory()
    return found


def _own_uses(snapshot: Snapshot, posts: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The links, runs of hashtags and items of the posts that are no retweets, by row of `posts` and item."""
    own, links, runs, items = (posts["kind"] != "retweet").to_numpy(bool), [], [], []
    for part in with_rows(snapshot, posts, "uses", ["kind", "item", "domain"], pc.scalar(True)):
        part = part.filter(own[part["row"].to_numpy()]).sort_by([("row", "ascending"), ("item", "ascending")])
        uses = part.to_pandas().set_index("row")
        links.append(uses.loc[uses["kind"] == "link", ["item", "domain"]])
        runs.append(_runs(uses["item"][uses["kind"] == "hashtag"]))
        items.append(uses["item"][uses["kind"] == "item"])
    return tuple(pd.concat(parts).sort_index(kind="stable") for parts in (links, runs, items))


def _first(posts: pd.DataFrame, names: pd.Series, **columns: np.ndarray | int) -> pd.DataFrame:
    """`names` are indexed by the rows of `posts`, in order."""
    release_memory()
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
    times = origins["time"].to_numpy(copy=True)
    times[times < 0] = [time_of(id) or -1 for id in names[times < 0]]  # of a tweet that no file holds
    times = times[at] // 1000
    return acts.assign(author=origins["account"].to_numpy()[at], origin=np.where(times <= acts["time"], times, -1))
