"""The reasons for one account's prediction."""

from dataclasses import dataclass
from typing import Any

from analytics.groups.record import Account
from cypher.output.notebook import Tabular
from cypher.serialise import optional

CONTACTS = {
    "mentions": "Mentions",
    "retweets": "Retweets",
    "friends": "Follows",
    "followers": "Followed by",
    "bio": "In the bio",
    "own": "Tied by your own relations to",
}


@dataclass(frozen=True)
class Reason:
    reason: str
    effect: float  # in log-odds


@dataclass(frozen=True)
class Contact(Account):
    list: str  # a key of CONTACTS


@dataclass(frozen=True)
class Neighbour(Account):
    relations: list[str]


@dataclass(frozen=True)
class Explanation(Account, Tabular):
    model: str
    prediction: str
    confidence: float
    features: list[Reason]
    terms: list[str]
    contacts: list[Contact]
    neighbours: list[Neighbour]  # those that are labelled with the predicted class
    seeded: bool | None = optional()  # the model learnt from seed terms, so its confidence is untested

    def summary(self) -> list[str]:
        untested = "The model learnt from seed terms. Its confidence is not the chance that it is right."
        answer = f"{self}: {self.prediction}, with confidence {self.confidence:.1%} (model {self.model})"
        return [answer, untested] if self.seeded else [answer]

    def table_rows(self) -> list[dict[str, Any]]:
        return [vars(each) for each in self.features]
