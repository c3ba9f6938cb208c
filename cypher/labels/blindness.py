"""Decides which rows of a file answer an audit. A re-imported label does not count as a blind audit label."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from cypher.labels.votes import ANSWER_KEY, Annotation, Labels, folded


class DrawnAudit(NamedTuple):
    """An audit that was drawn before a file is imported."""

    sample: set[str]
    labels: Labels
    file_predates_it: bool  # the same file was also imported before the audit was drawn


class SortedRows(NamedTuple):
    training: list[Annotation]
    audit: list[Annotation]


def sort_rows(
    rows: list[Annotation],
    audits: list[DrawnAudit],
    earlier: list[tuple[Annotation, bool]],
    saw_scores: bool,
    current: Callable[[Annotation], Annotation],
) -> SortedRows:
    """Sort a file's rows into those for training and those for audits.

    If the file answers an audit, all its rows about the sample go to that audit. Otherwise a row goes where its
    annotator's last label of that account went, and a repeated audit label is dropped.

    `audits` and `earlier` are oldest first, and each earlier annotation comes with whether it belongs to an audit.
    `current` gives a row its account's current id and its class's current name.
    """
    given: dict[tuple[str, str], set[str]] = defaultdict(set)
    last_was_blind: dict[tuple[str, str], bool] = {}
    blind_details: dict[tuple[str, str | None], bool] = {}  # of groups and splits
    for row, blind in earlier:
        if row.label:
            given[row.account, folded(row.annotator)].add(row.label)
            last_was_blind[row.account, folded(row.annotator)] = blind
        for detail in (row.group, row.split):
            blind_details[row.account, detail] = blind and blind_details.get((row.account, detail), True)

    named = [current(row)._replace(annotator=folded(row.annotator)) for row in rows]
    repeated = {row.account for row in named if row.label in given.get((row.account, row.annotator), ())}
    answered = [not saw_scores and _answers(named, repeated, audit) for audit in audits]
    found = SortedRows([], [])
    for row, (account, annotator, label, group, split) in zip(rows, named, strict=True):
        among = [(audit, answers) for audit, answers in zip(audits, answered, strict=True) if account in audit.sample]
        if not among or annotator == ANSWER_KEY:
            found.training.append(row)
        # A sheet that is imported again must not fill a later audit that drew the same account.
        elif among[-1][1] or any(
            answers and audit.labels.word(account, annotator) != label for audit, answers in among
        ):
            found.audit.append(row)
        else:
            group, split = (None if blind_details.get((account, each)) else each for each in (group, split))
            if label and last_was_blind.get((account, annotator), not saw_scores):
                if label not in given[account, annotator]:
                    found.audit.append(row._replace(group=None, split=None))
                label = None
            if label or group or split:
                found.training.append(row._replace(label=label and row.label, group=group, split=split))
    return found


def _answers(rows: list[Annotation], repeated: set[str], audit: DrawnAudit) -> bool:
    """A file answers an audit if it is its sheet, labels the whole sample, or is new and repeats no other label."""
    return (
        {row.account for row in rows} == audit.sample
        or {row.account for row in rows if row.label} >= audit.sample
        or (repeated <= audit.sample and not audit.file_predates_it)
    )
