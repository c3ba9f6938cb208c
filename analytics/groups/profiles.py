"""The profile of a cluster or a ring."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from analytics.groups.names import named
from analytics.groups.record import Account, Group, QuotedPost, SharedPost
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.memory import release_memory
from analytics.snapshot.parts import counts_by_account, runs_of_accounts
from analytics.text.usage import Usage, words_and_phrases
from cypher.graph import Graph, accounts
from cypher.output.progress import step

TABLES = ("posts", "uses")  # the tables of the snapshot that `describe` reads
MAX_LISTED = 10  # terms, hashtags, domains or central accounts of a group
MAX_SHARED_POSTS, MAX_TYPICAL_POSTS = 5, 3
MAX_OUTSIDERS = 1000  # accounts in no group that are sampled, so that even a single group has a baseline
MIN_Z = 2
MIN_Z_OF_WORDS = 3  # there are so many words that some would pass MIN_Z by chance
MIN_SHARE_OF_GROUP = 0.02  # of its accounts must use an item that is listed
MAX_ACCOUNTS_READ, MAX_POSTS_READ = 100_000, 200_000  # in all groups together, to find their words
MIN_ACCOUNTS_READ = 1000  # of a group that is too large to read whole
LENGTH_SMOOTHING = 10  # words added to each post's length, so that a very short post is not the most typical
MAX_TYPICAL_OVERLAP = 0.7  # the share of a typical post's words that a later one may repeat
MS_PER_DAY = 86_400_000
Counts = tuple[sparse.csr_array, np.ndarray]  # how many of each group's accounts used each item, and the items


def describe(graph: Graph, snapshot: Snapshot, groups: Sequence[pd.Series], everyone: np.ndarray) -> list[Group]:
    """Profile each group, given as its members' centrality by id. `everyone` has the numbers of all accounts."""
    if not groups:
        return []
    numbers = snapshot.ids.get_indexer([account for group in groups for account in group.index])
    outsiders = np.random.default_rng(0).permutation(np.setdiff1d(everyone, numbers))[:MAX_OUTSIDERS]
    numbers, sizes = np.concatenate([numbers, outsiders]), np.array([*map(len, groups), len(outsiders)])
    group_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    members = sparse.csr_array(
        (np.ones(len(numbers), np.float32), (group_of, numbers)), (len(sizes), len(snapshot.ids))
    )
    among, kind = pc.field("account").isin(numbers), pc.field("kind")
    release_memory()
    with step("Describing the groups"):
        uses = {
            "hashtags": _count(snapshot, members, "uses", pc.field("item"), among & (kind == "hashtag")),
            "domains": _count(snapshot, members, "uses", pc.field("domain"), among & (pc.field("domain") != "")),
            "posts": _count(snapshot, members, "posts", pc.field("target"), among & (kind == "retweet")),
        }
        dated = among & pc.field("known") & pc.field("time").is_valid()
        day = pc.divide(pc.field("time"), MS_PER_DAY)
        days = _days(*_count(snapshot, members, "posts", day, dated, once_per_account=False))
    read = _sample(sizes, MAX_ACCOUNTS_READ, MIN_ACCOUNTS_READ)
    read = read[np.argsort(numbers[read])]
    with step("Reading their posts and bios"):
        best = _text_profiles(graph, snapshot, numbers[read], group_of[read], len(sizes))
    best |= {name: _distinctive(*uses[name], sizes) for name in ("hashtags", "domains")}
    central, shared = _central(graph, groups), _shared_posts(graph, *uses["posts"])
    return [
        Group(
            size=len(group),
            activity=days[at],
            central=central[at],
            shared_posts=shared[at],
            **{name: lists[at] for name, lists in best.items()},
        )
        for at, group in enumerate(groups)
    ]


