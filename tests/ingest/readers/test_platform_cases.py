"""The platforms' less usual records, and known formats inside other wrappers. All samples are made up."""

from pathlib import Path

import pytest

from cypher.errors import FlocklensError
from ingest import loader
from ingest.readers import private
from tests.ingest.lookalikes import graphql
from tests.ingest.readers.test_other_platforms import (
    account,
    chat,
    message,
    on_reddit,
    saved,
    status,
    telethon,
    whole_account,
)
from tests.samples import merged, read, write_lines

MISREAD = Path(__file__).parents[1] / "misread"
BLUESKY = f"at://did:plc:{'a' * 24}/app.bsky.feed"
ANA = account("ana", "a.example", 1, "a.example")
PUBLIC = ["https://www.w3.org/ns/activitystreams#Public"]


def texts(graph):
    return {id: post["text"] for id, post in graph["Tweet"].items() if post["collected"]}


@pytest.mark.parametrize(
    ("name", "count", "id", "text"),
    [
        ("bluesky_feed_item_with_uri.json", 4, f"{BLUESKY}.post/3k1", "The ferry is late again this morning"),
        ("bluesky_thread_v2.jsonl", 1, f"{BLUESKY}.post/3k1", "The dam opens on Monday"),
        ("bluesky_gif.jsonl", 1, f"{BLUESKY}.post/3k3", "ha"),
        ("bluesky_list_records_reposts.json", 3, f"{BLUESKY}.repost/3k0", None),
        ("rapidapi_timeline.json", 3, "1792495794961700487", "The ferry is late again this morning"),
        ("reddit_gallery.jsonl", 1, "reddit:t3_abd", "t"),
        ("telegram_poll.json", 1, "telegram:channel1001/1", "Should the dam be built?"),
        ("telegram_x_escape_chat.json", 5, "telegram:channel1001/2", "pasted from a PDF\f page two"),
        ("telegram_x_escape_account.json", 6, "telegram:channel1002/9", "later chat"),
        ("telegram_custom_emoji_4_1.json", 2, "telegram:channel1001/2", "x hello"),
    ],
)
def test_each_post_loads_with_its_words_and_no_false_link(tmp_path, name, count, id, text):
    graph = merged(tmp_path, MISREAD / name)
    assert (len(texts(graph)), texts(graph)[id], graph["LINKS_TO"]) == (count, text, set())
    assert all(post["created_at"] for post in graph["Tweet"].values() if post["collected"])


def test_reddits_markdown_is_neither_words_nor_part_of_a_link(tmp_path):
    graph = merged(tmp_path, MISREAD / "reddit_markdown.jsonl")
    found = {id[-2:]: text for id, text in texts(graph).items()}
    assert [found[id] for id in ("c1", "c2", "c5")] == ["First paragraph\n\nsecond one", None, None]
    assert {(id[-2:], url) for id, url in graph["LINKS_TO"]} == {
        *((id, "https://news.example/dam") for id in ("c3", "c4", "c9")),
        ("c6", "https://news.example/a_b"),
        ("c6", "https://en.wikipedia.org/wiki/Heron_(bird)"),
    }


def test_reddits_api_wraps_a_thread_in_listings(tmp_path):
    def listing(kind, *things):
        return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": each} for each in things]}}

    answer = on_reddit("c", body="No", link_id="t3_a", parent_id="t1_b", replies=listing("more", {"count": 3}))
    comment = on_reddit("b", "Bo", body="Yes", link_id="a", parent_id="a", replies=listing("t1", answer))
    thread = [listing("t3", on_reddit("a", title="Ask")), listing("t1", comment)]
    graph = merged(tmp_path, saved(tmp_path / "a.json", thread))
    assert graph["REPLIES_TO"] == {("reddit:t3_a/t1_b", "reddit:t3_a"), ("reddit:t3_a/t1_c", "reddit:t3_a/t1_b")}


