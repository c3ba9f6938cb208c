"""The report's first page: for each question, an answer with its number, its limit, and where the evidence is."""

from dataclasses import dataclass

from analytics.report.contents import Contents
from analytics.report.pseudonyms import about, clusters_headline


@dataclass(frozen=True)
class Point:
    question: str
    answer: str
    limit: str
    section: str  # its id in the page


def points(found: Contents, pseudonymised: bool) -> list[Point]:
    """A pseudonymised briefing quotes nothing, and rounds its counts."""
    coverage, listed = found.coverage, []
    subject = f"From {coverage.period}, the collection" if coverage.period else "The collection"
    rounded = f"{subject} has {about(coverage.posts)} posts by {about(coverage.accounts)} accounts."
    collected = rounded if pseudonymised else coverage.headline
    listed.append(Point("What was collected?", collected, coverage.limit, "coverage"))
    if stories := found.stories:
        listed.append(Point("What is spreading?", stories.headline, stories.limit, "stories"))
        for story in stories.stories[:1]:
            limit = story.first.caveat or "It may have been posted earlier, somewhere that was not collected."
            listed.append(Point("Who started it?", story.who_started, limit, f"story-{story.id}"))
    listed += [
        Point(f"Who takes which side ({sides.task})?", sides.headline, sides.limit, f"sides-{sides.task}")
        for sides in found.sides
    ]
    if clusters := found.clusters:
        answer = clusters_headline(clusters) if pseudonymised else clusters.headline
        listed.append(Point("Do the accounts fall into groups?", answer, clusters.limit, "clusters"))
    if signs := found.signs:
        listed.append(Point("Who looks automated?", signs.headline, signs.limit, "signs"))
    rings = found.coordination
    listed.append(Point("Who acts together?", rings.verdict if pseudonymised else rings.headline, rings.limit, "rings"))
    return listed
