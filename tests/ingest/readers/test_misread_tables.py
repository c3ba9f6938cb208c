"""Small files with the columns and quirks of published exports, read with no options."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from cypher.errors import Option
from ingest.files import inputs
from ingest.options import Options
from ingest.parse.sources import Source, read_files
from tests.samples import read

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
FIRST_ACCOUNT = {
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
        right = right.split() if isinstance(right, str) else [posts[0]["id"] if v == 0 else v for v in right]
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
