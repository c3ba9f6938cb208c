import neo4j
import pytest

from cypher.errors import FlocklensError


def test_a_lack_of_memory_is_not_retried_and_names_the_limit(graph, monkeypatch):
    tries, begin = [], neo4j.Session.begin_transaction
    monkeypatch.setattr(neo4j.Session, "begin_transaction", lambda session: tries.append(1) or begin(session))
    monkeypatch.setattr(graph, "_patience", 1)
    with pytest.raises(FlocklensError, match=r"too little memory.*raise that limit.*memory\.transaction\..*max"):
        # The same text each time, which Neo4j counts again and again.
        graph.read("UNWIND range(1, 5000) AS n RETURN size(collect([n, $text]))", text="x" * 10**6)
    assert len(tries) == 1
