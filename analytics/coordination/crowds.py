"""Finds large crowds that act together repeatedly. Each member is tested against the crowd, as pairs are too many."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.coordination import chance, pairing
from analytics.coordination.pairing import NEIGHBOURS, Population
from analytics.coordination.rates import SUDDEN, on_the_clock
from analytics.coordination.results import PairResults

MAX_RATE = 0.5  # above it, the item's own pace explains the burst
SAME_CROWD = 0.5  # the share of their accounts that two bursts have in common (cosine)


def compare(
    kind: str, acts: pd.DataFrame, window: int, population: Population, error_rate: float
) -> Iterator[PairResults]:
    """Each member is returned as a pair with its crowd's most regular member. `acts` come from `with_rates`."""
    timed = population.scheduled[acts["account"]] & on_the_clock(acts["time"].to_numpy())
    bursts = acts[(acts["near"] >= NEIGHBOURS) & (acts["rate"] <= MAX_RATE) & ~timed]
    if bursts.empty:
        return
    burst = ((bursts["item"].diff() != 0) | (bursts["time"].diff() > window)).cumsum().to_numpy() - 1
    crowd_of = _crowds(bursts["account"].to_numpy(), burst)
    recurring = np.flatnonzero(np.bincount(crowd_of) >= chance.MIN_OCCASIONS)
    tests = len(recurring) * np.count_nonzero(population.activity)
    bursts = bursts.assign(burst=burst, crowd=crowd_of[burst])
    for _, crowd in bursts[bursts["crowd"].isin(recurring)].groupby("crowd"):
        members = _members(crowd, acts[acts["item"].isin(crowd["item"])], window, population)
        members = members.assign(risk=members["p_value"] * tests / error_rate)
        passes = members["enough"] & (members["risk"] <= 1) & population.chosen[members["account"]]
        members = members[passes].sort_values(["p_value", "account"])
        if len(members) > 1:
            yield _around_the_first(kind, members, crowd[crowd["account"].isin(members["account"])])


def _crowds(account: np.ndarray, burst: np.ndarray) -> np.ndarray:
    """For each burst, a number that it shares with those of mostly the same accounts."""
    present, sizes = sparse.csr_array((np.ones(len(burst), np.int32), (burst, account))), np.bincount(burst)
    by_account, links = present.T.tocsr(), []
    step = max(1, pairing.ROWS_PER_BATCH // len(sizes))
    for start in range(0, len(sizes), step):
        common = (present[start : start + step] @ by_account).tocoo()
        alike = common.data >= SAME_CROWD * np.sqrt(sizes[common.row + start] * sizes[common.col])
        links.append(sparse.coo_array((alike[alike], (common.row[alike], common.col[alike])), common.shape))
    return connected_components(sparse.vstack(links), directed=False)[1]


def _members(crowd: pd.DataFrame, on_its_items: pd.DataFrame, window: int, population: Population) -> pd.DataFrame:
    """The two explanations of `chance.compare`, for each account that was in the crowd."""
    row, accounts = pd.factorize(crowd["account"])
    observed = chance.occasions(row, crowd["time"].to_numpy(), window, len(accounts))
    own = on_its_items.groupby("account")["rate"].agg(["size", "sum"]).loc[accounts]
    shared, timing = own["size"].to_numpy(), own["sum"].to_numpy()
    bursts = np.full(len(accounts), crowd["burst"].nunique())
    presence = np.minimum(len(crowd) * population.activity[accounts] / population.activity.sum(), bursts)
    # A crowd may be most of the collection, and then presence expects every account in it. But being active does not
    # explain taking part in most of a crowd's bursts, when each lasts only a minute.
    presence[(window <= SUDDEN) & (observed >= SAME_CROWD * bursts)] = 0
    found = {"account": accounts, "window": window, "observed": observed, "shared": shared}
    found["expected"] = np.maximum(timing, presence)
    found["p_value"] = np.maximum(chance.tail(observed, shared, timing), chance.tail(observed, bursts, presence))
    return pd.DataFrame(found | {"enough": observed >= chance.MIN_OCCASIONS})


def _around_the_first(kind: str, members: pd.DataFrame, acts: pd.DataFrame) -> PairResults:
    """Pairs each member's post with the first member's in the same burst, or else with the burst's first post."""
    hub, others = members["account"].iloc[0], members.iloc[1:]
    compared = others.assign(a=np.minimum(others["account"], hub), b=np.maximum(others["account"], hub))
    leader = acts.sort_values("account", key=lambda account: account != hub, kind="stable").groupby("burst")["post"]
    acts = acts.assign(lead=leader.transform("first"))[acts["account"] != hub]
    joint = {"pair": pd.Index(others["account"]).get_indexer(acts["account"]), "name": acts["name"]}
    return PairResults.of(compared, pd.DataFrame(joint | {"post_a": acts["lead"], "post_b": acts["post"]}), kind, True)
