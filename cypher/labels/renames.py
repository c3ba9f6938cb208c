"""Renamed classes. Annotations, audits and saved models keep the old names, which are translated when read."""

from collections.abc import Mapping
from sqlite3 import Connection

from cypher.project import Project, state


def read(where: Project | Connection, task: str) -> dict[str, str]:
    """The current name for each earlier one."""
    steps = state.RENAMED.get(where, task)
    return {name: later_names(steps, name)[-1] for name in steps}


def later_names(steps: Mapping[str, str], name: str) -> list[str]:
    """The names that a class has had since this one, in order."""
    return [steps[name], *later_names(steps, steps[name])] if name in steps else []
