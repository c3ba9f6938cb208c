"""How annotators' votes become labels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cypher.project.state import Rule

UNSURE = "unsure"  # in any task: it takes the place of the annotator's earlier label, and is no vote
ANSWER_KEY = "answer key"  # the annotator of test questions, who has no vote
SETTLED_BY = "settled by "  # before an annotator's name: their word is no vote, and outranks the votes


def is_voter(annotator: str) -> bool:
    return annotator != ANSWER_KEY and not annotator.startswith(SETTLED_BY)


class Annotation(NamedTuple):
    """What one annotator says of one account, which is an id or a lower-case `@handle`."""

    account: str
    annotator: str
    label: str | None = None
    group: str | None = None
    split: str | None = None


@dataclass
class Labels:
    """Where a task's annotations stand, by account."""

    # Each annotator's latest word. None: their file contradicted itself.
    votes: dict[str, dict[str, str | None]] = field(default_factory=lambda: defaultdict(dict))
    groups: dict[str, str] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    rule: Rule = field(default_factory=Rule)

    def add(self, annotations: Iterable[Annotation]) -> None:
        """Apply one import, which is later than all before it."""
        said: dict[tuple[str, str], str | None] = {}
        for account, annotator, label, group, split in annotations:
            if label:
                said[account, annotator] = label if said.get((account, annotator), label) == label else None
            if group:
                self.groups[account] = group
            if split:
                self.splits[account] = split
        for (account, annotator), label in said.items():
            if annotator.startswith(SETTLED_BY) and (earlier := self.settled_by(account)):
                del self.votes[account][SETTLED_BY + earlier]
            self.votes[account][annotator] = label

    def settled_by(self, account: str) -> str | None:
        settlers = (who for who in self.votes.get(account, ()) if who.startswith(SETTLED_BY))
        return next((who.removeprefix(SETTLED_BY) for who in settlers), None)

    def cast(self, account: str) -> dict[str, str]:
        """The votes on an account that count, by annotator."""
        said, left_out = self.votes.get(account, {}).items(), self.rule.left_out
        return {
            who: label for who, label in said if label and label != UNSURE and is_voter(who) and who not in left_out
        }

    def label(self, account: str) -> str | None:
        if settler := self.settled_by(account):
            word = self.votes[account][SETTLED_BY + settler]
            return None if word == UNSURE else word
        cast = list(self.cast(account).values())
        best = max(set(cast), key=cast.count, default=None)
        return best if best and 2 * cast.count(best) > len(cast) and cast.count(best) >= self.rule.agree else None

    def agreed(self) -> dict[str, str]:
        return {account: label for account in self.votes if (label := self.label(account))}

    def wants(self, account: str, annotator: str) -> bool:
        """Whether this annotator should still judge an account. All get the test questions."""
        said = self.votes.get(account, {})
        is_open = not self.label(account) or len(self.cast(account)) < self.rule.votes
        return annotator not in said and (ANSWER_KEY in said or (is_open and not self.settled_by(account)))

    def awaiting(self, annotator: str) -> list[str]:
        """The accounts that others have begun, and that this annotator should judge."""
        return [account for account in self.votes if self.wants(account, annotator)]
