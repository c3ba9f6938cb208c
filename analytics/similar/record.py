"""A ranking of accounts by their likeness to examples, and its sentences. It is never stored."""

from dataclasses import dataclass, field
from typing import Any

from analytics.groups.record import Account
from cypher.output.notebook import Tabular
from cypher.results.scope import Scope
from cypher.serialise import optional, to_json
from cypher.wording import counted

DEFAULT_LIMIT = 1000
# What an account did that at least one example did too, by the kind of trait.
SHARED = {
    "words": "Uses the words",
    "bio": "Has in its bio",
    "hashtags": "Uses the hashtags",
    "sites": "Links to the sites",
    "items": "Shares",
    "posts": "Retweets or answers the posts",
    "retweets": "Retweets",
    "addresses": "Mentions or answers",
    "follows": "Follows",
    "hours": "Posts in the hours (UTC)",
    "times": "Posts in the ten minutes from (UTC)",
}


@dataclass(frozen=True)
class Candidate(Account):
    score: float  # its likeness to the examples, as a multiple of its likeness to accounts in general
    above_chance: bool
    shared: dict[str, list[str]]  # with the examples, by the keys of SHARED, the most telling first

    @property
    def reasons(self) -> list[str]:
        return [f"{SHARED[kind]}: {', '.join(names)}" for kind, names in self.shared.items()]


@dataclass(frozen=True)
class Similar(Tabular):
    CUT = "From here on, the list is not shown to be better than chance"

    accounts: list[Candidate]  # the top of the ranking
    examples: list[Account]
    rejected: list[Account]
    ranked: int  # accounts in the whole ranking
    above_chance: int  # how many of those, from the top
    held_out: list[int]  # the ranks that examples got when each was left out. Empty if they were too few for that
    left_out: list[str] = field(default_factory=list)  # given names that are unknown, or share nothing with anyone
    scope: Scope | None = optional()

    @property
    def headline(self) -> str:
        ranked = f"{counted(self.ranked, 'account')} ranked by likeness to {counted(len(self.examples), 'example')}."
        if not self.above_chance:
            return f"{ranked} No part of the list is shown to be better than chance."
        return f"{ranked} The list is better than chance down to rank {self.above_chance:,}."

    @property
    def basis(self) -> str:
        """How the end of the useful list was found."""
        if not self.held_out:
            return "The scores were compared with those that random examples give. Three examples allow a better test."
        tried = f"As a test, {len(self.held_out)} examples were each left out and ranked by the others."
        if not self.above_chance and 2 * self.held_out.count(1) > len(self.held_out):
            return f"{tried} Most came first, so no other account is as like them as they are like each other."
        if not self.above_chance:
            return f"{tried} They did not rank clearly higher than other accounts, so they may have little in common."
        return f"{tried} {sum(rank <= self.above_chance + 1 for rank in self.held_out)} of them came within that part."

    @property
    def limit(self) -> str:
        return (
            "Likeness is a reason to look, and no proof of a link: accounts that share a topic or a view are alike too."
        )

    @property
    def warnings(self) -> list[str]:
        if not self.left_out:
            return []
        names = ", ".join(self.left_out[:5]) + (f" and {len(self.left_out) - 5:,} more" if self.left_out[5:] else "")
        return [f"Left out, since no one account has that name, or it shares nothing with any other: {names}."]

    def summary(self) -> list[str]:
        return [self.headline, *([self.scope.sentence()] if self.scope else []), self.basis, self.limit]

    def __str__(self) -> str:
        return "\n".join(self.summary())

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            {"rank": rank, "id": each.id, "screen_name": each.screen_name, "score": each.score}
            | {"above_chance": each.above_chance, "reasons": each.reasons}
            for rank, each in enumerate(self.accounts, 1)
        ]

    def as_json(self) -> dict[str, Any]:
        accounts = [to_json(each) | {"reasons": each.reasons} for each in self.accounts]
        scope = {"scope": self.scope.as_json()} if self.scope else {}
        return to_json(self) | scope | {"accounts": accounts, "headline": self.headline, "limit": self.limit}
