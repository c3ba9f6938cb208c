"""The `ingest` command. Imports wait until a command needs them, so that --help is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cypher import commands, workers
from cypher.commands import (
    JsonOption,
    ProjectOption,
    SchedulerOption,
    UnusedProjectOption,
    YesOption,
    connected,
    show,
    show_json,
    show_table,
)
from cypher.errors import FlocklensError, Option
from cypher.output.progress import say
from cypher.project import Project, exists, integrity
from ingest.cli import load_report, printing

if TYPE_CHECKING:
    from ingest.options import Options

app = commands.new_app("Load tweets, follows and labels into a project.")

EncodingOption = Annotated[str | None, typer.Option(help="For text that is not Unicode, such as cp1252.")]
MapOption = Annotated[
    list[str] | None,
    typer.Option("--map", help="field=column, field=a.b for a nested one, field= for none, or item:KIND=column."),
]


@app.command()
def load(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files, folders or zips. With none, an interrupted load is finished.")
    ] = None,
    columns: MapOption = None,
    layout: Annotated[Path | None, typer.Option(help="A layout file that says what the columns are.")] = None,
    save_layout: Annotated[Path | None, typer.Option(help="Save how the table was read, as a layout file.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be read, and load nothing.")] = False,
    encoding: EncodingOption = None,
    dates: Annotated[str | None, typer.Option(help="day-first, month-first or year-first, for 01/02/24.")] = None,
    followers_of: Annotated[str | None, typer.Option(help="The listed accounts follow this id or handle.")] = None,
    followed_by: Annotated[str | None, typer.Option(help="This id or handle follows the listed accounts.")] = None,
    reverse_friend_edges: Annotated[
        bool,
        typer.Option("--reverse-friend-edges", help="Reverse the friend and follow edges of a converted TwiBot set."),
    ] = False,
    platform: Annotated[
        str | None, typer.Option(help="The platform of files that do not show theirs. Default: x.")
    ] = None,
    author: Annotated[
        str | None, typer.Option(help="The author's id or handle, for a file of one account's posts.")
    ] = None,
    relation: Annotated[
        str | None,
        typer.Option(
            help="The tables list source, target and perhaps weight, of this relation: retweet, or a new name."
        ),
    ] = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Load posts, accounts, edges or a data set's tensors. Each file's format is recognised from its content."""
    from ingest.options import Options, pairs

    options = Options(
        encoding,
        pairs(columns or (), "map", "field=column"),
        dates,
        followers_of,
        followed_by,
        reverse_friend_edges,
        platform and platform.lower(),
        author,
        relation=relation,
        layout=str(layout) if layout else None,
    )
    with workers.on_cluster(scheduler):
        _load(paths or [], options, dry_run, as_json, project, save_layout)


