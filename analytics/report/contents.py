"""Gathers what a report says."""

import shlex
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from analytics import refresh
from analytics.audit import Assessment, assess
from analytics.finding import Finding, Point, Section
from analytics.findings import FINDINGS
from cypher import labels
from cypher.errors import Remedy, TooLittleData
from cypher.graph import Graph, Row, accounts
from cypher.labels import audits
from cypher.project import LoadedFile, state
from cypher.results import status, summary
from cypher.results.records import Settings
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
    briefing: list[Point]
    sections: list[Section]
    commands: list[str]  # that reproduce the findings
    audits: list[Assessment]

    def findings(self, kind: type[F]) -> list[F]:
        return [section.finding for section in self.sections if isinstance(section.finding, kind)]


def gather(graph: Graph) -> Contents:
    """Results that are out of date are made again, and missing ones are made."""
    project = graph.project
    project.require_finished_loads()
    labels.catch_up(graph)
    settings = state.CHOSEN_SETTINGS.get(project)
    if not (ids := accounts.collected(graph, settings.period)):
        raise TooLittleData("There is nothing to report on.", remedy=Remedy(("ingest", "load", "PATH"), "first"))
    refresh.require_current(graph)
    refresh.make_missing(graph)  # first, since one finding's section may show another, as a story shows its clusters
    sections = [section for kind in FINDINGS for section in kind.sections(graph)]
    findings, overview = [section.finding for section in sections if section.finding], summary.read(graph)
    return Contents(
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        status=status.describe(graph),
        settings=settings,
        accounts=ids,
        days={row["day"]: row["tweets"] for row in overview.days},
        languages=overview.languages[:LANGUAGES_SHOWN],
        loads=project.loads(),
        briefing=[replace(point, scope=each.scope) for each in findings for point in each.briefing()],
        sections=sections,
        commands=commands_for(findings),
        audits=[assess(project, each) for each in audits.listed(project)],
    )


def commands_for(findings: list[Finding]) -> list[str]:
    return [
        shlex.join(each.command + (each.scope.options() if each.scope else [])) for each in findings if each.command
    ]
