"""Small files with the columns and quirks of published exports, read with no options."""

import csv
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cypher.errors import Option
from ingest.files import inputs
from ingest.options import Options
from ingest.parse.sources import Source, read_files
from tests.samples import SHARED, merged, needs_real_data, read

FOLDER = Path(__file__).parents[1] / "misread"
AN, BO, CY, DI, EA, FI, GO, HA, IO, JU, KA, LO, MU, YO = (
    f"did:plc:{name * 12}" for name in "an bo cy di ea fi go ha io ju ka lo mu yo".split()
)
SEEDS = f"at://{AN}/app.bsky.feed.post/3lkaaaaaaa02v"
BY_WORDS = "stub:text:"
_ = None

# For each file, its posts' fields in the order of its rows. Ties that are not given are empty; 0 is the first post.
TIES = ("reply_id", "reply_author", "quote_id", "quote_author", "retweet_id")
POSTS = {
    "apify.json": {"author": "96001 96002 96003", "reply_id": [_, 0, _], "quote_id": [_, _, 0], "urls": [[]] * 3},
    "author_is_display_name.csv": {"author": "@zd_ana @zd_bo @zd_cy"},
    "bluesky_did_parent.csv": {"author": [HA, IO, JU], "reply_author": [_, HA, _], "quote_author": [_, _, HA]},
    "bluesky_uri_author.csv": {
        "author": [EA, FI, GO],
        "mentions": [[], ["@bu-ea.bsky.social"], ["@bu-fi.bsky.social"]],
    },
    "bluesky_year_one.csv": {"author": [YO] * 3, "created_at": [1742637675000, _, 1742638155000]},
    "brightdata_posts.csv": {"author": "@bd_ana @bd_ana @bd_bo", "hashtags": [["ferry"], [], []]},
    "ellipsis_whole_tag.csv": {"author": "@el_ana @el_bo @el_cy"},
    "fivethirtyeight.csv": {
        "author": "86001 86001 86002",
        "retweet_id": [_, BY_WORDS, BY_WORDS],
        "urls": [["https://example.org/budget"], [], []],
        "lang": "en en en",
    },
    "fourcat.csv": {
        "author": "89001 89002 89003 89004",
        "reply_author": [_, "@fc_ana", _, _],
        "retweet_id": [_, _, BY_WORDS, _],
        "quote_id": [_, _, _, 0],
        "lang": "en en en en",
    },
    "handle_invalid.csv": {"author": [KA, LO, MU]},
    "harvest_empty_text.csv": {"author": "88101 88102 88103", "text": ["Market opens at six", "", "Tea is cheaper"]},
    "harvest_undefined.csv": {"author": "88001 88002 88003"},
    "ids_rounded_as_doubles.csv": {
        "id": "921677753349058617 921678759982019618 921679766614980619 921680773247941620 921681779880902621 "
        "921682786513863622"
    },
    "local_times.csv": {"author": "@lt_0 @lt_1 @lt_2"},
    "meltwater.csv": {"author": "93001 93002 93003", "retweet_id": [_, BY_WORDS, _]},
    "nodexl_edges.csv": {"author": "@nx_ana @nx_bo @nx_cy", "retweet_id": [_, 0, _], "reply_id": [_, _, 0]},
    "reply_ids_rounded_by_js.csv": {"reply_author": [_, "@jr_0", "@jr_1", "@jr_2"]},
    "rtweet_2017.csv": {"reply_id": [_, 0, _], "urls": [["https://example.org/plough"], [], []]},
    "rtweet_x_ids.csv": {"author": "82001 82002 82003", "reply_id": [_, 0, _], "quote_id": [_, _, 0], "urls": [[]] * 3},
    "sentiment140.csv": {
        "id": "1467000001 1467000002 1467000003",
        "author": "@sn_ana @sn_bo @sn_cy",
        "created_at": [1239081045000, 1239081105000, 1239081165000],
    },
    "talkwalker.csv": {"author": "87001 87002 87003", "retweet_id": [_, 0, _], "reply_id": [_, _, 0]},
    "tcat.csv": {"author": "90001 90002 90003", "retweet_id": [_, BY_WORDS, _], "reply_id": [_, _, 0]},
    "twint.jsonl": {"author": "73001 73002 73003", "reply_author": [_, "73001", _]},
    "twint_reply_quote.csv": {
        "reply_author": [_, "85001", _],
        "mentions": [[], ["@tn_ana"], []],
        "quote_id": [_, _, 0],
    },
    "twint_zone_name.csv": {"author": "85101 85102 85103"},
    "twitwi_bluesky.csv": {
        "author": [AN, BO, CY, DI],
        "reply_id": [_, SEEDS, _, _],
        "mentions": [[], [AN], [], []],
        "quote_id": [_, _, SEEDS, _],
        "retweet_id": [_, _, _, SEEDS],
    },
    "twitwi_user_name.csv": {"mentions": [[], ["81001"], []], "retweet_id": [_, _, 0]},
    "web_exporter.csv": {"reply_id": [_, 0, _, _], "retweet_id": [_, _, 0, _], "quote_id": [_, _, _, 0]},
    "web_exporter.json": {"reply_id": [_, 0, _, _], "retweet_id": [_, _, 0, _], "quote_id": [_, _, _, 0]},
}
MINUTES = [1716199275000 + 240_000 * row for row in range(4)]  # from 10:01:15 on 20 May 2024
FERRY, LAMPS, GATE = (f"https://example.org/{page}" for page in ("timetable", "lamps", "gate"))
THREAD, GROUPS = "reddit:t3_1aa1g36", ["facebook:703111222333447"] * 2 + ["facebook:814555666777881"]
POSTS |= {
    "bare_cr.csv": {"id": "1792495794961700487 1792496801594660524 1792497808227620561", "favorite_count": [5, 6, 7]},
    "brightdata_facebook.csv": {
        "author": ["facebook:100064000000011"] * 2 + ["facebook:100064000000017"],
        "urls": [[], [LAMPS], []],
    },
    "crowdtangle_groups.csv": {"author": GROUPS, "urls": [[], [], [GATE]]},
    "crowdtangle_rounded_id.csv": {"author": GROUPS, "urls": [[], [], [GATE]]},
    "date_and_hour.csv": {},
    "dates_compact.csv": {},
    "dates_korean.csv": {"created_at": [time + 12 * 3_600_000 for time in MINUTES[:3]]},
    "dates_to_the_minute.csv": {"created_at": [1601553600000 + day * 86_400_000 for day in range(3)]},
    "lists_of_posts.csv": {"author": "71000 71000 71001 71001 71002 71002", "created_at": [_] * 6},
    "mastodon_flat.csv": {"author": "mastodon:@ma_ana mastodon:social.example/ma_bo mastodon:@macy.blog.example"},
    "mastodon_table.csv": {
        "id": [f"mastodon:birds.example/ann/11500000000000001{row}" for row in range(4)],
        "created_at": [1759312800000] * 4,
    },
    "praw_comments_bare_parent.csv": {"reply_id": [THREAD, f"{THREAD}/t1_oa1f2ct", f"{THREAD}/t1_oa2g3du"]},
    "praw_posts_text.csv": {
        "urls": [[FERRY], [LAMPS], []],
        "text": [
            f"The ferry is late again this morning\n\nIt was forty minutes, see {FERRY}",
            "New lamps on the harbour wall tonight",
            "Who left the gate to the marsh open\n\nSheep are all over the road",
        ],
    },
    "telethon_channels.csv": {
        "id": [f"telegram:tg_{name}/{number}" for name in ("marsh", "harbour") for number in (41, 42)],
        "author": ["telegram:@tg_marsh"] * 2 + ["telegram:@tg_harbour"] * 2,
    },
    "truth_social.csv": {"author": ["truthsocial:@ts_ana"] * 3, "favorite_count": [70, 71, 72]},
    "turkish_counts_as_flags.csv": {
        "author": "@tr_deniz1 @tr_deniz2 @tr_ece @tr_can @tr_su @tr_ata",
        "retweet_count": [0, 1, 0, 1, 0, 0],
        "created_at": [_] * 6,
    },
    "weibo_search.csv": {
        "hashtags": [["渡轮晚点"], ["渡轮晚点"], []],
        "mentions": [["weibo:@田野小波"], [], []],
        "retweet_count": [11, 0, 0],
        "retweet_id": [_, _, 0],
        "created_at": [time - 15_000 for time in MINUTES[:3]],
    },
    "zeeschuimer_instagram.ndjson": {
        "author": "instagram:52000 instagram:52001 instagram:52002",
        "hashtags": [["harbour"]] * 3,
    },
    "youtube_api_names.csv": {
        "author": [f"youtube:UC{'a' * 21}{row}" for row in range(3)],
        "created_at": [MINUTES[0] + (row - 1) * 60_000 for row in range(3)],
    },
    "youtube_comments_channel.csv": {
        "author": "youtube:@yt_ana youtube:@yt_bo youtube:@yt_cy youtube:@yt_di",
        "urls": [[]] * 4,
        "created_at": [1716163200000] * 4,
    },
}
FIRST_ACCOUNT = {
    "brightdata_facebook.csv": {"screen_name": "MarshTown", "followers_count": 900},
    "crowdtangle_groups.csv": {"name": "Marsh Neighbours"},
    "lists_of_posts.csv": {"name": "Lp Ana", "description": "Keeps bees"},
    "truth_social.csv": {"favourites_count": None},
    "weibo_search.csv": {"name": "芦苇小安"},
    "youtube_comments_channel.csv": {"screen_name": "yt_ana", "name": None, "url": None},
    "apify.json": {"screen_name": "ap_ana", "verified": False, "followers_count": 40},
    "author_is_display_name.csv": {"screen_name": "zd_ana", "name": "Ana Reed"},
    "brightdata_posts.csv": {"description": "Keeps bees on a roof", "favourites_count": None},
    "fivethirtyeight.csv": {"screen_name": "FT_ANA", "statuses_count": 30},
    "fourcat.csv": {"screen_name": "fc_ana", "verified": None},
    "handle_invalid.csv": {"screen_name": None},
    "harvest_undefined.csv": {"screen_name": None},
    "meltwater.csv": {"screen_name": "mw_ana", "name": "Mw_Ana"},
    "talkwalker.csv": {"screen_name": "tk_ana", "followers_count": 28},
    "tcat.csv": {"screen_name": "tc_ana", "followers_count": 40, "friends_count": 50, "statuses_count": 300},
    "twitwi_user_name.csv": {"screen_name": "tw_ana", "name": "Ana of the Marsh"},
}


