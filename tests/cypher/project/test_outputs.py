"""Nothing replaces, renames or deletes what Flocklens did not write."""

import pytest

from cypher.errors import FlocklensError
from cypher.project import Project, backup
from cypher.project.outputs import writing_output, writing_table
from tests.samples import ROOT, command


def write(folder, *names, listed=()):
    with writing_output(folder, names[0], "thing", listed) as staging:
        for name in names:
            (staging / name).write_text("ours")


def test_only_an_unchanged_earlier_output_is_replaced(tmp_path):
    write(tmp_path, "list", "table.csv")
    write(tmp_path, "list", "table.csv", listed=["list", "table.csv"])
    (tmp_path / "new.pt").write_text("theirs")
    with pytest.raises(FlocklensError, match=r"new\.pt is there already"):
        write(tmp_path, "list", "new.pt", listed=["list", "table.csv"])
    (tmp_path / "table.csv").write_text("ours, with their notes")
    with pytest.raises(FlocklensError, match=r"table\.csv is there already.*or was changed since"):
        write(tmp_path, "list", listed=["list", "table.csv"])
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["ours", "theirs", "ours, with their notes"]


def test_a_lone_table_is_known_again_by_its_content(tmp_path):
    for text in ("first", "second"):
        with writing_table(tmp_path / "scores", "table") as staged:
            staged.write_text(text)
    (tmp_path / "scores").write_text("their labels")
    with pytest.raises(FlocklensError, match="there already"), writing_table(tmp_path / "scores", "table") as staged:
        staged.write_text("third")
    assert (tmp_path / "scores").read_text() == "their labels"


@pytest.mark.parametrize("names", [(".bashrc", ".config"), (".git",), ("project.sqlite",), ("project.json", "src")])
def test_a_folder_of_other_files_is_not_adopted_or_moved(tmp_path, names):
    tmp_path.chmod(0o755)
    mode = tmp_path.stat().st_mode
    for name in names:
        (tmp_path / name).write_text("{}")
    for act in (Project, lambda folder: backup.restore(ROOT / "tests" / "stored" / "format-1.backup", folder)):
        with pytest.raises(FlocklensError, match=r"holds other files|is a project already"):
            act(tmp_path)
    assert (sorted(path.name for path in tmp_path.iterdir()), tmp_path.stat().st_mode) == (sorted(names), mode)


def test_the_users_folders_inside_a_project_stay(graph, tmp_path):
    theirs = [graph.project.path / name / "notes" for name in ("tmp/20240301-draft", "tmp/1-abcdefgh", "cache/mine")]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.touch()
    command("cypher", "backup", tmp_path / "backup")
    command("ingest", "forget", "1", "--yes")
    assert all(path.exists() for path in theirs)
