"""What every page is given: the graph, the chosen task, the colours, and the state of the results."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from markupsafe import Markup

from analytics.clusters import names as cluster_names
from analytics.clusters.record import Clusters
from analytics.explore import palette
from analytics.groups.names import named
from cypher.errors import Message
from cypher.graph import Graph, Row
from cypher.labels import tasks
from cypher.labels.tasks import TaskDefinition
from cypher.results import ledger
from cypher.results.records import Result, TaskResult
from cypher.wording import share
from dashboard import markup, messages, running

R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Context:
    graph: Graph
    task: TaskDefinition | None
    annotator: str
    _warned: set[str] = field(default_factory=set)

    @cached_property
    def results(self) -> dict[str, Any]:
        """The stored results by key, read once for each page."""
        return {result.key: result for result in ledger.in_graph(self.graph)}

    def result(self, kind: type[R], task: str | None = None) -> R | None:
        """The stored result of this kind. Predictions are those for `task`, or else for the chosen task."""
        return self.results.get(f"{kind.KIND}:{task or self.task_name}" if issubclass(kind, TaskResult) else kind.KIND)

    @property
    def cluster_numbers(self) -> list[int]:
        record = self.result(Clusters)
        return [each.cluster for each in record.clusters] if record else []

    @property
    def task_name(self) -> str | None:
        return self.task.name if self.task else None

    @cached_property
    def colours(self) -> dict[str, dict[str, str]]:
        """The colour of each class of each task, the same on all pages."""
        project = self.graph.project
        return {name: palette.of_classes(name, tasks.read(project, name).classes) for name in tasks.names(project)}

    @cached_property
    def cluster_colours(self) -> dict[int, str]:
        record = self.result(Clusters)
        return record.colours if record else {}

    @cached_property
    def cluster_names(self) -> dict[int, str]:
        return cluster_names.read(self.graph.project)

    def chip(self, name: str | None, task: str | None = None) -> Markup:
        return markup.chip(name, self.colours[task or self.task_name or ""].get(name)) if name else Markup()

    def cluster(self, number: int | None, with_name: bool = True, **view: str | None) -> Markup:
        """A link to the cluster's page, which keeps the map's settings in `view`."""
        if not number:
            return Markup()
        name = self.cluster_names.get(number) if with_name else None
        text = f"Cluster {number}: {name}" if name else f"Cluster {number}"
        chip = markup.chip(text, self.cluster_colours.get(number), "square")
        return markup.link(chip, "clusters", cluster=number, **view)

    def account_columns(self, row: Row) -> dict[str, Any]:
        """The columns that tables of accounts end in."""
        confidence = row["confidence"] and share(row["confidence"], 1)
        return {
            "Cluster": self.cluster(row["cluster"]),
            "Label": self.chip(row["label"]),
            "Prediction": markup.joined([self.chip(row["prediction"]), confidence]),
        }

    def account_names(self, ids: list[str]) -> dict[str, str]:
        """Each account's handle, or else its display name or id."""
        return {id: str(account) for id, account in named(self.graph, ids).items()}

    def warn_of_rejects(self) -> None:
        if warning := self.graph.project.rejects_warning():
            markup.remark(messages.as_markup(warning))

    def warn_if_stale(self, *kinds: type[Result], task: str | None = None) -> None:
        """Say which of these results are limited to some accounts or out of date, once on a page.

        One button updates those that are out of date.
        """
        results = [self.result(kind, task) for kind in kinds]
        for each in results:
            if each and each.scope_note and each.scope_note not in self._warned:
                self._warned.add(each.scope_note)
                markup.notice(each.scope_note)
        if stale := [each for each in results if each and each.out_of_date and each.key not in self._warned]:
            self._warned.update(each.key for each in stale)
            warning = Message.join(each.warning for each in stale)
            messages.offer(messages.as_markup(warning), "Update", running.updating(*stale))
