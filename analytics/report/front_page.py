"""The report's first page, the briefing: which findings it shows, in what order, and under what title."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from analytics.explore import languages
from analytics.explore.coverage.method import make_coverage
from analytics.explore.coverage.record import Coverage
from analytics.finding import Finding, Point, Weight
from analytics.findings import FINDINGS
from cypher.graph import Graph
from cypher.results import summary
from cypher.results.records import Outline, Result
from cypher.wording import counted, listed, share

MIN_LANGUAGE_SHARE = 0.05  # of the posts, for a language to be named under the title
_CHOSEN_WEIGHTS = {"full": Weight.MAIN, "line": Weight.MINOR}


@dataclass(frozen=True)
class Block:
    """One finding's answer on the first page."""

    kind: str
    point: Point
    template: str | None = None  # for the figure or list under the answer
    values: dict[str, Any] = field(default_factory=dict)
    note: str = ""  # the user's


@dataclass(frozen=True)
class FrontPage:
    title: str
    dateline: str  # what was collected
    limit: str
    blocks: list[Block]
    subjects: tuple[str, ...] = ()  # for the line under the title
    introduction: str = ""  # the user's

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(block.kind for block in self.blocks))

    def weighing(self, *weights: Weight) -> list[Block]:
        return [block for block in self.blocks if block.point.weight in weights]

    def ordered(self, outline: Outline) -> "FrontPage":
        """In the user's order. The findings that it lacks follow, by weight and then as in the registry."""
        place = {kind: at for at, kind in enumerate(outline.order)}
        blocks = sorted(self.blocks, key=lambda block: (place.get(block.kind, len(place)), -block.point.weight))
        return replace(self, blocks=blocks)

    def following(self, outline: Outline) -> "FrontPage":
        """With all that the user chose and wrote. Only a title of ours has subjects under it."""
        blocks, notes = [], dict(outline.notes)
        for block in self.ordered(outline).blocks:
            if (how := outline.shown.get(block.kind, "")) != "no":
                point = replace(block.point, weight=_CHOSEN_WEIGHTS.get(how, block.point.weight))
                blocks.append(replace(block, point=point, note=notes.pop(block.kind, "")))
        subjects = next((block.point.subjects for block in blocks if block.point.subjects), ())
        heading = replace(self, title=outline.title) if outline.title else replace(self, subjects=subjects)
        return replace(heading, introduction=outline.introduction, blocks=blocks)


def stored_findings(graph: Graph, results: Iterable[Result]) -> list[Finding]:
    """The findings in these results, some of which may be out of date. None is made again."""
    finished = [each for each in results if not each.unfinished]
    return [finding for kind in FINDINGS for finding in kind.among(graph, finished)]


def make(
    graph: Graph, findings: Iterable[Finding], figures: bool = True, lacking: Iterable[type[Finding]] = ()
) -> FrontPage:
    """The first page of these findings, before the outline. Without `figures`, it is quick and has only sentences.

    `lacking` are the kinds that the collection has too little data for.
    """
    blocks, covered = [], make_coverage(graph)
    doubts = {each.topic: each.why for each in covered.answers if each.verdict != "yes"}
    for finding in findings:
        for point in finding.briefing():
            if point.weight == Weight.NOTHING:  # the collection may be too thin to have shown anything
                point = replace(point, limit=point.limit or doubts.get(finding.KIND, ""))
            template = finding.template("brief.html") if figures and point.weight > Weight.NOTHING else None
            values = {"result": finding, **finding.brief_values(graph)} if template else {}
            blocks.append(Block(finding.KIND, replace(point, scope=finding.scope), template, values))
    for kind in lacking:
        answer = f"There is too little data to find {kind.KIND}."
        blocks.append(Block(kind.KIND, Point(kind.QUESTION, answer, "", kind.KIND, Weight.NOTHING)))
    if not covered.posts:
        return FrontPage(f"A network of {counted(covered.all_accounts or 0, 'account')}", covered.headline, "", blocks)
    title = ", ".join(filter(None, [f"What {counted(covered.accounts, 'account')} posted", covered.dates]))
    return FrontPage(title, _dateline(graph, covered), covered.limit, blocks)


def _dateline(graph: Graph, covered: Coverage) -> str:
    sentence = f"{counted(covered.posts, 'post')} by {counted(covered.accounts, 'account')}, "
    sentence += f"covering {covered.time_covered}." if covered.slices else "without times."
    sentence = f"{sentence} {covered.bulk}".rstrip()
    if covered.period:  # the languages are counted over all times
        return f"{sentence} Only posts from {covered.period} count."
    found = summary.read(graph)
    total = found.counts[0].collected_tweets
    common = [
        f"{name} ({share(posts, total)})"
        for name, posts in languages.by_name(found.languages).items()
        if posts >= MIN_LANGUAGE_SHARE * total and name not in languages.NOT_LANGUAGES.values()
    ]
    return f"{sentence} The posts are in {listed(common)}." if common else sentence
