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
    """Among the labels for training, or an audit's. Those without a label come first, and the settled ones last.

    The annotator is shown no votes on an account that they may yet have to judge blind: in an audit, or as a test.
    """
    standing = labels.read(project, task, audit.id if audit else "training")
    blind = {id for each in audits.listed(project, task) for id in labelling.audit_queue(project, each, annotator)}
    found = []
    for id, said in standing.votes.items():
        votes, settled_by = standing.cast(id), standing.settled_by(id)
        is_test = ANSWER_KEY in said and not standing.has_judged(id, annotator)
        if (settled_by or len(set(votes.values())) > 1) and id not in blind and not is_test:
            found.append(Disagreement(id, votes, standing.label(id), settled_by))
    return sorted(found, key=lambda each: (bool(each.settled_by), bool(each.label)))
