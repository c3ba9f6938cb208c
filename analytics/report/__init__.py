"""A report to hand over: one HTML file that needs nothing else, with CSV tables and a GEXF file beside it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from analytics.coordination.record import against_chance
from analytics.explore import volume
from analytics.finding import GROUPS_SHOWN
from analytics.report import contents, network, pseudonyms
from cypher.graph import Graph
from cypher.output.spreadsheet import write_csv
from cypher.project.outputs import require_ours, writing_output
from cypher.results import ledger
from cypher.results.records import Report
from cypher.wording import counted, share

GENERATOR_TAG = '<meta name="generator" content="Flocklens">'
ROWS_PER_BATCH = 50_000
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_report(graph: Graph, out: str | Path, pseudonymise: bool = False) -> list[Path]:
    """`out` is a folder, or the HTML file, whose name the other files then start with. Returns all the files."""
    out = Path(out)
    page, prefix = (out, f"{out.stem}-") if out.suffix.lower() in (".html", ".htm") else (out / "report.html", "")
    names = Report.files_beside(ledger.kinds())
    others = [page.with_name(prefix + name) for name in names]
    is_report = page.is_file() and GENERATOR_TAG.encode() in page.read_bytes()[:1000]
    earlier = [path.name for path in (page, *others) if is_report]
    require_ours([page, *others], "report", earlier)

    with graph.project.lock():
        found = contents.gather(graph)
        tables = {name: table for section in found.sections for name, table in section.tables.items()}
        tables |= network.tables(graph, found, tables["pairs"])
        record = Report(
            found.made, [path.name for path in (page, *others)], sources=ledger.sources(graph, "data", "project")
        )
        if pseudonymise:
            found, tables = pseudonyms.apply(graph, found, tables)
    templates = environment(pseudonymise)
    values = vars(found) | {
        "version": version("flocklens"),
        "files": [path.name for path in others],
        "all_days": list(volume.every_day(found.days)),
        "gaps": volume.gaps(found.days),
    }
    nodes = tables.get("nodes", tables["accounts"])
    gexf = {"columns": list(nodes.columns), "nodes": _rows(nodes), "edges": _edge_lines(tables["edges"])}
    with (
        ledger.unless_erased(graph, record.sources),
        writing_output(page.parent, page.name, "report", earlier) as folder,
    ):
        graph.project.note_copy("report", page)
        html = templates.get_template("report/report.html").render(values)
        (folder / page.name).write_text(html, encoding="utf-8")
        for name, path in zip(names[:-1], others, strict=False):
            # The byte order mark tells Excel that it is UTF-8.
            with (folder / path.name).open("w", newline="", encoding="utf-8-sig") as file:
                table = tables.get(name.removesuffix(".csv"), pd.DataFrame())
                write_csv(file, list(table.columns), _rows(table))
        templates.get_template("report/network.gexf").stream(gexf).dump(str(folder / others[-1].name), encoding="utf-8")
    ledger.keep(graph.project, record, str(page.resolve()))
    return [page, *others]


def environment(pseudonymise: bool = False) -> jinja2.Environment:
    """The templates of this package and of the findings, by their paths within `analytics`."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["count"] = templates.globals["worded_count"] = pseudonyms.about if pseudonymise else "{:,}".format
    templates.filters["percent"] = lambda fraction: "–" if fraction is None else share(fraction, 1)
    templates.globals.update(pseudonymised=pseudonymise, crowd=pseudonyms.MIN_GROUP, pooled=pseudonyms.POOLED)
    templates.globals.update(counted=counted, share=share, against_chance=against_chance, groups_shown=GROUPS_SHOWN)
    return templates


def _rows(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(table), ROWS_PER_BATCH):
        some = table.iloc[start : start + ROWS_PER_BATCH]
        yield from some.astype(object).where(some.notna(), None).itertuples(index=False, name=None)


def _edge_lines(edges: pd.DataFrame) -> Iterator[Markup]:
    """The edges as GEXF, in batches. The template would be slow, since it escapes an id again for each edge."""
    text = cache(lambda value: str(_as_text(value)))
    for start in range(0, len(edges), ROWS_PER_BATCH):
        some = edges.iloc[start : start + ROWS_PER_BATCH]
        rows = zip(*(some[name].tolist() for name in ("a", "b", "weight", "kind")), strict=True)
        yield Markup(
            "".join(
                f'<edge id="{number}" source="{text(a)}" target="{text(b)}" weight="{weight}" '
                f'label="{kind}" kind="{kind}"/>\n'
                for number, (a, b, weight, kind) in enumerate(rows, start + 1)
            )
        )


def _as_text(value: Any) -> Any:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return escape(_NOT_IN_XML.sub("\ufffd", value)) if is_plain_text else value
