"""What Windows, macOS and other locales do differently, as far as any system can imitate it."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from cypher.processes import start_detached
from cypher.project import Project, backup, files, state
from cypher.project.files import SCRATCH, remove, visible, writing
from tests.samples import ROOT

STORED = ROOT / "tests" / "stored" / "format-1.backup"
PRINTING = """
import sys
from cypher import commands
from cypher.output.spreadsheet import write_csv

sys.stdout.reconfigure(newline="\\r\\n")  # as on Windows
app = commands.new_app("")

@app.command()
def say():
    write_csv(sys.stdout, ["\\u0416\\U0001f426"], [["a\\nb"]])
    commands.show("\\ud83d")
    raise OSError("\\u0416")

commands.run(app)
"""


@pytest.fixture
def windows_rules(monkeypatch):
    """Nothing is renamed onto a folder. What is open, or a folder with something open in it, stays where it is."""

    def refuse_if_open(*paths):
        for file in psutil.Process().open_files():
            if any(Path(file.path).is_relative_to(Path(path).resolve()) for path in paths):
                raise PermissionError(13, "Access is denied")

    def renaming(source, target):
        refuse_if_open(source, target)
        if Path(target).is_dir():
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    replace = os.replace
    monkeypatch.setattr(os, "replace", renaming)
    monkeypatch.setattr(os, "rename", renaming)
    monkeypatch.setattr(files, "PAUSES", [0, 0])


def test_redirected_output_is_utf_8_with_the_line_ends_that_were_written():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", PRINTING, "say"], capture_output=True, env=environment)
    assert (done.stdout.decode(), done.stderr.decode()) == ('Ж🐦\r\n"a\nb"\r\n\\ud83d\n', "Error: Ж\n")


@pytest.mark.parametrize("litter", [[], [".DS_Store"], ["Thumbs.db", ".git"]])
def test_a_folder_takes_the_place_of_one_that_looks_empty_and_of_no_other(tmp_path, windows_rules, litter):
    def write(text):
        with writing(tmp_path / "model") as staged:
            staged.mkdir()
            (staged / "weights").write_text(text)

    (tmp_path / "model").mkdir()
    for name in litter:
        (tmp_path / "model" / name).touch()
    write("first")
    with pytest.raises(OSError):
        write("second")
    assert [path.read_text() for path in visible(tmp_path / "model")] == ["first"]
    assert {path.name for path in (tmp_path / "model").iterdir()} == {"weights", *litter}


def test_a_backup_is_restored_into_an_empty_folder_and_over_a_project(tmp_path, windows_rules):
    (folder := tmp_path / "project").mkdir()
    (folder / ".DS_Store").touch()
    backup.restore(STORED, folder)
    state.LAST_ID.put(Project(folder), 77, "ring")
    aside = backup.restore(STORED, folder, lambda: True)
    assert [state.LAST_ID.get(Project(each), "ring") == 77 for each in (aside, folder)] == [True, False]


def test_a_backup_is_restored_over_a_mounted_project(tmp_path, monkeypatch):
    folder = Project(tmp_path / "root" / "project").path
    state.LAST_ID.put(Project(folder), 77, "ring")
    before = folder.stat().st_ino, folder.parent.stat().st_mtime_ns
    monkeypatch.setattr(backup.os.path, "ismount", lambda path: path == folder)
    monkeypatch.chdir(tmp_path)
    aside = backup.restore(STORED, folder, lambda: True)
    assert (aside.parent, folder.stat().st_ino, folder.parent.stat().st_mtime_ns) == (tmp_path, *before)
    assert [state.LAST_ID.get(Project(each), "ring") == 77 for each in (aside, folder)] == [True, False]
    assert Project(folder).loads()


def test_an_open_file_is_waited_for_and_then_named(tmp_path, windows_rules, monkeypatch):
    (table := tmp_path / "table.csv").write_text("old")
    with table.open() as reader:
        with pytest.raises(OSError, match=r"table\.csv.*spreadsheet"), writing(table) as staged:
            staged.write_text("new")
        assert table.read_text() == "old"
        monkeypatch.setattr(files.time, "sleep", lambda _: reader.close())
        with writing(table) as staged:
            staged.write_text("new")
    assert table.read_text() == "new"


def test_what_could_not_be_deleted_is_reported_and_goes_later(tmp_path, windows_rules):
    def mapped(*_, **__):
        raise PermissionError(13, "Access is denied")

    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot" / "posts").touch()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="Could not replace or delete"):
        patch.setattr(os, "rmdir", mapped)
        remove(tmp_path / "snapshot")
    (left,) = (path for path in tmp_path.glob(f"{SCRATCH}*") if path.is_dir())
    remove(left)
    assert list(tmp_path.iterdir()) == []


def test_a_task_with_the_name_of_a_device_gets_another_folder(tmp_path):
    folders = {"con": "con-", "com1": "com1-", "control": "control", "bot": "bot"}
    assert {task: Project(tmp_path).model_folder(task).name for task in folders} == folders


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sessions")
def test_a_detached_process_is_outside_the_terminals_session():
    with start_detached([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        assert os.getsid(process.pid) != os.getsid(0)
        process.kill()
