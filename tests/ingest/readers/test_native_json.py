"""What the JSON readers claim, and what they keep of a record with flaws. All records are made up."""

import json
from pathlib import Path

import pytest

from ingest.readers import READERS, other_platforms
from ingest.records import BadRecord, Dropped, Origin, Post, Profile
from tests.ingest import lookalikes
from tests.ingest.lookalikes import BLUESKY_VIEW, OTHER_POST, graphql
from tests.samples import SHARED, archived, merged, needs_real_data, read, tweet, user, write_lines

MISREAD = Path(__file__).parents[1] / "misread"
FIRST, EDIT = "1576994746135764992", "1576994789110992896"
WHOLE, ROUNDED = 1263409510609898283, 1263409510609898200
V2 = {"id": "5", "author_id": "1", "text": "hello"}


def reader_of(record):
    return next((each for each in READERS if each not in other_platforms.READERS and each.matches(record)), None)


def records_of(record, kind, **origin):
    return [found for found in reader_of(record).read(record, Origin(**origin)) if isinstance(found, kind)]


def posts_of(record, **origin):
    return {post.id: post for post in records_of(record, Post, **origin) if post.text is not None}


def first_in(name):
    text = (MISREAD / name).read_text()
    return json.loads(text)[0] if text.startswith("[") else json.loads(text.splitlines()[0])


@pytest.mark.parametrize(
    "record",
    [
        *map(first_in, ("twint.jsonl", "web_exporter.json", "apify.json")),
        {"id": "1", "text": "a", "username": "ann", "name": "Ann"},
        {"id": 1, "text": "a", "user": "ann"},
        {"id": 1, "text": "a", "user": {"id": 2, "username": "ann"}},
        {"id": 1, "content": "a", "user": {"id": 2, "screen_name": "ann"}},
        {"id": "1", "text": "a", "author_id": "2", "username": "ann", "likes": 3},
        {"id": "ef-68", "text": "a", "author_id": "19-66", "lang": "en"},
        {"id": "t1", "text": "a", "username": "ann"},
        {"id_str": "1", "full_text": "a", "user.screen_name": "ann"},
        {"id": 1, "screen_name": "ann", "tweet": "a", "followers_count": 1, "friends_count": 1, "statuses_count": 1},
        {"id": "1", "username": "ann", "name": "Ann", "words": "a"},
        {"id": "1", "user_id": "2", "time": "10:00", "link": "https://x.com/ann/status/1", "text": "a"},
        {"did": "did:plc:a", "handle": "a.example", "text": "a"},
        {"uri": OTHER_POST, "author": "b.example", "text": "a"},
        {"posts": [{"id": "1", "text": "a", "author_id": "2"}], "users": [{"id": "2", "username": "a", "z": 1}]},
        {"data": [{"id": "1", "text": "a", "username": "ann"}], "meta": {"page": 1}},
        {"data": {"tweets": [{"id": "1", "full_text": "a", "screen_name": "ann"}]}},
        {"ID": "1", "profile": "ann", "tweet": "a"},
    ],
)
def test_a_look_alike_is_left_to_the_general_mapping(record):
    assert reader_of(record) is None


@pytest.mark.parametrize(
    ("record", "why"),
    [
        ({"id_str": "1", "text": "a"}, "user is missing"),
        ({"id_str": "1", "user": user(1)}, "text is missing"),
        (tweet("a b", 1), "not an id"),
        (tweet(1, user("undefined", "undefined")), "user.id_str is missing"),
        ({"id": "1", "author_id": "2"}, "text is missing"),
        ({"id": "1", "text": "a", "edit_history_tweet_ids": ["1"]}, "author_id is missing"),
        (archived(1, 1, "a", "b") | {"id": None}, "id is missing"),
    ],
)
def test_a_damaged_record_is_rejected_with_its_reason(record, why):
    with pytest.raises(BadRecord, match=why):
        records_of(record, Post)


@pytest.mark.parametrize(
    ("record", "dropped"),
    [
        (tweet(5, 1, retweet_count="many"), "retweet_count was not readable"),
        (tweet(5, user(1, created_at="0001-01-01T00:00:00Z")), "user.created_at was not readable"),
        (tweet(5, 1, entities=["a"]), "entities was not readable"),
        (tweet(5, 1, quoted_status="gone"), "quoted_status was not readable"),
        (tweet(5, 1, in_reply_to_status_id=ROUNDED), "in_reply_to_status_id was rounded"),
        (tweet(5, 1, in_reply_to_status_id=float(WHOLE)), "in_reply_to_status_id was rounded"),
        (V2 | {"public_metrics": {"like_count": []}}, "like_count was not readable"),
        (V2 | {"referenced_tweets": [{"type": "replied_to", "id": "1.2E+18"}]}, "referenced_tweets.id was rounded"),
        (graphql(5, favorite_count="x"), "favorite_count was not readable"),
        (archived(5, 1, "a", "b") | {"time": "soon"}, "created_at was not readable"),
    ],
)
def test_a_bad_optional_field_is_dropped_and_counted(record, dropped):
    assert (posts_of(record)["5"].reply_id, records_of(record, Dropped)) == (None, [Dropped(dropped)])


