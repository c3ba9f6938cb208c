import gzip
import json
import tracemalloc
import zipfile
from itertools import chain, islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from ingest import files
from tests.samples import read, tweet, write_lines

RECORDS = [tweet(n, n % 2 + 1, f'é {{ "#t{n}" \\ }}') for n in range(1, 4)]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def read_bytes(tmp_path, content, encoding=None):
    (tmp_path / "file").write_bytes(content)
    return read(tmp_path / "file", encoding=encoding)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(LINES.encode()),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n").encode(),
        LINES.rstrip().encode(),
        LINES.replace("\n", "\n\ufeff", 1).encode(),
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=2).encode(),
        "".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    ],
    ids=["gzip", "bom", "utf-16", "crlf", "no-newline", "inner-bom", "array", "indented-array", "indented-objects"],
)
def test_json_as_people_save_it(tmp_path, content):
    clean = read_bytes(tmp_path, LINES.encode())
    assert [post["hashtags"] for post in clean[0]["posts"]] == [["t1"], ["t2"], ["t3"]]
    tables, rejects = read_bytes(tmp_path, content)
    assert (tables["posts"], rejects) == (clean[0]["posts"], [])


@pytest.mark.parametrize(
    "text",
    [
        "follower,followee\n1,2\n3,@Ann\n",
        "\ufeffWho follows whom\r\n\r\n;Followee ; FOLLOWER\r\n0; 2;1\r\n;;\r\n1;@ann;3.0\r\n",
        'source_id\ttarget_id\n"1"\t"2"\n3\t@ANN',
    ],
)
def test_follow_lists_as_people_save_them(tmp_path, text):
    tables, rejects = read_bytes(tmp_path, text.encode())
    assert ([tuple(row.values()) for row in tables["follows"]], rejects) == ([("1", "2"), ("3", "@ann")], [])


def test_what_stands_for_a_missing_id_is_no_account(tmp_path):
    tables, rejects = read_bytes(tmp_path, "follower,followee\nNaN,2\n1,NA\n1.234.567,2\n１,２\n".encode())
    assert (tables["follows"], [line for line, _ in rejects]) == ([{"follower": "1", "followee": "2"}], [2, 3, 4])
    tables, rejects = read(write_lines(tmp_path / "a", [tweet(1, 1, retweet_count=float("nan"))]))
    assert (tables["posts"][0]["retweet_count"], rejects) == (None, [])


def test_a_table_of_mixed_relations_is_no_follow_list(tmp_path):
    assert read_bytes(tmp_path, b"follower,relation,followee\n1,retweet,2\n")[0]["follows"] == []


def test_bad_records_are_reported_by_line_and_the_rest_is_read(tmp_path):
    bad = [tweet("8 8", 1), tweet(9, 1) | {"user": [1]}, {"colour": "red"}, 5]
    content = (
        b"oops\n" + "".join(json.dumps(r) + "\n" for r in bad).encode() + b'{"text": "\xe9"}\n' + LINES.encode()[:-9]
    )
    tables, rejects = read_bytes(tmp_path, content)
    assert [post["id"] for post in tables["posts"]] == ["1", "2"]
    assert [line for line, _ in rejects] == [1, 2, 3, 4, 5, 6, 9]
    assert "'8 8', not an id" in rejects[1][1]
    assert "--encoding" in rejects[5][1]


def test_a_bad_item_costs_an_array_nothing_else(tmp_path):
    text = json.dumps(RECORDS, indent=1).replace('"id_str": "2",\n  "user"', '"id_str": oops,\n  "user"')
    tables, rejects = read_bytes(tmp_path, text.encode())
    assert [post["id"] for post in tables["posts"]] == ["1", "3"]
    assert [line for line, _ in rejects] == [12]


