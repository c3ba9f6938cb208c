"""What every page is given: the graph, the chosen task, the colours, and the state of the results."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markupsafe import Markup

from analytics.explore import palette
from cypher.graph import Graph, Row
from cypher.labels import tasks
from cypher.labels.tasks import TaskDefinition
from cypher.results import ledger
from dashboard import markup, running


@dataclass(frozen=True)
class Context:
    graph: Graph
    task: TaskDefinition | None
    annotator: str
    _records: dict[str, Any] = field(default_factory=dict)
    _warned: set[str] = field(default_factory=set)

    def record(self, key: str) -> dict[str, Any] | None:
        """`ledger.read`, once for a page."""
        if key not in self._records:
            self._records[key] = ledger.read(self.graph, key)
        return self._records[key]

    def numbers(self, key: str, group: str) -> list[int]:
        """The ids of the clusters or the rings, in the order of their rank."""
        return [each[group] for each in (self.record(key) or {}).get(f"{group}s", ())]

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
        return palette.in_order(self.numbers("clusters", "cluster"), palette.GROUP_COLOURS)

    def chip(self, name: str | None, task: str | None = None) -> Markup:
        return markup.chip(name, self.colours[task or self.task_name or ""].get(name)) if name else Markup()

    def cluster(self, number: int | None) -> Markup:
        chip = markup.chip(f"Cluster {number}", self.cluster_colours.get(number or 0))
        return markup.link(markup.square(chip), "clusters", cluster=number) if number else Markup()

    def standing(self, row: Row) -> dict[str, Any]:
        """The columns that tables of accounts end in."""
        confidence = row["confidence"] and markup.percent(row["confidence"])
        return {
            "Cluster": self.cluster(row["cluster"]),
            "Label": self.chip(row["label"]),
            "Prediction": markup.joined([self.chip(row["prediction"]), confidence]),
        }

    def warn_if_stale(self, *keys: str) -> None:
        """Say which of these results are out of date, once a page, each with the button that makes it again."""
        for key in keys:
            if (record := self.record(key)) and record["stale"] and key not in self._warned:
                self._warned.add(key)
                kind, _, task = key.partition(":")
                name = ledger.KINDS[kind][0].format(task=task)
                changed = " and the ".join(record["stale"])
                running.offer(
                    self.graph.project,
                    f"{name} are out of date: the {changed} changed since.",
                    running.again(self.graph.project, key, record),
                )

    def predictions_key(self) -> str:
        return f"predictions:{self.task_name}"