def test_a_mastodon_quote_without_its_target_and_a_long_address(tmp_path):
    graph = merged(tmp_path, MISREAD / "mastodon_quote_lost.jsonl", MISREAD / "mastodon_long_uri.jsonl")
    own = "mastodon:birds.example/ann/11500000000000000"
    assert graph["LINKS_TO"] == {(f"{own}2", "https://fish.example/@bo/115000000000000001")}
    assert graph["QUOTES"] == {(f"{own}3", "mastodon:fish.example/bo/115000000000000001")}
    assert sorted(texts(graph).values()) == ["So true", "So true", "x"]


def test_one_status_has_one_id_in_the_api_and_in_each_form_of_activitypub(tmp_path):
    actor, context = "https://a.example/users/ana", ["https://www.w3.org/ns/activitystreams", {"toot": "a"}]
    note = {"id": f"{actor}/statuses/7", "type": "Note", "attributedTo": actor, "to": PUBLIC, "content": "<p>hi</p>"}
    create, like = ({"type": kind, "actor": actor, "to": PUBLIC, "object": note} for kind in ("Create", "Like"))
    without_uri = {key: value for key, value in status(ANA, 7, url=f"{ANA['url']}/7").items() if key != "uri"}
    forms = [
        status(ANA, 7),
        without_uri,
        note | {"replies": {"type": "OrderedCollection", "orderedItems": [{"id": actor}]}},
        create | {"type": "Update"},
        {"@context": context, "type": "Collection", "first": {"type": "CollectionPage", "items": [note, actor]}},
        {"type": "OrderedCollection", "orderedItems": [create, like], "@context": context},
    ]
    for form in forms:
        tables, rejects = read(saved(tmp_path / "a.json", form))
        found = [(post["id"], post["author"], post["text"]) for post in tables["posts"]]
        assert (found, rejects) == ([("mastodon:a.example/ana/7", "mastodon:a.example/ana", "hi")], [])


def test_truth_social_is_a_platform_of_its_own_with_its_own_numbers(tmp_path):
    ana, bo = (account(name, "truthsocial.com", id, "truthsocial.com") for id, name in enumerate(("Ana", "bo"), 1))
    post = status(ana, 7, uri=f"{ana['url']}/7", replies=("6", "2"), mentions=[bo])
    graph = merged(tmp_path, write_lines(tmp_path / "a", [post]))
    assert graph["POSTED"] == {("truthsocial:@ana", "truthsocial:7"), ("truthsocial:@bo", "truthsocial:6")}
    assert graph["User"]["truthsocial:@ana"]["screen_name"] == "Ana"


def test_an_outbox_that_numbers_its_accounts_has_the_same_ids(tmp_path):
    ana, bo = "https://a.example/ap/users/11", "https://b.example/ap/users/22"
    boost = {"id": f"{ana}/statuses/6/activity", "type": "Announce", "actor": ana, "object": f"{bo}/statuses/5"}
    note = {"id": f"{ana}/statuses/7", "type": "Note", "url": "https://a.example/@ana/7", "attributedTo": ana}
    note |= {"tag": [{"type": "Mention", "href": bo, "name": "@bo@b.example"}]}
    items = [boost, {"type": "Create", "actor": ana, "object": note}]
    graph = merged(tmp_path, saved(tmp_path / "outbox.json", {"orderedItems": items}))
    assert set(graph["User"]) == {"mastodon:a.example/ana", "mastodon:b.example/bo"}
    assert graph["RETWEETS"] == {("mastodon:a.example/ana/6", "mastodon:b.example/bo/5")}


def test_a_graphql_response_is_read_under_any_keys(tmp_path):
    plain = read(write_lines(tmp_path / "a", [graphql(5)]))
    assert read(saved(tmp_path / "b", {"status": "ok", "message": "", "a": {"b": [graphql(5)]}})) == plain


