"""Who is meant by what a user types, and which rows of a table are theirs. None of this needs a graph."""

import pytest

from cypher.errors import FlocklensError
from cypher.project import Project, hashes
from ingest import loader
from ingest.undo import forget, forgotten, requests, tables
from ingest.undo.gone import Gone
from tests.ingest.undo.test_platforms import write_platforms


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loader, "synchronise", lambda project: None)  # a plan reads only the records
        loader.load(Project(folder / "project"), write_platforms(folder))
    return Project(folder / "project")


@pytest.mark.parametrize(
    ("typed", "id", "handle", "name"),
    [
        ("https://x.com/ZZbird?s=20", "777000777", "zzbird", "Zz Bird"),
        ("twitter.com/i/user/777000777", "777000777", "zzbird", "Zz Bird"),
        ("https://bsky.app/profile/zzsky.bsky.social", "did:plc:zzdid", "zzsky.bsky.social", None),
        ("mastodon:a-b.example/zztoot", "mastodon:a-b.example/zztoot", "zztoot@a-b.example", "Zz Toot"),
        ("@ZZtoot@a-b.example", "mastodon:a-b.example/zztoot", "zztoot@a-b.example", "Zz Toot"),
        ("https://c.example/@zztoot@a-b.example", "mastodon:a-b.example/zztoot", "zztoot@a-b.example", "Zz Toot"),
        ("https://t.me/c/777111777", "telegram:channel777111777", None, "Zz Daily Дайджест"),
        ("u/ZZ-red", "reddit:zz-red", "Zz-Red", None),
        ("zz/hash+id=", "zz/hash+id=", None, None),
        ("x.com/twin", "2", "twin", None),
        ("reddit.com/user/twin", "reddit:twin", "twin", None),
    ],
)
def test_an_account_is_found_and_shown_by_handle_and_name(project, typed, id, handle, name):
    plan = forget.plan(project, [typed])
    assert ([(each.id, each.handle, each.name) for each in plan.matched], plan.not_loaded) == ([(id, handle, name)], {})


def test_a_typo_matches_nobody_and_a_display_name_only_suggests(project):
    plan = forget.plan(project, ["zzbrid", "Namesake", "https://t.me/zzbird"])
    assert plan.finds_nothing
    assert {name: [each.id for each in similar] for name, similar in plan.not_loaded.items()} == {
        "@zzbrid": [],
        "@namesake": ["name:telegram:Namesake", "telegram:user5", "telegram:user6"],
        "telegram:@zzbird": [],
    }


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("zz bird", "id 777000777"),
        ("twin", "reddit:twin"),
        ("lists/missing", "does not exist"),
        ("missing.txt", "does not exist"),
        ("https://x.com/zzbird/status/1", "give @zzbird"),
        ("https://a.example/news", "not a link to a profile"),
    ],
)
def test_what_names_no_single_account_is_refused(project, typed, told):
    with pytest.raises(FlocklensError, match=told):
        forget.plan(project, [typed])


def test_forwards_by_a_name_that_two_accounts_have_stay_and_are_pointed_out(project):
    one, both = forget.plan(project, ["telegram:user5"]), forget.plan(project, ["telegram:user5", "telegram:user6"])
    assert (one.shared_names, "telegram:channel4/5" in one.gone.posts) == (["name:telegram:Namesake"], False)
    assert (both.shared_names, "telegram:channel4/5" in both.gone.posts) == ([], True)


def test_the_words_of_a_display_name_are_not_taken_for_handles():
    assert requests.split("@a 12, b\nJane Doe\nname:Doe, Jane\n") == ["@a", "12", "b", "Jane Doe", "name:Doe, Jane"]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_sheet_loses_rows_by_their_id_and_not_by_their_words(tmp_path, delimiter):
    names = ["1234567890123456789", "@news", "name:Zz Only", "reddit:zz-red"]
    gone = Gone(set(), set(), hashes.read(Project(tmp_path / "project")).adding(names))
    kept = ["\ufeffscreen_name,user_id,label", "ann,1,news", "news,telegram:user2,", "red,reddit:zz-red-2,"]
    erased = ["news,'1234567890123456789,bot", "news,1.23457E+18,", ",'@news,", ",name:Zz Only,", ",reddit:zz-red,"]
    (tmp_path / "sheet").write_text("\n".join([*kept, *erased, ""]).replace(",", delimiter), "utf-8")
    tables.copy_without(tmp_path / "sheet", gone, tmp_path / "out", by_id=True)
    assert (tmp_path / "out").read_text("utf-8").replace(delimiter, ",").splitlines() == kept


def test_a_post_of_another_account_with_the_same_row_number_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(loader, "synchronise", lambda project: None)
    project, files = Project(tmp_path / "project"), [tmp_path / name for name in ("a.csv", "b.csv", "c.csv")]
    rows = ("1,70,secret,\n2,71,RT secret,1\n3,70,secret,", "1,80,one,\n2,81,RT one,1", "3,90,later,")
    for file, text in zip(files, rows, strict=True):
        file.write_text(f"tweet_id,user_id,text,retweeted_status_id\n{text}\n")
    loader.load(project, files[:2])
    plan = forget.plan(project, ["70"])
    with project.database() as db:
        hashes.add(db, plan.gone.hashes)
    loader.load(project, files[2:])
    forgotten.keep_out(project, folders := list(project.path.glob("records/*")))
    with forgotten.records(project, folders) as records:
        left = records.execute("SELECT id, author FROM new_posts WHERE collected ORDER BY id").fetchall()
    assert left == [("1", "80"), ("2", "81"), ("3", "90")]
