"""The names that users give to clusters. A name belongs to an id, which follows the cluster's members."""

from collections.abc import Callable
from dataclasses import replace
from sqlite3 import Connection

from analytics.clusters.record import Clusters
from cypher.errors import FlocklensError, Remedy
from cypher.project import Project, state
from cypher.results import ledger

LONGEST = 60
_NAME = state.Entry[str | None]("name_of_cluster:", None, str)  # by the cluster's id


def read(where: Project | Connection) -> dict[int, str]:
    with state.transaction(where) as db:
        return {int(number): _NAME.get(db, number) or "" for number in _NAME.names(db)}


def added(project: Project, found: Clusters) -> Clusters:
    """The clusters with today's names."""
    name_of = read(project)
    return replace(found, clusters=[replace(each, name=name_of.get(each.cluster)) for each in found.clusters])


def give(project: Project, cluster: int, name: str) -> str | None:
    """Returns the name as it is stored. An empty name removes the stored one."""
    name, found = " ".join(name.split()), ledger.stored(project, Clusters)
    if found:
        found.require_finished()
    if not found or cluster not in (each.cluster for each in found.clusters):
        raise FlocklensError(f"There is no cluster {cluster}.", remedy=Remedy(Clusters.COMMAND, "to list the clusters"))
    if len(name) > LONGEST:
        raise FlocklensError(f"A cluster's name has at most {LONGEST} characters, and this one has {len(name):,}.")
    if any(character < " " or "\x7f" <= character <= "\x9f" or "\ud800" <= character <= "\udfff" for character in name):
        raise FlocklensError("A cluster's name can't hold control characters, or bytes that are not valid text.")
    _NAME.put(project, name or None, str(cluster))
    return name or None


def erase(db: Connection, names_erased_account: Callable[[str], bool]) -> None:
    for number, name in read(db).items():
        if names_erased_account(name):
            _NAME.put(db, None, str(number))
