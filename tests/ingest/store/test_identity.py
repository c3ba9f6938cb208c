"""Records with the same id are one post only if they can be copies of one."""

import shutil

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cypher.project import Project
from cypher.schema import RELATIONSHIPS
from ingest import loader, store
from ingest.files import inputs
from ingest.parse.sources import Source, read_files
from ingest.store import merge
from ingest.store.accounting import Rows
from ingest.undo import history
from tests.samples import ROOT, dump, merged, wipe

MISREAD = ROOT / "tests" / "ingest" / "misread"
HEADER = "id,user_id,username,date,text,in_reply_to_status_id,in_reply_to_screen_name,retweeted_status_id"
LONG = "1764968000000000001"
TEN, ELEVEN = "2024-03-05 10:00:07", "2024-03-05 11:00:09"


def tables(folder, *files):
    for number, rows in enumerate(files):
        lines = [row + "," * (HEADER.count(",") - row.count(",")) for row in rows]
        (folder / f"{number}.csv").write_text("\n".join([HEADER, *lines]), "utf-8")
    return [folder / f"{number}.csv" for number in range(len(files))]


def test_tables_that_count_from_one_keep_each_post_whole(tmp_path):
    found = merged(tmp_path, MISREAD / "row_numbers")
    posts = {author: found["Tweet"][id] for author, id in found["POSTED"]}
    assert len(found["Tweet"]) == len(posts) == 6
    assert (posts["@jan_0"]["text"], posts["@jan_0"]["created_at"]) == (
        "The ferry is late again this morning",
        1704103200000,
    )
    assert (posts["@feb_2"]["text"], posts["@feb_2"]["created_at"]) == ("Low tide comes at four", 1706958000000)


@pytest.mark.parametrize(
    ("first", "second", "posts"),
    [
        (f"1,,ana,{TEN},Low tide", f"1,,bob,{TEN},Low tide", 2),
        (f"1,,ana,{TEN},Low tide", f"1,,ana,{TEN},Plum cake", 2),
        (f"1,,ana,{TEN},Low tide", f"1,,ana,{ELEVEN},Low tide", 2),
        (f"1,,ana,{TEN},Low tide", f"1,77,,{TEN},Plum cake", 2),
        (f"1,,ana,{TEN},Low tide", f"1,77,,{TEN},Low tide", 1),
        (f"1,,ana,{TEN},Low tide", f"1,77,Ana,{TEN},Low tide", 1),
        (f"1,77,ana,{TEN},Low tide", f"1,77,renamed,{TEN},Low tide", 1),
        (f"1,,ana,{TEN},Low tide", "1,,ana,2024-03-05,Low tide", 1),
        (f"1,,ana,{TEN},Low tide", f"1,,ana,{TEN},Low ti…", 1),
        (f"1,,ana,{TEN},Low tide", f"1,,ana,{TEN},", 1),
        (f"{LONG},,ana,{TEN},Low tide", f"{LONG},,renamed,{TEN},Low tide", 1),
        (f"{LONG},,ana,{TEN},Low tide", f"{LONG},77,,{TEN},An edit", 1),
        (f"{LONG},,ana,{TEN},Low tide", f"{LONG},,ana,{TEN},An edit", 1),
        (f"{LONG},,ana,{TEN},Low tide", f"{LONG},,bob,{TEN},Plum cake", 2),
        (f"{LONG},77,,{TEN},Low tide", f"{LONG},88,,{TEN},Low tide", 2),
    ],
)
def test_which_rows_are_copies(tmp_path, first, second, posts):
    found = merged(tmp_path, *tables(tmp_path, [first], [second]))
    assert len(found["Tweet"]) == len(found["POSTED"]) == posts
    assert (first.split(",")[0] in found["Tweet"]) == (posts == 1)