def _sample(sizes: np.ndarray, budget: int, min_per_group: int) -> np.ndarray:
    """Sample about `budget` positions from consecutive groups: all of a small group, and part of a large one."""
    per_group = int(sizes.max(initial=0))
    while per_group > min_per_group and np.minimum(sizes, per_group).sum() > budget:
        per_group = max(min_per_group, per_group * 9 // 10)
    group = np.repeat(np.arange(len(sizes)), sizes)
    order = np.argsort(group + np.random.default_rng(0).random(len(group)) / 2)
    return np.sort(order[np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group] < per_group])


def _count(
    snapshot: Snapshot,
    members: sparse.csr_array,
    table: str,
    item: pc.Expression,
    where: pc.Expression,
    once_per_account: bool = True,
) -> Counts:
    """How many of each group's accounts used each item. Without `once_per_account`, how often they did."""
    found = snapshot.read(table, {"account": pc.field("account"), "item": item}, where).to_pandas()
    columns, items = pd.factorize(found["item"], sort=True)
    used = sparse.csr_array(
        (np.ones(len(found), np.int32), (found["account"], columns)), (members.shape[1], len(items))
    )
    return members @ (used.astype(bool) if once_per_account else used), items.to_numpy()


def _days(counts: sparse.csr_array, days: np.ndarray) -> list[dict[str, int]]:
    names, rows = days.astype("datetime64[D]").astype(str).tolist(), counts.tolil()
    return [{names[day]: int(n) for day, n in zip(*row, strict=True)} for row in zip(rows.rows, rows.data, strict=True)]


def _text_profiles(
    graph: Graph, snapshot: Snapshot, numbers: np.ndarray, group_of: np.ndarray, groups: int
) -> dict[str, Any]:
    """Each group's terms, phrases, bio words and typical posts, from the accounts with these sorted numbers."""
    posts = sampled_posts(snapshot, numbers)
    author = np.searchsorted(numbers, posts["account"].to_numpy())
    bios = pa.array(snapshot.profiles(numbers, ["description"])["description"].fillna("").tolist(), pa.large_string())

    def by_group(usage: Usage, owner: np.ndarray) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        by_account = (_membership(owner, len(numbers)) @ usage.used).sign()
        return _membership(group_of, groups) @ by_account, usage.names, np.bincount(group_of, minlength=groups)

    terms, phrases = words_and_phrases(posts["text"].combine_chunks())
    counts, names, sizes = by_group(terms, author)
    own = np.flatnonzero(pc.not_equal(posts["kind"], "retweet").to_numpy())
    typical = _typical(terms.used[own], _word_weights(counts, sizes), group_of[author[own]], author[own])
    ids = [posts["id"].take(own[some]).to_pylist() for some in typical]
    tweets = accounts.texts(graph, [id for some in ids for id in some])
    return {
        "terms": _distinctive(counts, names, sizes, MIN_Z_OF_WORDS),
        "phrases": _distinctive(*by_group(phrases, author), MIN_Z_OF_WORDS),
        "bio_words": _distinctive(*by_group(words_and_phrases(bios)[0], np.arange(len(numbers))), MIN_Z_OF_WORDS),
        "typical_posts": [[QuotedPost(**tweets[id]) for id in some if id in tweets] for some in ids],
    }


def _membership(owner: np.ndarray, owners: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(owner), np.float32), (owner, np.arange(len(owner)))), (owners, len(owner)))


def sampled_posts(snapshot: Snapshot, numbers: np.ndarray) -> pa.Table:
    """All of these accounts' posts; or, past MAX_POSTS_READ, only a sample of the busiest accounts' posts."""
    columns, known = ["account", "id", "kind", "text"], pc.field("known")
    counts = counts_by_account(snapshot, "posts", known & by_accounts(numbers))
    kept, start = np.zeros(counts.sum(), bool), 0
    kept[_sample(counts, MAX_POSTS_READ, 1)] = True
    parts = []
    for some in runs_of_accounts(counts):
        part = snapshot.read("posts", columns, known & by_accounts(some))
        parts.append(part.filter(kept[start : start + len(part)]))
        start += len(part)
    return pa.concat_tables(parts)


