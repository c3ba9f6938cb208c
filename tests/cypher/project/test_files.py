import os
import subprocess
import sys

import pytest

from cypher.project import Project, backup
from cypher.project.files import scratch_in, writing, writing_into
from ingest.undo import purge
from tests.samples import ROOT

KILLED = """
import os, sys
from cypher.cli import main
from cypher.output import progress
progress.listeners.append(lambda step, share: share and os._exit(9))
main()
"""


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_earlier_files_and_nothing_else(tmp_path):
    for name in ("page", "table", "notes"):
        (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match="full"), writing_into(tmp_path, "page", [tmp_path / "table"]) as folder:
        (folder / "page").write_text("new")
        raise OSError("the disk is full")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "page") as staged:
        staged.write_text("new")
        raise KeyboardInterrupt
    assert contents(tmp_path) == dict.fromkeys(("page", "table", "notes"), "old")


@pytest.mark.parametrize("renames", range(3))
def test_a_folder_never_holds_files_of_two_sets(tmp_path, monkeypatch, renames):
    old = [tmp_path / name for name in ("a", "page", "z")]
    for path in old:
        path.write_text("old")
    allowed, replace = iter(range(renames)), os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (next(allowed), replace(*paths)))
    with pytest.raises((StopIteration, RuntimeError)), writing_into(tmp_path, "page", old) as folder:
        for path in old:
            (folder / path.name).write_text("new")
    assert "page" in contents(tmp_path)
    assert len(set(contents(tmp_path).values())) == 1


def test_a_scratch_folder_in_use_is_left_alone(tmp_path):
    with scratch_in(tmp_path) as first, scratch_in(tmp_path) as second:
        assert first.is_dir() and second.is_dir()
    assert contents(tmp_path) == {}


def test_what_a_killed_backup_or_restore_left_goes_with_the_next(tmp_path):
    project, place = tmp_path / "in" / "project", tmp_path / "out" / "kept"
    stored = ROOT / "tests" / "stored" / "format-1.backup"
    for line, folder, again in (
        (("restore", stored), project.parent, lambda: backup.restore(stored, project)),
        (("backup", place), place.parent, lambda: backup.backup(Project(project), place)),
    ):
        assert subprocess.run([sys.executable, "-c", KILLED, *line, "--project", project]).returncode == 9
        assert contents(folder) and all(name.startswith(".") for name in contents(folder))
        again()
        assert len(list(folder.iterdir())) == 1


def test_a_forget_clears_what_a_killed_backup_left_outside_the_project(tmp_path):
    project, out = tmp_path / "project", tmp_path / "out"
    backup.restore(ROOT / "tests" / "stored" / "format-1.backup", project)
    assert subprocess.run([sys.executable, "-c", KILLED, "backup", out / "kept", "--project", project]).returncode == 9
    assert contents(out)
    with scratch_in(tmp_path / "busy") as in_use:
        purge.purge(Project(project))
        assert (contents(out), in_use.is_dir()) == ({}, True)
