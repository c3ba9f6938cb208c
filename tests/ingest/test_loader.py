import gzip
import hashlib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.output import progress
from cypher.project import Project
from cypher.server import LocalServer
from ingest import loader
from ingest.store import bolt, sync
from ingest.undo import history
from tests.ingest.lookalikes import FILES
from tests.samples import SHARED, archived, command, dump, edges, needs_real_data, nodes, tweet, user, wipe, write_lines


@pytest.fixture
def load(graph, tmp_path):
    def load(*records):
        return loader.load(graph.project, [write_lines(tmp_path / "file.jsonl", records)])

    return load


def test_a_retweet_has_its_originals_tags_and_links_and_nothing_else(graph, load):
    original = tweet(1, 10, "@user30 #One https://a.example/x?utm_source=y &amp; more", quoted_status_id_str="5")
    load(tweet(2, 20, "RT @user10: @user30 #On…", retweeted_status=original, quoted_status_id_str="5"))
    assert edges(graph, "TAGGED") == [("1", "one"), ("2", "one")]
    assert edges(graph, "LINKS_TO") == [("1", "https://a.example/x"), ("2", "https://a.example/x")]
    assert edges(graph, "MENTIONS") == [("1", "@user30")]
    assert (edges(graph, "RETWEETS"), edges(graph, "QUOTES")) == ([("2", "1")], [("1", "5")])
    tweets = nodes(graph, "Tweet")
    assert tweets["5"] == {"id": "5", "platform": "x", "collected": False}
    assert (tweets["1"]["collected"], tweets["2"]["collected"]) == (False, True)
    assert tweets["1"]["text"].endswith("& more")
    assert tweets["1"]["created_at"] == "2024-01-01T12:00:00+00:00"
    assert [url["domain"] for url in nodes(graph, "Url").values()] == ["a.example"]


def test_each_profile_field_takes_its_newest_present_value(graph, load):
    load(tweet(2, user(1, "New", followers_count=5), day=2), tweet(3, user(1, "New", followers_count=7), day=2))
    load(tweet(1, user(1, "Old", followers_count=99, name="Kept"), day=1), user(1, "Timeless", followers_count=500))
    load(tweet(4, 2, day=3, entities={"user_mentions": [{"id_str": "1", "screen_name": "Mentioned"}]}))
    assert nodes(graph, "User")["1"] == {
        "platform": "x",
        "id": "1",
        "has_profile": True,
        "screen_name": "New",
        "handle": "new",
        "name": "Kept",
        "followers_count": 7,
        "observed_at": "2024-01-02T12:00:00+00:00",
    }


def test_an_uncut_copy_replaces_a_cut_one_with_its_entities(graph, load):
    load(tweet(1, 1, "a much longer text that was cut #gone @gone short", truncated=True))
    assert nodes(graph, "Tweet")["1"]["truncated"] is True
    load(tweet(1, 1, "#whole"))
    assert (set(nodes(graph, "Hashtag")), set(nodes(graph, "User"))) == ({"whole"}, {"1"})
    assert "truncated" not in nodes(graph, "Tweet")["1"]


def test_a_handle_goes_to_its_account_only_while_one_id_has_held_it(graph, load):
    load(tweet(1, 1, "hi @ANN"))
    assert edges(graph, "MENTIONS") == [("1", "@ann")]
    load(user(7, "Ann"))
    assert (edges(graph, "MENTIONS"), set(nodes(graph, "User"))) == ([("1", "7")], {"1", "7"})
    load(user(8, "ann"))
    assert (edges(graph, "MENTIONS"), set(nodes(graph, "User"))) == ([("1", "@ann")], {"1", "7", "8", "@ann"})


def test_the_archives_retweets_quotes_and_replies(graph, load):
    load(
        archived(1, 10, "Ann", "RT @Bob well #said http://pbs.twimg.com/a.jpg", link="Bob/statuses/50"),
        archived(2, 10, "Ann", "no! https://twitter.com/Cy/status/60 QT @Cy #theirs @dee"),
        archived(3, 20, "Bob", "@ann thanks"),
        archived(4, 20, "Bob", "RT @Cy typed by hand"),
    )
    assert edges(graph, "RETWEETS") == [("1", "50")]
    assert edges(graph, "QUOTES") == [("2", "60")]
    assert edges(graph, "REPLIES_TO") == [("3", "stub:3:reply")]
    assert {("20", "50"), ("@cy", "60"), ("10", "stub:3:reply")} < set(edges(graph, "POSTED"))
    assert edges(graph, "TAGGED") == [("1", "said"), ("50", "said"), ("60", "theirs")]
    assert edges(graph, "LINKS_TO") == []
    assert nodes(graph, "User")["10"] == {
        "id": "10",
        "platform": "x",
        "has_profile": False,
        "screen_name": "Ann",
        "handle": "ann",
    }


