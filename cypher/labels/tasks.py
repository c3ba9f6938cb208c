"""A task: the question that annotators answer, and the classes that they choose among."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cypher import labels
from cypher.errors import FlocklensError
from cypher.labels import renames
from cypher.labels.votes import UNSURE
from cypher.output.spreadsheet import MISSING
from cypher.project import Project, state
from cypher.results import ledger
from cypher.schema import FIXED_CLASSES

MOST_CLASSES = 9  # the Label page gives each class a digit key


@dataclass(frozen=True)
class TaskDefinition:
    name: str
    classes: list[str]
    question: str | None
    generation: int = 0  # how many tasks of this name were deleted before it


def names(project: Project) -> list[str]:
    """The tasks that are defined, or have labels or predictions."""
    return sorted({*labels.labelled_tasks(project), *state.QUESTION.names(project), *ledger.tasks(project)})


def require(project: Project, name: str) -> TaskDefinition:
    if name not in (known := names(project)):
        there = f"There are: {', '.join(known)}." if known else "Make one on the Label page, or import labels."
        raise FlocklensError(f"There is no task {name!r}. {there}")
    return read(project, name)


def is_deleted(project: Project, task: TaskDefinition) -> bool:
    """Whether the task has gone since it was read, even if another has taken its name."""
    return state.TASK_DELETIONS.get(project, task.name) != task.generation or task.name not in names(project)


def read(project: Project, name: str) -> TaskDefinition:
    """The task's classes are the defined ones, in their order, and then any others that a label or a model names."""
    defined = state.QUESTION.get(project, name)
    classes = dict.fromkeys([*defined.classes, *labels.classes(name, in_use(project, name))])
    return TaskDefinition(name, list(classes), defined.question, state.TASK_DELETIONS.get(project, name))


def in_use(project: Project, name: str) -> set[str]:
    """The classes that a label or the model names."""
    results, today = ledger.of_task(project, name), renames.read(project, name)
    with project.database() as db:
        query = """SELECT DISTINCT label FROM label_imports JOIN annotations ON import = id
                   WHERE task = ? AND withdrawn_at IS NULL AND label != ?"""
        used = [label for (label,) in db.execute(query, (name, UNSURE))]
    return {today.get(each, each) for each in used + [each for result in results for each in result.classes]}


def define(project: Project, name: str, classes: Iterable[str], question: str) -> TaskDefinition:
    """Make a task, or give one a new question and further classes. A class that is in use stays."""
    labels.check_task(name)
    checked = checked_classes(name, classes, renames.read(project, name))
    if not question.strip():
        raise FlocklensError("Write the question that annotators should answer, so that all answer the same one.")
    state.QUESTION.put(project, state.Question(checked, question.strip()), name)
    return read(project, name)


def checked_classes(
    task: str, classes: Iterable[str], renamed: Mapping[str, str], before: Sequence[str] = ()
) -> tuple[str, ...]:
    """The classes, normalised and without repeats. A task from a file may keep as many as it had `before`."""
    given = tuple(each for each in dict.fromkeys(map(labels.class_name, classes)) if each)
    if fixed := FIXED_CLASSES.get(task):
        if set(given) - set(fixed) or renamed:
            raise FlocklensError(f"Task {task} has the classes {', '.join(fixed)}. Other classes need another task.")
        return fixed
    for name in given:
        if name in (UNSURE, *MISSING):
            raise FlocklensError(f"{name!r} can't name a class, since it stands for no label.")
        if name in renamed:
            raise FlocklensError(
                f"{name!r} can't name another class: in older labels and files it stands for {renamed[name]!r}."
            )
    if not min(2, len(before) or 2) <= len(given) <= max(MOST_CLASSES, len(before)):
        raise FlocklensError(f"A task needs from 2 to {MOST_CLASSES} classes, and this one has {len(given)}.")
    return given
