"""Chooses a data set's accounts: by TwiBot-20's breadth-first sampling, and by MGTAB's cleaning."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from analytics import lists
from analytics.features.profile import numbers
from analytics.snapshot import Snapshot, by_accounts, taken
from analytics.snapshot.parts import counts_by_account, runs_of_accounts
from cypher.errors import FlocklensError, Option
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.project import state
from cypher.project.outputs import require_ours, writing_table
from cypher.query import analyst
from cypher.query.expression import Words
from cypher.results import ledger
from cypher.schema import fold_hashtag

STRATEGIES = ("random", "distribution", "value")
_TRAITS = ("followers_count", "friends_count", "statuses_count", "listed_count", "verified", "protected")


@dataclass(frozen=True)
class Sampling:
    """`seeds` and `hashtags` map each account or hashtag to its domain, which may be empty."""

    seeds: dict[str, str] = field(default_factory=dict)
    hashtags: dict[str, str] = field(default_factory=dict)
    ordinary: int = 0  # extra seeds to take from each seed's commenters, and from each hashtag's most active users
    depth: int = 3
    neighbours: int = 10  # how many followers, and how many friends, to take from each account
    strategy: str = "random"
    seed: int = 0


@dataclass(frozen=True)
class Selection:
    accounts: int
    dropped: dict[str, int]  # by rule
    kept: int
    list: str


def select(
    graph: Graph,
    out: str | Path,
    sampling: Sampling | None = None,
    need_follows: bool = True,
    keywords: Sequence[str] = (),
) -> Selection:
    """Write the list to `out`. Only posts in the project's period count."""
    out, sources = Path(out), ledger.sources(graph, "data")
    is_known = str(out.resolve()) in known_lists(graph).values()
    require_ours([out], "list", [out.name] if is_known else [])
    searches = [Words(keyword) for keyword in keywords]
    with taken(graph, "FOLLOWS", *(["posts"] if searches else [])) as snapshot:
        on_topic = _has_matching_post(snapshot, searches) if searches else None
        users, edges = snapshot.profiles(snapshot.rows).set_index("id"), snapshot.edges("FOLLOWS", snapshot.rows)
    ids = users.index.tolist()
    follows = sparse.csr_array((np.ones(len(edges)), (edges["row"], edges["column"])), (len(ids),) * 2)
    table, rules = users[["screen_name"]], {}
    if sampling and (sampling.seeds or sampling.hashtags):
        table = table.join(_sample(graph, users, follows, sampling))
        rules["not reached from a seed"] = table["depth"].notna().to_numpy()
    if need_follows:
        counted = np.nan_to_num(numbers(users["followers_count"])) + np.nan_to_num(numbers(users["friends_count"]))
        rules["without followers or friends"] = counted + follows.sum(axis=0) + follows.sum(axis=1) > 0
    if on_topic is not None:
        rules["unrelated to the topic"] = on_topic | ((follows + follows.T) @ on_topic > 0)
    kept, dropped = np.ones(len(ids), bool), {}
    for name, passing in rules.items():
        dropped[name], kept = int((kept & ~passing).sum()), kept & passing
    if not kept.any():
        counts = "; ".join(f"{name}: {count:,}" for name, count in dropped.items())
        cause = f"All {len(ids):,} accounts were dropped ({counts}). "
        raise FlocklensError(cause, Option("keep-unfollowed"), " keeps accounts without follows.")
    with ledger.unless_erased(graph, sources), writing_table(out, "list", is_known) as staged:
        lists.write(staged, table[kept])
        graph.project.note_copy("list", out)
    return Selection(len(ids), dropped, int(kept.sum()), str(out))


def _has_matching_post(snapshot: Snapshot, searches: list[Words]) -> np.ndarray:
    """For each collected account, whether it posted or retweeted a text that matches one of the searches."""
    found, known = np.zeros(len(snapshot.ids), bool), pc.field("known")
    for some in runs_of_accounts(counts_by_account(snapshot, "posts", known)):
        posts = snapshot.read("posts", ["account", "text"], known & by_accounts(some)).drop_null()
        for account, text in zip(posts["account"].to_pylist(), posts["text"].to_pylist(), strict=True):
            found[account] = found[account] or any(search.are_in(text) for search in searches)
    return found[snapshot.rows]