def collected(name, **options):
    tables, rejects = read(FOLDER / name, **options)
    assert rejects == []
    return list({post["id"]: post for post in tables["posts"] if post["collected"]}.values()), tables["profiles"]


def source(name, folder):
    read_files([found := Source(*inputs.expand([FOLDER / name]), folder / "out")], Options())
    return found


@pytest.mark.parametrize("name", POSTS)
def test_the_right_values(name):
    posts, profiles = collected(name)
    for field, right in ({tie: [None] * len(posts) for tie in TIES} | POSTS[name]).items():
        right = (
            right.split()
            if isinstance(right, str)
            else [posts[0]["id"] if v == 0 and field in TIES else v for v in right]
        )
        assert [BY_WORDS if str(post[field]).startswith(BY_WORDS) else post[field] for post in posts] == right, field
    if "created_at" not in POSTS[name]:
        times = [f"{datetime.fromtimestamp(post['created_at'] / 1000, UTC):%T}" for post in posts[:3]]
        assert times == ["10:01:15", "10:05:15", "10:09:15"]
    account = FIRST_ACCOUNT.get(name, {})
    assert {field: profiles[0][field] for field in account} == account


def test_display_names_make_no_handles_and_merge_no_strangers():
    posts, profiles = collected("kaggle_display_names.csv")
    assert len({post["author"] for post in posts}) == 3
    assert [(each["name"], each["screen_name"]) for each in profiles] == [
        (name, None) for name in ("Kgwren", "kgwren", "Kg Otto Field 🌻")
    ]


