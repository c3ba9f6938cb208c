"""The result of checking accounts for one sign."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.signs.record import Sign

MIN_POSTS = 5  # that an account needs before any sign is looked for in its posts
EXAMPLES = 3  # posts that are stored as the evidence of a sign


@dataclass(frozen=True)
class SignCheck:
    """Accounts are given by their numbers in the snapshot."""

    sign: str
    judged: np.ndarray  # the accounts that had enough data to be checked
    shown: dict[int, Sign]  # by account, for those that show the sign

    def among(self, chosen: np.ndarray) -> "SignCheck":
        shown = {account: sign for account, sign in self.shown.items() if chosen[account]}
        return SignCheck(self.sign, self.judged[chosen[self.judged]], shown)


def sign_check(
    sign: str, judged: Iterable[int], facts: dict[int, str], examples: pd.DataFrame | None = None
) -> SignCheck:
    """`examples` are posts, of which each account's first few become its evidence."""
    posts: dict[int, list[str]] = {account: [] for account in facts}
    if examples is not None:
        first = examples[examples["account"].isin(facts)].groupby("account").head(EXAMPLES)
        for account, id in zip(first["account"], first["id"], strict=True):
            posts[account].append(id)
    shown = {int(account): Sign(sign, fact, posts[account]) for account, fact in facts.items()}
    return SignCheck(sign, np.asarray(judged, np.int64), shown)


def counts(posts: pd.DataFrame, **parts: pd.Series | np.ndarray) -> pd.DataFrame:
    """By account: its `total` of these posts, and how many of them are in each of the `parts`."""
    return posts[["account"]].assign(total=1, **parts).groupby("account").sum()