def known_lists(graph: Graph) -> dict[str, str]:
    """The path of each list that `select` has written, by the file's name."""
    paths = (Path(copy.path) for copy in graph.project.copies() if copy.kind == "list")
    return {name: str(path) for name, path in lists.by_name(filter(Path.exists, paths)).items()}


def _seeds(graph: Graph, sampling: Sampling) -> list[tuple[str, str]]:
    named = [(analyst.identify(graph, account), domain) for account, domain in sampling.seeds.items()]
    ordinary = [(statement("accounts/commenters"), id, domain) for id, domain in named if sampling.ordinary]
    for tag, domain in sampling.hashtags.items():
        ordinary.append((statement("accounts/tag_users"), fold_hashtag(tag), domain))
    given = state.CHOSEN_SETTINGS.get(graph.project).period.parameters()
    given["limit"] = sampling.ordinary or sampling.neighbours
    for query, key, domain in ordinary:
        named += [(row["id"], domain) for row in graph.read(query, key=key, **given)]
    return named


def _sample(graph: Graph, users: pd.DataFrame, follows: sparse.csr_array, sampling: Sampling) -> pd.DataFrame:
    """TwiBot-20's algorithm 1, from each seed. An account gets its lowest depth, and all its seeds' domains."""
    if sampling.strategy not in STRATEGIES:
        raise FlocklensError(Option("strategy"), f" takes {', '.join(STRATEGIES)}, not {sampling.strategy!r}.")
    random, directions = np.random.default_rng(sampling.seed), (follows, follows.T.tocsr())
    traits = np.log1p(np.column_stack([numbers(users[name]) for name in _TRAITS]))
    depths: dict[int, int] = {}
    domains = defaultdict(set)
    for seed, domain in _seeds(graph, sampling):
        layer, seen = {users.index.get_loc(seed)} if seed in users.index else set(), set[int]()
        for depth in range(sampling.depth + 1):
            seen |= layer
            for row in layer:
                depths[row] = min(depth, depths.get(row, depth))
                domains[row].add(domain)
            if depth < sampling.depth:
                lists_of = ((row, _neighbours(each, row)) for row in sorted(layer) for each in directions)
                layer = {other for row, others in lists_of for other in choose(row, others, traits, sampling, random)}
                layer -= seen
    found = {users.index[row]: (depth, ",".join(sorted(domains[row] - {""})) or None) for row, depth in depths.items()}
    return pd.DataFrame(found.values(), list(found), ["depth", "domain"]).astype({"depth": "Int64"})


def _neighbours(matrix: sparse.csr_array, row: int) -> np.ndarray:
    return np.sort(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])


def choose(
    row: int, others: np.ndarray, traits: np.ndarray, sampling: Sampling, random: np.random.Generator
) -> list[int]:
    """Sample an account's neighbours. `value` and `distribution` are TwiBot-22's, and use a random profile field."""
    count, others = sampling.neighbours, random.permutation(others)
    if len(others) <= count or sampling.strategy == "random":
        return others[:count].tolist()
    values = np.nan_to_num(traits[np.append(others, row), random.integers(traits.shape[1])])
    if sampling.strategy == "value":  # neighbours that differ more from the account are more likely
        weights = np.abs(values[:-1] - values[-1]) + 1e-9
        return random.choice(others, count, replace=False, p=weights / weights.sum()).tolist()
    # The lowest, the highest, and some between.
    ranked, third = others[np.argsort(values[:-1], kind="stable")], count // 3
    middle = random.choice(ranked[third : len(ranked) - third], count - 2 * third, replace=False)
    return [*ranked[:third].tolist(), *ranked[len(ranked) - third :].tolist(), *middle.tolist()]