def test_rounded_ids_are_reported(tmp_path):
    posts, _ = collected("ids_in_e_notation.csv")
    assert [post["id"][:5] for post in posts] == ["made:"] * 3
    assert "id was rounded" in source("ids_in_e_notation.csv", tmp_path / "a").remarks[0]
    assert source("reply_ids_rounded_by_js.csv", tmp_path / "b").outcome.dropped == {"reply_id was rounded": 3}


def test_one_accounts_posts_need_their_author(tmp_path):
    refusal = source("one_account_no_author.csv", tmp_path).unrecognised
    assert [part.name for part in refusal.cause if isinstance(part, Option)] == ["author"]
    posts, _ = collected("one_account_no_author.csv", author="oa_ana")
    assert [(post["author"], bool(post["retweet_id"])) for post in posts] == [("@oa_ana", each) for each in (0, 1, 0)]


def test_a_reply_whose_parent_is_unknown_is_still_a_reply(tmp_path):
    found = merged(tmp_path, FOLDER / "twexportly_thread.csv", author="te_ana")
    assert {reply for reply, _ in found["REPLIES_TO"]} == {"1792496801594660524", "1792497808227620561"}


def test_listed_follows_and_mentions_by_name_find_their_accounts(tmp_path):
    found = merged(tmp_path, FOLDER / "lists_of_posts.csv", FOLDER / "weibo_search.csv")
    assert found["FOLLOWS"] == {("71000", "71001"), ("71001", "71002"), ("71002", "71000")}
    assert found["MENTIONS"] == {("weibo:5036140011223347", "weibo:5010000457")}


