"""What every page is given: the graph, the chosen task, the colours, and the state of the results."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markupsafe import Markup

from analytics.clusters import names as cluster_names
from analytics.clusters.record import Clusters
from analytics.coordination.record import Rings
from analytics.explore import palette
from analytics.stories.record import Stories
from analytics.training.record import Predictions
from cypher.graph import Graph, Row
from cypher.labels import tasks
from cypher.labels.tasks import TaskDefinition
from cypher.results import ledger
from cypher.results.records import Relations, Result
from dashboard import markup, running


@dataclass(frozen=True)
class Context:
    graph: Graph
    task: TaskDefinition | None
    annotator: str
    _warned: set[str] = field(default_factory=set)

    @cached_property
    def results(self) -> dict[str, Any]:
        """Those in the graph, by key. They are read once for a page."""
        return {result.key: result for result in ledger.in_graph(self.graph)}

    @property
    def relations(self) -> Relations | None:
        return self.results.get(Relations.KIND)

    @property
    def clusters(self) -> Clusters | None:
        return self.results.get(Clusters.KIND)

    @property
    def rings(self) -> Rings | None:
        return self.results.get(Rings.KIND)

    @property
    def stories(self) -> Stories | None:
        return self.results.get(Stories.KIND)

    @property
    def predictions(self) -> Predictions | None:
        return self.predictions_for(self.task_name)

    def predictions_for(self, task: str | None) -> Predictions | None:
        return self.results.get(f"{Predictions.KIND}:{task}")

    @property
    def cluster_numbers(self) -> list[int]:
        return [each.cluster for each in self.clusters.clusters] if self.clusters else []

    @property
    def task_name(self) -> str | None:
        return self.task.name if self.task else None

    @cached_property
    def colours(self) -> dict[str, dict[str, str]]:
        """By task and class. All pages take them from here."""
        project = self.graph.project
        return {name: palette.of_classes(name, tasks.read(project, name).classes) for name in tasks.names(project)}

    @cached_property
    def cluster_colours(self) -> dict[int, str]:
        gathered = self.clusters and self.clusters.gathered
        return palette.in_order((n for n in self.cluster_numbers if n != gathered), palette.GROUP_COLOURS)

    @cached_property
    def cluster_names(self) -> dict[int, str]:
        return cluster_names.read(self.graph.project)

    def chip(self, name: str | None, task: str | None = None) -> Markup:
        return markup.chip(name, self.colours[task or self.task_name or ""].get(name)) if name else Markup()

    def cluster(self, number: int | None, **view: str | None) -> Markup:
        name = self.cluster_names.get(number or 0)
        chip = markup.chip(f"Cluster {number}" + (f": {name}" if name else ""), self.cluster_colours.get(number or 0))
        return markup.link(markup.square(chip), "clusters", cluster=number, **view) if number else Markup()

    def standing(self, row: Row) -> dict[str, Any]:
        """The columns that tables of accounts end in."""
        confidence = row["confidence"] and markup.percent(row["confidence"])
        return {
            "Cluster": self.cluster(row["cluster"]),
            "Label": self.chip(row["label"]),
            "Prediction": markup.joined([self.chip(row["prediction"]), confidence]),
        }

    def warn_of_rejects(self) -> None:
        if warning := self.graph.project.rejects_warning():
            markup.remark(str(warning))

    def warn_if_stale(self, *results: Result | None) -> None:
        """Say which of these are out of date, once a page, with one button that makes them again."""
        if stale := [each for each in results if each and each.out_of_date and each.key not in self._warned]:
            self._warned.update(each.key for each in stale)
            running.offer(
                self.graph.project, " ".join(str(each.warning.cause[0]) for each in stale), running.updating(*stale)
            )
