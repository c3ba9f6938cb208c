import hashlib

from cypher.project import Project, hashes


def test_the_plain_hashes_of_earlier_formats_are_salted_and_still_match(tmp_path):
    project, plain = Project(tmp_path), hashlib.sha256(b"12").hexdigest()
    with project.database() as db:
        db.execute("INSERT INTO forgotten VALUES (?)", (plain,))
        db.execute(
            """INSERT INTO annotations (import, account, annotator, "group") VALUES (1, '3', '', ?)""", [plain[:16]]
        )
    assert "12" in hashes.read(project)
    hashes.salt(project)
    known = hashes.read(project)
    assert ("12" in known, "13" in known) == (True, False)
    assert not [path for path in tmp_path.glob("*.sqlite") if plain[:16].encode() in path.read_bytes()]
    with project.database() as db:
        assert db.execute('SELECT "group" FROM annotations').fetchall() == [(known.group_name("12"),)]


def test_two_projects_share_no_hash_and_still_combine(tmp_path):
    one, other = (hashes.read(Project(tmp_path / name)).adding([name, "both"]) for name in ("one", "other"))
    assert not one.rows & other.rows
    with Project(tmp_path / "one").database() as db:
        hashes.add(db, one)
        hashes.add(db, other)
        assert [name in hashes.read(db) for name in ("one", "other", "both", "neither")] == [True, True, True, False]
