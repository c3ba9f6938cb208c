"""A task: the question that annotators answer, and the classes that they choose among."""

from collections.abc import Iterable
from dataclasses import dataclass

from cypher import labels
from cypher.errors import FlocklensError
from cypher.labels.votes import UNSURE
from cypher.output.spreadsheet import MISSING
from cypher.project import Project, state
from cypher.results import ledger
from cypher.results.models import Predictions
from cypher.schema import FIXED_CLASSES

MOST_CLASSES = 9  # a digit key each


@dataclass(frozen=True)
class TaskDefinition:
    name: str
    classes: list[str]
    question: str | None


def names(project: Project) -> list[str]:
    """The tasks that are defined, or have labels or predictions."""
    return sorted(
        {*labels.labelled_tasks(project), *state.QUESTION.names(project), *ledger.names(project, Predictions)}
    )


def read(project: Project, name: str) -> TaskDefinition:
    """Its classes are those that it was defined with, in that order, and then any that a label or a model names."""
    defined, model = state.QUESTION.get(project, name), ledger.stored(project, Predictions, name)
    with project.database() as db:
        query = """SELECT DISTINCT label FROM label_imports JOIN annotations ON import = id
                   WHERE task = ? AND withdrawn_at IS NULL AND label != ?"""
        used = [label for (label,) in db.execute(query, (name, UNSURE))]
    predicted = model.classes if model else []
    classes = dict.fromkeys([*defined.classes, *labels.classes(name, used + predicted)])
    return TaskDefinition(name, list(classes), defined.question)


def define(project: Project, name: str, classes: Iterable[str], question: str) -> TaskDefinition:
    """Make a task, or give one a new question and further classes. A class that is in use stays."""
    labels.check_task(name)
    given = [each for each in dict.fromkeys(map(labels.class_name, classes)) if each]
    if fixed := FIXED_CLASSES.get(name):
        if set(given) - set(fixed):
            raise FlocklensError(f"Task {name} has the classes {', '.join(fixed)}. Give other classes another name.")
        given = list(fixed)
    if reserved := [each for each in given if each in (UNSURE, *MISSING)]:
        raise FlocklensError(f"{reserved[0]!r} can't name a class, since it stands for no label.")
    if not 2 <= len(given) <= MOST_CLASSES:
        raise FlocklensError(f"A task needs from 2 to {MOST_CLASSES} classes, and this one has {len(given)}.")
    if not question.strip():
        raise FlocklensError("Write the question that annotators should answer, so that all answer the same one.")
    state.QUESTION.put(project, state.Question(tuple(given), question.strip()), name)
    return read(project, name)