def test_references_go_to_the_post_of_their_own_file_or_channel_and_else_to_none(tmp_path):
    files = tables(
        tmp_path,
        [f"1,,ana,{TEN},ana 1", f"2,,amy,{TEN},amy 2,1", f"3,,abe,{TEN},abe 3,,,1"],
        [f"1,,bob,{TEN},bob 1", f"2,,bob,{TEN},bob 2,1", f"1,,cat,{TEN},cat 1", f"2,,cat,{TEN},cat 2,1"],
        [f"7,,dan,{TEN},dan 7,1", f"8,,dan,{TEN},dan 8,3,abe", f"9,,dan,{TEN},dan 9,2,eve"],
    )
    found = merged(tmp_path, *files)
    replies, retweets = (
        {found["Tweet"][a]["text"]: found["Tweet"][b]["text"] for a, b in found[name]}
        for name in ("REPLIES_TO", "RETWEETS")
    )
    assert retweets == {"abe 3": "ana 1"}
    assert replies == {
        "amy 2": "ana 1",
        "bob 2": "bob 1",
        "cat 2": "cat 1",
        "dan 8": "abe 3",
        "dan 7": None,
        "dan 9": None,
    }


ROWS = st.builds(
    "{},{},{},{},{}".format,
    st.sampled_from("123"),
    st.sampled_from([",ana", ",bob", "77,ana", "88,"]),
    st.sampled_from([TEN, ELEVEN]),
    st.sampled_from(["Low #tide", "Plum #cake", "Low…"]),
    st.sampled_from([",,", "1,,", "2,bob,", "4,ana,", "4,bob,", ",,1"]),
)


@settings(max_examples=8, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.lists(st.lists(ROWS, min_size=2, max_size=4), min_size=3, max_size=3))
def test_a_change_of_files_gives_what_a_fresh_merge_gives(tmp_path_factory, files):
    project = Project(tmp_path_factory.mktemp("project"))
    paths = tables(tmp_path_factory.mktemp("files"), *files)
    read_files(
        [Source(file, store.folder(project, name)) for name, file in zip("abc", inputs.expand(paths), strict=True)]
    )

    def rows(db, x):
        names = ("Tweet", *(f"rel_{name}" for name in RELATIONSHIPS))
        return {(name, *row) for name in names for row in db.table(f"{x}_{name}").fetchall()}

    def fresh(digests):
        with store.engine(project) as (db, _):
            merge.merge_all(db, project, digests)
            return rows(db, "new")

    with store.engine(project) as (db, _):
        merge.merge_changes(db, project, ["a", "b"], ["b", "c"], ["a", "c"])
        old, new = rows(db, "old"), rows(db, "new")
    assert (fresh(["a", "b"]) - (old - new)) | (new - old) == fresh(["c", "b"])


def test_loads_account_for_their_rows_and_an_unload_gives_the_ids_back(graph, tmp_path):
    project, (february, january) = graph.project, sorted((MISREAD / "row_numbers").iterdir())
    assert loader.load(project, [january]).rows == Rows(3, new_posts=3)
    alone = dump(graph)
    assert loader.load(project, [february]).rows == Rows(3, new_posts=3, told_apart=3)
    both = dump(graph)
    wipe(graph)
    loader.load(project, [])
    assert (dump(graph), len(both["Tweet"])) == (both, 6)
    history.unload(project, history.choose(project, [str(february)]))
    assert dump(graph) == alone

    grown = shutil.copyfile(january, tmp_path / "grown.csv")
    grown.write_text(
        f"{january.read_text()}4,jan_0,2024-01-04 10:00:00,Frost on the quay\n5,,2024-01-05 10:00:00,By whom\n"
    )
    assert loader.dry_run(project, [grown]).rows == Rows(5, new_posts=1, copies=3, rejected=1)


def test_identical_rows_without_ids_are_counted_as_copies():
    assert loader.dry_run(None, [MISREAD / "repeats_without_ids.csv"]).rows == Rows(5, new_posts=2, copies=3)


def test_a_channels_message_numbers_are_ids_within_that_channel(tmp_path):
    found = merged(tmp_path, MISREAD / "telethon_channels.csv")
    channels = ("tg_marsh", "tg_harbour")
    assert found["POSTED"] == {(f"telegram:@{at}", f"telegram:{at}/{n}") for at in channels for n in (41, 42)}
    found = merged(tmp_path, *tables(tmp_path, [f"2,-1001000000001,,{TEN},Low tide,1"]))
    assert found["REPLIES_TO"] == {("telegram:channel1000000001/2", "telegram:channel1000000001/1")}