def test_twibot20_brings_its_follows_and_labels(graph, tmp_path):
    profile = {
        "screen_name": "Ann ",
        "verified": "False ",
        "followers_count": "692 ",
        "url": "None ",
        "description": " ",
    }
    account = {"ID": "1", "profile": profile, "tweet": ["same\n", "same\n", "RT @bob: #cu…\n"], "label": "1"}
    account |= {"neighbor": {"following": ["2"], "follower": ["3"]}, "domain": ["Politics"]}
    (tmp_path / "dev.json").write_text(json.dumps([account]))
    loader.load(graph.project, [tmp_path / "dev.json"])
    found = nodes(graph, "User")["1"]
    assert (found["verified"], found["followers_count"], found["label_bot"], found["description"]) == (
        False,
        692,
        "bot",
        "",
    )
    assert "url" not in found
    assert edges(graph, "FOLLOWS") == [("1", "2"), ("3", "1")]
    *own, (author, original) = edges(graph, "POSTED")
    assert (own, author, original[:10]) == ([("1", "1:0"), ("1", "1:1"), ("1", "1:2")], "@bob", "stub:text:")
    assert not any("created_at" in post for post in nodes(graph, "Tweet").values())
    assert labels.read(graph.project, "bot").splits == {"1": "val"}


def test_loading_twice_changes_nothing(graph, collection, tmp_path):
    loader.load(graph.project, [collection])
    before, revision = dump(graph), graph.revision()
    assert sum(post["collected"] for post in before["Tweet"].values()) == 4000
    assert {report.status for report in loader.load(graph.project, [collection])} == {"already loaded", "passed over"}
    assert graph.revision() == revision
    (tmp_path / "again.gz").write_bytes(gzip.compress((collection / "tweets.jsonl").read_bytes()))
    assert loader.load(graph.project, [tmp_path / "again.gz"])[0].status == "loaded"
    assert dump(graph) == before


@settings(max_examples=6)
@given(st.lists(FILES, min_size=3, max_size=4, unique=True))
@pytest.mark.slow
def test_files_one_by_one_and_one_taken_back_give_the_graph_of_the_others_at_once(graph, monkeypatch, texts):
    monkeypatch.setattr(bolt, "ROWS_PER_WRITE", 3)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch) / str(number) for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        wipe(graph)
        loader.load(Project(Path(scratch) / "together"), paths[:0:-1])
        together = dump(graph)
        wipe(graph)
        apart = Project(Path(scratch) / "apart")
        for path in (paths[1], paths[0], *paths[2:]):
            loader.load(apart, [path])
        history.unload(apart, history.choose(apart, [str(paths[0])]))
        assert dump(graph) == together


def test_the_importer_and_bolt_give_the_same_graph(graph, local_project, small_collection, tmp_path, monkeypatch):
    awkward = ['"quoted", \\', "line\r\nbreak\n", "nul\0 😀", "  padded ", '""', "\ud83d"]
    records = [tweet(n, user(n, description="", name=text), text) for n, text in enumerate(awkward, 1)]
    paths = [small_collection, write_lines(tmp_path / "awkward", [*records, archived(9, 9, "a", "@b QT @c")])]
    loader.load(graph.project, paths)
    monkeypatch.delenv("NEO4J_URI")
    monkeypatch.setattr(sync, "WORTH_IMPORTER", 600)
    monkeypatch.setattr(bolt, "write_changes", None)  # an empty local graph must not need it
    LocalServer(local_project).start()
    shares = {}
    monkeypatch.setattr(progress, "listeners", [lambda step, share: shares.setdefault(step, []).append(share)])
    loader.load(local_project, paths)
    for step in ("Reading", "Merging", "Importing"):  # so each can tell its time left
        assert (shares[step][-1], shares[step]) == (pytest.approx(1), sorted(shares[step]))
    assert min(len(set(shares["Merging"])), len(set(shares["Importing"]))) > 20
    with Graph(local_project) as imported:
        assert dump(imported) == dump(graph)
        assert len(imported.read("SHOW CONSTRAINTS")) == 5


def test_a_profile_that_is_known_by_its_handle_follows_the_handle_and_never_joins_two_accounts(graph, load, tmp_path):
    (tmp_path / "accounts.csv").write_text("username,bio\nAnn,gardener\n")
    loader.load(graph.project, [tmp_path / "accounts.csv"])
    for holder, expected in ((None, "@ann"), (7, "7"), (8, "@ann")):
        if holder:
            load(user(holder, "ann"))
        assert [id for id, found in nodes(graph, "User").items() if "description" in found] == [expected]
    assert set(nodes(graph, "User")) == {"7", "8", "@ann"}


