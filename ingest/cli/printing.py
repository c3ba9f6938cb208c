"""Results as text for a terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cypher.commands import show, show_table
from cypher.output.progress import say

if TYPE_CHECKING:
    from cypher.results.status import Status
    from ingest.label_files import LabelReport
    from ingest.parse.rejects import RejectedLine

SHOWN = 10


def show_rejects(file: str, rejects: list["RejectedLine"], total: int, where: str | None) -> None:
    if rejects:
        show(f"Rejected {total:,} in {file}:")
    for reject in rejects[: SHOWN - 1] + rejects[SHOWN - 1 :][-1:]:  # the last may say that the rest was not read
        show(f"  line {reject['line']}: {reject['reason']}")
    if total > SHOWN and where:
        show(f"  All of them {where}")


def show_labels(report: "LabelReport") -> None:
    show("\n".join(describe_labels(report)))
    if report.rejects:
        show_rejects(report.rejects[0]["file"], report.rejects, len(report.rejects), "are printed by --json")


def describe_labels(report: "LabelReport") -> Iterator[str]:
    yield (
        f"Labels for {report.task}: {report.added:,} added, {report.changed:,} changed, {report.removed:,} removed, "
        f"{report.unchanged:,} unchanged"
    )
    yield "  Now " + (", ".join(f"{count:,} {name}" for name, count in report.classes.items()) or "none")
    if report.audited:
        yield f"Answers for an audit: {report.audited:,}. They are kept apart from these labels, and train no model."
    for accounts, remark in (
        (report.undecided, "have no label, because their annotations tie, contradict each other or are too few"),
        (report.unmatched, "matched no account; their labels are kept, and apply once they are loaded"),
    ):
        if accounts:
            yield f"{len(accounts):,} {remark}: {', '.join(accounts[:5])}{', ...' if len(accounts) > 5 else ''}"
    if report.blank:
        yield f"{report.blank:,} rows had no label"


def show_status(found: "Status") -> None:
    for sentence in found.out_of_date:
        show(sentence)
    if not found.users:
        return show("The graph is empty. Begin with `ingest load PATH`.")
    show(f"Accounts  {found.users:,} seen, counting those that posts only name ({found.profiles:,} with a profile)")
    show(
        f"Tweets    {found.collected_tweets:,} collected, {found.tweets - found.collected_tweets:,} embedded, "
        f"{found.stub_tweets:,} only referred to"
    )
    if found.first_tweet and found.last_tweet:
        show(f"Period    {found.first_tweet[:10]} to {found.last_tweet[:10]} (UTC); `analytics coverage` shows gaps")
    show(f"Entities  {found.hashtags:,} hashtags, {found.urls:,} links")
    show("Features  " + ", ".join(f"{name}: {'yes' if has else 'no'}" for name, has in found.features.items()))
    for task, counts in found.labels.items():
        show(f"Labels    {task}: " + (", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none here"))
    show("")
    rows = [(name, "yes" if it.supported else "no", it.edges) for name, it in found.relations.items()]
    show_table(["Relation", "Has data", "Edges"], rows)
    if found.projection == "none":
        show("The ties between accounts have not been worked out yet. Any step that needs them does that.")
    return None


def say_own_writes(file: Path | None) -> None:
    if file:
        say(f"What you had added to the graph is now in {file}")