@app.command()
def features(
    tables: Annotated[list[Path], typer.Argument(help="Tables of user_id, and a column for each number or vector.")],
    columns: Annotated[
        list[str] | None, typer.Option("--map", help="user_id=column or screen_name=column, to name the accounts.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be read, and load nothing.")] = False,
    encoding: EncodingOption = None,
    platform: Annotated[str | None, typer.Option(help="The platform of the accounts. Default: x.")] = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Add numbers of your own to each account, for exports and models."""
    from ingest.options import Options, pairs

    mapping = pairs(columns or (), "map", "field=column")
    options = Options(encoding, mapping, platform=platform and platform.lower(), features=True)
    _load(tables, options, dry_run, as_json, project)


def _load(
    paths: list[Path],
    options: "Options",
    dry_run: bool,
    as_json: bool,
    project: Path | None,
    save_layout: Path | None = None,
) -> None:
    from ingest import loader, sample
    from ingest.layouts import saving

    if dry_run:
        reports = loader.dry_run(Project(project) if exists(project) else None, paths, options)
    else:
        opened = Project(project)
        if paths and not options.features:
            sample.require_none(opened)
        reports = loader.load(opened, paths, options)
    if as_json:
        rejected = sum(report.rejected for report in reports if report.status != "passed over")
        files = [report.as_json() for report in reports]
        show_json({"files": files, "rejected": rejected, "rows": reports.rows, "understood": reports.understood})
    else:
        load_report.show_load(reports)
    if save_layout:
        saving.save(save_layout, reports, options)
        say(f"Saved the layout in {save_layout}")
    reports.require_no_failure()


@app.command()
def labels(
    file: Annotated[Path, typer.Argument(help="A table: user_id, label, and optionally group, split, annotator.")],
    task: Annotated[str, typer.Option(help="What the labels answer: bot, stance, or a name of your own.")],
    annotator: Annotated[str | None, typer.Option(help="For rows that name none. Default: your login.")] = None,
    columns: MapOption = None,
    questions: Annotated[
        bool, typer.Option("--test-questions", help="Import these as the right answers to test questions.")
    ] = False,
    rename: Annotated[
        list[str] | None, typer.Option("--class", help="label=class: renames one of the file's labels.")
    ] = None,
    all_listed: Annotated[str | None, typer.Option("--all", help="The file lists accounts of this class.")] = None,
    others: Annotated[str | None, typer.Option(help="With --all: the class of all other collected accounts.")] = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Import labels for a task."""
    from cypher.labels.votes import ANSWER_KEY
    from ingest.label_files import import_labels
    from ingest.options import Options, pairs
    from ingest.parse import rejects

    options = Options(encoding, pairs(columns or (), "map", "field=column"))
    annotator = ANSWER_KEY if questions else annotator
    report = import_labels(
        Project(project),
        file,
        task,
        annotator,
        options,
        pairs(rename or (), "class", "label=class"),
        all_listed,
        others,
    )
    if as_json:
        show_json(vars(report) | {"rejects": rejects.as_json(report.rejects)})
    else:
        printing.show_labels(report)


@app.command()
def history(as_json: JsonOption = False, project: ProjectOption = None) -> None:
    """List the files and label imports that are loaded."""
    from ingest.undo.history import entries

    found = entries(Project(project))
    if as_json:
        return show_json(found)
    return show_table(["Id", "When (UTC)", "Holds", "File"], [(e.id, e.at[:19], e.holds, e.path) for e in found])


@app.command()
def unload(
    loads: Annotated[list[str], typer.Argument(help="Ids from `ingest history`, or the paths that were loaded.")],
    yes: YesOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Take back loads or label imports, as if they had never happened."""
    from ingest.undo import history as past
    from ingest.undo import own_writes

    opened = Project(project)
    chosen = past.choose(opened, loads)
    say("This takes back, with any labels that they brought:")
    for entry in chosen:
        say(f"  {entry.id}  {entry.name} ({entry.holds})")
    if rebuilds := past.damaged_among(opened, chosen):
        say(f"Their records are damaged. {own_writes.REBUILD}")
    _ask("Unload these?", yes)
    if rebuilds:
        with connected(project) as graph:
            printing.say_own_writes(own_writes.save(graph))
    past.unload(opened, chosen)
    show_json(chosen) if as_json else show(f"Unloaded {len(chosen):,}.")


@app.command("forget")
def forget_command(
    accounts: Annotated[
        list[str], typer.Argument(help="Ids, handles, profile links, or files of those or of deletion events.")
    ],
    yes: YesOption = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Erase accounts with their posts and labels, and keep them out of later loads."""
    from ingest.cli.forgetting import show_forgotten, what_will_go
    from ingest.undo.forget import forget, plan

    opened = Project(project)
    chosen = plan(opened, accounts)
    say(what_will_go(chosen))
    _ask(f"{'Keep these out of later loads' if chosen.finds_nothing else 'Erase these'}? It can't be undone.", yes)
    erased = forget(opened, chosen)
    if not as_json:
        return show_forgotten(chosen, erased)
    accounts_named = {"accounts": chosen.named, "matched": chosen.matched, "not_loaded": list(chosen.not_loaded)}
    counts = {"posts": chosen.posts, "labels": chosen.labels, "removed": chosen.removed}
    return show_json({**accounts_named, **counts, **vars(erased)})


def _ask(question: str, yes: bool) -> None:
    if not commands.confirmed(question, yes):
        raise FlocklensError("Nothing was changed. In a script, give ", Option("yes"), ".")


@app.command()
def status(as_json: JsonOption = False, project: ProjectOption = None) -> None:
    """Show what is in the graph, and which relations and features it can support."""
    from cypher.results.status import describe

    with connected(project) as graph:
        found = describe(graph)
    show_json(found) if as_json else printing.show_status(found)
    if not graph.project.is_locked():
        integrity.require_whole(graph.project)


@app.command("sample")
def load_sample(project: ProjectOption = None) -> None:
    """Load a synthetic collection into an empty project, to try Flocklens with."""
    from ingest import sample

    load_report.show_load(sample.load(Project(project)))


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
        f"Wrote {tweets:,} synthetic tweets by {users:,} accounts to {out}: {', '.join(report.files)}\n"
        f"Planted {report.bots:,} bots and {report.rings:,} rings."
    )


def main() -> None:
    commands.run(app)
