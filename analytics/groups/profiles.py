"""The profile of a cluster or a ring."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from analytics.groups import words
from analytics.groups.record import Account, Group, Post, SharedPost
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.memory import release_memory
from analytics.snapshot.parts import counts_by_account, runs_of_accounts
from cypher.graph import Graph, accounts
from cypher.output.progress import step

TABLES = ("posts", "uses")  # of the snapshot
SHOWN = 10
OUTSIDERS = 1000  # a sample of the accounts in no group, so that even a lone group has others to differ from
LEAST_Z = 2
LEAST_Z_OF_WORDS = 3  # they are so many that chance would pass the lower bar
MOST_READ = 100_000  # accounts whose texts are read for terms
FEWEST_READ = 1000  # of a group that has as many
MOST_POSTS = 200_000  # that are read of those accounts
TYPICAL = 3
Counts = tuple[sparse.csr_array, np.ndarray]  # how many of each group's accounts used each thing, and the things


def describe(graph: Graph, snapshot: Snapshot, groups: Sequence[pd.Series], everyone: np.ndarray) -> list[Group]:
    """A profile of each group, given as its members' centrality by id. `everyone` are accounts' numbers."""
    if not groups:
        return []
    numbers = snapshot.ids.get_indexer([account for group in groups for account in group.index])
    outsiders = np.random.default_rng(0).permutation(np.setdiff1d(everyone, numbers))[:OUTSIDERS]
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
        days = _days(*_count(snapshot, members, "posts", pc.divide(pc.field("time"), 86_400_000), dated, once=False))
    read = _sample(sizes, MOST_READ, FEWEST_READ)
    read = read[np.argsort(numbers[read])]
    with step("Reading their posts and bios"):
        best = _in_words(graph, snapshot, numbers[read], group_of[read], len(sizes))
    best |= {name: _distinctive(*uses[name], sizes) for name in ("hashtags", "domains")}
    central, shared = _central(graph, groups), _shared_posts(graph, len(groups), *uses["posts"])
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


def _sample(sizes: np.ndarray, budget: int, fewest: int) -> np.ndarray:
    """Positions in groups that lie end to end: all of each small group, and a random part of the largest."""
    most = int(sizes.max(initial=0))
    while most > fewest and np.minimum(sizes, most).sum() > budget:
        most = max(fewest, most * 9 // 10)
    group = np.repeat(np.arange(len(sizes)), sizes)
    order = np.argsort(group + np.random.default_rng(0).random(len(group)) / 2)
    return np.sort(order[np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group] < most])


def _count(
    snapshot: Snapshot,
    members: sparse.csr_array,
    table: str,
    thing: pc.Expression,
    where: pc.Expression,
    once: bool = True,
) -> Counts:
    """How many of each group's accounts used each thing; or, if not `once` for an account, how often they did."""
    found = snapshot.read(table, {"account": pc.field("account"), "thing": thing}, where).to_pandas()
    columns, things = pd.factorize(found["thing"], sort=True)
    used = sparse.csr_array(
        (np.ones(len(found), np.int32), (found["account"], columns)), (members.shape[1], len(things))
    )
    return members @ (used.astype(bool) if once else used), things.to_numpy()


def _days(counts: sparse.csr_array, days: np.ndarray) -> list[dict[str, int]]:
    names, rows = days.astype("datetime64[D]").astype(str).tolist(), counts.tolil()
    return [{names[day]: int(n) for day, n in zip(*row, strict=True)} for row in zip(rows.rows, rows.data, strict=True)]


def _in_words(
    graph: Graph, snapshot: Snapshot, numbers: np.ndarray, group_of: np.ndarray, groups: int
) -> dict[str, Any]:
    """Each group's terms, phrases, bio words and typical posts, from these accounts, which are in order."""
    posts = _posts(snapshot, numbers)
    author = np.searchsorted(numbers, posts["account"].to_numpy())
    bios = pa.array(snapshot.profiles(numbers, ["description"])["description"].fillna("").tolist(), pa.large_string())

    def by_group(usage: words.Usage, owner: np.ndarray) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        by_account = (_members(owner, len(numbers)) @ usage.used).sign()
        return _members(group_of, groups) @ by_account, usage.names, np.bincount(group_of, minlength=groups)

    terms, phrases = words.read(posts["text"].combine_chunks())
    counts, names, sizes = by_group(terms, author)
    own = np.flatnonzero(pc.not_equal(posts["kind"], "retweet").to_numpy())
    typical = _typical(terms.used[own], _lead(counts, sizes), group_of[author[own]], author[own])
    ids = [posts["id"].take(own[some]).to_pylist() for some in typical]
    tweets = accounts.texts(graph, [id for some in ids for id in some])
    return {
        "terms": _distinctive(counts, names, sizes, LEAST_Z_OF_WORDS),
        "phrases": _distinctive(*by_group(phrases, author), LEAST_Z_OF_WORDS),
        "bio_words": _distinctive(*by_group(words.read(bios)[0], np.arange(len(numbers))), LEAST_Z_OF_WORDS),
        "typical_posts": [[Post(**tweets[id]) for id in some if id in tweets] for some in ids],
    }


