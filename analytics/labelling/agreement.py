"""How far a task's annotators agree, and whose votes count."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.labels import ANSWER_KEY, UNSURE, Labels, Rule
from cypher.project import Project


def fleiss_kappa(items: Iterable[Mapping[Any, int]]) -> float | None:
    """Fleiss (1971), from each item's votes by class. Items may differ in votes; those with one are left out."""
    rated = [(votes, total) for votes in items if (total := sum(votes.values())) > 1]
    pooled = sum((Counter(votes) for votes, _ in rated), Counter[Any]())
    if len(pooled) < 2:
        return None
    observed = fmean(sum(n * (n - 1) for n in votes.values()) / (total * (total - 1)) for votes, total in rated)
    by_chance = sum((count / pooled.total()) ** 2 for count in pooled.values())
    return (observed - by_chance) / (1 - by_chance)


def _annotators(found: Labels) -> dict[str, dict[str, Any]]:
    counts: dict[str, Counter[str]] = {}
    for account, said in found.votes.items():
        cast, answer = found.cast(account), said.get(ANSWER_KEY)
        tally = Counter(cast.values())
        for annotator, label in said.items():
            own = counts.setdefault(annotator, Counter())
            own.update(labels=1, unsure=label == UNSURE, questions=bool(answer), right=bool(answer) and label == answer)
            if label and label != UNSURE:
                own.update(pairs=len(cast) - (annotator in cast), alike=tally[label] - (annotator in cast))
    return {
        name: {
            "labels": own["labels"],
            "unsure": int(own["unsure"]),
            "agreement": own["alike"] / own["pairs"] if own["pairs"] else None,
            "questions": int(own["questions"]),
            "accuracy": own["right"] / own["questions"] if own["questions"] else None,
            "left_out": name in found.rule.left_out,
        }
        for name, own in sorted(counts.items())
        if name != ANSWER_KEY
    }


def report(project: Project, task: str) -> dict[str, Any]:
    """An annotator's `agreement` is the share of the other counted votes on the same accounts that are like theirs."""
    found = labels.read(project, task)
    tallies = [Counter(found.cast(account).values()) for account in found.votes]
    agreed = len(found.agreed())
    return {
        "task": task,
        "rule": found.rule._asdict(),
        "agreed": agreed,
        "undecided": sum(bool(said.keys() - {ANSWER_KEY}) for said in found.votes.values()) - agreed,
        "compared": sum(tally.total() > 1 for tally in tallies),
        "kappa": fleiss_kappa(tallies),
        "annotators": _annotators(found),
    }


def set_rule(
    graph: Graph, task: str, agree: int | None = None, votes: int | None = None, threshold: float | None = None
) -> None:
    """Change the parts that are given. `threshold` leaves out who is now right on no more of the test questions."""
    project = graph.project
    labels.require_task(project, task)
    with project.label_lock():
        found = labels.read(project, task)
        left_out = found.rule.left_out
        if threshold is not None:
            scores = {name: each["accuracy"] for name, each in _annotators(found).items() if each["questions"]}
            if not scores:
                raise FlocklensError(
                    f"Nobody has answered a test question. Add some with `ingest labels FILE --task {task} "
                    "--test-questions`."
                )
            left_out = [name for name, accuracy in scores.items() if threshold and accuracy <= threshold]
        labels.set_rule(project, task, Rule(agree or found.rule.agree, votes or found.rule.votes, left_out))
        labels.publish(graph, task)
