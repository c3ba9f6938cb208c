"""A project's methods for putting data in, asking for it, and taking it out again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cypher.labels import tasks, voting
from cypher.labels.votes import ANSWER_KEY
from cypher.project import backup
from cypher.projection import project_relations
from cypher.query import analyst
from cypher.relations import defining, listing
from cypher.results import ledger, status
from cypher.results.records import ProjectionReport, Relations, Settings
from cypher.serialise import to_json
from flocklens.base import Base, Time, period
from ingest import label_files, loader, sample
from ingest.frames import Source, as_files, by_account
from ingest.layouts import saving
from ingest.options import Options
from ingest.undo import forget, history, own_writes


class Data(Base):
    def load(
        self,
        *sources: Source,
        map: Mapping[str, str] | None = None,
        dry_run: bool = False,
        save_layout: str | Path | None = None,
        **options: Any,
    ) -> loader.Reports:
        """Load files, folders, zips or DataFrames of posts, accounts and edges, or a folder of a data set's tensors.

        `map` gives a column for each field that you name. The other options are those of `ingest load`: `relation`,
        `encoding`, `layout`, `dates`, `platform`, `author`, `followers_of`, `followed_by` and `reverse_friend_edges`.
        """
        how = Options(columns=dict(map or {}), **options)
        if sources and not dry_run and not how.features:
            sample.require_none(self._store)
        with as_files(self._store, sources) as paths:
            reports = (loader.dry_run if dry_run else loader.load)(self._store, paths, how)
        if save_layout:
            saving.save(Path(save_layout), reports, how)
        reports.require_no_failure()
        return reports

    def add_features(self, features: Source | pd.Series | Mapping[str, Any], **options: Any) -> loader.Reports:
        """Add numbers of your own for each account: a table with `user_id`, or one that is indexed by the accounts.

        A cell may hold a vector. The options are those of `ingest features`: `map`, `encoding`, `platform`, `dry_run`.
        """
        return self.load(by_account(features), features=True, **options)

    def add_labels(
        self,
        labels: Source | pd.Series | Mapping[str, str],
        task: str,
        *,
        annotator: str | None = None,
        map: Mapping[str, str] | None = None,
        classes: Mapping[str, str] | None = None,
        all: str | None = None,
        others: str | None = None,
        test_questions: bool = False,
        encoding: str | None = None,
    ) -> label_files.LabelReport:
        """Import a table of `user_id` and `label`, or labels by account. The options are those of `ingest labels`."""
        if isinstance(labels, pd.Series | Mapping):
            labels = pd.DataFrame(list(labels.items()), columns=["user_id", "label"])
        annotator, how = ANSWER_KEY if test_questions else annotator, Options(encoding, dict(map or {}))
        with as_files(self._store, [labels]) as (path,):
            return label_files.import_labels(self._store, path, task, annotator, how, dict(classes or {}), all, others)

    def labels(self, task: str) -> pd.DataFrame:
        """Every annotator's labels for a task, as the dashboard downloads them."""
        tasks.require(self._store, task)
        with self.graph() as graph:
            columns, rows = voting.table(graph, task)
            return pd.DataFrame(list(rows), columns=list(columns))

    def query(self, query: str, /, *, write: bool = False, **parameters: Any) -> pd.DataFrame:
        """Run Cypher text, a .cypher file or a named query. The keywords are its parameters."""
        with self.graph() as graph:
            result = analyst.run(graph, query, parameters, write)
            self._warn([*analyst.warnings(graph, analyst.resolve(query)[0], result.rows), *result.missing])
        return pd.DataFrame(result.rows, columns=result.columns)

    def build_relations(
        self,
        *,
        max_users: int = Settings.max_users,
        top_k: int = Settings.top_k,
        since: Time = None,
        until: Time = None,
    ) -> ProjectionReport:
        """Rebuild the user-to-user relations, as `cypher project` does. The period then limits every result."""
        with self.graph() as graph:
            return project_relations(graph, Settings(max_users, top_k, **vars(period(since, until))))

    def define_relation(self, name: str, query: str | Path | None = None) -> listing.RelationSummary:
        """Define a relation by Cypher text or a file, and build it. Without `query`, `name` is one of the examples.

        A query that returns `account, item` ties accounts that share an item, by mean PMI. One that returns
        `source, target` and perhaps `weight` is taken as it is.
        """
        text = defining.resolve(name, None if query is None else str(query))
        with self.graph() as graph:
            made = defining.define(graph, name, text)
        self._warn([] if made.edges else [made.sentence])
        return made

    def remove_relation(self, name: str) -> None:
        """Remove a relation that you defined, and its relationships."""
        with self.graph() as graph:
            defining.remove(graph, name)

    def relations(self) -> pd.DataFrame:
        """The user-to-user relations, in the order of their `edge_type`."""
        with self.graph() as graph:
            if (last := ledger.read(graph, Relations)) and last.out_of_date:
                self._warn([last.warning])
            return pd.DataFrame(to_json(listing.summaries(graph))).drop(columns="left_out").astype({"edges": "Int64"})

    def relation_cypher(self, name: str) -> str:
        """Plain Cypher for a relation's edges and weights, which runs as it stands."""
        return listing.plain_cypher(self._store, name)

    def status(self) -> status.Status:
        """What the graph holds, and which results are out of date."""
        with self.graph() as graph:
            return status.describe(graph)

    def history(self) -> pd.DataFrame:
        """The files and imports of labels that are loaded, oldest first."""
        return pd.DataFrame(to_json(history.entries(self._store)), columns=["id", "at", "path", "holds"])

    def unload(self, *loads: str | Path) -> None:
        """Take back loads or imports of labels, by their paths or their ids in `history()`. It does not ask first."""
        chosen = history.choose(self._store, map(str, loads))
        if history.damaged_among(self._store, chosen):  # the graph is then rebuilt
            with self.graph() as graph:
                own_writes.save(graph)
        history.unload(self._store, chosen)

    def plan_forget(self, *accounts: str | Path) -> forget.Plan:
        """Who would be erased by these ids, handles, profile links or files. Nothing is changed."""
        return forget.plan(self._store, map(str, accounts))

    def forget(self, plan: forget.Plan) -> forget.Erased:
        """Erase the accounts of a plan, and keep them out of later loads. This can't be undone."""
        return forget.forget(self._store, plan)

    def backup(self, file: str | Path) -> None:
        """Write the whole project as one file, which `cypher restore` reads."""
        backup.backup(self._store, Path(file))
