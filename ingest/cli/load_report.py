"""Tells the user what a load read. Files with the same message share a line, so thousands of files stay readable."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from cypher.commands import show
from cypher.errors import Message, Option
from cypher.wording import counted, share
from ingest.cli.printing import SHOWN, show_rejects

if TYPE_CHECKING:
    from ingest.loader import FileReport, Reports
    from ingest.parse.summary import FileSummary
    from ingest.store.accounting import Rows
    from ingest.store.understood import Understood

_UNMATCHED = {
    "follows": "are in no loaded profile or post, and are known by these follows alone",
    "edges": "are in no loaded profile or post, and are known by these edges alone",
    "features": "are in no loaded profile, post or edge, and are known by these features alone",
    "labels": "are not loaded; their labels are kept, and apply once they are",
}


def show_load(reports: "Reports") -> None:
    if not reports:
        show("The graph holds all that was loaded.")
        return
    show("Files: " + ", ".join(f"{count:,} {status}" for status, count in Counter(r.status for r in reports).items()))
    usable = [report for report in reports if report.formats]
    read = [report for report in usable if report.status != "already loaded"]
    for name, count in sum((Counter(report.formats) for report in read), Counter[str]()).items():
        show(f"  {name}: {count:,} records")
    for report in usable if len(usable) <= SHOWN else ():
        if held := ", ".join(f"{what}: {count:,}" for what, count in report.holds.items() if count):
            show(f"{report.name}: {', '.join(report.formats)}; {held}")
    for files, reason in _grouped(
        reports, lambda report: [str(report.reason)] if report.status == "passed over" else []
    ):
        show(f"Passed over {files}: {reason.removesuffix('.')}.")
    for files, columns in _grouped(usable, _columns):
        show(f"Columns of {files}: {columns}")
    for files, finding in _grouped(usable, lambda report: map(str, platform_finding(report))):
        show(f"In {files}: {finding}")
    for files, remark in _grouped(usable, lambda report: report.remarks):
        show(f"In {files}: {remark}")
    for files, what in _grouped(usable, lambda report: report.passed_over):
        show(f"Passed over in {files}: {what} ({sum(report.passed_over.get(what, 0) for report in usable):,})")
    for files, what in _grouped(usable, lambda report: report.dropped):
        count = sum(report.dropped.get(what, 0) for report in usable)
        show(f"In {files}, {what} in {count:,} records, which load without it.")
    _show_problems(usable)
    for sentence in row_counts(reports.rows):
        show(sentence)
    show("\n" + "\n  ".join(totals(reports.understood, usable)))
    for files, columns in _grouped(usable, _notable):
        show(f"Not used, though it may matter, in {files}: {columns}")


def _notable(report: "FileReport") -> Iterator[str]:
    return by_reason(report.notable_columns, 6)


def by_reason(columns: dict[str, str], most: int) -> Iterator[str]:
    for why in dict.fromkeys(columns.values()):
        names = [name or "(no name)" for name, reason in columns.items() if reason == why]
        yield f"{', '.join(names[:most])}{f' and {len(names) - most:,} more' if len(names) > most else ''} ({why})"


def platform_finding(summary: "FileSummary") -> Iterator[Message]:
    """For a file of no fixed format. The totals name the platforms of all files."""
    if summary.platform == "unknown":
        yield Message(
            (
                f"The platform is unknown, {summary.platform_evidence}. To name it, give ",
                Option("platform", "NAME"),
                ".",
            )
        )
    elif summary.platform_evidence:
        yield Message((f"The platform is {summary.platform}, {summary.platform_evidence}.",))
    elif summary.platform:
        risk = "Nothing shows the platform, so X is assumed, and its handles are taken for X's. If it is another, give "
        yield Message((risk, Option("platform", "NAME"), "."))


def _grouped(
    reports: Iterable["FileReport"], lines_of: Callable[["FileReport"], Iterable[str]]
) -> Iterator[tuple[str, str]]:
    """Yields (the files, a line) once for each distinct line that `lines_of` gives for any report."""
    files: dict[str, list[str]] = defaultdict(list)
    for report in reports:
        for each in lines_of(report):
            files[each].append(report.name)
    for each, paths in list(files.items())[: 3 * SHOWN]:
        yield f"{paths[0]} and {len(paths) - 1:,} more" if len(paths) > 1 else paths[0], each
    if len(files) > 3 * SHOWN:
        yield "other files", "see --json"


def _columns(report: "FileReport") -> list[str]:
    if not report.has_chosen_columns:
        return []
    used = ", ".join(f"{field}={name}" for field, name in report.columns.items())
    layout = f" (layout: {report.layout})" if report.layout else ""
    return ["\n  Not used: ".join([used + layout, *by_reason(report.unused_reasons, 40)])]


def _show_problems(reports: list["FileReport"]) -> None:
    with_problems = sorted((r for r in reports if r.rejected or r.unmatched), key=lambda report: -report.rejected)
    for report in with_problems[:SHOWN]:
        for what, counts in report.unmatched.items():
            show(
                f"{counts['unmatched']:,} of the {counts['named']:,} accounts in {report.name}, such as "
                f"{counts['example']}, match no account: they {_UNMATCHED[what]}."
            )
        show_rejects(
            report.name, report.rejects, report.rejected, report.reasons_file and f"are listed in {report.reasons_file}"
        )
        if report.rejects_file:
            show(f"  To mend them, edit and load {report.rejects_file}")
    if rest := with_problems[SHOWN:]:
        show(f"{len(rest):,} more files have {sum(each.rejected for each in rest):,} rejects. --json lists them.")


def row_counts(rows: "Rows") -> Iterator[str]:
    if not rows.read:
        return
    other = f"; accounts, edges or labels: {rows.other:,}" if rows.other else ""
    yield (
        f"Rows read: {rows.read:,}. New posts: {rows.new_posts:,}; copies of a post: {rows.copies:,}{other}; "
        f"passed over: {rows.passed_over:,}; rejected: {rows.rejected:,}."
    )
    if rows.told_apart:
        yield (
            f"New posts whose id is also that of a different post: {rows.told_apart:,}. "
            "They are kept apart, each with a suffix on its id."
        )


def totals(found: "Understood", files: Iterable["FileSummary"]) -> Iterator[str]:
    if not found.posts:
        yield "These files hold no posts."
        return
    period = f", from {found.first} to {found.last}".replace("T", " ").replace("Z", "") + " (UTC)"
    yield f"{counted(found.posts, 'post')} by {counted(found.authors, 'author')}{period if found.first else ''}"
    assumed = sum(each.platform == "x" and not each.platform_evidence for each in files)
    doubt = f" (X is only assumed for {counted(assumed, 'file')})" if assumed else ""
    yield f"Platform: {', '.join(found.platforms)}{doubt}"
    shares = {name: getattr(found, name) for name in ("retweets", "replies", "quotes", "dated", "linked")}
    yield ", ".join(f"{name} {share(count, found.posts)}" for name, count in shares.items())
    if found.without_author:
        yield f"Warning: {found.without_author:,} of them have no author, so no analysis of accounts can use them."