def test_a_number_is_an_id_unless_its_record_shows_it_to_be_rounded():
    def with_number(id, **fields):
        (post,) = posts_of(tweet(0, 1, **fields) | {"id_str": None, "id": id}).values()
        return post

    assert [with_number(id).id for id in (WHOLE, int(FIRST))] == [str(WHOLE), FIRST]
    assert with_number(ROUNDED, in_reply_to_status_id=WHOLE).id == str(ROUNDED)
    made = {with_number(ROUNDED, text=text).id for text in "ab"}
    assert [id[:5] for id in made] == ["made:", "made:"]
    as_doubles = tweet(WHOLE, 1, in_reply_to_status_id=int(FIRST)) | {"id": int(float(WHOLE))}
    assert posts_of(as_doubles)[str(WHOLE)].reply_id is None
    assert posts_of(tweet(5, {"id": ROUNDED, "screen_name": "Ann"}))["5"].author == "@ann"


def test_a_post_without_words_time_or_real_mentions():
    mentions = [{"id_str": "-1", "screen_name": "bob"}, {"id": -1, "screen_name": "undefined"}]
    post = posts_of(tweet(FIRST, 1, "", created_at=None, entities={"user_mentions": mentions}))[FIRST]
    assert (post.text, post.created_at // 1000, post.mentions) == ("", 1664819821, ["@bob"])
    assert posts_of({"id_str": "1", "text": "a"}, author="@ann")["1"].author == "@ann"


def test_rt_marks_a_retweet_where_nothing_else_does():
    text = "RT @bob: the same words"
    first, second = (posts_of(record)["5"] for record in (tweet(5, 1, text), V2 | {"text": text}))
    assert (first.retweet_id[:10], first.retweet_id) == ("stub:text:", second.retweet_id)
    assert posts_of(tweet(5, 1, text, in_reply_to_status_id_str="4"))["5"].retweet_id is None


def test_embedded_posts_are_kept_at_any_depth(tmp_path):
    latest = {"id_str": "5", "text": "RT @bob: all #a", "retweeted_status": {"id_str": "6", "text": "all #a"}}
    quotes = tweet(1, user(1, status=latest), quoted_status=tweet(2, 2, quoted_status=tweet(3, 3, "deep")))
    inner = {"uri": OTHER_POST + "2", "author": BLUESKY_VIEW["author"], "value": {"text": "inner"}}
    outer = inner | {"uri": OTHER_POST + "1", "embeds": [{"record": inner}]}
    above = BLUESKY_VIEW | {"uri": OTHER_POST + "3"}
    feed = {"feed": [{"post": BLUESKY_VIEW | {"embed": {"record": outer}}, "reply": {"parent": above}}]}
    found = merged(tmp_path, write_lines(tmp_path / "a", [quotes, feed]))
    texts = [found["Tweet"][id]["text"] for id in ("3", "6", OTHER_POST + "2", OTHER_POST + "3")]
    assert texts == ["deep", "all #a", "inner", "&amp; #t"]
    assert {("1", "5"), ("@bob", "6")} < found["POSTED"]


def test_an_edited_post_is_one_post(tmp_path):
    history = {"edit_history_post_ids": [FIRST, EDIT]}
    quote = V2 | {"referenced_posts": [{"type": "quoted", "id": EDIT}], "text": f"see https://x.com/a/status/{EDIT}"}
    before = V2 | history | {"id": FIRST, "text": "a longer text #typo", "created_at": "2022-10-03T17:57:01Z"}
    after = V2 | history | {"id": EDIT, "text": "#right", "created_at": "2022-10-03T17:57:11Z"}
    found = merged(tmp_path, write_lines(tmp_path / "a", [{"data": [quote, after], "meta": {}}, before]))
    assert (set(found["Tweet"]), found["QUOTES"], found["LINKS_TO"]) == ({"5", FIRST}, {("5", FIRST)}, set())
    assert (found["TAGGED"], found["Tweet"][FIRST]["created_at"]) == ({(FIRST, "right")}, 1664819821000)
    control = {"edit_control": {"edit_control_initial": {"edit_tweet_ids": [FIRST, EDIT]}}}
    assert posts_of(graphql(EDIT) | control)[FIRST].version == 1


def test_a_long_reply_keeps_its_leading_mentions():
    listed = {"mentions": [{"username": "ann", "id": "7"}, {"username": "bob", "id": "8"}]}
    note = {"text": "@bob long", "entities": {"mentions": listed["mentions"][1:]}}
    post = posts_of(V2 | {"text": "@ann @bob lo…", "entities": listed, "note_tweet": note})["5"]
    assert (post.text, post.mentions) == ("@ann @bob long", ["7", "8"])
    note = {"note_tweet": {"note_tweet_results": {"result": {"text": "long", "entity_set": {}}}}}
    post = posts_of(graphql(5, full_text="@ann lo…") | note)["5"]
    assert (post.text, post.mentions) == ("@ann long", ["@ann"])


@pytest.mark.parametrize(("kind", "verified"), [("blue", False), ("Business", False), ("government", True)])
def test_a_paid_mark_is_not_verified(kind, verified):
    mark = {"verified": True, "verified_type": kind}
    in_the_app = {"__typename": "User", "rest_id": "1", "verification": mark}
    scraped = lookalikes.SCRAPED_USER | {"verified": True, "blueType": kind}
    records = (user(1, **mark), {"id": "1", "username": "a", "name": "A"} | mark, in_the_app, scraped)
    assert [records_of(record, Profile)[0].verified for record in records] == [verified] * 4


def test_academictwitters_pair_of_files(tmp_path):
    found, original = merged(tmp_path, MISREAD / "academictwitter"), "1406552717521871283"
    assert {id: (each["screen_name"], each["followers_count"]) for id, each in found["User"].items()} == {
        f"9700{number}": (f"ac_{name}", 40) for number, name in enumerate(("ana", "bo", "cy", "di"), 1)
    }
    assert [to for _, to in found["RETWEETS"]] == [original] * 3
    assert (("97001", original) in found["POSTED"], (original, "harbour") in found["TAGGED"]) == (True, True)
    post = found["Tweet"][original]
    assert (post["text"], post["collected"]) == ("The harbour walk is open again #harbour", False)


def test_gnips_activities(tmp_path):
    found = merged(tmp_path, MISREAD / "gnip_activity.jsonl")
    first, retweet, reply = "887975681848273283", "887976688481233320", "887977695114193357"
    assert found["POSTED"] == {("99001", first), ("99002", retweet), ("99003", reply)}
    assert (found["RETWEETS"], found["REPLIES_TO"]) == ({(retweet, first)}, {(reply, first)})
    assert (found["User"]["99001"]["friends_count"], found["Tweet"][first]["created_at"]) == (50, 1500544875000)


def test_mongos_dates_and_numbers():
    tables, _ = read(MISREAD / "mongo_date.jsonl")
    assert [post["created_at"] for post in tables["posts"]] == [1453370475000, 1453370715000, 1453370955000]
    record = first_in("mongo_date.jsonl") | {"created_at": {"$date": {"$numberLong": "1453370400000"}}}
    del record["id_str"]
    assert posts_of(record)["690111907230675283"].created_at == 1453370400000


def test_the_newer_spellings_of_api_v2(tmp_path):
    found = merged(tmp_path, MISREAD / "v2_posts_spelling.jsonl")
    assert (found["RETWEETS"], found["QUOTES"], ("2", "9") in found["POSTED"]) == ({("10", "9")}, {("11", "9")}, True)
    assert [found["Tweet"][id]["text"] for id in ("9", "11")] == ["hello #x", "short and the long rest A & B"]
    assert (found["Tweet"]["10"]["retweet_count"], found["User"]["1"]["statuses_count"]) == (7, 50)


@pytest.mark.parametrize("name", ["jetstream_frames.jsonl", "jetstream_payloads.jsonl"])
def test_jetstreams_current_events(name):
    tables, _ = read(MISREAD / name)
    assert [(post["text"], post["author"], post["indexed_at"]) for post in tables["posts"]] == [
        ("hi", "did:plc:jejejejejejejejejejejeje", 1788983162329)
    ]
    assert not any(profile["has_profile"] for profile in tables["profiles"])


def test_a_bluesky_view_as_the_python_sdk_saves_it():
    view = BLUESKY_VIEW | {"record": {"text": "a", "created_at": "2024-01-01T00:00:00Z"}, "like_count": 3}
    post = posts_of(view)[OTHER_POST]
    assert (post.created_at, post.favorite_count) == (1704067200000, 3)


def test_posts_that_no_edge_names_are_collected_without_an_author():
    tables, _ = read(MISREAD / "twibot22_no_join")
    assert {post["id"]: post["author"] for post in tables["posts"] if post["collected"]} == {"t55": None, "t56": None}
    assert [profile["id"] for profile in tables["profiles"]] == ["20501"]


def test_retweets_of_an_operation_meet_by_their_words_when_their_ids_were_rounded(tmp_path):
    header, start = lookalikes.OPERATIONS.partition("\n")[0], f"RT @{'cd' * 32}: {'the same start ' * 4}"
    rows = (f"{id},7,A,a,3,,{start}{end},2017-06-22 16:03,True,9,1.19e+18,[],[],[]" for id, end in enumerate("aab", 1))
    (tmp_path / "io.csv").write_text("\n".join([header, *rows]))
    originals = dict(merged(tmp_path, tmp_path / "io.csv")["RETWEETS"])
    assert originals["1"] == originals["2"] != originals["3"]


@needs_real_data
def test_an_operation_with_rounded_ids_loses_no_row():
    tables, rejects = read(SHARED / "data/operations/rna-2019.csv.gz")
    assert (sum(post["collected"] for post in tables["posts"]), rejects) == (4609, [])