def test_a_folders_strays_are_named_and_what_matches_nothing_is_said(graph, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    write_lines(folder / "set_tweets.json", [user(1)])
    texts = {".DS_Store": "\0", "README.md": json.dumps(user(5)), "notes.txt": "words"}
    for name, text in (texts | {"set.tsv": "1\tbot\n9\thuman\n", "f.csv": "follower,followee\n1,@nobody\n"}).items():
        (folder / name).write_text(text)
    dry = command("ingest", "load", folder, "--dry-run", "--project", tmp_path / "none").stdout
    assert ("follow list; follows: 1" in dry, (tmp_path / "none").exists(), nodes(graph, "User")) == (True, False, {})
    reports = {Path(report.path).name: report for report in loader.load(graph.project, [folder])}
    assert {name for name, report in reports.items() if report.status == "passed over"} == set(texts)
    assert reports["f.csv"].unmatched == {"follows": {"named": 2, "unmatched": 1, "example": "@nobody"}}
    assert reports["set.tsv"].unmatched["labels"]["example"] == "9"
    assert graph.user_property("label_bot") == {"1": "bot"}


@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(tweet(1, 1))}\n{json.dumps(tweet(10**18, {'id_str': '1.4E+18'}, '=1+1'))}\n",
        f"id;user_id;text;created_at\n1;1;a;2024-01-01\n{10**18};1.4E+18;=1+1;2024-01-02\n",
    ],
)
def test_rejected_records_can_be_mended_and_loaded(graph, tmp_path, text):
    (tmp_path / "file").write_text(text)
    rejects = Path(loader.load(graph.project, [tmp_path / "file"])[0].rejects_file)
    assert ",=1" not in rejects.read_text()
    rejects.write_text(rejects.read_text().replace("1.4E+18", "2"))
    assert loader.load(graph.project, [rejects])[0].rejected == 0
    assert nodes(graph, "Tweet")[str(10**18)]["text"] == "=1+1"


def test_a_loaded_file_is_known_again_without_being_read(graph, load, monkeypatch, tmp_path):
    load(tweet(1, 1))
    monkeypatch.setattr(hashlib, "file_digest", None)
    assert loader.load(graph.project, [tmp_path / "file.jsonl"])[0].status == "already loaded"


def test_an_emptied_graph_is_rebuilt_from_the_records(graph, load):
    load(tweet(1, 1))
    wipe(graph)
    load(tweet(2, 1))
    assert set(nodes(graph, "Tweet")) == {"1", "2"}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "it is empty"),
        ('{"limit": {"track": 1}}', "stream notices"),
        ('{"data": [{"tweet_count": 3, "start": "2024-01-01"}]}', "tweet counts"),
        ('{"colour": "red"}', "its JSON is not"),
        ('{"id_str": "1", "text": "cut', "line 1: not valid JSON"),
        ("user_id,label\n1,bot", "ingest labels"),
        ("follower,followee\n1.44072E+18,2", "rounded"),
        ("id,user_id,text,date\n1,1,a,01/02/2024\n", "--dates day-first"),
        ("id,user_id,text,date\n1,1,a,01/02/2024\n2,1,a,13/02/2024\n3,1,a,02/13/2024", "--dates day-first"),
        ("id,user_id,text,Text \n1,1,a,b\n", "two columns are named text"),
        ("12\n34\n", "--followers-of"),
        (
            "nr,wer,was,wann\n1,ann,ein zwei drei,2024-01-01\n",
            "(?s)wer, was, wann.*--map screen_name=wer",
        ),
        ("id,username,followers,words\n1,ann,3,these are posts\n", "--map text=words"),
        ("wer,wem\n1,2\n", "--map follower=wer --map followee=wem"),
    ],
)
def test_a_file_with_nothing_usable_is_an_error_that_says_why(tmp_path, content, reason):
    (tmp_path / "file").write_text(content)
    with pytest.raises(FlocklensError, match=reason):
        loader.load(Project(tmp_path / "project"), [tmp_path / "file"])


def test_the_command_reports_rejects_and_fails_for_an_unusable_file(graph, tmp_path):
    good = write_lines(tmp_path / "good.jsonl", [tweet(1, 1), tweet(2, 1) | {"user": None}])
    (tmp_path / "bad.txt").write_text("words")
    done = command("ingest", "load", good, tmp_path / "bad.txt", check=False)
    assert f"Rejected 1 in {good}:\n  line 2: user is missing" in done.stdout
    assert "bad.txt: it is neither JSON nor a table" in done.stderr
    assert json.loads(command("ingest", "status", "--json").stdout)["collected_tweets"] == 1


@needs_real_data
def test_real_pages_and_their_flat_form_give_the_same_graph(graph, tmp_path):
    graphs = []
    for name in ("flat", "noflat"):
        wipe(graph)
        loader.load(Project(tmp_path / name), [SHARED / "formats" / "v2" / f"{name}.jsonl"])
        graphs.append(dump(graph))
    assert sum(account["has_profile"] for account in graphs[0]["User"].values()) == 178
    assert graphs[0] == graphs[1]
