"""What clusters and rings have in common: ids that last, and a profile."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from analytics import fetch
from analytics.text.counting import count_terms, terms_of
from cypher import accounts, tasks
from cypher.graph import Graph
from cypher.period import Period
from cypher.progress import step
from cypher.statements import statement

SHOWN = 10
OUTSIDERS = 1000  # a sample of the accounts in no group, so that even a lone group has others to differ from
LEAST_Z = 2
USERS_AT_ONCE = 2000
Counts = tuple[sparse.csr_array, np.ndarray]  # how many of each group's accounts used each thing, and the things


def renumber(graph: Graph, key: str, groups: Sequence[Collection[str]]) -> list[int]:
    """An id for each group: that of the earlier `key` most of whose members it holds, else one never used before."""
    earlier = graph.user_property(key)
    sizes = Counter(earlier.values())
    overlaps = Counter(
        (at, earlier[account]) for at, group in enumerate(groups) for account in group if account in earlier
    )
    numbers: dict[int, int] = {}
    for (at, number), overlap in overlaps.most_common():
        if 2 * overlap > sizes[number]:
            numbers.setdefault(at, number)
    last = max([graph.project.get(f"last_id:{key}") or 0, *sizes])
    fresh = [at for at in range(len(groups)) if at not in numbers]
    numbers |= {at: number for number, at in enumerate(fresh, last + 1)}
    graph.project.put(f"last_id:{key}", last + len(fresh))
    return [numbers[at] for at in range(len(groups))]


def with_mix(graph: Graph, record: dict[str, Any], key: str) -> dict[str, Any]:
    """`record` with each group's labels and predictions as they are now, by task. They are counts, not prevalences."""
    groups = {group[key]: group | {"labels": {}, "predictions": {}} for group in record[f"{key}s"]}
    for task in tasks.names(graph.project):
        for field, prefix in (("labels", "label"), ("predictions", "pred")):
            for number, counts in accounts.crossed(graph, key, f"{prefix}_{task}").items():
                if number in groups:
                    groups[number][field][task] = counts
    return record | {f"{key}s": list(groups.values())}


def profiles(graph: Graph, groups: Sequence[pd.Series], everyone: list[str], period: Period) -> list[dict[str, Any]]:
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

    terms, days = _terms_and_days(graph, ids, members, group_of, period)
    counts = _uses(graph, ids, members, period) | {"terms": terms}
    found: list[dict[str, Any]] = [
        {"size": len(group), "activity": days.get(at, {})} for at, group in enumerate(groups)
    ]
    for name in ("terms", "hashtags", "domains"):
        for profile, best in zip(found, _distinctive(*counts[name], sizes), strict=False):
            profile[name] = best
    _add_posts_and_accounts(graph, found, groups, *counts["posts"])
    return found


def _terms_and_days(
    graph: Graph, ids: list[str], members: sparse.csr_array, group_of: np.ndarray, period: Period
) -> tuple[Counts, dict[int, dict[str, int]]]:
    seen: dict[str, int] = {}

    def split(chunks: list[str]) -> list[list[int]]:
        return [
            [seen.setdefault(t, len(seen)) for t in terms_of(chunk) if t.isalpha() and len(t) > 1] for chunk in chunks
        ]

    with graph.project.scratch() as scratch:
        fetch.write_posts(graph, ids, scratch / "posts", period)
        used = count_terms(scratch / "posts", len(ids), split, seen.__len__)
        used.data[:] = 1
        used = members @ used
        posts = pq.read_table(scratch / "posts", columns=["row", "time"]).drop_null()
    dated = pd.DataFrame(
        {"group": group_of[posts["row"].to_numpy()], "day": pc.cast(posts["time"], "date32").to_numpy()}
    )
    days: dict[int, dict[str, int]] = {}
    for (group, day), count in dated.groupby(["group", "day"]).size().items():
        days.setdefault(group, {})[f"{day:%Y-%m-%d}"] = count
    return (used, np.array(list(seen), object)), days


def _uses(graph: Graph, ids: list[str], members: sparse.csr_array, period: Period) -> dict[str, Counts]:
    kinds = {"hashtags": "TAGGED", "domains": "LINKS_TO", "posts": "RETWEETS"}
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in kinds}
    with step("Describing the groups", len(ids)) as advance:
        for first, run in fetch.by_account(graph, statement("analyse/uses"), ids, USERS_AT_ONCE, **period.parameters()):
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


def _add_posts_and_accounts(
    graph: Graph,
    found: list[dict[str, Any]],
    groups: Sequence[pd.Series],
    shares: sparse.csr_array,
    tweet_ids: np.ndarray,
) -> None:
    central = [group.sort_values(ascending=False, kind="stable").index[:SHOWN] for group in groups]
    names = fetch.screen_names(graph, [account for some in central for account in some])
    shared = []
    for at in range(len(groups)):
        row = shares[[at]]
        best = np.lexsort((row.indices, -row.data))[: SHOWN // 2]
        shared.append({tweet_ids[row.indices[place]]: int(row.data[place]) for place in best if row.data[place] > 1})
    tweets = fetch.tweets(graph, [tweet for some in shared for tweet in some])
    for profile, some, posts in zip(found, central, shared, strict=True):
        profile["central"] = [{"id": account, "screen_name": names.get(account)} for account in some]
        profile["shared_posts"] = [tweets[tweet] | {"shared_by": count} for tweet, count in posts.items()]