@pytest.mark.parametrize(
    ("name", "number"), [("telethon_comments.jsonl", "1001/10"), ("telegram_desktop_comments.json", "1002/77")]
)
def test_the_copy_of_a_channels_post_in_its_group_is_no_forward(tmp_path, name, number):
    graph, post, comment = merged(tmp_path, MISREAD / name), f"telegram:channel{number}", "telegram:channel1002/78"
    assert graph["POSTED"] == {("telegram:channel1001", post), ("telegram:user5", comment)}
    assert (graph["REPLIES_TO"], graph["RETWEETS"], graph["SHARES"]) == ({(comment, post)}, set(), set())
    assert (len(graph["User"]), len(graph["Tweet"]), graph["Tweet"][post]["created_at"] % 60_000) == (2, 2, 0)


def test_telegrams_private_channels_never_load_and_a_whole_account_says_what_it_lacks(tmp_path):
    def page(id, **fields):
        channel = {"_": "Channel", "id": id, "username": None} | fields
        return {"_": "ChannelMessages", "messages": [telethon(1, chat=id)], "chats": [channel], "users": []}

    pages = [page(1), page(2, username="ana"), page(3, megagroup=True, has_link=True)]
    graph = merged(tmp_path, write_lines(tmp_path / "a", pages), MISREAD / "telethon_usernames.jsonl")
    handles = {id.removeprefix("telegram:channel"): user["screen_name"] for id, user in graph["User"].items()}
    assert (handles, len(graph["Tweet"])) == ({"2": "ana", "3": None, "1001": "heronnews"}, 2)
    for kind in ("private_channel", "private_supergroup"):
        with pytest.raises(FlocklensError, match=private.NAME):
            loader.dry_run(None, [saved(tmp_path / "b", chat(5, message(1), type=kind))])
    [report] = loader.dry_run(None, [saved(tmp_path / "c", whole_account(chat(5, message(1))))])
    assert "owner's own messages" in report.remarks[0]


def test_a_telegram_export_that_was_saved_again_never_gets_the_general_mapping(tmp_path):
    def with_sorted_keys(content):
        return saved(tmp_path / "a", dict(sorted(content.items())))

    channel = chat(5, post := message(1, from_id="channel5"), type="public_channel")
    expected = merged(tmp_path, saved(tmp_path / "b", channel))
    assert merged(tmp_path, with_sorted_keys(channel)) == merged(tmp_path, saved(tmp_path / "c", [post])) == expected
    for path in (with_sorted_keys(chat(5, message(1), type="personal_chat")), saved(tmp_path / "d", [message(1)])):
        with pytest.raises(FlocklensError, match="private"):
            loader.dry_run(None, [path])


def test_an_account_is_automated_only_by_its_own_word(tmp_path):
    def on_bluesky(did, source):
        return {"did": did, "handle": f"{did[-1]}.example", "labels": [{"src": source, "val": "bot"}]}

    label = {"label": {"userLabelType": "AutomatedLabel"}}
    records = [
        ANA | {"bot": True},
        account("bo", "a.example", 2, "a.example") | {"bot": False},
        {"type": "Service", "id": "https://a.example/users/cy", "preferredUsername": "cy", "inbox": ""},
        {"_": "User", "id": 1, "access_hash": 0, "bot": True},
        on_bluesky("did:plc:a", "did:plc:a"),
        on_bluesky("did:plc:b", "did:plc:moderator"),
        {"__typename": "User", "rest_id": "7", "legacy": {"screen_name": "a"}, "affiliates_highlighted_label": label},
        graphql(5),
    ]
    users = merged(tmp_path, write_lines(tmp_path / "a", records))["User"]
    assert {id: user["automated"] for id, user in users.items() if user["automated"] is not None} == {
        **dict.fromkeys(("mastodon:a.example/ana", "mastodon:a.example/cy", "telegram:user1", "did:plc:a", "7"), True),
        "mastodon:a.example/bo": False,
    }
