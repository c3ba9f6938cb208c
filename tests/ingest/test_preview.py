"""What the Data page is built on: uploads, the preview, and the sample."""

import json
import zipfile

import pytest

from cypher.errors import FlocklensError, Message, Option
from cypher.project import Project
from cypher.project.backup import backup
from ingest import loader, preview, sample, uploads
from ingest.options import Options
from ingest.parse.summary import FileSummary
from ingest.records import IMPORT_LABELS
from tests.samples import command, tweet, write_lines


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("März 2024.csv", "März 2024.csv"),
        ("../../project.json", "project.json"),
        ("C:\\x\\..\\.hidden", "hidden"),
        ("..", "upload"),
        ("NUL.csv", "_NUL.csv"),
        ("a\0\n\u202e<b>`:*.csv", "a____b____.csv"),
        ("é" * 300 + ".csv", "é" * 98 + ".csv"),
    ],
)
def test_an_upload_stays_in_its_folder_and_replaces_no_other(project, name, kept):
    assert uploads.keep(project, name, b"one") == uploads.keep(project, name, b"one") == uploads.folder(project) / kept
    uploads.keep(project, name, b"two")
    assert sorted(path.read_bytes() for path in uploads.waiting(project)) == [b"one", b"two"]


def test_no_backup_holds_an_upload(project, tmp_path):
    uploads.keep(project, "posts.csv", b"personal")
    assert not [name for name in backup(project, tmp_path / "backup.zip") if "posts" in name]


def test_a_preview_reads_only_the_beginning(project, tmp_path, monkeypatch):
    monkeypatch.setattr(preview, "MAX_BYTES", 2**20)
    paths = [write_lines(tmp_path / name, [tweet(n, 1, "word " * 2000) for n in range(1, 900)]) for name in "ab"]
    found = preview.preview(project, paths, Options())
    assert 0 < found.understood.posts < 899
    assert (found.is_whole, found.unread, found.worth_loading(paths)) == (False, [str(paths[1])], paths)


def test_the_fields_of_unknown_json_can_be_chosen(project, tmp_path):
    path = tmp_path / "odd.json"
    path.write_text(json.dumps([{"a": "hello", "b": {"c": f"ann{n}", "d": "x"}} for n in range(3)]))
    (file,) = preview.preview(project, [path], Options()).files
    assert (file.report.status, file.columns) == ("failed", {"a": "hello", "b.c": "ann0", "b.d": "x"})
    (file,) = preview.preview(project, [path], Options(columns={"text": "a", "screen_name": "b.c"})).files
    assert {(post["screen_name"], post["text"]) for post in file.posts} == {(f"ann{n}", "hello") for n in range(3)}


def test_a_refusal_holds_its_advice_as_values_and_names_an_upload_without_its_folder(project):
    path = uploads.keep(project, "dates.csv", b"id,user_id,text,date\n1,1,a,01/02/2024\n")
    (file,) = preview.preview(project, [path], Options()).files
    assert (file.report.name, Option("dates", "day-first") in file.report.reason.cause) == ("dates.csv", True)
    with pytest.raises(FlocklensError) as raised:
        loader.load(project, [path, uploads.keep(project, "labels.csv", b"user_id,label\n1,bot")])
    assert Option("dates", "day-first") in raised.value.message.cause
    assert (raised.value.message.remedy, str(project.path) in str(raised.value)) == (IMPORT_LABELS, False)


def test_a_stored_reject_keeps_its_options_and_an_old_one_is_plain_text(project, tmp_path):
    path = tmp_path / "mixed.csv"
    path.write_bytes(b"id,user_id,text\n1,1,plain\n2,1,caf\xe9\n")
    (file,) = preview.preview(project, [path], Options()).files
    (reject,) = FileSummary.from_stored(file.report.stored()).rejects
    assert Option("encoding") in reject["reason"].cause
    old = FileSummary.from_stored(json.dumps({"rejects": [{"file": "a", "line": 1, "reason": "why"}]}))
    assert old.rejects[0]["reason"] == Message(("why",))
    printed = command("ingest", "load", "--dry-run", "--json", "--project", project.path, path).stdout
    assert json.loads(printed)["files"][0]["rejects"][0]["reason"] == str(reject["reason"])


def test_a_correction_is_for_the_tables_that_have_the_same_columns(project):
    tables = {"a.csv": "user,text,lang", "b.csv": "screen_name,text,lang", "c.csv": "user,text,lang"}
    paths = [uploads.keep(project, name, f"{header}\nann,hello,en\n".encode()) for name, header in tables.items()]
    found = preview.preview(project, paths, Options())
    assert found.like(found.files[0], paths) == [paths[0], paths[2]]


def test_a_load_that_is_stopped_after_storing_its_records_leaves_no_upload(project, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(loader, "synchronise", stop)
    with pytest.raises(KeyboardInterrupt):
        loader.load(project, [uploads.keep(project, "posts.jsonl", json.dumps(tweet(1, 1)).encode())])
    assert project.has_unfinished_load()
    assert ([load.name for load in project.loads()], uploads.waiting(project)) == (["posts.jsonl"], [])


def test_an_upload_is_kept_only_while_a_part_of_it_is_not_loaded(graph, tmp_path):
    project, good = graph.project, write_lines(tmp_path / "good.jsonl", [tweet(1, 1)])
    with zipfile.ZipFile(tmp_path / "some.zip", "w") as archive:
        archive.writestr("good.jsonl", json.dumps(tweet(2, 2)))
        archive.writestr("cut.jsonl", '{"id_str": "3", "te')
    paths = [uploads.keep(project, path.name, path.read_bytes()) for path in (good, tmp_path / "some.zip")]
    assert command("ingest", "load", *Options(dates="day-first").arguments(), *paths, check=False).returncode
    assert uploads.waiting(project) == paths[1:]
    with pytest.raises(FlocklensError, match="empty project"):
        sample.load(project)
    command("ingest", "unload", "--yes", paths[1])
    assert uploads.waiting(project) == []