def test_a_cut_archive_gives_what_it_still_holds(tmp_path):
    whole = gzip.compress("".join(json.dumps(tweet(n, n)) + "\n" for n in range(1, 5000)).encode())
    tables, rejects = read_bytes(tmp_path, whole[: len(whole) // 2])
    assert len(tables["posts"]) > 1500
    assert rejects == [(len(tables["posts"]) + 1, rejects[0][1])]
    assert "cut short" in rejects[0][1]


def test_the_content_and_not_the_name_says_whether_a_file_is_compressed(tmp_path):
    (tmp_path / "a.gz").write_text(LINES)
    assert len(read(tmp_path / "a.gz")[0]["posts"]) == 3
    assert "damaged" in read_bytes(tmp_path, gzip.compress(LINES.encode())[:12])[1][0][1]


def test_a_named_encoding_and_half_an_emoji(tmp_path):
    assert read_bytes(tmp_path, LINES.encode("cp1252"), "cp1252") == read_bytes(tmp_path, LINES.encode())
    tables, _ = read(write_lines(tmp_path / "a", [tweet(1, 1, "\ud83d \\ud83d \0 😀 \ude00")]))
    assert tables["posts"][0]["text"] == "\ufffd \\ud83d \0 😀 \ufffd"


JSON = st.recursive(
    st.text('{}"\\\n[], a'), lambda inner: st.lists(inner) | st.dictionaries(st.text("{}a"), inner), max_leaves=5
)


@given(st.lists(st.dictionaries(st.text("a}"), JSON)), st.sampled_from([None, 1]), st.integers(1, 30))
def test_objects_are_found_wherever_the_blocks_end(records, indent, size):
    text = json.dumps(records, indent=indent)
    blocks = ((1 + text.count("\n", 0, at), text[at : at + size]) for at in range(0, len(text), size))
    found = [item for items in files.objects(blocks) for item in items]
    assert [json.loads(raw) for _, raw in found] == records
    assert all(raw.split("\n")[0] in text.split("\n")[line - 1] for line, raw in found)


@given(st.text("ab\n"), st.integers(1, 5))
def test_lines_keep_their_numbers_wherever_the_blocks_end(text, size):
    blocks = ((1 + text.count("\n", 0, at), text[at : at + size]) for at in range(0, len(text), size))
    found = [pair for first, part in files.whole_lines(blocks) for pair in enumerate(part.split("\n"), first)]
    assert [pair for pair in found if pair[1]] == [pair for pair in enumerate(text.split("\n"), 1) if pair[1]]


def test_one_bad_post_does_not_cost_its_page(tmp_path):
    page = {"data": [{"id": "1", "text": "a"}, {"id": "2", "text": "b", "author_id": "7"}]}
    tables, rejects = read(write_lines(tmp_path / "a", [page]))
    assert [post["id"] for post in tables["posts"]] == ["2"]
    assert rejects[0][1].startswith("data[0]: author_id is missing")


def test_follower_pages_take_their_subject_from_the_request(tmp_path):
    pages = [
        {"data": [{"id": "1", "username": "a"}], "__twarc": {"url": f"https://api.twitter.com/2/users/9/{way}?x=1"}}
        for way in ("followers", "following")
    ]
    assert [tuple(row.values()) for row in read(write_lines(tmp_path / "a", pages))[0]["follows"]] == [
        ("1", "9"),
        ("9", "1"),
    ]


@pytest.mark.parametrize("opening", ["", "["])
@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ('{"a":' * 5000 + "1" + "}" * 5000, "1,024 levels"),
        ('{"a":' + "[" * 5000 + "]" * 5000 + "}", "1,024 levels"),
        ('{"a": "' + "x" * 17 * 2**20 + '"}', "16 MB"),
    ],
    ids=["objects", "arrays", "long"],
)
def test_a_record_past_a_limit_is_refused_by_name_also_when_compressed(tmp_path, opening, record, reason):
    tables, rejects = read_bytes(tmp_path, gzip.compress((opening + LINES + record + "\n").encode(), 1))
    assert (len(tables["posts"]), rejects[0][0], reason in rejects[0][1]) == (3, 4, True)


def test_an_endless_array_on_one_line_is_cut_without_being_held():
    item = json.dumps(RECORDS[0]) + ","
    blocks = chain([(1, "[")], repeat((1, item * 100)))
    tracemalloc.start()
    found = sum(len(items) for items in islice(files.objects(blocks), 201))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found, peak < len(item) * 2000) == (20_000, True)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst", "zip"])
def test_each_compression(tmp_path, suffix):
    with xopen(tmp_path / f"a.{suffix}", "w") as file:
        file.write(LINES)
    if suffix == "zip":
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            archive.writestr("in/a.gz", gzip.compress(LINES.encode()))
    assert read(tmp_path / f"a.{suffix}") == read_bytes(tmp_path, LINES.encode())
