"""Invented tables whose names mislead, are missing or are shuffled. Each is read right, or says what it lacks."""

import json
import random
from datetime import UTC, datetime

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cypher.errors import FlocklensError, Option
from ingest import layouts, loader
from ingest.files import inputs
from ingest.options import Options
from ingest.parse import recognising
from ingest.parse.sources import Source, read_files
from tests.samples import command, read

ROWS = range(24)
_words = random.Random(0)
WORDS = "the ferry is late again and new lamps stand on our harbour wall tonight".split()
TEXTS, SUMMARIES = ([" ".join(_words.choices(WORDS, k=9)) + f" {row}" for row in ROWS] for _ in range(2))
TIMES = [1700000007 + 30011 * row for row in ROWS]
WHO = [row * 5 % 7 for row in ROWS]
HANDLES = [("ana_k", "BoRiver", "cy1990", "di_7", "edNews", "flo_99x", "gus_b")[who] for who in WHO]
NAMES = [f"{handle[:2].title()} Reed" for handle in HANDLES]
USER_IDS = [str(40001234 + who * 977) for who in WHO]
X_IDS = [str(((time * 1000 - 1288834974657) << 22) + 350 * 4096 + 1) for time in TIMES]
PLAIN = {"username": HANDLES, "text": TEXTS, "created_at": TIMES}


def written(times, form="%F %T"):
    return [datetime.fromtimestamp(time, UTC).strftime(form) for time in times]


def outcome(folder, columns, **options):
    """The source, and its collected posts."""
    folder.mkdir(exist_ok=True)
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    read_files([source := Source(*inputs.expand([folder / "table.csv"]), folder / "out")], Options(**options))
    rows = (row for part in sorted(source.folder.glob("posts-*")) for row in pq.read_table(part).to_pylist())
    return source, [row for row in rows if row["collected"]]


KNOWN = [
    {
        "id": X_IDS,
        "user_id": USER_IDS,
        "username": HANDLES,
        "name": NAMES,
        "tweet": TEXTS,
        "created_at": written(TIMES),
        "link": [f"https://twitter.com/{handle}/status/{id}" for handle, id in zip(HANDLES, X_IDS, strict=True)],
        "cashtags": "[]",
        "quote_url": "",
    },
    {"id": [f"oa{row}f2c" for row in ROWS], "author": HANDLES, "body": TEXTS, "created_utc": TIMES, "subreddit": "a"},
    {"authorDisplayName": [f"@{each}" for each in HANDLES], "textDisplay": TEXTS, "publishedAt": written(TIMES)},
    {"ownerUsername": HANDLES, "ownerFullName": NAMES, "caption": TEXTS, "timestamp": written(TIMES), "likesCount": 3},
]
EXTRA = {
    "": ROWS,
    "tweet_count": ROWS,
    "sentiment": ["positive", "negative"] * 12,
    "query": "harbour wall lamps",
    "summary": SUMMARIES,
    "scraped_at": written([1720000000 + row for row in ROWS]),
    "user_created": written([1300000000 + who * 10**7 for who in WHO]),
    "bio": [f"I keep bees on roof number {who}" for who in WHO],
}


