import csv
import io
import json
import re

import pytest

from cypher.errors import FlocklensError
from cypher.output import spreadsheet
from cypher.projection import ensure_projected
from cypher.query import analyst
from tests.samples import ROOT, command


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Marker)",
        "MATCH (u:User) CALL (u) { SET u.marker = 1 }",
        "CREATE INDEX FOR (n:Marker) ON (n.a)",
        "LOAD CSV FROM 'file:///missing.csv' AS line RETURN line",
        "RETURN COUNT { LOAD CSV FROM 'file:///missing.csv' AS line RETURN line }",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "SHOW USERS",
        "SHOW SETTINGS",
        "CALL dbms.listConfig()",
        "CALL dbms.killConnections([])",
        "CALL db.clearQueryCaches()",
        "CALL db.labels() YIELD label CALL db.info() YIELD id RETURN id",
    ],
)
def test_read_only_refuses(loaded, query):
    with pytest.raises(FlocklensError, match="not read-only"):
        analyst.run(loaded, query)


@pytest.mark.parametrize(
    "query", ["CALL db.labels()", "CALL db.schema.visualization()", "RETURN 'CREATE, LOAD CSV';", "// note\nRETURN 1"]
)
def test_read_only_allows(loaded, query):
    assert analyst.run(loaded, query).rows


def test_the_local_server_loads_no_file_even_with_write(loaded):
    with pytest.raises(FlocklensError, match="allow_csv_import_from_file_urls"):
        loaded.write("LOAD CSV FROM 'file:///missing.csv' AS line RETURN line")


def test_parameters_are_json_except_where_the_query_wants_text():
    query = "MATCH (u:User {id: $who}) WHERE u.x IN $list RETURN $user_id, $word LIMIT $n"
    assert analyst.parse_parameters(["who=12", "user_id=3", "n=5", "list=[1]", "word=a=b"], query) == {
        "who": "12",
        "user_id": "3",
        "n": 5,
        "list": [1],
        "word": "a=b",
    }
    assert analyst.parse_parameters(["account=12", "limit=3"], "timeline") == {"account": "12", "limit": 3}


def test_the_three_formats_keep_hostile_text_inert(loaded, tmp_path):
    (tmp_path / "q.cypher").write_text("\ufeffRETURN $text AS text, -1 AS n, datetime('2020-01-02T03:04:05Z') AS time")
    hostile = "=cmd() [red]\x1b[2J"
    run = ["run", tmp_path / "q.cypher", "--param", f"text={hostile}", "--format"]
    assert json.loads(command("cypher", *run, "json").stdout) == [
        {"text": hostile, "n": -1, "time": "2020-01-02T03:04:05+00:00"}
    ]
    assert list(csv.reader(io.StringIO(command("cypher", *run, "csv").stdout)))[1][:2] == [f"'{hostile}", "-1"]
    assert "=cmd() [red]\ufffd[2J" in command("cypher", *run, "table").stdout


def test_csv_on_a_terminal_has_no_control_characters():
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    spreadsheet.write_csv(terminal, ["\x1b[2J"], [["a\rb\x07"], [["\x9b2J"]], [-1]])
    assert terminal.getvalue().split("\r\n") == ["\ufffd[2J", "a\ufffdb\ufffd", '"[""\ufffd2J""]"', "-1", ""]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["timelin"], "The named queries are"), (["timeline"], "--param account="), (["RETRUN 1"], "Invalid input")],
)
def test_mistakes_get_one_message(loaded, arguments, message):
    assert message in command("cypher", "run", *arguments, check=False).stderr


def test_a_wrong_password_is_named_and_not_printed(loaded, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    done = command("cypher", "status", check=False)
    assert "refused the user name or password" in done.stderr
    assert "not-the-password" not in done.stdout + done.stderr


def test_the_snippets_in_the_docs_run(loaded, capsys):
    ensure_projected(loaded)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "querying.md").read_text(), re.DOTALL)
    scope = {}
    for snippet in snippets:
        exec(snippet, scope)
    assert len(snippets) == 4
    assert len(scope["records"]) == len(scope["ties"]) == len(scope["tags"]) == 5
    assert scope["account"]["screen_name"] in capsys.readouterr().out
