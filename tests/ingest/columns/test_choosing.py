"""Invented tables of the same ten posts, under names and in shapes that only their values explain."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from cypher.errors import Option
from ingest import files
from ingest.fields import ids
from ingest.files import inputs, wrapped
from ingest.options import Options
from ingest.parse.sources import Source, read_files
from tests.samples import read, tweet

ROWS = range(10)
TIMES = [1614852007 + 2221 * row for row in ROWS]  # 4 March 2021
IDS = [str(((time * 1000 - 1288834974657) << 22) + 350 * 4096 + row + 1) for row, time in enumerate(TIMES)]
HANDLES = [("ana_k", "BoRiver", "cy1990")[row % 3] for row in ROWS]
USER_IDS = [str(40001234 + row % 3 * 977) for row in ROWS]
NAMES = [("Ana K", "Bo", "Cy 🌻")[row % 3] for row in ROWS]
TEXTS = [("", "RT @ana_k: ", "@ana_k ")[row % 3] + f"the river rose {row} feet" for row in ROWS]
LINKS = [f"https://x.com/{handle}/status/{id}" for handle, id in zip(HANDLES, IDS, strict=True)]
RETWEETED, REPLIED = ([IDS[0] if row % 3 == kind else "" for row in ROWS] for kind in (1, 2))
PLAIN = {"id": IDS, "username": HANDLES, "text": TEXTS}


def times(form="%F %T", hours=0):
    return [datetime.fromtimestamp(time + hours * 3600, UTC).strftime(form) for time in TIMES]


def records(columns):
    return pd.DataFrame(columns).to_dict("records")


@pytest.fixture
def file(tmp_path):
    def file(content, header=True):
        text = pd.DataFrame(content).to_csv(index=False, header=header) if isinstance(content, dict) else content
        (tmp_path / "file").write_text(text)
        return tmp_path / "file"

    return file


def posts(path, *fields, **options):
    tables, rejects = read(path, **options)
    assert rejects == []
    found = [[post[field] for post in tables["posts"] if post["collected"]] for field in fields]
    return found[0] if len(fields) == 1 else found


def source(path):
    read_files([found := Source(*inputs.expand([path]), path.parent / "out")], Options())
    return found


SAME = {
    "polish": {"numer": IDS, "kiedy": times("%d.%m.%Y %H:%M"), "kto": HANDLES, "ton": ["a", "b"] * 5, "treść": TEXTS},
    "japanese": {"日時": times(hours=9), "名前": NAMES, "本文": TEXTS, "リンク": LINKS},
    "names that mislead": {
        "id": ROWS,
        "nr": IDS,
        "screen_name": NAMES,
        "name": HANDLES,
        "text": TEXTS,
        "date": times(),
    },
    "when it was collected": {"url": LINKS, "text": TEXTS, "timestamp": times(hours=100)},
    "serial dates": PLAIN | {"date": [time / 86400 + 25569 for time in TIMES]},
    "python objects": {
        "id": [float(id) for id in IDS],
        "url": LINKS,
        "text": TEXTS,
        "user": [repr({"username": name, "created": datetime(2020, 1, 1, tzinfo=UTC)}) for name in NAMES],
    },
    "nested json": json.dumps(
        [{"post": {"id": r["id"], "body": r["text"]}, "owner": r["username"]} for r in records(PLAIN)]
    ),
    "under a key": json.dumps({"about": {"topics": [{"topic": "rivers"}]}, "posts": records(PLAIN)}, indent=1),
    "under their ids": json.dumps({row.pop("id"): row for row in records(PLAIN)}),
    "pandas' json": pd.DataFrame(PLAIN).to_json(),
    "timelines": json.dumps([{"username": row.pop("username"), "tweets": [row]} for row in records(PLAIN)]),
}


@pytest.mark.parametrize("how", SAME)
def test_values_find_the_fields(file, how):
    found = posts(file(SAME[how]), "id", "author", "text", "created_at")
    assert found == [IDS, [f"@{each.lower()}" for each in HANDLES], TEXTS, [time * 1000 for time in TIMES]]


@pytest.mark.parametrize(
    "columns",
    [
        {"spalte7": RETWEETED, "spalte8": REPLIED},
        {"art": ["", "retweeted", "replied_to"] * 3 + [""], "ziel": [IDS[0] * bool(row % 3) for row in ROWS]},
        {
            "referenced_tweets": ["", *(repr([{"type": t, "id": IDS[0]}]) for t in ("retweeted", "replied_to"))] * 3
            + [""]
        },
        {"retweet": [row % 3 % 2 for row in ROWS], "original_tweet_id": RETWEETED, "replyToSID": REPLIED},
    ],
)
def test_targets(file, columns):
    found = posts(file(PLAIN | columns), "retweet_id", "reply_id")
    assert found == [[id or None for id in each] for each in (RETWEETED, REPLIED)]


def test_a_rare_flag_is_no_id_and_one_that_is_never_set_is_not_believed(file):
    rows = {name: cells * 2 for name, cells in PLAIN.items()}
    assert posts(file(rows | {"retweet": [0] * 19 + [1]}), "retweet_id")[-1].startswith("stub:text:")
    assert list(map(bool, posts(file(PLAIN | {"is_retweet": False}), "retweet_id"))) == list(map(bool, RETWEETED))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"tweet_id": IDS[::-1], "tweet_url": LINKS}, "tweet_id and tweet_url name different posts"),
        ({"screen_name": ["di_7", "ed_news"] * 5, "url": LINKS}, "screen_name and url name different authors"),
        ({"url": LINKS, "date": times(hours=900)[:5] + times(hours=-900)[5:]}, "not those in the posts' ids"),
    ],
)
def test_a_conflict_is_named(file, columns, message):
    tables, [(_, reason)] = read(file({"text": TEXTS} | columns))
    assert (tables["posts"], message in reason) == ([], True)


def test_a_suggestion_works(file):
    path = file({"a": USER_IDS, "b": IDS, "c": TEXTS, "d": times()}, header=False)
    offered = [part for part in source(path).unrecognised.cause if isinstance(part, Option) and part.name == "map"]
    mapping = dict(part.value.split("=") for part in offered)
    assert posts(path, "id", "author", columns=mapping) == [IDS, USER_IDS]


def test_who_shared_what(file):
    shared = {"account_id": USER_IDS, "timestamp_share": TIMES}
    assert posts(file(shared | {"object_id": IDS[0]}), "retweet_id") == [IDS[0]] * 10
    assert posts(file(shared | {"tweet_id": IDS[0]}), "retweet_id") == [IDS[0]] * 10
    assert posts(file(shared | {"object_id": "https://a.example/b"}), "urls")[0] == ["https://a.example/b"]
    assert posts(file(shared | {"object_id": "#Flood"}), "hashtags")[0] == ["flood"]
    assert posts(file(shared | {"phash_id": 7.0}), "items", "text")[0][0] == ["phash_id:7"]


def test_map_and_platform(file):
    path = file(PLAIN | {"x": [json.dumps({"y": row}) for row in ROWS], "lang": "en"})
    found = posts(path, "id", "items", "lang", "created_at", columns={"item:song": "x.y", "lang": ""}, platform="gab")
    assert [each[1] for each in found] == [f"gab:{IDS[1]}", ["song:1"], None, None]
    assert posts(file(PLAIN | {"platform": ["Twitter", "Facebook"] * 5}), "author")[:2] == [
        "@ana_k",
        "facebook:@boriver",
    ]


def test_an_unused_column_that_may_matter_is_named(file):
    others = {
        "zitat": [IDS[0], IDS[1]] + [""] * 8,
        "ton": "a",
        "要約": "川の水位が上がったそうです",
        "ziel": "https://a.example",
    }
    found = source(file(PLAIN | others)).summary()
    assert (list(found.notable_columns), list(found.unused_reasons)) == (["zitat", "要約", "ziel"], list(others))


def test_whole_ids_that_a_double_can_hold_are_not_taken_for_rounded():
    assert not ids.are_rounded(str(int(id) // 4096 * 4096) for id in IDS)
    assert ids.are_rounded(id[:15] + "0000" for id in IDS)


def test_a_wrapper_may_be_larger_than_a_record(file, monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD", 500)
    users = [{"id": USER_IDS[0], "username": "ana_k", "bio": "Walks"}]
    path = file(json.dumps({"posts": records({"id": IDS, "author_id": USER_IDS, "body": TEXTS}), "users": users}))
    assert (posts(path, "id"), read(path)[0]["profiles"][-1]["description"]) == (IDS, "Walks")


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_wrapped_records_are_found_wherever_the_blocks_end(size):
    text = json.dumps({"a": {"b]": '{"[', "c": [{"d": [{}]}, {"e": "}"}]}, "f": [{}]}, indent=1)
    batches = wrapped.records((1, text[at : at + size]) for at in range(0, len(text), size))
    found = [(path, line, json.loads(raw)) for path, batch in batches for line, raw in batch]
    assert found == [("a.c", 5, {"d": [{}]}), ("a.c", 10, {"e": "}"}), ("f", 16, {})]


@pytest.mark.parametrize("odd", ["[" * 1000 + "]" * 1000, '{"a":' * 1000 + "1" + "}" * 1000, "1e999", '"\\ud83d"'])
def test_an_odd_field_costs_no_post(file, odd):
    lines = (f'{json.dumps(row)[:-1]}, "x": {odd}, "likes": {odd}}}' for row in records(PLAIN))
    assert posts(file("\n".join(lines)), "id") == IDS


def test_one_wrapper_among_known_records_costs_only_itself(file):
    tables, rejects = read(file("\n".join(map(json.dumps, [{"posts": records(PLAIN)}, tweet(7, 1)]))))
    assert ([post["id"] for post in tables["posts"]], [line for line, _ in rejects]) == (["7"], [1])


def test_a_rounded_id_still_dates_its_post(file):
    found = posts(file(PLAIN | {"id": [id[:15] + "0000" for id in IDS]}), "id", "created_at")
    assert (found[0][0][:5], [round(time / 1000) for time in found[1]]) == ("made:", TIMES)


def test_a_post_without_its_id_is_kept(file):
    assert [id[:5] for id in posts(file(PLAIN | {"id": ["", *IDS[1:]]}), "id")[:2]] == ["made:", IDS[1][:5]]


def test_an_empty_column_of_links_hides_none(file):
    table = PLAIN | {"text": [f"see https://a.example/{row}" for row in ROWS], "urls_expanded_url": [""] * 10}
    assert list(map(len, posts(file(table), "pages"))) == [1] * 10


def test_channels_that_count_their_own_messages_lose_none(file):
    rows = range(900)
    table = {"channel": [f"@shop_{row // 450}" for row in rows], "message_id": [row % 450 + 1 for row in rows]}
    found = posts(file(table | {"text": [f"offer number {row}" for row in rows]}), "id")
    assert (len(set(found)), found[0]) == (900, "telegram:shop_0/1")


def test_a_parent_that_is_an_author_is_no_post(file):
    authors = [f"u{row % 4}x9k" for row in ROWS]
    table = {"comment_id": [f"k9y{row}a" for row in ROWS], "author_id": authors, "parent_id": authors[::-1]}
    found = posts(file(table | {"body": ["so it seems to me"] * 10, "subreddit": ["rivers"] * 10}), "id", "reply_id")
    assert found[0][0] == "reddit:t1_k9y0a" and set(found[1]) == {None}


def test_a_table_of_mastodons_html_gives_text_and_links(file):
    html = (
        '<p>high <a href="https://m.example/tags/water" class="mention hashtag">#water</a> at <a href="{0}">{0}</a></p>'
    )
    table = {"uri": [f"https://m.example/users/ana/statuses/11034283009050681{row}" for row in ROWS]}
    texts, pages = posts(file(table | {"content": [html.format("https://a.example/1")] * 10}), "text", "pages")
    assert (texts[0], len(pages[0])) == ("high #water at https://a.example/1", 1)
