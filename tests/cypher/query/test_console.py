import pytest

from cypher.errors import FlocklensError
from cypher.query import console


def test_rows_past_the_limit_are_never_made(graph):
    answer = console.ask(
        graph, "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS n RETURN n", limit=3, seconds=60
    )
    assert (answer.rows, answer.cut) == ([{"n": 1}, {"n": 2}, {"n": 3}], True)
    assert not console.ask(graph, "UNWIND [1, 2, 3] AS n RETURN n", limit=3, seconds=60).cut


def test_a_query_is_given_up_at_the_deadline(graph):
    with pytest.raises(FlocklensError, match=r"given up after 0\.5 seconds"):
        console.ask(graph, "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a + b)", seconds=0.5)


def test_the_console_reads_no_file(graph, tmp_path):
    (tmp_path / "a.cypher").write_text("RETURN 1")
    with pytest.raises(FlocklensError, match="Invalid input"):
        console.ask(graph, str(tmp_path / "a.cypher"), seconds=60)


def test_paths_and_pairs_of_ids_can_be_drawn(graph):
    graph.write("CREATE (:User {id: '1', screen_name: 'a'})-[:POSTED]->(:Tweet {id: '2', text: 'hi'})")
    answer = console.ask(graph, "MATCH p = ()-->() RETURN [p]", seconds=60)
    assert [(answer.nodes[a], answer.nodes[b], kind) for a, b, kind in answer.links] == [
        (("User", "@a"), ("Tweet", "hi"), "POSTED")
    ]
    assert list(console.ask(graph, "RETURN '1' AS a, '2' AS b, 'link' AS kind", seconds=60).links) == [
        ("1", "2", "link")
    ]
