"""A synthetic collection to try Flocklens with. It never shares a project with other data."""

from pathlib import Path

from cypher.errors import FlocklensError, Remedy
from cypher.project import Project
from ingest import loader
from ingest.undo import history

USERS, TWEETS = 1000, 20_000
# The files' names are shown on the Overview and in reports, so they say what they are.
_PREFIX = "SYNTHETIC-SAMPLE-"


def entries(project: Project) -> list[history.Entry]:
    """The sample's files, if it is loaded."""
    return [entry for entry in history.entries(project) if Path(entry.path).name.startswith(_PREFIX)]


def require_none(project: Project) -> None:
    if loaded := entries(project):
        raise FlocklensError(
            "This project holds the synthetic sample, which must not be mixed with other data.",
            remedy=Remedy(("ingest", "unload", *(entry.id for entry in loaded)), "to remove the sample"),
        )


def load(project: Project) -> loader.Reports:
    from ingest.synthetic import generate

    if len(project.loads()) > len(entries(project)):
        raise FlocklensError("The synthetic sample goes only into an empty project, so that it is never taken as real.")
    with project.scratch() as scratch:
        generate(scratch / "sample", USERS, TWEETS)
        names = ("tweets.jsonl", "follows.csv")
        return loader.load(
            project, [(scratch / "sample" / name).rename(scratch / f"{_PREFIX}{name}") for name in names]
        )
