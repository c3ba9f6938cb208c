"""The `ingest` command. Imports wait until a command needs them, so that --help is quick."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cypher import commands
from cypher.commands import JsonOption, ProjectOption, UnusedProjectOption, show, show_json, show_table
from cypher.errors import FlocklensError
from cypher.project import UNFINISHED, Project

app = commands.new_app("Load tweets, follows and labels into a project.")

EncodingOption = Annotated[str | None, typer.Option(help="For text that is not Unicode, such as cp1252.")]
SHOWN = 10


@app.command()
def load(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders, plain or compressed.")],
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Load API v1.1, API v2, TwiBot-20, the congresstweets archive and follow lists."""
    from ingest import loader

    reports = loader.load(Project(project), paths, encoding)
    rejected = sum(report.rejected for report in reports if report.status != "passed over")
    if as_json:
        show_json({"files": [asdict(report) for report in reports], "rejected": rejected})
    else:
        formats: Counter[str] = sum((Counter(r.formats) for r in reports if r.status == "loaded"), Counter())
        statuses = Counter(report.status for report in reports)
        show("Files: " + ", ".join(f"{count:,} {status}" for status, count in statuses.items()))
        for name, count in formats.items():
            show(f"  {name}: {count:,} records")
        for report in reports:
            if report.status == "passed over":
                show(f"Passed over {report.path}: {report.reason}.")
            elif report.formats:
                for what, count in report.passed_over.items():
                    show(f"Passed over in {report.path}: {what} ({count:,})")
                _show_rejects(report.rejects, report.rejected, f"are listed in {report.rejects_file}")
    if failed := [report for report in reports if report.status == "failed"]:
        lines = [f"Nothing to load in {report.path}: {report.reason}." for report in failed]
        raise FlocklensError("\n".join([*lines, "The other files were loaded."]))


def _show_rejects(rejects: list[dict[str, Any]], total: int, where: str) -> None:
    if total:
        show(f"Rejected {total:,} in {rejects[0]['file']}:")
    for reject in rejects[:SHOWN]:
        show(f"  line {reject['line']}: {reject['reason']}")
    if total > SHOWN:
        show(f"  All of them {where}")


@app.command()
def labels(
    file: Annotated[Path, typer.Argument(help="A table: user_id, label, and optionally group, split, annotator.")],
    task: Annotated[str, typer.Option(help="What the labels answer: bot, stance, or a name of your own.")],
    annotator: Annotated[str | None, typer.Option(help="For rows that name none. Default: your login.")] = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Import labels for a task."""
    from ingest.label_files import import_labels

    report = import_labels(Project(project), file, task, annotator, encoding)
    if as_json:
        return show_json(asdict(report))
    show(
        f"Labels for {task}: {report.added:,} added, {report.changed:,} changed, {report.removed:,} removed, "
        f"{report.unchanged:,} unchanged"
    )
    show("  Now " + (", ".join(f"{count:,} {name}" for name, count in report.classes.items()) or "none"))
    for accounts, remark in (
        (report.undecided, "have no label, because their annotations tie or contradict each other"),
        (report.unmatched, "matched no account; their labels are kept, and apply once they are loaded"),
    ):
        if accounts:
            show(f"{len(accounts):,} {remark}: {', '.join(accounts[:5])}{', ...' if len(accounts) > 5 else ''}")
    if report.blank:
        show(f"{report.blank:,} rows had no label")
    return _show_rejects(report.rejects, len(report.rejects), "are printed by --json")


@app.command()
def status(as_json: JsonOption = False, project: ProjectOption = None) -> None:
    """Show what is in the graph, and which relations and features it can support."""
    from cypher.graph import Graph
    from cypher.status import describe

    with Graph(Project(project)) as graph:
        found = describe(graph)
    if as_json:
        return show_json(found)
    if found["unfinished_load"]:
        show(UNFINISHED)
    if not found["users"]:
        return show("The graph is empty. Begin with `ingest load PATH`.")
    show(f"Accounts  {found['users']:,} ({found['profiles']:,} with a profile)")
    show(
        f"Tweets    {found['collected_tweets']:,} collected, {found['tweets'] - found['collected_tweets']:,} embedded, "
        f"{found['stub_tweets']:,} only referred to"
    )
    if found["first_tweet"]:
        show(f"Period    {found['first_tweet'][:10]} to {found['last_tweet'][:10]} (UTC)")
    show(f"Entities  {found['hashtags']:,} hashtags, {found['urls']:,} links")
    show("Features  " + ", ".join(f"{name}: {'yes' if has else 'no'}" for name, has in found["features"].items()))
    for task, counts in found["labels"].items():
        show(f"Labels    {task}: " + (", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none match"))
    show("")
    rows = [(name, "yes" if it["supported"] else "no", it["edges"]) for name, it in found["relations"].items()]
    show_table(["Relation", "Has data", "Edges"], rows)
    if found["projection"] == "none":
        show("The relations are not built: run `cypher project`.")
    for sentence in found["out_of_date"]:
        show(sentence)
    return None


@app.command()
def generate(
    out: Annotated[Path, typer.Argument(help="A new folder.")],
    users: Annotated[int, typer.Option(help="How many accounts.")] = 1000,
    tweets: Annotated[int, typer.Option(help="How many tweets.")] = 20_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    rings: Annotated[int | None, typer.Option(min=0, help="How many rings to plant. Default: by size.")] = None,
    as_json: JsonOption = False,
    project: UnusedProjectOption = None,
) -> None:
    """Write a synthetic collection, with planted bots, sides and rings."""
    from ingest.synthetic import generate

    report = generate(out, users, tweets, seed, rings)
    if as_json:
        return show_json(report)
    return show(
        f"Wrote {tweets:,} synthetic tweets by {users:,} accounts to {out}: {', '.join(report['files'])}\n"
        f"Planted {report['bots']:,} bots and {report['rings']:,} rings."
    )


def main() -> None:
    commands.run(app)
