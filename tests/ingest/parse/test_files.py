"""Files that are not UTF-8 text: other encodings, SQLite and tensors. All samples are made up."""

import gzip
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from cypher.errors import FlocklensError, Option
from ingest import loader
from tests.samples import read

MISREAD = Path(__file__).parents[1] / "misread"
SENTENCES = {
    "cp1252": "Die Fähre hat heute früh wieder Verspätung, und überall stehen Leute",
    "cp1251": "Паром сегодня утром снова опаздывает, и люди ждут на причале",
    "gbk": "渡轮今天早上又晚点了，很多人在港口等着",
    "shift_jis": "今朝もフェリーが遅れていて、港で多くの人が待っています",
}


def advised(path):
    with pytest.raises(FlocklensError) as raised:
        loader.dry_run(None, [path])
    [option] = [part for part in raised.value.message.cause if isinstance(part, Option)]
    return option.value


@pytest.mark.parametrize("encoding", SENTENCES)
def test_a_file_of_another_encoding_is_refused_whole_and_the_advice_reads_it(tmp_path, encoding):
    sentences = ["ok", *[SENTENCES[encoding]] * 3]
    rows = "".join(f'{number},ana,"{text}"\n' for number, text in enumerate(sentences, 1))
    (path := tmp_path / "a.csv").write_bytes(f"id,username,text\n{rows}".encode(encoding))
    tables, rejects = read(path, encoding=advised(path))
    assert ([post["text"] for post in tables["posts"]], rejects) == (sentences, [])


def test_a_few_chinese_words_are_enough_to_name_their_encoding():
    assert advised(MISREAD / "weibo_gbk.csv") == "gb18030"


def test_each_table_of_a_database_is_read_and_nothing_is_written_beside_it(tmp_path):
    (path := tmp_path / "in" / "a #1.db").parent.mkdir()
    path.write_bytes((MISREAD / "twint_sqlite.db").read_bytes())
    with closing(sqlite3.connect(path)) as db:
        db.executescript('''
            PRAGMA journal_mode = WAL;
            CREATE TABLE "a ""b""" (follower, followee); INSERT INTO "a ""b""" VALUES (71001, 1792495794961700481);
            CREATE TABLE empty (id, text, user_id);
            CREATE VIEW again AS SELECT * FROM tweets;
        ''')
        with pytest.raises(FlocklensError, match="-wal"):
            loader.dry_run(None, [path])
    (packed := tmp_path / "a.gz").write_bytes(gzip.compress(path.read_bytes()))
    tables, rejects = read(path)
    posts = [(post["id"], post["author"]) for post in tables["posts"]]
    assert (posts[0], len(posts), rejects) == (("1792495794961700487", "71001"), 3, [])
    assert tables["follows"] == [{"follower": "71001", "followee": "1792495794961700481"}]
    assert (read(packed), list(path.parent.iterdir())) == ((tables, []), [path])
    packed.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(FlocklensError, match="damaged"):
        loader.dry_run(None, [packed])


def test_a_lone_tensor_is_called_what_it_is(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.pt", "w") as archive:
        archive.writestr("model/data.pkl", b"\x80\x02")
    with pytest.raises(FlocklensError, match="PyTorch"):
        loader.dry_run(None, [tmp_path / "model.pt"])