@pytest.mark.parametrize("seed", [*range(60), 121, 205])
def test_a_changed_table_is_read_right_or_says_what_it_lacks(tmp_path, seed):
    chance = random.Random(seed)
    table = KNOWN[seed % len(KNOWN)]
    kept = [(name, cells) for name, cells in table.items() if chance.random() > 0.15]
    columns = [(f"spalte{chr(97 + at)}" if chance.random() < 0.3 else name, c) for at, (name, c) in enumerate(kept)]
    has_text = any(cells is TEXTS for _, cells in kept)
    columns += [each for each in chance.sample(sorted(EXTRA.items()), 3) if has_text or each[0] != "summary"]
    chance.shuffle(columns)
    source, posts = outcome(tmp_path, dict(columns) | {"row": ROWS})
    summary = source.summary()
    if not posts:
        assert source.unrecognised or summary.rejects or (not has_text and "table of accounts" in summary.formats)
        return
    assert {name for name, _ in columns} <= {*summary.columns.values(), *summary.unused_reasons}
    authors = [post["author"] for post in posts]
    assert [authors.index(each) for each in authors] == [WHO.index(each) for each in WHO]
    assert [post["text"] for post in posts] == (TEXTS if has_text else [""] * len(ROWS))
    if any(post["created_at"] for post in posts):
        assert [post["created_at"] // 1000 for post in posts] == TIMES
    else:
        holding = {name for name, cells in columns if cells in (TIMES, written(TIMES))}
        assert holding <= summary.notable_columns.keys()


def test_a_profiles_field_is_steady_within_an_account_and_differs_between_accounts(tmp_path):
    doubtful = {"name": "Marsh TV", "description": SUMMARIES, "tweet_count": ROWS, "followers": [9, 900, 90] * 8}
    source, _ = outcome(tmp_path / "a", PLAIN | doubtful)
    assert source.summary().unused_reasons.keys() == doubtful.keys()
    source, _ = outcome(tmp_path / "b", PLAIN | {"name": NAMES, "description": EXTRA["bio"], "followers": USER_IDS})
    assert source.summary().unused_reasons == {}


def test_a_column_of_comments_is_the_text_only_if_no_other_is(tmp_path):
    table = {"user_id_hashed": USER_IDS, "comments": [each * 2 for each in SUMMARIES], "wann": TIMES[0] * 1000}
    assert outcome(tmp_path / "a", table)[1][0]["text"] == SUMMARIES[0] * 2
    post = outcome(tmp_path / "b", table | {"text": TEXTS})[1][0]
    assert (post["author"], post["text"], post["created_at"]) == (USER_IDS[0], TEXTS[0], TIMES[0] * 1000)


def test_comments_take_nothing_from_the_post_that_they_are_under(tmp_path):
    under = [row // 6 for row in ROWS]
    post = {
        "post_id": [f"p{each}" for each in under],
        "post_text": [SUMMARIES[each] * 9 for each in under],
        "author": [HANDLES[each] for each in under],
        "date": written([TIMES[each] for each in under]),
    }
    source, posts = outcome(tmp_path / "a", post | {"comment": TEXTS})
    assert (posts, Option("map", "screen_name=author") in source.unrecognised.cause) == ([], True)
    _, posts = outcome(tmp_path / "b", post | {"comment": TEXTS, "commenter": HANDLES, "comment_date": TIMES})
    found = [(post["author"], post["text"], post["created_at"] // 1000) for post in posts]
    assert found == list(zip((f"@{each.lower()}" for each in HANDLES), TEXTS, TIMES, strict=True))


@pytest.mark.parametrize(
    ("columns", "offered"),
    [
        (PLAIN | {"created_at": "2 days ago"}, ["created_at="]),
        (PLAIN | {"date": written(TIMES[::-1])}, ["created_at=created_at", "created_at=date", "created_at="]),
        ({"username": HANDLES, "date": TIMES, "eins": TEXTS, "zwei": SUMMARIES}, ["text=eins", "text=zwei"]),
        ({"username": HANDLES, "date": TIMES, "eins": TEXTS[:16] + [""] * 8}, ["text=eins"]),
        (PLAIN | {"author": HANDLES[::2] * 2}, ["screen_name=username", "screen_name=author"]),
    ],
)
def test_an_unproved_author_text_or_time_is_refused_with_options_that_work(tmp_path, columns, offered):
    source, posts = outcome(tmp_path, columns)
    assert (posts, [part.value for part in source.unrecognised.cause if isinstance(part, Option)]) == ([], offered)
    for mapping in offered:
        assert len(read(tmp_path / "table.csv", columns=dict([mapping.split("=")]))[0]["posts"]) == len(ROWS)


@pytest.mark.parametrize(
    ("columns", "platform"),
    [
        ({"id": X_IDS}, "x"),
        ({"id": [(time << 32) + 7 for time in TIMES]}, "tiktok"),
        ({"id": [(time * 1000 << 16) + 7 for time in TIMES]}, "mastodon"),
        ({"user_id": [f"UC{each:a>22}" for each in USER_IDS]}, "youtube"),
        ({"id": [f"304000001_{each[:15]}" for each in X_IDS]}, "facebook"),
        ({"avatar": "https://scontent.cdninstagram.com/a.jpg"}, "instagram"),
        (
            {"id": USER_IDS[0] + pd.Series(X_IDS), "url": "https://www.lemmy.ml/" + USER_IDS[0] + pd.Series(X_IDS)},
            "lemmy",
        ),
        ({"username": [f"{each}.x" for each in HANDLES]}, "unknown"),
        ({"username": [f"@{each}-xc3px" for each in HANDLES]}, "youtube"),
        ({"url": [f"https://youtu.be/a{row}" if row % 2 else "" for row in ROWS]}, None),
        ({"urls": "https://youtube.com/watch?v=a"}, None),
    ],
)
def test_the_platform_is_shown_by_the_values_or_said_to_be_assumed(tmp_path, columns, platform):
    source, posts = outcome(tmp_path, PLAIN | columns)
    assert (source.found.platform, bool(source.found.platform_evidence)) == (platform or "x", bool(platform))
    assert posts[0]["author"].rpartition(":")[0] == ("" if platform in (None, "x") else platform)


def test_nested_replies_are_read_in_the_zone_that_their_ids_show(tmp_path):
    local = written([time + 7 * 3600 for time in TIMES])
    rows = [
        {"comment_id": str((TIMES[row] << 32) + 7), "username": HANDLES[row], "comment": TEXTS[row], "time": local[row]}
        for row in range(4)
    ]
    video = {"caption": SUMMARIES[0], "comments": [rows[0] | {"replies": rows[1:3]}, rows[3] | {"replies": []}]}
    (tmp_path / "video.json").write_text(json.dumps(video))
    posts = [post for post in read(tmp_path / "video.json")[0]["posts"] if post["collected"]]
    parents = [None, posts[0]["id"], posts[0]["id"], None]
    assert [(post["reply_id"], post["created_at"] // 1000) for post in posts] == list(zip(parents, TIMES, strict=False))


def test_corrections_are_saved_as_a_layout_that_reads_the_next_file(tmp_path):
    table = {"wer": NAMES, 'was "genau"': TEXTS, "zwei": SUMMARIES, "wann": written(TIMES, "%d/%m/%Y %T"), "lang": "de"}
    first, second, layout = (tmp_path / name for name in ("first.csv", "second.csv", "mine.toml"))
    pd.DataFrame(table).to_csv(first, index=False)
    pd.DataFrame(table).iloc[:2, ::-1].to_csv(second, index=False)
    options = ["--map=name=wer", '--map=text=was "genau"', "--map=lang=", "--platform=gab", "--dates=day-first"]
    command("ingest", "load", "--dry-run", "--project", tmp_path / "none", *options, "--save-layout", layout, first)
    found = [(post["text"], post["created_at"], post["lang"]) for post in read(second, layout=layout)[0]["posts"]]
    assert found == [(TEXTS[row], TIMES[row] * 1000, None) for row in (0, 1)]
    [report] = loader.dry_run(None, [second], Options(layout=layout))
    assert (report.layout, report.platform) == ("mine", "gab")

    pd.DataFrame(PLAIN).to_csv(second)
    for content in (layout.read_text(), "colour = 1", "[fields]\ncolour = 'text'", "zone = 'Mars'", "platform = 'A b'"):
        layout.write_text(content)
        with pytest.raises(FlocklensError):
            loader.dry_run(None, [second], Options(layout=layout))


def test_every_shipped_layout_is_sound(tmp_path):
    for layout in layouts.shipped():
        (tmp_path / "layout.toml").write_text(layout.as_toml(), encoding="utf-8")
        recognising.check_mapping(Options(layout=tmp_path / "layout.toml"))
        assert layout.recognise and layouts.read(tmp_path / "layout.toml") == layout


def test_the_rows_of_a_telegram_album_are_one_post(tmp_path):
    table = {"channel_id": -1001000000123, "id": [7.0, 8.0, 9.0], "message": [TEXTS[0], "", TEXTS[1]], "date": TIMES[0]}
    _, posts = outcome(tmp_path, table | {"grouped_id": ["55", "55", ""]})
    assert {(post["id"], post["author"]) for post in posts} == {
        (f"telegram:channel1000000123/{number}", "telegram:channel1000000123") for number in (7, 9)
    }


def test_stray_quotes_in_a_table_of_tabs_swallow_no_rows(tmp_path):
    texts = ['"' + TEXTS[0], TEXTS[1], TEXTS[2] + '"', f'"{TEXTS[3]}\nand so on"']
    rows = "".join(f"{HANDLES[row]}\t{text}\t{TIMES[row]}\n" for row, text in enumerate(texts))
    (path := tmp_path / "a.txt").write_text("username\ttext\ttime\n" + rows)
    assert [post["text"] for post in read(path)[0]["posts"]] == [*texts[:3], texts[3].strip('"')]


def test_a_post_beside_its_replies_is_read_as_their_parent(tmp_path):
    rows = [
        {
            "id": row,
            "username": HANDLES[row],
            "text": TEXTS[row],
            "url": f"https://threads.net/@{HANDLES[row]}/post/C{row}",
        }
        for row in range(3)
    ]
    (path := tmp_path / "a.json").write_text(json.dumps({"thread": rows[0], "replies": rows[1:]}))
    found = {post["id"]: post["reply_id"] for post in read(path)[0]["posts"] if post["collected"]}
    assert found == {"threads:C0": None, "threads:C1": "threads:C0", "threads:C2": "threads:C0"}


def test_links_under_any_name_give_a_posts_id_author_and_parent(tmp_path):
    archived = [f"https://web.archive.org/web/20240101/{link}" for link in KNOWN[0]["link"]]
    source, [post, *_] = outcome(tmp_path / "a", {"text": TEXTS, "link": archived, "follows": 0})
    assert (post["id"], post["author"], post["urls"]) == (X_IDS[0], "@ana_k", [])
    assert source.summary().unused_reasons.keys() == {"follows"}
    links = {
        "eins": [f"https://vk.com/wall-7_1?reply={row + 2}" for row in ROWS],
        "zwei": [f"https://vk.com/id{each}" for each in USER_IDS],
        "drei": "https://vk.com/club7",
    }
    post = outcome(tmp_path / "b", {"text": TEXTS, "author": NAMES} | links)[1][0]
    assert (post["id"], post["author"], post["reply_id"]) == ("vk:-7_2", f"vk:@id{USER_IDS[0]}", "vk:-7_1")


def test_a_page_for_each_row_on_one_site_is_a_shared_link_only_if_the_texts_have_links(tmp_path):
    table = PLAIN | {"url": [f"https://forum.example/p{row}" for row in ROWS]}
    source, posts = outcome(tmp_path / "a", table)
    assert (posts[0]["urls"], list(source.found.notable_columns)) == ([], ["url"])
    _, posts = outcome(tmp_path / "b", table | {"text": [f"{each} https://t.co/a" for each in TEXTS]})
    assert posts[0]["urls"] == ["https://forum.example/p0"]


def test_one_word_in_the_place_of_every_handle_names_no_author(tmp_path):
    links = [f"https://twitter.com/twitter/statuses/{id}" for id in X_IDS]
    _, posts = outcome(tmp_path, {"text": TEXTS, "url": links, "twitter_name": HANDLES})
    assert [post["author"] for post in posts] == [f"@{each.lower()}" for each in HANDLES]


def test_a_log_beside_the_posts_holds_no_posts(tmp_path):
    log = [{"username": HANDLES[0], "created_at": time} for time in TIMES]
    (path := tmp_path / "a.json").write_text(json.dumps({"runs": log, "posts": pd.DataFrame(PLAIN).to_dict("records")}))
    assert [post["text"] for post in read(path)[0]["posts"]] == TEXTS
