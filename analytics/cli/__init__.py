"""The `analytics` command. Imports are lazy, so that --help is quick."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from analytics.cli import printing, reporting, research
from analytics.findings import FINDINGS
from analytics.options import (
    AccountsOption,
    BatchesOption,
    DeviceOption,
    ListCommand,
    RelationsOption,
    SeedOption,
    SeedsOption,
    TaskOption,
    TextOption,
    WithoutFeedsOption,
    analysing,
    listed,
)
from analytics.similar import command as similar
from cypher import commands
from cypher.commands import (
    JsonOption,
    ProjectOption,
    SchedulerOption,
    UnusedProjectOption,
    connected,
    show,
    show_json,
    show_table,
)
from cypher.errors import FlocklensError
from cypher.output.progress import say
from cypher.project import Project
from cypher.project.outputs import require_ours, writing_table
from cypher.serialise import to_json

app = commands.new_app("Find stories, signs, sides, clusters and rings, train and apply models, and write reports.")


@app.command()
def export(
    out: Annotated[Path, typer.Argument(help="A new folder, or an earlier export to replace.")],
    text: TextOption = None,
    preset: Annotated[str | None, typer.Option(help="mgtab: its seven relations, LaBSE and its scaler limits.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Add the tweets, hashtags, URLs and other accounts.")] = False,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    device: DeviceOption = "auto",
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Write the graph as tensors in MGTAB's layout. Out-of-date relations are rebuilt first."""
    from analytics.dataset import export as exporting
    from analytics.scope import choose

    with analysing(project, scheduler) as graph:
        options = exporting.ExportOptions.of(text, preset, choose(graph, accounts, without_feeds))
        manifest = exporting.export(graph, out, options, full)
    if as_json:
        return show_json(manifest)
    counts = manifest.counts
    show(
        f"Wrote {out}: {counts.accounts:,} accounts, {len(manifest.features)} features "
        f"(text: {manifest.text.encoder}), {sum(counts.edges.values()):,} edges"
    )
    if whole := manifest.full:
        nodes = ", ".join(f"{count:,} {name}s" for name, count in whole.nodes.items())
        show(f"The full graph has {nodes} and {sum(kind.edges for kind in whole.edge_types):,} edges.")
    for task, found in manifest.tasks.items():
        show(f"Labels for {task}: {found.labelled:,} ({', '.join(found.classes)})")
    rows = [(name, edges, manifest.edges_left_out[name]) for name, edges in counts.edges.items()]
    return show_table(["Relation", "Edges", "Left out (to accounts that are not exported)"], rows)


