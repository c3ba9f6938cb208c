"""Programs that follow the docs must go on working, wherever the code moves."""

import re
from pkgutil import resolve_name

import pytest

from tests.samples import ROOT

PROMISED = """cypher.graph.Graph cypher.project.Project ingest.loader.load ingest.options.Options
              analytics.dataset.load_data analytics.dataset.load_hetero_data analytics.clusters.find_clusters
              analytics.coordination.find_rings analytics.evidence.of_pair analytics.evidence.of_ring
              analytics.audit.draw analytics.audit.report analytics.report.write_report""".split()
DOCS = "\n".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
PACKAGE = r"(?:cypher|ingest|analytics|dashboard)"
DOTTED = re.findall(rf"`({PACKAGE}(?:\.\w+)+)[`(]", DOCS)
IMPORTED = [
    f"{module}.{name}"
    for module, names in re.findall(rf"^from ({PACKAGE}[\w.]*) import (.*)", DOCS, re.MULTILINE)
    for name in names.split(", ")
]


@pytest.mark.parametrize("name", sorted({*PROMISED, *DOTTED, *IMPORTED}))
def test_a_documented_name_imports(name):
    assert resolve_name(name)


def test_the_docs_are_searched_and_their_paths_exist():
    assert {"cypher.graph.Graph", "analytics.clusters.find_clusters"} <= {*DOTTED, *IMPORTED}
    paths = re.findall(rf"`((?:{PACKAGE}|tests|benchmarks)/[\w/.]*)`", DOCS)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
