"""The profile of a cluster or a ring."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from analytics.features.text.counting import Vocabulary, count_terms, terms_of
from analytics.snapshot import Snapshot
from cypher.graph import Graph, accounts
from cypher.output.progress import step
from cypher.results.groups import Account, Group, SharedPost

TABLES = ("posts", "uses")  # of the snapshot
SHOWN = 10
OUTSIDERS = 1000  # a sample of the accounts in no group, so that even a lone group has others to differ from
LEAST_Z = 2
MOST_READ = 100_000  # accounts whose texts are read for terms
FEWEST_READ = 1000  # of a group that has as many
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
    with step("Describing the groups"):
        uses = {
            "hashtags": _count(snapshot, members, "uses", pc.field("item"), among & (kind == "hashtag")),
            "domains": _count(snapshot, members, "uses", pc.field("domain"), among & (pc.field("domain") != "")),
            "posts": _count(snapshot, members, "posts", pc.field("target"), among & (kind == "retweet")),
        }
        dated = among & pc.field("known") & pc.field("time").is_valid()
        days = _days(*_count(snapshot, members, "posts", pc.divide(pc.field("time"), 86_400_000), dated, once=False))
    read = _sample(sizes)
    terms = _terms(graph, snapshot, np.sort(numbers[read]), members)
    best: dict[str, Any] = {"terms": _distinctive(*terms, np.bincount(group_of[read], minlength=len(sizes)))}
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


def _sample(sizes: np.ndarray) -> np.ndarray:
    """Positions in groups that lie end to end: all of each small group, and a random part of the largest."""
    most = int(sizes.max())
    while most > FEWEST_READ and np.minimum(sizes, most).sum() > MOST_READ:
        most = max(FEWEST_READ, most * 9 // 10)
    random, starts = np.random.default_rng(0), np.cumsum(sizes) - sizes
    return np.sort(
        np.concatenate([at + random.permutation(size)[:most] for at, size in zip(starts, sizes, strict=True)])
    )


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


def _terms(graph: Graph, snapshot: Snapshot, numbers: np.ndarray, members: sparse.csr_array) -> Counts:
    vocabulary = Vocabulary(lambda chunk: (term for term in terms_of(chunk) if term.isalpha() and len(term) > 1))
    with graph.project.scratch() as scratch:
        snapshot.write_posts(numbers, scratch / "posts")
        used = count_terms(scratch / "posts", len(numbers), vocabulary.split, vocabulary.__len__)
    used.data[:] = 1
    order = np.argsort(terms := vocabulary.terms())  # which settles ties
    return (members[:, numbers] @ used)[:, order], terms[order]


def _distinctive(counts: sparse.csr_array, keys: np.ndarray, sizes: np.ndarray) -> list[list[str]]:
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
        telling = np.flatnonzero((z >= LEAST_Z) & (inside >= max(2, size / 50)))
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
