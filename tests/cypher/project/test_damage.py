"""A damaged project is noticed, named and can be repaired."""

import shutil
import zipfile

import pytest

from cypher import labels
from cypher.errors import FlocklensError
from cypher.labels import audits, voting
from cypher.labels.votes import Annotation
from cypher.project import Project, backup, database, state
from ingest import loader
from tests.samples import ROOT, command, dump, tweet, wipe, write_lines

STORED = ROOT / "tests" / "stored" / "format-1.backup"
DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "garbage": lambda path: path.write_bytes(b"x" * path.stat().st_size),
}


@pytest.fixture
def files(graph, tmp_path):
    paths = [write_lines(tmp_path / name, [tweet(n, n, "@user9")]) for n, name in enumerate(("first", "second"), 1)]
    for path in paths:
        loader.load(graph.project, [path])
    return paths


def records_of(project, path):
    with project.database() as db:
        (digest,) = db.execute("SELECT digest FROM loads WHERE path = ?", (str(path),)).fetchone()
    return next((project.path / "records" / digest).glob("posts-*"))


@pytest.mark.parametrize("how", ["deleted", "cut", "garbage"])
def test_damaged_records_name_their_file_and_loading_that_mends_them(graph, files, tmp_path, how):
    before = dump(graph)
    DAMAGE[how](records_of(graph.project, files[0]))
    for line in (
        ("ingest", "forget", "1", "--yes"),
        ("ingest", "load"),
        ("ingest", "load", files[1]),
        ("ingest", "unload", files[1], "--yes"),
        ("ingest", "status"),
        ("cypher", "backup", tmp_path / "backup"),
    ):
        assert f"The records of {files[0]} are damaged" in command(*line, check=False).stderr, line
    assert "1 loaded" in command("ingest", "load", files[0]).stdout
    wipe(graph)
    command("ingest", "load")
    assert dump(graph) == before


def test_damaged_records_whose_file_is_gone_can_be_unloaded(graph, files):
    records_of(graph.project, files[0]).unlink()
    assert "built again" in command("ingest", "unload", files[0], "--yes").stderr
    assert set(dump(graph)["Tweet"]) == {"2"}


def test_a_cut_file_is_noticed_among_records_that_were_stored_without_checksums(tmp_path):
    backup.restore(STORED, tmp_path / "old")
    assert state.CHECKSUMS.names(Project(tmp_path / "old")) == []
    DAMAGE["cut"](next((tmp_path / "old").glob("records/*/posts-*")))
    with pytest.raises(FlocklensError, match=r"The records of tweets\.jsonl are damaged"):
        loader.load(Project(tmp_path / "old"), [])


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_database_costs_no_label_or_audit(tmp_path, how):
    project = Project(tmp_path)
    drawn = audits.add(project, "bot", 1, {"population": 1, "cluster": None, "seed": 0, "model": None}, [("2", None)])
    labels.annotate(project, "bot", [Annotation("1", "someone", "bot")], "a file")
    DAMAGE[how](tmp_path / "project.sqlite")
    assert "project.sqlite is damaged" in command("ingest", "history", "--project", tmp_path, check=False).stderr
    assert (labels.read(Project(tmp_path), "bot").agreed(), audits.listed(project)) == ({"1": "bot"}, [drawn])


def test_a_label_costs_one_copy_of_the_database_and_survives_its_damage(graph, files, monkeypatch):
    copies, keep = [], database.keep_safe_copy
    monkeypatch.setattr(database, "keep_safe_copy", lambda *given: copies.append(keep(*given)))
    for account in "12":
        voting.cast(graph, "bot", account, "someone", "bot")
    assert (len(copies), state.UNPUBLISHED.names(graph.project)) == (2, [])

    DAMAGE["garbage"](graph.project.path / database.FILE)
    with pytest.raises(FlocklensError, match="is damaged"):
        labels.read(graph.project, "bot")
    labels.catch_up(graph)
    assert labels.read(graph.project, "bot").agreed() == graph.user_property("label_bot") == {"1": "bot", "2": "bot"}


def test_a_damaged_database_without_a_safe_copy_offers_a_restore(tmp_path):
    Project(tmp_path)
    for name in (database.FILE, database.SAFE_COPY):
        DAMAGE["garbage"](tmp_path / name)
    with pytest.raises(FlocklensError) as raised:
        Project(tmp_path)
    assert raised.value.message.remedy.command == ("cypher", "restore", "BACKUP")


def test_a_project_whose_files_are_all_damaged_can_be_stopped_and_restored(tmp_path):
    folder = Project(tmp_path / "project").path
    (folder / "project.json").write_text("")
    assert "project.json is damaged. Delete it" in command("ingest", "history", "--project", folder, check=False).stderr
    (folder / "project.json").unlink()
    command("ingest", "history", "--project", folder)
    for path in folder.glob("project.*"):
        path.write_text("")
    command("cypher", "stop", "--project", folder)
    command("cypher", "restore", STORED, "--yes", "--project", folder)
    assert len(labels.read(Project(folder), "bot").agreed()) == 40


def test_a_backup_follows_a_link_to_the_records_and_is_checked(graph, files, tmp_path, monkeypatch):
    records = graph.project.path / "records"
    records.symlink_to(shutil.move(records, tmp_path / "another disk"))
    backup.backup(graph.project, tmp_path / "backup")
    name = records_of(graph.project, files[0]).relative_to(graph.project.path).as_posix()
    assert name in zipfile.ZipFile(tmp_path / "backup").namelist()

    write = zipfile.ZipFile.write
    monkeypatch.setattr(zipfile.ZipFile, "write", lambda zip, path, member: member == name or write(zip, path, member))
    with pytest.raises(FlocklensError, match="differs from the project's"):
        backup.backup(graph.project, tmp_path / "again")
    assert not (tmp_path / "again").exists()
