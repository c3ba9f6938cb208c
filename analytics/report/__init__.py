"""A report to hand over: one HTML file that needs nothing else, with its tables and a network beside it."""

from importlib.metadata import version
from pathlib import Path

import pandas as pd

from analytics.explore import languages, volume
from analytics.report import contents, files, network, pseudonyms
from analytics.report.rendering import environment
from cypher.graph import Graph
from cypher.project.outputs import require_ours, writing_output
from cypher.results import ledger
from cypher.results.records import Report

GENERATOR_TAG = '<meta name="generator" content="Flocklens">'


def write_report(graph: Graph, out: str | Path, pseudonymise: bool = False, whole_network: bool = False) -> list[Path]:
    """`out` is a folder, or the HTML file, whose name the other files then start with. Returns all the files."""
    out = Path(out)
    page, prefix = (out, f"{out.stem}-") if out.suffix.lower() in (".html", ".htm") else (out / "report.html", "")
    names = Report.files_beside(ledger.kinds())
    paths = [page, *(page.with_name(prefix + name) for name in names)]
    earlier = [path.name for path in paths] if kind_of(page) else []
    require_ours(paths, "report", earlier)

    with graph.project.lock():
        found = contents.gather(graph)
        whole, findings = network.read(graph, found), [each.finding for each in found.sections if each.finding]
        sources = ledger.sources(graph, "data", "project", "outline")
        if pseudonymise:
            found, tables, whole = pseudonyms.apply(graph, found, whole)
            core, sheets = whole, tables
        else:
            core, tables = whole.core(), {"accounts": whole.nodes} | found.tables
            core_first = pd.concat([core.nodes, whole.nodes.drop(core.nodes.index)])  # since a long sheet is cut
            sheets = found.summaries | tables | {"accounts": core_first}
    drawn = whole if whole_network else core
    values = vars(found.following_outline()) | {
        "version": version("flocklens"),
        "prefix": prefix,
        "tables": [f"{prefix}{name}.csv" for name, table in tables.items() if len(table) and f"{name}.csv" in names],
        "networks": (drawn, whole),
        "languages": languages.by_name(found.languages),
        "all_days": list(volume.every_day(found.days)),
        "gaps": volume.gaps(found.days),
        "rows_in_workbook": files.ROWS_IN_WORKBOOK,
        "has_evidence": True,
    }
    with ledger.unless_erased(graph, sources), writing_output(page.parent, page.name, "report", earlier) as folder:
        graph.project.note_copy("report", page)
        html, *csv_files, workbook, gexf = (folder / path.name for path in paths)
        html.write_text(environment(pseudonymise).get_template("report/report.html").render(values), encoding="utf-8")
        for name, path in zip(names, csv_files, strict=False):
            files.write_table(path, tables.get(name.removesuffix(".csv"), pd.DataFrame()))
        files.write_workbook(workbook, sheets)
        files.write_network(gexf, drawn, pseudonymise)
    ledger.keep(graph.project, Report(found.made, [path.name for path in paths], sources=sources), str(page.resolve()))
    for finding in findings:
        finding.note_report(graph, found.made)
    return paths


def kind_of(page: Path) -> str | None:
    """Whether a file is a named or a pseudonymised report. None if it is no report."""
    start = page.read_bytes()[:1000].decode(errors="replace") if page.is_file() else ""
    if GENERATOR_TAG not in start:
        return None
    return "pseudonymised" if '<meta name="report" content="pseudonymised">' in start else "named"