def test_a_date_that_may_begin_with_its_year_is_asked_about(tmp_path):
    [(_, refusal)] = source("dates_year_first.csv", tmp_path).outcome.rejects
    assert [part.value for part in refusal.cause if isinstance(part, Option)] == ["day-first", "year-first"]
    assert collected("dates_year_first.csv", dates="year-first")[0][0]["created_at"] == 1710504000000


# Where we differ from the separate count, and why.
DIFFERENCES = {"twitwi_bsky.csv.gz": {"dated": "134"}}  # one post is dated in the year 0
REAL = SHARED / "formats/real"


@needs_real_data
def test_the_smaller_real_exports_give_their_separate_counts():
    with (REAL / "counts.tsv").open(encoding="utf-8") as file:
        exports = [row for row in csv.DictReader(file, delimiter="\t") if (REAL / row["name"]).stat().st_size < 110_000]
    for right in (each | DIFFERENCES.get(each["name"], {}) for each in exports if ".csv" in each["name"]):
        option, _, value = right["options"].removeprefix("--").partition(" ")
        rows = read(REAL / right["name"], **{option: value or "ana"} if option else {})[0]["posts"]
        posts = {post["id"]: post for post in rows if post["collected"]}.values()
        found = {
            "posts": len(posts),
            "authors": len({post["author"] for post in posts} - {None}),
            "retweets": sum(bool(post["retweet_id"] or post["retweet_author"]) for post in posts),
            "replies": sum(bool(post["reply_id"] or post["reply_author"]) for post in posts),
            "dated": sum(bool(post["created_at"]) for post in posts),
        }
        assert found == {name: int(right[name] or count) for name, count in found.items()}, right["name"]
        start = {"x": "", "bluesky": "did:", "": "weibo:"}.get(right["platform"], right["platform"] + ":")
        assert all(post["author"].startswith(start) for post in posts if post["author"]), right["name"]
