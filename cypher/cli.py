"""The `cypher` command. Imports wait until a command needs them, so that --help is quick."""

import os
import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from cypher import commands
from cypher.commands import (
    JsonOption,
    ProjectOption,
    SinceOption,
    UntilOption,
    UnusedProjectOption,
    YesOption,
    connected,
    show,
    show_json,
    show_table,
)
from cypher.errors import REFRESH, FlocklensError, Message, Option, Remedy
from cypher.output.progress import say
from cypher.project import Project, exists, locate, state
from cypher.results.records import LeftOut, Relations, Settings

app = commands.new_app("Query the graph, build its relations, and look after the local Neo4j server.")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@app.command()
def run(
    query: Annotated[str, typer.Argument(help="Cypher text, a .cypher file, or a name from `cypher list`.")],
    param: Annotated[list[str] | None, typer.Option(help="name=value; repeat it for more.")] = None,
    output: Annotated[Format, typer.Option("--format", help="JSON is an array of row objects.")] = Format.table,
    write: Annotated[bool, typer.Option("--write", help="Allow the query to change the graph.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Run a query. It may only read, unless you give --write."""
    from cypher.output import spreadsheet
    from cypher.query import analyst

    parameters = analyst.parse_parameters(param or [], query)
    with connected(project) as graph:
        result = analyst.run(graph, query, parameters, write)
        for message in (*analyst.warnings(graph, analyst.resolve(query)[0], result.rows), *result.missing):
            say(message)
    if as_json or output is Format.json:
        show_json(result.rows)
    elif output is Format.csv:
        spreadsheet.write_csv(sys.stdout, result.columns, (list(row.values()) for row in result.rows))
    elif result.columns:
        show_table(result.columns, ([_cell(spreadsheet.flat(cell)) for cell in row.values()] for row in result.rows))
    if result.changes:
        say(", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in result.changes.items()))


def _cell(value: Any) -> Any:
    """Numbers as the query gave them: a year must not get a thousands separator."""
    return str(value) if type(value) is int else value


@app.command("list")
def list_queries(as_json: JsonOption = False, project: UnusedProjectOption = None) -> None:
    """List the named queries."""
    from cypher.graph.statements import library

    queries = library().values()
    if as_json:
        return show_json(list(queries))
    rows = [
        (query.name, " ".join(k if v is None else f"{k}={v}" for k, v in query.parameters.items()), query.description)
        for query in queries
    ]
    return show_table(["Query", "Parameters", "Answers"], rows)


@app.command("project")
def project_command(
    max_users: Annotated[
        int, typer.Option(help="Skip links, hashtags and other items with more accounts than this.")
    ] = 1000,
    top_k: Annotated[int, typer.Option(help="Keep each account's strongest pairs; 0 keeps all.")] = 20,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Rebuild the user-to-user relations."""
    from cypher.period import Period
    from cypher.projection import project_relations

    period = Period.of(since, until)
    settings = Settings(max_users, top_k, period.since, period.until)
    with connected(project) as graph:
        report = project_relations(graph, settings)
    if as_json:
        return show_json(report)
    show_table(["Relation", "Edges"], report.edges.items())
    if period:
        show(f"Only tweets from {period} count in exports, models, clusters and rings, until you project again.")
    for name, left in report.left_out.items():
        _show_left_out(name, left, settings)
    return None


def _show_left_out(name: str, left: LeftOut, settings: Settings) -> None:
    if left.popular_entities:
        show(
            f"Left out of {name}: {left.popular_entities:,} used by more than {settings.max_users:,} accounts, "
            f"such as {', '.join(left.most_popular[:3])}"
        )
    if cut := left.accounts_cut_to_top_k:
        show(f"Left out of {name}: pairs past the {settings.top_k} strongest, for {cut:,} accounts")


@app.command()
def define(
    name: Annotated[str, typer.Argument(help="Such as co_retweet, which the graph then has as CO_RETWEET.")],
    query: Annotated[
        str | None, typer.Argument(help="Cypher text or a file. Leave it out for an example in `cypher relations`.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the relation instead.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Define a relation of your own, for exports, models and clusters.

    A query that returns `account, item` ties accounts that share an item, by mean PMI.
    One that returns `source, target` and perhaps `weight` is taken as it is.
    """
    from cypher.relations import defining

    if remove:
        if query is not None:
            raise FlocklensError("Give a query or ", Option("remove"), ", but not both.")
        with connected(project) as graph:
            defining.remove(graph, name)
        return show_json({"removed": name}) if as_json else show(f"Removed the relation {name}.")
    text = defining.resolve(name, query)
    with connected(project) as graph:
        made, settings = defining.define(graph, name, text), state.CHOSEN_SETTINGS.get(graph.project)
    if as_json:
        return show_json(made)
    show(made.sentence)
    if settings.period:
        show(f"Only tweets from {settings.period} count.")
    return _show_left_out(made.name, made.left_out, settings) if made.left_out else None


@app.command()
def relations(
    name: Annotated[str | None, typer.Argument(help="Print this relation as Cypher that runs as it stands.")] = None,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """List the user-to-user relations, or print the Cypher for one."""
    from cypher.relations import definitions, listing
    from cypher.results import ledger

    if name:
        text = listing.plain_cypher(Project(project) if exists(project) else None, name)
        return show_json({"name": name, "cypher": text}) if as_json else show(text.rstrip())
    with connected(project) as graph:
        found, last = listing.summaries(graph), ledger.read(graph, Relations)
    if not last or last.out_of_date:
        say(last.warning if last else Message((Relations.NOT_MADE,), Remedy(Relations.COMMAND)))
    if as_json:
        return show_json(found)
    rows = [(each.edge_type, each.name, each.relationship, each.origin, each.edges, each.description) for each in found]
    show_table(["edge_type", "Relation", "In the graph", "Origin", "Edges", "Meaning"], rows)
    if unused := sorted(definitions.examples().keys() - {each.name for each in found}):
        show(f"Examples that `cypher define NAME` adds: {', '.join(unused)}.")
    return None


@app.command()
def start(
    browser: Annotated[bool, typer.Option("--browser", help="Also serve Neo4j Browser.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Start the project's server. It stays up until `cypher stop`."""
    from cypher.graph import external_uri
    from cypher.server import LocalServer

    if not external_uri():
        LocalServer(Project(project)).start(browser)
    with connected(project) as graph:
        graph.identity()  # a server can be up while its database is not
    status(as_json=as_json, project=project)


@app.command()
def stop(as_json: JsonOption = False, project: ProjectOption = None) -> None:
    """Stop the project's server. One that NEO4J_URI names is never stopped."""
    from cypher.server import LocalServer

    stopped = exists(project) and LocalServer(Project(project, checked=False)).stop()
    show_json({"stopped": stopped}) if as_json else show("Stopped." if stopped else "The server was not running.")


@app.command()
def status(
    show_password: Annotated[bool, typer.Option("--show-password", help="Print the local password too.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Say whether the server is up, and how to connect to it."""
    from cypher.graph import external_uri
    from cypher.server import USERNAME, LocalServer

    report: dict[str, Any] = {"project": str(locate(project)), "local": not external_uri(), "running": False}
    if external_uri():
        with connected(project) as graph:
            report |= {"running": True, "uri": graph.uri, "username": graph.auth[0], "database": graph.database}
    elif exists(project) and (running := (server := LocalServer(Project(project))).running()):
        report |= {"running": True, "uri": running.uri, "username": USERNAME, "database": "neo4j", "pid": running.pid}
        report["password_file"] = os.fspath(server.password_file)
        if show_password:
            report["password"] = server.password
        if running.browser_port:
            report["browser"] = f"http://127.0.0.1:{running.browser_port}/browser/"
    if as_json:
        return show_json(report)
    show("Neo4j is running." if report["running"] else "Neo4j is not running. `cypher start` starts it.")
    for key, value in report.items():
        if key not in ("local", "running") and value:
            show(f"  {key.replace('_', ' '):<14}{value}")
    return None


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file.")],
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Write the whole project, with its labels, audits and models, as one file."""
    from cypher.project import backup as backups

    if not exists(project):
        raise FlocklensError(f"There is no project in {locate(project)}. Name one with ", Option("project"), ".")
    kept = backups.backup(Project(project), file)
    show_json({"backup": str(file), "files": len(kept)}) if as_json else show(f"Wrote {file}")


@app.command()
def restore(file: Path, yes: YesOption = False, as_json: JsonOption = False, project: ProjectOption = None) -> None:
    """Make a project from a backup."""
    from cypher.project import backup as backups

    folder = locate(project)
    aside = backups.restore(file, folder, lambda: commands.confirmed(f"Replace the project {folder}?", yes))
    if state.ERASURE_DUE.get(Project(folder)):
        say("Accounts or posts were forgotten after this backup was made. Erasing them from the restored project...")
        # Erasing is the work of `ingest`, which this package does not import. A load of no files finishes it.
        load = [sys.executable, "-P", "-m", "ingest", "load", "--project", str(folder)]
        if subprocess.run(load, stdout=subprocess.DEVNULL, check=False).returncode:
            remedy = Remedy(REFRESH.command, "to finish erasing them")
            raise FlocklensError(f"{folder} is restored, but still holds them.", remedy=remedy)
        say("They are erased. `analytics refresh` makes the relations and all other results again.")
    if as_json:
        return show_json({"project": str(folder), "replaced": aside and str(aside)})
    show(f"Restored {folder}" + (f". The project that was there is now {aside}" if aside else ""))
    if not (folder / "neo4j").exists():
        show("The backup holds no graph. If the database lacks it, `ingest load` writes it from the records.")
    return None


def main() -> None:
    commands.run(app, expand_arguments=False)  # or on Windows a query's $username would become the user's name
