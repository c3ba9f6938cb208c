"""How far a task's annotators agree, and whose votes count."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.labels import tasks
from cypher.labels.votes import ANSWER_KEY, UNSURE, Labels, is_voter
from cypher.output.notebook import Tabular
from cypher.project import Project
from cypher.project.state import Rule


@dataclass(frozen=True)
class Annotator:
    labels: int
    unsure: int
    agreement: float | None  # the share of other people's votes on the same accounts that match theirs
    questions: int
    accuracy: float | None  # on the test questions
    left_out: bool


@dataclass(frozen=True)
class Agreement(Tabular):
    task: str
    rule: Rule
    agreed: int
    undecided: int
    compared: int  # accounts with several votes
    kappa: float | None
    annotators: dict[str, Annotator]
    settled: int

    def __str__(self) -> str:
        rule = "a strict majority" + (f" with {self.rule.agree} votes or more" if self.rule.agree > 1 else "")
        if self.settled:
            rule += f" or a settlement ({self.settled:,} settled)"
        kappa = "There is no kappa: it needs accounts with several votes, and two classes among those votes."
        if self.kappa is not None:
            kappa = f"Fleiss' kappa is {self.kappa:.3f}, on the {self.compared:,} accounts with several votes."
        return f"{self.agreed:,} accounts have a label by {rule}, and {self.undecided:,} are undecided. {kappa}"

    def summary(self) -> list[str]:
        return [str(self)]

    def table_rows(self) -> list[dict[str, Any]]:
        return [{"annotator": name, **vars(each)} for name, each in self.annotators.items()]


def fleiss_kappa(items: Iterable[Mapping[Any, int]]) -> float | None:
    """Fleiss (1971), from each item's votes by class. Items need two votes, but not equally many."""
    rated = [(votes, total) for votes in items if (total := sum(votes.values())) > 1]
    pooled = sum((Counter(votes) for votes, _ in rated), Counter[Any]())
    if len(pooled) < 2:
        return None
    observed = fmean(sum(n * (n - 1) for n in votes.values()) / (total * (total - 1)) for votes, total in rated)
    by_chance = sum((count / pooled.total()) ** 2 for count in pooled.values())
    return (observed - by_chance) / (1 - by_chance)


def _annotators(training: Labels, audited: Labels) -> dict[str, Annotator]:
    counts: dict[str, Counter[str]] = {}
    for found, account in ((each, account) for each in (training, audited) for account in each.votes):
        said = found.votes[account]
        cast, answer = found.cast(account), said.get(ANSWER_KEY)
        tally = Counter(cast.values())
        for annotator, label in said.items():
            own = counts.setdefault(training.spelling(annotator), Counter())
            own.update(labels=1, unsure=label == UNSURE, questions=bool(answer), right=bool(answer) and label == answer)
            if label and label != UNSURE:
                own.update(pairs=len(cast) - (annotator in cast), alike=tally[label] - (annotator in cast))
    return {
        name: Annotator(
            labels=own["labels"],
            unsure=int(own["unsure"]),
            agreement=own["alike"] / own["pairs"] if own["pairs"] else None,
            questions=int(own["questions"]),
            accuracy=own["right"] / own["questions"] if own["questions"] else None,
            left_out=training.is_left_out(name),
        )
        for name, own in sorted(counts.items())
        if is_voter(name)
    }


def report(project: Project, task: str) -> Agreement:
    """The counts of accounts cover the training labels. Kappa and the annotators' figures also cover the audits."""
    found, audited = labels.read(project, task), labels.read(project, task, "audits")
    tallies = [Counter(each.cast(account).values()) for each in (found, audited) for account in each.votes]
    return Agreement(
        task=task,
        rule=found.rule,
        agreed=len(found.agreed()),
        undecided=len(found.undecided()),
        compared=sum(tally.total() > 1 for tally in tallies),
        kappa=fleiss_kappa(tallies),
        annotators=_annotators(found, audited),
        settled=sum(bool(found.settled_by(account)) for account in found.votes),
    )


def set_rule(
    graph: Graph, task: str, agree: int | None = None, votes: int | None = None, threshold: float | None = None
) -> None:
    """Change the given parts of the rule. `threshold` excludes annotators whose test accuracy is at most that."""
    project = graph.project
    tasks.require(project, task)
    with project.label_lock():
        found = labels.read(project, task)
        left_out = found.rule.left_out
        if threshold is not None:
            annotators = _annotators(found, Labels())
            scores = {name: each.accuracy for name, each in annotators.items() if each.accuracy is not None}
            if threshold and not scores:
                raise FlocklensError(
                    "Nobody has answered a test question. Add some on the Label page, or import them as labels."
                )
            left_out = tuple(name for name, accuracy in scores.items() if threshold and accuracy <= threshold)
        labels.set_rule(project, task, Rule(agree or found.rule.agree, votes or found.rule.votes, left_out))
        labels.publish(graph, task)