def _members(owner: np.ndarray, owners: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(owner), np.float32), (owner, np.arange(len(owner)))), (owners, len(owner)))


def _posts(snapshot: Snapshot, numbers: np.ndarray) -> pa.Table:
    """All of these accounts' posts; or, past MOST_POSTS, a random part of those of the busiest."""
    columns, known = ["account", "id", "kind", "text"], pc.field("known")
    counts = counts_by_account(snapshot, "posts", known & by_accounts(numbers))
    kept, start = np.zeros(counts.sum(), bool), 0
    kept[_sample(counts, MOST_POSTS, 1)] = True
    parts = []
    for some in runs_of_accounts(counts):
        part = snapshot.read("posts", columns, known & by_accounts(some))
        parts.append(part.filter(kept[start : start + len(part)]))
        start += len(part)
    return pa.concat_tables(parts)


def _lead(counts: sparse.csr_array, sizes: np.ndarray) -> sparse.csr_array:
    """How much each word marks each group: the share of its accounts that use it, by how much rarer it is at large."""
    group, word = counts.nonzero()
    inside = counts.data
    share, overall = inside / sizes[group], counts.sum(axis=0)[word] / (sizes.sum() + 1)
    return sparse.csr_array(((inside > 1) * share * np.log(share / overall).clip(0), (group, word)), counts.shape)


def _typical(used: sparse.csr_array, lead: sparse.csr_array, group: np.ndarray, author: np.ndarray) -> list[list[int]]:
    """For each group, the posts that are richest in the words that mark it: by different accounts, and not alike."""
    found = []
    for at, posts in enumerate(np.split(_members(group, lead.shape[0]).indices, np.cumsum(np.bincount(group))[:-1])):
        own = used[posts]
        score = (own @ lead[[at]].sqrt().T).toarray().ravel() / (np.diff(own.indptr) + 10)
        chosen: list[int] = []
        while len(chosen) < TYPICAL and score.max(initial=0) > 0:
            best = score.argmax()
            common = (own @ own[[best]].T).toarray().ravel()
            score[(author[posts] == author[posts[best]]) | (common > 0.7 * common[best])] = 0
            chosen.append(posts[best])
        found.append(chosen)
    return found + [[] for _ in range(lead.shape[0] - len(found))]


def _distinctive(
    counts: sparse.csr_array, keys: np.ndarray, sizes: np.ndarray, least: int = LEAST_Z
) -> list[list[str]]:
    """For each group, what a larger share of its accounts than of the others used, by the z of the two shares.

    Counting accounts and not posts keeps one prolific account from speaking for its group.
    """
    totals, everyone, found = counts.sum(axis=0), sizes.sum(), []
    for at, size in enumerate(sizes):
        inside, columns = (array[counts.indptr[at] : counts.indptr[at + 1]] for array in (counts.data, counts.indices))
        rest, overall = max(everyone - size, 1), totals[columns] / (everyone + 1)
        z = (inside / max(size, 1) - (totals[columns] - inside) / rest) / np.sqrt(
            overall * (1 - overall) * (1 / max(size, 1) + 1 / rest)
        )
        telling = np.flatnonzero((z >= least) & (inside >= max(2, size / 50)))
        found.append(keys[columns[telling[np.lexsort((columns[telling], -z[telling]))[:SHOWN]]]].tolist())
    return found


def _central(graph: Graph, groups: Sequence[pd.Series]) -> list[list[Account]]:
    central = [group.sort_values(ascending=False, kind="stable").index[:SHOWN] for group in groups]
    names = accounts.screen_names(graph, [account for some in central for account in some])
    return [[Account(account, names.get(account)) for account in some] for some in central]


def _shared_posts(graph: Graph, groups: int, shares: sparse.csr_array, tweet_ids: np.ndarray) -> list[list[SharedPost]]:
    shared = []
    for at in range(groups):
        row = shares[[at]]
        best = np.lexsort((row.indices, -row.data))[: SHOWN // 2]
        shared.append({tweet_ids[row.indices[place]]: int(row.data[place]) for place in best if row.data[place] > 1})
    tweets = accounts.texts(graph, [tweet for some in shared for tweet in some])
    return [[SharedPost(**tweets[tweet], shared_by=count) for tweet, count in some.items()] for some in shared]
