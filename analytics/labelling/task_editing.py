"""Makes or edits a task, as `analytics task` and the library do."""

from collections.abc import Mapping, Sequence

from cypher.errors import FlocklensError, Option
from cypher.graph import Graph
from cypher.labels import editing, tasks
from cypher.project import Project


def edit(
    project: Project,
    task: str,
    question: str | None = None,
    classes: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    merge: Mapping[str, str] | None = None,
    separate: str | None = None,
) -> tasks.TaskDefinition:
    """A question or classes make the task if it is new. Neo4j is started only to change an existing task."""
    names = rename or merge or {}
    if sum(map(bool, (rename, merge, separate))) > 1:
        raise FlocklensError("Give one of ", Option("rename"), ", ", Option("merge"), " and ", Option("separate"), ".")
    if unnamed := [old for old, new in names.items() if not new.strip()]:
        raise FlocklensError(f"The class {unnamed[0]!r} needs a new name, as in OLD=NEW.")
    if (question or classes) and task not in tasks.names(project):
        tasks.define(project, task, classes, question or "")
        question, classes = None, ()
    tasks.require(project, task)
    if names or separate or question or classes:
        with Graph(project) as graph:
            if separate:
                editing.separate(graph, task, separate)
            editing.edit(graph, task, names, classes, question, bool(merge))
    return tasks.read(project, task)