def _word_weights(counts: sparse.csr_array, sizes: np.ndarray) -> sparse.csr_array:
    """For each group and word: the share of its accounts that use the word, times the log of the word's lift."""
    group, word = counts.nonzero()
    inside = counts.data
    share, overall = inside / sizes[group], counts.sum(axis=0)[word] / (sizes.sum() + 1)
    return sparse.csr_array(((inside > 1) * share * np.log(share / overall).clip(0), (group, word)), counts.shape)


def _typical(
    used: sparse.csr_array, weights: sparse.csr_array, group: np.ndarray, author: np.ndarray
) -> list[list[int]]:
    """For each group, the posts with most of its distinctive words. They differ in author and in wording."""
    found = []
    for at, posts in enumerate(
        np.split(_membership(group, weights.shape[0]).indices, np.cumsum(np.bincount(group))[:-1])
    ):
        own = used[posts]
        score = (own @ weights[[at]].sqrt().T).toarray().ravel() / (np.diff(own.indptr) + LENGTH_SMOOTHING)
        chosen: list[int] = []
        while len(chosen) < MAX_TYPICAL_POSTS and score.max(initial=0) > 0:
            best = score.argmax()
            common = (own @ own[[best]].T).toarray().ravel()
            score[(author[posts] == author[posts[best]]) | (common > MAX_TYPICAL_OVERLAP * common[best])] = 0
            chosen.append(posts[best])
        found.append(chosen)
    return found + [[] for _ in range(weights.shape[0] - len(found))]


def _distinctive(counts: sparse.csr_array, keys: np.ndarray, sizes: np.ndarray, min_z: int = MIN_Z) -> list[list[str]]:
    """For each group, the items that its accounts used more than the others did, by a z-test of the two shares.

    Counting accounts and not posts keeps one prolific account from speaking for its group.
    """
    totals, everyone, found = counts.sum(axis=0), sizes.sum(), []
    for at, size in enumerate(sizes):
        inside, columns = (array[counts.indptr[at] : counts.indptr[at + 1]] for array in (counts.data, counts.indices))
        rest, overall = max(everyone - size, 1), totals[columns] / (everyone + 1)
        z = (inside / max(size, 1) - (totals[columns] - inside) / rest) / np.sqrt(
            overall * (1 - overall) * (1 / max(size, 1) + 1 / rest)
        )
        significant = np.flatnonzero((z >= min_z) & (inside >= max(2, size * MIN_SHARE_OF_GROUP)))
        found.append(
            keys[columns[significant[np.lexsort((columns[significant], -z[significant]))[:MAX_LISTED]]]].tolist()
        )
    return found


def _central(graph: Graph, groups: Sequence[pd.Series]) -> list[list[Account]]:
    central = [group.sort_values(ascending=False, kind="stable").index[:MAX_LISTED] for group in groups]
    names = named(graph, [account for some in central for account in some])
    return [[names[account] for account in some] for some in central]


def most_common(counts: sparse.csr_array, names: np.ndarray | pd.Index, limit: int) -> list[dict[str, int]]:
    """For each row of `counts`, the names of the columns with its highest counts above 1, and those counts."""
    found = []
    for row in (counts[[at]] for at in range(counts.shape[0])):
        best = np.lexsort((row.indices, -row.data))[:limit]
        found.append({names[row.indices[at]]: int(row.data[at]) for at in best if row.data[at] > 1})
    return found


def _shared_posts(graph: Graph, shares: sparse.csr_array, tweet_ids: np.ndarray) -> list[list[SharedPost]]:
    shared = most_common(shares, tweet_ids, MAX_SHARED_POSTS)[:-1]  # the last row is the outsiders'
    tweets = accounts.texts(graph, [tweet for some in shared for tweet in some])
    return [[SharedPost(**tweets[tweet], shared_by=count) for tweet, count in some.items()] for some in shared]
