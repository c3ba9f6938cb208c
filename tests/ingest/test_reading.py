import csv
import gzip
import json
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import files
from ingest.reading import Source, read_files
from tests.samples import SHARED, archived, needs_real_data, tweet, user, write_lines

RECORDS = [tweet(n, n % 2 + 1, f'é {{ "#t{n}" \\ }}') for n in range(1, 4)]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def read(path, encoding=None):
    """The tables that a file gives, and its rejects."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Source(path, Path(scratch) / "records")
        read_files([source], encoding)
        tables = {
            name: [row for part in sorted(source.folder.glob(f"{name}-*")) for row in pq.read_table(part).to_pylist()]
            for name in ("posts", "profiles", "follows", "labels")
        }
    return tables, source.outcome.rejects


def read_bytes(tmp_path, content, encoding=None):
    (tmp_path / "file").write_bytes(content)
    return read(tmp_path / "file", encoding)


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
    assert read_bytes(tmp_path, b"source_id,relation,target_id\nu1,followers,u2\n")[0]["follows"] == []


def test_bad_records_are_reported_by_line_and_the_rest_is_read(tmp_path):
    bad = [tweet(8, 1) | {"created_at": "yesterday"}, tweet(9, 1) | {"user": [1]}, {"colour": "red"}, 5]
    content = (
        b"oops\n" + "".join(json.dumps(r) + "\n" for r in bad).encode() + b'{"text": "\xe9"}\n' + LINES.encode()[:-9]
    )
    tables, rejects = read_bytes(tmp_path, content)
    assert [post["id"] for post in tables["posts"]] == ["1", "2"]
    assert [line for line, _ in rejects] == [1, 2, 3, 4, 5, 6, 9]
    assert "created_at is 'yesterday'" in rejects[1][1]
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


def _paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, item in items for found in [(*path, key), *_paths(item, (*path, key))]]


ENTITIES = {
    "hashtags": [{"text": "a", "tag": "a"}],
    "urls": [{"url": "http://a.example"}],
    "mentions": [{"username": "a"}],
}
FORMATS = [
    tweet(1, 1, entities=ENTITIES, retweeted_status=tweet(2, 2), in_reply_to_user_id=3, retweet_count=1),
    {
        "data": [
            {
                "id": "1",
                "author_id": "1",
                "text": "a",
                "entities": ENTITIES,
                "referenced_tweets": [{"type": "quoted", "id": "2"}],
            }
        ]
    }
    | {
        "includes": {"users": [{"id": "1", "username": "a", "public_metrics": {"tweet_count": 1}}]},
        "__twarc": {"url": "u"},
    },
    {"ID": "1", "profile": user(1), "tweet": ["a\n"], "neighbor": {"following": ["2"]}, "domain": ["A"], "label": "1"},
    archived(1, 1, "a", "b QT @c d"),
]


@settings(max_examples=300)
@given(st.data())
def test_a_field_of_any_wrong_type_costs_at_most_its_record(tmp_path, data):
    record = json.loads(json.dumps(data.draw(st.sampled_from(FORMATS))))
    *parents, last = data.draw(st.sampled_from(_paths(record)))
    holder = record
    for key in parents:
        holder = holder[key]
    holder[last] = data.draw(st.sampled_from([None, "", "x", -1, 2**70, 1.5, True, [], [1], {}, {"a": 1}]))
    tables, _ = read(write_lines(tmp_path / "a", [record, tweet(77, 1)]))
    assert tables["posts"][-1]["id"] == "77"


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


def _samples():
    if not SHARED.is_dir():
        return []
    with (SHARED / "formats" / "samples.tsv").open() as file:
        return [
            row for row in csv.DictReader(file, delimiter="\t") if row["file"].startswith(("v1/", "v2/", "twibot20/"))
        ]


@needs_real_data
@pytest.mark.parametrize("sample", _samples(), ids=lambda sample: sample["file"])
def test_real_samples_give_their_known_counts(sample):
    tables, rejects = read(SHARED / "formats" / sample["file"])
    assert {
        "profiles": len({row["id"] for row in tables["profiles"] if row["has_profile"]}),
        "top_level_tweets": len({row["id"] for row in tables["posts"] if row["collected"]}),
        "all_tweets": len({row["id"] for row in tables["posts"] if row["text"] is not None}),
    } == {name: int(sample[name] or 0) for name in ("profiles", "top_level_tweets", "all_tweets")}
    assert len(rejects) == ("bad_lines=1" in sample["notes"])


@needs_real_data
@pytest.mark.parametrize("folder", ["bluesky", "graphql", "io-csv", "scrapers", "twarc-csv", "twibot22"])
def test_formats_without_a_reader_are_not_taken_for_another(folder):
    assert not any(rows for path in (SHARED / "formats" / folder).iterdir() for rows in read(path)[0].values())
