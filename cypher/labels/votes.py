"""How annotators' votes become labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cypher.project.state import Rule

UNSURE = "unsure"  # allowed in any task. It replaces the annotator's earlier label, and is not a vote.
ANSWER_KEY = "answer key"  # the annotator of test questions, who has no vote
SETTLED_BY = "settled by "  # a prefix of an annotator's name. Such a label is not a vote, and overrides the votes.


@lru_cache(maxsize=4096)
def folded(annotator: str) -> str:
    """An annotator's name for comparing: names that differ only in letter case or spacing are the same."""
    return " ".join(unicodedata.normalize("NFKC", annotator).casefold().split())


def is_voter(annotator: str) -> bool:
    return folded(annotator) != ANSWER_KEY and not folded(annotator).startswith(SETTLED_BY)


class Annotation(NamedTuple):
    """What one annotator says of one account, which is an id or a lower-case `@handle`."""

    account: str
    annotator: str
    label: str | None = None
    group: str | None = None
    split: str | None = None


@dataclass
class Labels:
    """The current state of a task's annotations, by account."""

    # Each annotator's latest label. None means that their file contradicted itself.
    votes: dict[str, dict[str, str | None]] = field(default_factory=lambda: defaultdict(dict))
    groups: dict[str, str] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    rule: Rule = field(default_factory=Rule)
    # The (account, annotator) of each label that was given while the account was a test question. These are not votes.
    test_answers: set[tuple[str, str]] = field(default_factory=set)
    _spellings: dict[str, str] = field(default_factory=lambda: {ANSWER_KEY: ANSWER_KEY}, compare=False)

    def spelling(self, annotator: str) -> str:
        """The annotator's key in `votes`: the first spelling of the name that was seen."""
        key = folded(annotator)
        if key.startswith(SETTLED_BY):
            return SETTLED_BY + self.spelling(annotator.split(maxsplit=len(SETTLED_BY.split()))[-1])
        return self._spellings.setdefault(key, annotator)

    def word(self, account: str, annotator: str) -> str | None:
        """An annotator's latest label for an account."""
        return self.votes.get(account, {}).get(self.spelling(annotator))

    def has_judged(self, account: str, annotator: str) -> bool:
        return self.spelling(annotator) in self.votes.get(account, ())

    def is_left_out(self, annotator: str) -> bool:
        return folded(annotator) in map(folded, self.rule.left_out)

    def add(self, annotations: Iterable[Annotation]) -> None:
        """Apply one import, which is later than all before it."""
        said: dict[tuple[str, str], str | None] = {}
        for account, annotator, label, group, split in annotations:
            if label:
                key = account, self.spelling(annotator)
                said[key] = label if said.get(key, label) == label else None
            if group:
                self.groups[account] = group
            if split:
                self.splits[account] = split
        self.test_answers.update(
            (account, annotator)
            for (account, annotator), label in said.items()
            if ANSWER_KEY in self.votes[account] and is_voter(annotator) and label != self.word(account, annotator)
        )
        for (account, annotator), label in said.items():
            if annotator.startswith(SETTLED_BY) and (earlier := self.settled_by(account)):
                del self.votes[account][SETTLED_BY + earlier]
            self.votes[account][annotator] = label

    def settled_by(self, account: str) -> str | None:
        settlers = (who for who in self.votes.get(account, ()) if who.startswith(SETTLED_BY))
        return next((who.removeprefix(SETTLED_BY) for who in settlers), None)

    def cast(self, account: str) -> dict[str, str]:
        """The votes on an account that count, by annotator."""
        return {
            who: label
            for who, label in self.votes.get(account, {}).items()
            if label and label != UNSURE and is_voter(who)
            if not self.is_left_out(who) and (account, who) not in self.test_answers
        }

    def label(self, account: str) -> str | None:
        if settler := self.settled_by(account):
            settled = self.votes[account][SETTLED_BY + settler]
            return None if settled == UNSURE else settled
        cast = list(self.cast(account).values())
        best = max(set(cast), key=cast.count, default=None)
        if self.word(account, ANSWER_KEY) not in (None, best):  # votes from before the account became a test question
            return None
        return best if best and 2 * cast.count(best) > len(cast) and cast.count(best) >= self.rule.agree else None

    def agreed(self) -> dict[str, str]:
        return {account: label for account in self.votes if (label := self.label(account))}

    def undecided(self) -> set[str]:
        """The accounts that have no label, although someone has judged them other than as a test question."""
        return {
            account
            for account, said in self.votes.items()
            if any(who != ANSWER_KEY and (account, who) not in self.test_answers for who in said)
            if not self.label(account)
        }

    def wants(self, account: str, annotator: str) -> bool:
        """Whether this annotator should still judge an account. Every annotator gets the test questions."""
        if self.has_judged(account, annotator):
            return False
        is_open = not self.label(account) or len(self.cast(account)) < self.rule.votes
        return self.has_judged(account, ANSWER_KEY) or (is_open and not self.settled_by(account))

    def awaiting(self, annotator: str) -> list[str]:
        """The accounts that others have judged, and that this annotator should judge too."""
        return [account for account in self.votes if self.wants(account, annotator)]