@app.command(cls=ListCommand)
def train(
    task: TaskOption,
    model: Annotated[str, typer.Option(help="default, or a GNN such as botrgcn.")] = "default",
    export: Annotated[Path | None, typer.Option(help="Train on this export, without Neo4j. Needs --out.")] = None,
    out: Annotated[Path | None, typer.Option(help="The model's folder. Default: the project's models/TASK.")] = None,
    text: TextOption = None,
    accounts: AccountsOption = None,
    without_feeds: WithoutFeedsOption = False,
    relations: RelationsOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    batches: BatchesOption = "auto",
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Fit a model, score it on labels that it never saw, save it, and write its predictions to the graph."""
    if export and (text or accounts or without_feeds or not out):
        raise FlocklensError("--export needs --out, the folder for the model, and can't choose text or accounts.")
    from analytics.dataset import read_export
    from analytics.training import fitting

    options, scope = fitting.TrainingOptions(model, listed(relations), seed, device, batches), None
    if export and out:
        card = fitting.train(read_export(export), task, out, options)
    else:
        from analytics.dataset.export import ExportOptions
        from analytics.scope import choose
        from analytics.training.predictions import train_on_graph

        with analysing(project, scheduler) as graph:
            scope = choose(graph, accounts, without_feeds, f"predictions:{task}")
            card = train_on_graph(graph, task, options, ExportOptions.of(text, scope=scope), out)
    if not card:  # under torchrun, only the first rank prints
        return None
    if as_json:
        return show_json(to_json(card) | ({"scope": scope.as_json()} if scope else {}))
    if scope:
        show(scope.sentence())
    printing.show_results([card])
    show("")
    return printing.show_predicted(card, card.id)


@app.command()
def predict(
    model_dir: Annotated[Path | None, typer.Argument(help="A folder that `analytics train` saved, anywhere.")] = None,
    scores: Annotated[
        Path | None, typer.Option(help="In place of a folder, another model's table: user_id, and each class.")
    ] = None,
    task: Annotated[str | None, typer.Option(help="The task that --scores predicts.")] = None,
    name: Annotated[str | None, typer.Option(help="The name of that model. Default: the file's.")] = None,
    unseen: Annotated[
        str | None, typer.Option(metavar="FILE_OR_QUERY", help="The accounts whose labels it never saw, or all.")
    ] = None,
    export: Annotated[Path | None, typer.Option(help="Score this export, without Neo4j. Needs --out.")] = None,
    out: Annotated[Path | None, typer.Option(help="The CSV file for the predictions of --export.")] = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Score this project's accounts with a saved model, or take another model's scores as the predictions."""
    if scores and task and not (model_dir or export or out):
        from analytics.training.outside import add_predictions

        with analysing(project) as graph:
            added = add_predictions(graph, scores, task, name or scores.stem, unseen)
        return show_json(added.as_json() | {"headline": added.headline}) if as_json else printing.show_added(added)
    if not model_dir or scores or task or name or unseen:
        raise FlocklensError("Give a model's folder, or else --scores with --task, and not both.")
    if bool(export) != bool(out):
        raise FlocklensError("--export and --out go together: the export to score, and the CSV file to write.")
    from analytics.dataset import read_export
    from analytics.training import saved, scoring
    from cypher.output.spreadsheet import write_csv

    if export and out:
        require_ours([out], "table of predictions")
        table, report = scoring.score(saved.load(model_dir, device), read_export(export))
        with (
            writing_table(out, "table of predictions") as staged,
            staged.open("w", newline="", encoding="utf-8") as file,
        ):
            write_csv(file, [*table.columns, "model"], table.assign(model=report.model).itertuples(index=False))
    else:
        from analytics.training.predictions import predict_on_graph

        with analysing(project) as graph:
            report = predict_on_graph(graph, model_dir, device)
    for warning in report.warnings:
        say(f"Warning: {warning}")
    return show_json(report) if as_json else printing.show_predicted(report, report.model)


@app.command()
def explain(
    account: Annotated[str, typer.Argument(help="An id or a handle.")],
    task: TaskOption,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Name the main reasons for an account's prediction."""
    from analytics.training.predictions import explain_on_graph

    with connected(project) as graph:
        found = explain_on_graph(graph, task, account)
    show_json(found) if as_json else printing.show_reasons(found)


@app.command(cls=ListCommand)
def benchmark(
    export: Annotated[Path, typer.Argument(help="An export, or a folder of MGTAB's or BotRGCN's tensors.")],
    task: TaskOption,
    model: Annotated[
        list[str] | None,
        typer.Option(help="Such as default or gcn; a set: mgtab, twibot20, all; or your own, as FILE.py:NAME."),
    ] = None,
    scores: Annotated[list[Path] | None, typer.Option(help="An outside tool's scores: user_id and score.")] = None,
    relations: RelationsOption = None,
    split: Annotated[
        str | None, typer.Option(help="train:validation:test. Default: the data set's own, else 70:20:10.")
    ] = None,
    protocol: Annotated[str | None, typer.Option(help="mgtab or twibot20: that paper's setting.")] = None,
    labels: Annotated[
        list[int] | None, typer.Option(min=1, help="Train on only this many labels, and keep one test set.")
    ] = None,
    seeds: SeedsOption = 5,
    patience: Annotated[int, typer.Option(min=1, help="GNNs stop after this many epochs without improving.")] = 30,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    batches: BatchesOption = "auto",
    as_json: JsonOption = False,
    project: UnusedProjectOption = None,
) -> None:
    """Compare models on the same splits. Needs no Neo4j."""
    from analytics.dataset import read_export
    from analytics.evaluation import benchmark as comparing
    from analytics.evaluation import splits
    from analytics.models import ranks

    models = [name for given in model or ["default"] for name in ([given] if ":" in given else listed([given]) or ())]
    ratio = splits.parse_ratio(split) if split else None
    how = comparing.Protocol(protocol, listed(relations), ratio, seed, seeds, patience, batches, labels or ())
    results = comparing.benchmark(read_export(export), task, models, how, device, scores or ())
    if ranks.rank():
        return
    if as_json:
        show_json(list(map(comparing.as_json, results)))
        return
    for number, group in enumerate(comparing.by_labels(results).values()):
        if number:
            show("")
        printing.show_results(group)


@app.command()
def refresh(
    only: Annotated[
        str | None, typer.Option(help="One result: relations, predictions:TASK, clusters, rings, stories or signs.")
    ] = None,
    device: DeviceOption = "auto",
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Finish interrupted work, bring every stored result up to date, and say what changed."""
    from analytics import refresh as refreshing

    refreshing.finish_loads(Project(project))
    with connected(project, scheduler) as graph:
        changes = refreshing.refresh(graph, only)
    show_json(refreshing.as_json(changes)) if as_json else printing.show_changes(changes, only)
    refreshing.require_success(changes)


for finding in FINDINGS:
    if find_spec(name := f"{finding.package()}.command"):
        app.add_typer(import_module(name).app)
app.add_typer(similar.app)
app.add_typer(reporting.app)
app.add_typer(research.app)


def main() -> None:
    commands.run(app)
