"""How accounts came to be labelled."""

from cypher.labels import query_named
from cypher.labels.voting import SOURCE
from cypher.project import Project

# With one min(), SQLite takes the other columns from that row.
_FIRST_SOURCES = "SELECT account, source, min(number) FROM named WHERE label IS NOT NULL GROUP BY account"


def queued(project: Project, task: str) -> set[str]:
    """The accounts whose first label was given in the dashboard, and came from no file."""
    with project.database() as db:
        return {account for account, source, _ in query_named(db, task, _FIRST_SOURCES) if source == SOURCE}
