"""Lists of edges and tables of features: how they are read, and that they are records like any other."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from cypher import relations
from cypher.errors import FlocklensError
from cypher.graph import accounts
from ingest import loader, store
from ingest.frames import as_files, by_account
from ingest.options import Options
from ingest.store import bulk, given, merge
from ingest.store.sync import synchronise
from ingest.undo import forget, history
from tests.samples import command, dump, edges, read, tweet, user, wipe, write_lines

EDGES = [("1", "2", 3.0), ("2", "30", 0.5)]


def written(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def edges_in(path, **options):
    tables, rejects = read(path, **{"relation": "retweet"} | options)
    return [(row["account"], row["target"], row["weight"]) for row in tables["edges"]], [line for line, _ in rejects]


@pytest.mark.parametrize(
    "text",
    [
        "Source\tTarget\tWeight\n1\t2\t3\n2\t30\t0.5\n",
        "\ufeffweight;to;from\r\n3;2;1\r\n0,5;30;2\r\n",
        "1,2,3\n2,30,0.5",
        "# Directed graph, with weights\n# FromNodeId ToNodeId\n1 2 3\n2 30 0.5\n",
        ",retweeter,author,n\n0,1,2,3\n1,2,30,.5\n",
        "Source,Target,Type,Id,Label,Weight\n1,2,Directed,0,,3.0\n2,30,Directed,1,,0.5\n",
        "source,target,type,weight\n1,2,Retweet,3\n1,30,Mentions,1\n2,30,RT,0.5\n2,1,RT,0\n",
    ],
)
def test_an_edge_list_is_read_as_people_save_it(tmp_path, text):
    assert edges_in(written(tmp_path, text)) == (EDGES, [])


def test_only_what_an_edge_list_says_becomes_an_edge(tmp_path):
    def found(text, **options):
        return edges_in(written(tmp_path, text), **options)

    assert found("1 2 1341100972\n2 3 1341100999\n") == ([("1", "2", 1), ("2", "3", 1)], [])  # times, not weights
    assert found("source;target;weight\n1;2;1,250\n") == ([("1", "2", 1.25)], [])
    assert found("source;target;weight\n1;2;1.250\n1;3;0,5\n") == ([("1", "2", 1250), ("1", "3", 0.5)], [])
    assert found('source,target,weight\n1,2,"1,250"\n') == ([("1", "2", 1250)], [])
    assert found('"0","1"\n"1","2"\n') == ([("1", "2", 1)], [])  # a DataFrame without names
    assert found("source,target,type\n" + "1,3,mention\n" * 10_001 + "1,2,retweet\n") == ([("1", "2", 1)], [])
    assert found("follower,followee\n1,2\n", relation="follower") == ([("2", "1", 1)], [])
    assert found("from_handle,to_handle\nAna,50\n") == ([("@ana", "@50", 1)], [])
    assert found("ana,@Bo\ncy,di\n") == ([("ana", "@bo", 1), ("cy", "di", 1)], [])
    assert found("Source,Target,Type\n1,2,Undirected\n") == ([("1", "2", 1), ("2", "1", 1)], [])
    assert found("a,b,c,d\n1,2,3,4\n", columns={"source": "d", "target": "a", "weight": "b"}) == ([("4", "1", 2)], [])
    assert found("source,target,weight\n1,2,-1\n1,,1\n1,2,many\n1,2,inf\n1,2,\n") == ([("1", "2", 1)], [2, 3, 4, 5])
    for text in ("user_id,label\n1,bot\n", "user_id,text\n1,so it goes\n", "a,b,c,d\n1,2,3,4\n", "source,target\n"):
        with pytest.raises(FlocklensError):
            loader.dry_run(None, [written(tmp_path, text)], Options(relation="retweet"))
    with pytest.raises(FlocklensError):
        Options(relation="co-retweet]")


def test_a_table_of_features_gives_its_numbers_and_never_its_labels(tmp_path):
    text = ",user_id,age,is_new,label,name,vector\n0,1,2.5,True,1,Ana,[1 2]\n1,2,,False,0,Bo,\n2,3,1,no,0,Cy,[1]\n"
    tables, rejects = read(written(tmp_path, text), features=True)
    assert {row["names"] for row in tables["features"]} == {"age\nis_new\nvector_0\nvector_1"}
    found = {row["account"]: row["values"] for row in tables["features"]}
    np.testing.assert_equal(found, {"1": [2.5, 1, 1, 2], "2": [np.nan, 0, np.nan, np.nan]})
    assert [line for line, _ in rejects] == [4]
    for text in (",a,b\n0,1,2\n1,3,4\n", "user_id,name\n1,Ana\n", "user_id,a,a\n1,2,3\n"):
        with pytest.raises(FlocklensError):
            loader.dry_run(None, [written(tmp_path, text)], Options(features=True))


def ties(graph):
    query = "MATCH (a)-[tie:TIED_TO]->(b) RETURN tie.relation, a.id, b.id, tie.weight"
    return sorted(tuple(row.values()) for row in graph.read(query))


def test_edges_and_features_load_unload_and_are_forgotten_like_any_record(graph, tmp_path):
    project = graph.project

    def load(name, text, **options):
        loader.load(project, [written(tmp_path, text, name)], Options(**options))

    def features():
        found = given.features(project, pd.Index(["1", "2", "8"]))
        return pd.DataFrame(found.values, columns=found.names).fillna(-1).to_dict("list")

    command("ingest", "load", written(tmp_path, "1,Bo,2\n1,Bo,1\n1,9,1\n3,3,1\n", "rt.csv"), "--relation", "Retweet")
    before = dump(graph), ties(graph)
    assert ties(graph) == [("retweet", "1", "9", 1), ("retweet", "1", "Bo", 3)]
    assert accounts.collected(graph) == ["1", "3"]

    loader.load(project, [write_lines(tmp_path / "posts.jsonl", [tweet(10, user(2, "bo"))])])
    load("more.csv", "source,target\n1,2\n", relation="retweet")
    load("tags.csv", "source,target,weight\n5,4,2\n4,5,2\n", relation="hashtag")
    load("fans.csv", "source,target\n1,6\n", relation="follower")
    load("likes.csv", "source,target\n@bo,7\n", relation="like")
    command("ingest", "features", written(tmp_path, "user_id,a,b\n1,1,2\nbo,3,4\n", "old.csv"))
    with as_files(project, [by_account(pd.DataFrame({"b": [5, 6]}, ["1", "8"]))]) as paths:
        (report,) = loader.load(project, paths, Options(features=True))
    assert len(report.remarks) == 2  # the second says that b is replaced
    loaded = [("hashtag", "4", "5", 2), ("like", "2", "7", 1), ("retweet", "1", "2", 4), ("retweet", "1", "9", 1)]
    assert (ties(graph), edges(graph, "FOLLOWS")) == (loaded, [("6", "1")])
    assert accounts.collected(graph) == list("12345678")
    assert features() == {"a": [1, 3, -1], "b": [5, 4, 6]}
    assert graph.user_property("feature_b") == {"1": 5, "2": 4, "8": 6}
    assert relations.names(project)[8:] == ["like"]

    updated = dump(graph)
    wipe(graph)
    synchronise(project)
    assert (dump(graph), ties(graph)) == (updated, loaded)
    with store.engine(project) as (db, scratch):
        merge.merge_all(db, project, store.in_graph(project))
        bulk.write_tables(db, scratch)
        assert sorted(pd.read_csv(scratch / "TIED_TO.csv")["weight:double"]) == [1, 1, 2, 4]

    later = [entry for entry in history.entries(project) if not entry.name.endswith(("rt.csv", "posts.jsonl"))]
    history.unload(project, [entry for entry in later if not entry.name.endswith("old.csv")])
    assert (features(), relations.names(project)[8:]) == ({"a": [1, 3, -1], "b": [2, 4, -1]}, [])
    history.unload(project, history.choose(project, [str(tmp_path / "old.csv"), str(tmp_path / "posts.jsonl")]))
    assert (dump(graph), ties(graph)) == before

    loader.load(project, [tmp_path / "posts.jsonl"])
    loader.load(project, [tmp_path / "old.csv"], Options(features=True))
    forget.forget(project, forget.plan(project, ["2"]))
    load("again.csv", "source,target\nBO,1\n9,2\n", relation="like")
    assert (ties(graph), features()) == ([("retweet", "1", "9", 1)], {"a": [1, -1, -1], "b": [2, -1, -1]})
    kept = (pq.read_table(part).to_pylist() for part in project.path.glob("records/*/*.parquet"))
    assert {row[end] for rows in kept for row in rows for end in ("account", "target") if end in row} == set("139")
