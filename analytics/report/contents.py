"""Gathers what a report says."""

import shlex
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

import pandas as pd

from analytics import refresh
from analytics.audit import Assessment, assess
from analytics.explore.coverage.record import Coverage
from analytics.finding import Finding, Section, Weight
from analytics.findings import FINDINGS
from analytics.report import front_page
from analytics.report.front_page import FrontPage
from analytics.schedule import Job
from cypher import labels
from cypher.errors import Remedy, TooLittleData
from cypher.graph import Graph, Row, accounts
from cypher.labels import audits
from cypher.project import LoadedFile, state
from cypher.results import ledger, status, summary
from cypher.results.records import Outline, Settings
from cypher.results.status import Status

F = TypeVar("F", bound=Finding)
LANGUAGES_SHOWN = 6


@dataclass(frozen=True)
class Contents:
    """What report.html is filled with."""

    made: str
    status: Status
    settings: Settings  # the project's
    accounts: list[str]  # the ids of the collected accounts
    days: dict[str, int]
    languages: list[Row]
    loads: list[LoadedFile]
    front: FrontPage
    outline: Outline
    sections: list[Section]
    commands: dict[str, list[str]]  # that reproduce the findings, by kind
    audits: list[Assessment]

    def findings(self, kind: type[F]) -> list[F]:
        return [section.finding for section in self.sections if isinstance(section.finding, kind)]

    def _is_left_out(self, section: Section) -> bool:
        return self.outline.shown.get(section.finding.told_as if section.finding else section.kind.KIND) == "no"

    @property
    def left_out(self) -> list[Section]:
        return [section for section in self.sections if self._is_left_out(section)]

    @property
    def kept(self) -> list[Section]:
        return [section for section in self.sections if not self._is_left_out(section)]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The findings' CSV tables, by name. Those of a finding that is left out have no rows."""
        emptied = {name: table.head(0) for section in self.left_out for name, table in section.tables.items()}
        return {name: table for section in self.sections for name, table in section.tables.items()} | emptied

    @property
    def summaries(self) -> dict[str, pd.DataFrame]:
        """Each finding's own table, by its kind."""
        rows: dict[str, list[Row]] = {}
        for section in self.kept:
            task = {"task": task} if (task := getattr(section.finding, "task", None)) else {}
            found = section.finding.table_rows() if section.finding else []
            rows.setdefault(section.kind.KIND, []).extend(task | row for row in found)
        return {kind: pd.DataFrame(some) for kind, some in rows.items()}

    def following_outline(self) -> "Contents":
        """The evidence comes in the order of the first page, except that what was not found comes last."""
        front = self.front.following(self.outline)
        place = {block.kind: (block.point.weight == Weight.NOTHING, at) for at, block in enumerate(front.blocks)}
        sections = sorted(self.kept, key=lambda section: place.get(section.kind.KIND, (True, len(front.blocks))))
        commands = {kind: lines for kind, lines in self.commands.items() if self.outline.shown.get(kind) != "no"}
        return replace(self, front=front, sections=sections, commands=commands)


def gather(graph: Graph) -> Contents:
    """Results that are out of date are made again, and missing ones are made."""
    project = graph.project
    project.require_finished_loads()
    labels.catch_up(graph)
    settings = state.CHOSEN_SETTINGS.get(project)
    if not (ids := accounts.collected(graph, settings.period)):
        raise TooLittleData("There is nothing to report on.", remedy=Remedy(("ingest", "load", "PATH"), "first"))
    refresh.require_current(graph)
    # First, since one finding's section may show another, as a story shows its clusters. The two scans are cached.
    refresh.make_missing(graph, [Job(partial(scan, graph), needs=()) for scan in (Coverage.current, summary.read)])
    sections = [section for kind in FINDINGS for section in kind.sections(graph)]
    findings, overview = [section.finding for section in sections if section.finding], summary.read(graph)
    lacking = [section.kind for section in sections if not section.finding]
    return Contents(
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        status=status.describe(graph),
        settings=settings,
        accounts=ids,
        days={row["day"]: row["tweets"] for row in overview.days},
        languages=overview.languages[:LANGUAGES_SHOWN],
        loads=project.loads(),
        front=front_page.make(graph, front_page.stored_findings(graph, ledger.in_graph(graph)), lacking=lacking),
        outline=state.OUTLINE.get(project),
        sections=sections,
        commands=commands_for(findings),
        audits=[assess(project, each) for each in audits.listed(project)],
    )


def commands_for(findings: list[Finding]) -> dict[str, list[str]]:
    commands: dict[str, list[str]] = {}
    for each in findings:
        if each.command:
            options = each.scope.options() if each.scope else []
            commands.setdefault(each.KIND, []).append(shlex.join(each.command + options))
    return commands
