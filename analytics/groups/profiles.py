"""The profile of a cluster or a ring."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.features.text.counting import count_terms, terms_of
from analytics.snapshot import fetch
from cypher.graph import Graph, Row, batches, in_parallel
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.results.groups import Account, Group, SharedPost

SHOWN = 10
OUTSIDERS = 1000  # a sample of the accounts in no group, so that even a lone group has others to differ from
LEAST_Z = 2
USERS_AT_ONCE = 2000
MOST_READ = 100_000  # accounts whose texts are read for terms
FEWEST_READ = 1000  # of a group that has as many
Counts = tuple[sparse.csr_array, np.ndarray]  # how many of each group's accounts used each thing, and the things


def describe(graph: Graph, groups: Sequence[pd.Series], everyone: list[str], period: Period) -> list[Group]:
    """A profile of each group, which is given as its members' centrality by id."""
    if not groups:
        return []
    ids = [account for group in groups for account in group.index]
    outsiders = sorted(set(everyone) - set(ids))
    ids += [outsiders[at] for at in np.random.default_rng(0).permutation(len(outsiders))[:OUTSIDERS]]
    sizes = np.array([*map(len, groups), min(len(outsiders), OUTSIDERS)])
    group_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    members = sparse.csr_array(
        (np.ones(len(ids), np.float32), (group_of, np.arange(len(ids), dtype=np.int32))), (len(sizes), len(ids))
    )

    days, uses = _days(graph, ids, group_of, period), _uses(graph, ids, members, period)
    read = _sample(sizes)
    terms = _terms(graph, [ids[at] for at in read], members[:, read], period)
    best: dict[str, Any] = {"terms": _distinctive(*terms, np.bincount(group_of[read], minlength=len(sizes)))}
    best |= {name: _distinctive(*uses[name], sizes) for name in ("hashtags", "domains")}
    central, shared = _central(graph, groups), _shared_posts(graph, len(groups), *uses["posts"])
    return [
        Group(
            size=len(group),
            activity=days.get(at, {}),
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


def _terms(graph: Graph, ids: list[str], members: sparse.csr_array, period: Period) -> Counts:
    seen: dict[str, int] = {}

    def split(chunks: list[str]) -> list[list[int]]:
        return [
            [seen.setdefault(t, len(seen)) for t in terms_of(chunk) if t.isalpha() and len(t) > 1] for chunk in chunks
        ]

    with graph.project.scratch() as scratch:
        fetch.write_posts(graph, ids, scratch / "posts", period)
        used = count_terms(scratch / "posts", len(ids), split, seen.__len__)
    used.data[:] = 1
    return members @ used, np.array(list(seen), object)


def _days(graph: Graph, ids: list[str], group_of: np.ndarray, period: Period) -> dict[int, dict[str, int]]:
    def count(some: Sequence[tuple[str, int]]) -> list[Row]:
        accounts, groups = map(list, zip(*some, strict=True))
        return graph.read(statement("posts/days"), ids=accounts, groups=groups, **period.parameters())

    days: dict[int, Counter[str]] = defaultdict(Counter)
    with step("Counting posts by day", len(ids)) as advance:
        for rows in in_parallel(count, batches(list(zip(ids, group_of.tolist(), strict=True)), USERS_AT_ONCE)):
            for row in rows:
                days[row["group"]][row["day"]] += row["posts"]
            advance(USERS_AT_ONCE)
    return {group: dict(sorted(counts.items())) for group, counts in days.items()}


def _uses(graph: Graph, ids: list[str], members: sparse.csr_array, period: Period) -> dict[str, Counts]:
    kinds = {"hashtags": "TAGGED", "domains": "LINKS_TO", "posts": "RETWEETS"}
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in kinds}
    with step("Describing the groups", len(ids)) as advance:
        for first, run in fetch.by_account(graph, statement("posts/uses"), ids, USERS_AT_ONCE, **period.parameters()):
            uses = pd.DataFrame(run | {"offset": np.array(run["offset"], np.int32) + first})
            for name, kind in kinds.items():
                parts[name].append(uses.loc[uses["kind"] == kind, ["offset", "item"]])
            advance(USERS_AT_ONCE)
    found = {}
    for name in kinds:
        chosen = pd.concat(parts.pop(name))
        columns, keys = pd.factorize(chosen["item"], sort=True)
        used = sparse.csr_array((np.ones(len(chosen), np.float32), (chosen["offset"], columns)), (len(ids), len(keys)))
        found[name] = (members @ used, keys.to_numpy())
    return found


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
    names = fetch.screen_names(graph, [account for some in central for account in some])
    return [[Account(account, names.get(account)) for account in some] for some in central]


def _shared_posts(graph: Graph, groups: int, shares: sparse.csr_array, tweet_ids: np.ndarray) -> list[list[SharedPost]]:
    shared = []
    for at in range(groups):
        row = shares[[at]]
        best = np.lexsort((row.indices, -row.data))[: SHOWN // 2]
        shared.append({tweet_ids[row.indices[place]]: int(row.data[place]) for place in best if row.data[place] > 1})
    tweets = fetch.tweets(graph, [tweet for some in shared for tweet in some])
    return [[SharedPost(**tweets[tweet], shared_by=count) for tweet, count in some.items()] for some in shared]
