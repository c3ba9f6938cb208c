"""The names that users give to clusters and families. A name belongs to an id, which follows the cluster's members."""

from collections.abc import Callable
from dataclasses import replace
from sqlite3 import Connection

from analytics.clusters.record import Clusters
from cypher.errors import FlocklensError, Remedy
from cypher.project import Project, state
from cypher.results import ledger

LONGEST = 60
_NAME = state.Entry[str | None]("name_of_cluster:", None, str)  # by the cluster's id
_FAMILY = state.Entry[str | None]("name_of_family:", None, str)  # by the id of its largest cluster when it was named


def read(where: Project | Connection, entry: state.Entry[str | None] = _NAME) -> dict[int, str]:
    with state.transaction(where) as db:
        return {int(number): entry.get(db, number) or "" for number in entry.names(db)}


def added(project: Project, found: Clusters) -> Clusters:
    """The clusters and families with today's names."""
    name_of, of_family = read(project), read(project, _FAMILY)
    clusters = [replace(each, name=name_of.get(each.cluster)) for each in found.clusters]
    families = [
        replace(each, name=next(filter(None, map(of_family.get, each.clusters)), None)) for each in found.families
    ]
    return replace(found, clusters=clusters, families=families)


def give(project: Project, cluster: int, name: str, family: bool = False) -> str | None:
    """Name the cluster, or its `family`. Returns the name as it is stored. An empty name removes the stored one."""
    name, found = " ".join(name.split()), ledger.stored(project, Clusters)
    if found:
        found.require_finished()
    if not found or cluster not in (each.cluster for each in found.clusters):
        raise FlocklensError(f"There is no cluster {cluster}.", remedy=Remedy(Clusters.COMMAND, "to list the clusters"))
    if len(name) > LONGEST:
        raise FlocklensError(f"A cluster's name has at most {LONGEST} characters, and this one has {len(name):,}.")
    if any(character < " " or "\x7f" <= character <= "\x9f" or "\ud800" <= character <= "\udfff" for character in name):
        raise FlocklensError("A cluster's name can't hold control characters, or bytes that are not valid text.")
    if not family:
        _NAME.put(project, name or None, str(cluster))
        return name or None
    if not (own := found.family_of(cluster)):
        raise FlocklensError(f"Cluster {cluster} is in no family.", remedy=Remedy(Clusters.COMMAND, "to list them"))
    with project.database() as db:
        for each in own.clusters:
            _FAMILY.put(db, name if name and each == own.clusters[0] else None, str(each))
    return name or None


def erase(db: Connection, names_erased_account: Callable[[str], bool]) -> None:
    for entry in (_NAME, _FAMILY):
        for number, name in read(db, entry).items():
            if names_erased_account(name):
                entry.put(db, None, str(number))
