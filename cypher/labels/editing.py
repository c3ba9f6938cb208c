"""Renames and merges a task's classes, and deletes tasks. No annotation is changed or erased."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from uuid import uuid4

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.labels import audits, renames, tasks
from cypher.labels.tasks import TaskDefinition
from cypher.project import state
from cypher.results import ledger
from cypher.results.records import Study


def edit(
    graph: Graph,
    task: str,
    names: Mapping[str, str] | None = None,
    added: Iterable[str] = (),
    question: str | None = None,
    merge: bool = False,
) -> TaskDefinition:
    """Give classes new `names`, add further ones, or change the question.

    Classes that get the same name become one, which needs `merge`. An empty name removes a class that is not in use.
    """
    project = graph.project
    with project.lock(), project.label_lock():
        before = tasks.require(project, task)
        given = {labels.class_name(old): labels.class_name(new) for old, new in (names or {}).items()}
        if unknown := [old for old in given if old not in before.classes]:
            raise FlocklensError(f"Task {task} has no class {unknown[0]!r}. It has {', '.join(before.classes)}.")
        if used := [old for old, new in given.items() if not new and old in tasks.in_use(project, task)]:
            raise FlocklensError(f"The class {used[0]!r} has labels or predictions. Merge it into another instead.")
        kept = [new for old in before.classes if (new := given.get(old, old))]
        if not merge and (twice := [name for name in kept if kept.count(name) > 1]):
            raise FlocklensError(f"Two classes would be called {twice[0]!r}. If they are to become one, merge them.")
        moves = {old: new for old, new in given.items() if new not in ("", old)}
        earlier = renames.read(project, task)
        # A class may take one of its own earlier names back.
        steps = {old: new for old, new in state.RENAMED.get(project, task).items() if moves.get(earlier[old]) != old}
        steps |= moves
        classes = tasks.checked_classes(task, [*kept, *added], steps, before.classes)
        _store(graph, task, state.Question(classes, (question or "").strip() or before.question), steps)
    return tasks.read(project, task)


def separate(graph: Graph, task: str, name: str) -> TaskDefinition:
    """Make an earlier name a class again, with the labels that were given under it. This undoes a merge."""
    project, name = graph.project, labels.class_name(name)
    with project.lock(), project.label_lock():
        before, steps = tasks.require(project, task), dict(state.RENAMED.get(project, task))
        if not steps.pop(name, None):
            raise FlocklensError(f"No class of task {task} was called {name!r} before.")
        _store(graph, task, state.Question((*before.classes, name), before.question), steps)
    return tasks.read(project, task)


def _store(graph: Graph, task: str, question: state.Question, steps: dict[str, str]) -> None:
    project = graph.project
    results = ledger.of_task(project, task)
    with project.database() as db:
        state.QUESTION.put(db, question, task)
        if steps == state.RENAMED.get(db, task):
            return
        state.RENAMED.put(db, steps, task)
        labels.note_change(db, task, trains=True)
        for result in results:  # so that a refresh finishes what a kill leaves undone
            ledger.keep(db, replace(result, unfinished=True))
    labels.publish(graph, task)
    for result in results:
        ledger.keep(project, ledger.with_todays_names(graph, result))


def delete(graph: Graph, task: str) -> None:
    """Withdraw a task's labels, audits, predictions and studies, and move its models aside, so the name is free."""
    project = graph.project
    with project.lock(), project.label_lock():
        tasks.require(project, task)
        for result in ledger.of_task(project, task):
            ledger.withdraw(graph, result)
        aside = f"deleted-{uuid4().hex[:6]}-"
        for folder in labels.model_folders(project, task):
            folder.rename(folder.with_name(aside + folder.name))
        with project.database() as db:
            for (number,) in db.execute("SELECT id FROM label_imports WHERE task = ?", (task,)).fetchall():
                labels.withdraw(db, number)
            audits.withdraw(db, task)
            for entry in (state.QUESTION, state.RULE, state.RENAMED, state.AUDIT_IMPORTS):
                entry.clear(db, task)
            state.TASK_DELETIONS.put(db, state.TASK_DELETIONS.get(db, task) + 1, task)
            for name in ledger.names(db, Study):
                if name.endswith(f":{task}"):
                    ledger.drop(db, Study, name)
            labels.note_change(db, task, trains=True)
        labels.publish(graph, task)
