"""The result of each test of coordination."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

PAIR = ["kind", "a", "b"]
MISSES_KEPT = 200
_PAIRS = {"kind": "str", "a": "int64", "b": "int64", "window": "int64", "observed": "int64", "expected": "float64"}
_PAIRS |= {"shared": "int64", "p_value": "float64", "risk": "float64", "enough": "bool", "crowd": "bool"}
_TOGETHER = {name: _PAIRS[name] for name in (*PAIR, "window")} | {"name": "str", "post_a": "int64", "post_b": "int64"}


@dataclass(frozen=True)
class PairResults:
    """Pairs of accounts, by their numbers, and the posts behind the significant ones.

    A pair is significant if it has `enough` in common, and its `risk` is at most 1. The risk is its p-value divided by
    the Bonferroni threshold for one pair.
    """

    pairs: pd.DataFrame
    misses: pd.DataFrame  # the pairs that came nearest to passing
    together: pd.DataFrame  # the meetings of `pairs`

    @classmethod
    def of(
        cls, compared: pd.DataFrame, joint: pd.DataFrame, kind: str, crowd: bool = False, joining: float = 0
    ) -> Self:
        """`joint` has a row for each meeting, with the position in `compared` of its `pair`.

        A pair with a p-value below `joining` is kept too, for `settled` to decide.
        """
        compared = compared.assign(kind=kind, crowd=crowd)
        passes = (compared["enough"] & ((compared["risk"] <= 1) | (compared["p_value"] < joining))).to_numpy()
        joint = joint[passes[joint["pair"]]]
        joint = joint.assign(**{name: compared[name].array[joint["pair"]] for name in (*PAIR, "window")})
        misses = compared[~passes & (compared["observed"] >= 2)].nsmallest(MISSES_KEPT, "risk")
        return cls(compared[passes], misses, joint)

    @classmethod
    def merged(cls, parts: Iterable[Self]) -> Self:
        """A pair that passed in several windows keeps the one in which chance explains it least."""
        parts = list(parts)
        pairs, misses = (
            _stacked([getattr(part, name) for part in parts], _PAIRS)
            .sort_values(["risk", "window", *PAIR])
            .drop_duplicates(PAIR, ignore_index=True)
            for name in ("pairs", "misses")
        )
        together = _stacked([part.together for part in parts], _TOGETHER)
        return cls(pairs, misses, together.merge(pairs[[*PAIR, "window"]]))

    def settled(self, size: int) -> "PairResults":
        """Rings are made of significant pairs. An account that nearly passed with two members of one then joins it."""
        sure, near = self.pairs[self.pairs["risk"] <= 1], self.pairs[self.pairs["risk"] > 1]
        group = groups_of(sure, size)
        in_ring = np.bincount(group)[group] > 1
        near = near[in_ring[near["a"]] != in_ring[near["b"]]]
        member = near["a"].where(in_ring[near["a"]], near["b"])
        near = near.assign(member=member, newcomer=near["a"] + near["b"] - member, ring=group[member])
        near = near[near.groupby(["newcomer", "ring"])["member"].transform("nunique") >= 2]
        near = near[near["ring"] == near.groupby("newcomer")["ring"].transform("first")]
        return self.only(self.pairs.index.isin([*sure.index, *near.index]))

    def only(self, kept: np.ndarray | pd.Series) -> "PairResults":
        """Keeps only these pairs. The others become misses."""
        misses = pd.concat([self.pairs[~kept], self.misses]).sort_values("risk", kind="stable", ignore_index=True)
        return PairResults(self.pairs[kept], misses, self.together.merge(self.pairs[kept][PAIR]))


def groups_of(pairs: pd.DataFrame, size: int) -> np.ndarray:
    """For each of `size` accounts, its connected component in the network of the pairs."""
    ties = sparse.coo_array((np.ones(len(pairs)), (pairs["a"], pairs["b"])), (size, size))
    return connected_components(ties, directed=False)[1]


def _stacked(tables: list[pd.DataFrame], types: dict[str, str]) -> pd.DataFrame:
    none = pd.DataFrame(columns=list(types))
    return pd.concat([table[list(types)].astype(types) for table in (none, *tables)], ignore_index=True)


def pairs_among(accounts: np.ndarray, fewest: int) -> int:
    """How many pairs there are of the accounts that are listed at least `fewest` times."""
    count = int((np.bincount(accounts) >= fewest).sum())
    return count * (count - 1) // 2
