"""How accounts came to be labelled."""

from cypher.labels.voting import SOURCE
from cypher.project import Project

# With one min(), SQLite takes the other columns from that row.
_FIRST_SOURCES = """
SELECT coalesce(aliases.account, annotations.account) AS named, source, min(annotations.rowid)
FROM label_imports JOIN annotations ON import = id LEFT JOIN aliases ON handle = annotations.account
WHERE task = ? AND withdrawn_at IS NULL AND label IS NOT NULL GROUP BY named
"""


def queued(project: Project, task: str) -> set[str]:
    """The accounts whose first label was given in the dashboard, and came from no file."""
    with project.database() as db:
        return {account for account, source, _ in db.execute(_FIRST_SOURCES, (task,)) if source == SOURCE}
