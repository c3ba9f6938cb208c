from streamlit.testing.v1 import AppTest

from analytics import export, training
from analytics.predictions import train_on_graph
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import ROOT, nodes, tweet, user, write_lines

HOSTILE = "![x](http://127.0.0.1:1/seen.png) <b>bold</b>"


def page():
    app = AppTest.from_file(ROOT / "dashboard" / "app.py", default_timeout=60).run()
    assert not app.exception
    return app


def test_an_empty_project_says_how_to_begin(graph):
    assert page().code[0].value == "ingest load PATH"


def test_a_database_that_refuses_gives_a_message(graph, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    assert "refused" in page().text[0].value


def test_tweets_and_profiles_stay_text(graph, tmp_path):
    loader.load(
        graph.project, [write_lines(tmp_path / "a", [tweet(1, user(1, description=HOSTILE, name="x"), HOSTILE)])]
    )
    app = page()
    assert [element.value for element in app.text].count(HOSTILE) == 2
    assert not any("seen.png" in element.value for element in [*app.markdown, *app.caption, *app.subheader, *app.info])


def test_predictions_are_shown_and_said_to_be_stale_after_new_labels(graph, collection, tmp_path):
    loader.load(graph.project, [collection])
    import_labels(graph.project, collection / "bot.csv", "bot")
    train_on_graph(graph, "bot", training.Options(), export.Options())
    app = page()
    assert (app.metric[0].value, len(app.warning)) == ("4,000", 0)
    table, users = app.dataframe[0].value, nodes(graph, "User")
    assert dict(zip(table["id"], table["prediction"], strict=True)) == {id: u["pred_bot"] for id, u in users.items()}
    app.text_input[0].set_value("@" + users["10000000007"]["screen_name"].upper()).run()
    assert "10000000007" in app.dataframe[0].value["id"].tolist()

    (tmp_path / "more.csv").write_text("user_id,label,annotator\n10000000007,bot,second\n")
    import_labels(graph.project, tmp_path / "more.csv", "bot")
    assert "labels changed" in page().warning[0].value
