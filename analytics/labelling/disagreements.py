"""The accounts on which annotators differ, and how those were settled."""

from dataclasses import dataclass

from analytics import labelling
from cypher import labels
from cypher.labels import audits
from cypher.labels.audits import Audit
from cypher.labels.votes import ANSWER_KEY
from cypher.project import Project


@dataclass(frozen=True)
class Disagreement:
    account: str
    votes: dict[str, str]  # by annotator
    label: str | None
    settled_by: str | None


def find(project: Project, task: str, annotator: str, audit: Audit | None = None) -> list[Disagreement]:
    """The disagreements among the training labels, or an audit's. Undecided ones come first, and settled ones last.

    Accounts that the annotator may still have to label blind, in an audit or as a test question, are left out.
    """
    stored = labels.read(project, task, audit.id if audit else "training")
    blind = {id for each in audits.listed(project, task) for id in labelling.audit_queue(project, each, annotator)}
    found = []
    for id, said in stored.votes.items():
        votes, settled_by = stored.cast(id), stored.settled_by(id)
        is_test = ANSWER_KEY in said and not stored.has_judged(id, annotator)
        if (settled_by or len(set(votes.values())) > 1) and id not in blind and not is_test:
            found.append(Disagreement(id, votes, stored.label(id), settled_by))
    return sorted(found, key=lambda each: (bool(each.settled_by), bool(each.label)))
