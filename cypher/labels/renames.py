"""Classes' earlier names. Annotations, audits and saved models keep their own, and are read by these."""

from sqlite3 import Connection

from cypher.project import Project, state


def read(where: Project | Connection, task: str) -> dict[str, str]:
    """Today's name for each earlier one."""
    steps = state.RENAMED.get(where, task)

    def today(name: str) -> str:
        return today(steps[name]) if name in steps else name

    return {name: today(name) for name in steps}
