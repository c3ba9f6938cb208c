"""Which rows of a file are an audit's. A label that only comes round again was not given blind."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from cypher.labels.votes import ANSWER_KEY, Annotation, Labels, folded


class Drawn(NamedTuple):
    """An audit, as a file meets it."""

    sample: set[str]
    labels: Labels
    knows_file: bool  # it was imported before the draw too


class Sorted(NamedTuple):
    training: list[Annotation]
    audit: list[Annotation]


def sort_rows(
    rows: list[Annotation],
    audits: list[Drawn],
    earlier: list[tuple[Annotation, bool]],
    saw_scores: bool,
    current: Callable[[Annotation], Annotation],
) -> Sorted:
    """`audits` and `earlier` are oldest first, and each earlier annotation comes with whether it is an audit's.

    A file that answers an audit gives it all that it says of the sample. In any other, a row goes where its
    annotator's last label of that account went, and an audit's label that comes back is dropped. `current` gives a
    row with the account's id and the class's name of today.
    """
    said: dict[tuple[str, str], set[str]] = defaultdict(set)
    last_was_blind: dict[tuple[str, str], bool] = {}
    blind_details: dict[tuple[str, str | None], bool] = {}  # of groups and splits
    for row, blind in earlier:
        if row.label:
            said[row.account, folded(row.annotator)].add(row.label)
            last_was_blind[row.account, folded(row.annotator)] = blind
        for detail in (row.group, row.split):
            blind_details[row.account, detail] = blind and blind_details.get((row.account, detail), True)

    named = [current(row)._replace(annotator=folded(row.annotator)) for row in rows]
    repeated = {row.account for row in named if row.label in said.get((row.account, row.annotator), ())}
    answered = [not saw_scores and _answers(named, repeated, audit) for audit in audits]
    found = Sorted([], [])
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
                if label not in said[account, annotator]:
                    found.audit.append(row._replace(group=None, split=None))
                label = None
            if label or group or split:
                found.training.append(row._replace(label=label and row.label, group=group, split=split))
    return found


def _answers(rows: list[Annotation], repeated: set[str], audit: Drawn) -> bool:
    """Whether a file is the audit's sheet, labels its whole sample, or at least is no older table of labels."""
    return (
        {row.account for row in rows} == audit.sample
        or {row.account for row in rows if row.label} >= audit.sample
        or (repeated <= audit.sample and not audit.knows_file)
    )
