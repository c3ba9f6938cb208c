"""Input that could stall a load. Where nothing is refused, it is so large that quadratic work would take hours."""

import bz2
import gzip
import io
import json
import zipfile
from itertools import islice

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ingest import files
from ingest.fields import entities, values
from ingest.files import inputs
from ingest.files.tables import Table
from ingest.parse import chunks, sources
from ingest.readers import pan19, posts, semeval
from ingest.records import BadRecord, Damaged, Origin
from tests.samples import read, tweet, user

MB = 2**20
LINE = json.dumps(tweet(1, 1)).encode() + b"\n"
ACCENTS = "a" + "\u0301\u0316" * 2 * MB  # which normalising would sort by insertion


@pytest.fixture
def file(tmp_path):
    def file(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return file


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def characters_until_refused(source, reason):
    count = 0
    with pytest.raises(Damaged, match=reason), files.open_text(source) as (text, _):
        for _, block in files.blocks(text):
            count += len(block)
    return count


def test_leading_spaces(file):
    assert not pan19.AUTHOR.match(" " * 16 * MB)
    assert read(file(b" " * 16 * MB + LINE))[1] == [(1, "the first 256 KB are blank, and the rest was not read")]
    assert len(read(file(b" " * 250_000 + LINE))[0]["posts"]) == 1


@pytest.mark.parametrize("start", [LINE, b"[" + LINE, b"id,user_id,text\n1,1,a\n"], ids=["lines", "array", "table"])
def test_a_gzip_of_2_gb_of_newlines(file, monkeypatch, start):
    monkeypatch.setattr(files, "MAX_BLANK", 300_000)
    tables, [(line, reason)] = read(file(gzip.compress(start) + gzip.compress(b"\n" * MB) * 2048))
    assert (len(tables["posts"]), line < 400_000, "over the limit of 300,000" in reason) == (1, True, True)


def test_empty_rows_count_only_on_end(file, monkeypatch):
    monkeypatch.setattr(files, "MAX_BLANK", 10)
    tables, rejects = read(file(b"follower,followee\n" + (b",\n" * 10 + b"1,2\n") * 3 + b",\n" * 99 + b"3,4\n"))
    assert (len(tables["follows"]), [line for line, _ in rejects]) == (3, [45])


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress])
def test_a_file_that_unpacks_hugely_is_left_early(file, compress):
    [source] = inputs.expand([file(compress(b"x\n" * (MB // 2)) * 2048)])
    assert 30 * MB < characters_until_refused(source, "200 times its size") < 200 * MB


def test_the_files_in_a_zip_share_one_limit(file):
    packed = gzip.compress(b"x" * MB) * 30
    found = inputs.expand([file(zipped({f"{n}.gz": packed for n in range(100)}))])
    assert sum(characters_until_refused(each, "200 times its size") for each in found) < 50 * MB
    [found] = inputs.expand([file(zipped({"a": b"x" * 50 * MB}))])
    assert (found.kind, found.detail) == ("damaged", inputs.TOO_PACKED)


def test_a_zips_list_is_read_once_and_again_when_it_changes(file, monkeypatch):
    path, opened = file(zipped({"inner.zip": zipped({f"{n}.json": LINE for n in range(20)})})), []
    other = zipped({"other.json": LINE})
    monkeypatch.setattr(zipfile, "ZipFile", lambda file, real=zipfile.ZipFile: opened.append(file) or real(file))
    assert (len(read(path)[0]["posts"]), len(opened)) == (20, 2)
    assert len(read(file(other))[0]["posts"]) == 1


def test_parquet_that_repeats_a_value_without_end(file):
    pq.write_table(pa.table({"text": ["x" * 5000] * 10_000}), out := io.BytesIO())
    rows = Table(*inputs.expand([file(out.getvalue())])).rows("", 1)
    with pytest.raises(Damaged, match="200 times its size") as damage:
        list(rows)
    assert 6000 < damage.value.line < 8000


def workbook(change):
    book = openpyxl.Workbook()
    for row in (["id", "user_id", "text", "lang"], [1, 1, "a", "en"], [2, 1, "b"]):
        book.active.append(row)
    change(book.active)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_a_far_cell_is_refused_unless_it_is_only_formatted(file):
    [found] = inputs.expand([file(workbook(lambda sheet: sheet.cell(2**20, 2**14, "stray")))])
    assert (found.kind, "column XFD and row 1,048,576" in found.detail) == ("damaged", True)
    formatted = workbook(lambda sheet: setattr(sheet.cell(2**20, 2**14), "number_format", "0.00"))
    assert len(read(file(formatted))[0]["posts"]) == 2


@pytest.mark.filterwarnings("error:.*load_merged_cells")
def test_only_the_first_of_merged_cells_has_the_value(file):
    tables, rejects = read(file(workbook(lambda sheet: sheet.merge_cells("D2:D3"))))
    assert ([post["lang"] for post in tables["posts"]], rejects) == (["en", None], [])


def read_ahead(task, items):
    """As the workers do, in this process."""
    while some := [task(item) for item in islice(items, 5)]:
        yield from some


@pytest.mark.parametrize("start", [LINE, b"id,user_id,text\n1,1,a\n"], ids=["lines", "table"])
def test_tiny_bad_lines_end_the_file_however_far_it_was_read_ahead(file, tmp_path, monkeypatch, start):
    monkeypatch.setattr(chunks, "MAX_REJECTS", 1000)
    monkeypatch.setattr(sources.workers, "run", lambda task, items, processes: read_ahead(task, items))
    monkeypatch.setattr(files, "BLOCK", 2**16)
    monkeypatch.setattr(files.blocks, "__defaults__", (2**16,))
    source = sources.Source(*inputs.expand([file((start + b"x\n" * 50_000) * 100)]), tmp_path / "out")
    sources.read_files([source])
    assert (source.outcome.rejected, sum(source.outcome.formats.values())) == (1001, 1)
    assert "the rest was not read" in str(source.outcome.rejects[-1][1])
    assert [path.name for path in source.folder.glob("posts-*")] == ["posts-000000.parquet"]
    assert len((source.folder / "rejects.jsonl").read_text().splitlines()) == 1001


def test_tiny_objects_and_empty_cells_are_not_all_held_at_once(file, monkeypatch):
    assert len(next(files.objects(iter([(1, "{}" * 2 * MB)])))) == 150_000
    monkeypatch.setattr(files, "BLOCK", 10_000)
    table = Table(*inputs.expand([file(b"a,b\n" + (b"1" + b"," * 1000 + b"\n") * 100)]))
    assert len(next(sources._batches(table.rows(",", 1), table))[0]) == 10


def test_a_quote_left_open_on_every_line(file):
    table = Table(*inputs.expand([file(b"a,b,c\n" + b'a","\n' * 100_000 + b"1,2,3\n")]))
    rows = list(table.rows(",", 1))
    assert (len(rows), rows[-1].cells, all(row.fault for row in rows[:-1])) == (100_001, ["1", "2", "3"], True)


def test_a_row_of_too_many_cells(file):
    tables, rejects = read(file(b"follower,followee\n1,2\n" + b"," * 20_000 + b"\n3,4\n"))
    assert (len(tables["follows"]), rejects[0][0], "16,384 cells" in rejects[0][1]) == (1, 3, True)


@pytest.mark.parametrize(
    "record",
    [
        tweet(2, 1, "x" * 100_001),
        user(2) | {"description": "x" * 100_001},
        {"ID": "2", "profile": {}, "tweet": ["x" * 100_001]},
        {"pan19": "a", "xml": f'<author lang="{"x" * 300}"><document>a</document></author>'},
        {"data": [{}] * 100_001},
    ],
    ids=["text", "bio", "bare text", "lang", "bad items"],
)
def test_a_field_past_its_limit_costs_its_record(file, record):
    tables, [(line, reason)] = read(file(LINE + json.dumps(record).encode()))
    assert (len(tables["posts"]), line, "over the limit" in reason) == (1, 2, True)


def test_long_runs_in_single_values():
    for check in (values.identifier, values.account, values.items):
        with pytest.raises(BadRecord, match="over the limit"):
            check(ACCENTS, "id")
    assert entities.hashtag(ACCENTS) is None
    assert all(len(values.items("a" + "," * 99_000 + "b", "url", links=True)) == 1 for _ in range(20))
    listed = entities.Entities([], ["b"] * 500_000, [])
    assert posts.post("1", "2", "é" * 99_000 + " #b…", collected=True, listed=listed)[-1].hashtags[0] == "b"
    with pytest.raises(BadRecord, match="over the limit"):
        list(semeval.FORMAT.read({"tweet": " " * 4 * MB, "target": "a", "stance": ""}, Origin()))
