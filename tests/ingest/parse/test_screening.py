"""Private records never load, and their words show nowhere. All samples are made up."""

import csv
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher.errors import FlocklensError
from cypher.project import Project
from ingest import loader
from ingest.files import inputs
from ingest.options import Options
from ingest.parse.chunks import numbered_json
from ingest.parse.sources import Source, read_files
from ingest.preview import preview
from ingest.readers import private
from tests.ingest.readers.test_other_platforms import account, chat, message, saved, status, telethon
from tests.samples import merged, read, tweet, user, write_lines

MISREAD = Path(__file__).parents[1] / "misread"
SECRET = "meet me behind the boathouse"
TIME = "2024-05-20T10:01:15Z"
ANA = account("ana", "a.example", 1, "a.example")
DIRECT = status(ANA, 9, content=SECRET, visibility="direct")
PRIVATE = {
    "direct": DIRECT,
    "followers only": status(ANA, 9, content=SECRET, visibility="private"),
    "boosted": status(ANA, 8, content="", reblog=DIRECT),
    "in a string": {"received": TIME, "user": "ana", "body": json.dumps(DIRECT)},
    "repeated by its envelope": {"user": "ana", "text": SECRET, "raw": DIRECT},
    "any table's": {"user": "ana", "text": SECRET, "time": TIME, "Visibility": "Followers only"},
    "flagged": {"user": "ana", "text": SECRET, "is_private": True},
    "ActivityPub": {"type": "Note", "attributedTo": ANA["url"], "to": [f"{ANA['url']}/followers"], "content": SECRET},
    "X v2": {"id": "1", "event_type": "MessageCreate", "text": SECRET, "sender_id": "2", "created_at": TIME},
    "X v2 page": {"data": [{"id": "1", "text": SECRET, "dm_conversation_id": "2-3"}], "meta": {"result_count": 1}},
    "X v1.1": {"type": "message_create", "id": "1", "message_create": {"message_data": {"text": SECRET}}},
    "X stream": {"direct_message": {"id": 1, "text": SECRET, "sender_id": 2, "recipient_id": 3}},
    "X archive": {"dmConversation": {"conversationId": "2-3", "messages": [{"messageCreate": {"text": SECRET}}]}},
    "Telethon": telethon(1, SECRET, peer_id={"_": "PeerUser", "user_id": 2}),
    "Telethon group": telethon(1, SECRET, peer_id={"_": "PeerChat", "chat_id": 2}),
    "Bot API": {"message_id": 1, "from": {"id": 2}, "chat": {"id": 2, "type": "private"}, "text": SECRET},
    "Reddit": {"kind": "t4", "data": {"id": "a", "author": "ana", "body": SECRET}},
    "Reddit bare": {"id": "a", "name": "t4_a", "author": "ana", "body": SECRET, "created_utc": 1, "subreddit": None},
    "Reddit export": {"permalink": "https://www.reddit.com/message/messages/a", "from": "ana", "body": SECRET},
    "Reddit chat": {"username": "ana", "message": SECRET, "channel_url": "a", "conversation_type": "direct"},
    "Bluesky": {"id": "a", "rev": "b", "text": SECRET, "sender": {"did": "did:plc:a"}, "sentAt": TIME},
    "Bluesky typed": {"$type": "chat.bsky.convo.defs#messageView", "text": SECRET},
}


def kept(tmp_path, path):
    """What a file held. Nothing that is written or shown of it may have the private words."""
    [file] = inputs.expand([path])
    read_files([source := Source(file, tmp_path / "records")])
    for part in source.folder.iterdir():
        assert SECRET not in (str(pq.read_table(part).to_pylist()) if part.suffix == ".parquet" else part.read_text())
    assert SECRET not in str([source.summary(), preview(Project(tmp_path / "project"), [path], Options())])
    return source.outcome


def write_table(path, rows):
    with path.open("w", newline="") as out:
        writer = csv.DictWriter(out, dict.fromkeys(key for row in rows for key in row))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.mark.parametrize("name", PRIVATE)
def test_a_private_record_is_counted_and_not_kept(tmp_path, name):
    outcome = kept(tmp_path, write_lines(tmp_path / "a.jsonl", [PRIVATE[name], tweet(1, 1)]))
    assert (outcome.passed_over, outcome.formats.total(), outcome.rejected) == ({private.NAME: 1}, 1, 0)


@pytest.mark.parametrize("name", PRIVATE)
def test_nor_is_it_kept_as_a_row_of_a_table(tmp_path, name):
    outcome = kept(tmp_path, write_table(tmp_path / "a.csv", [{"seen": TIME} | PRIVATE[name]] * 3))
    assert (outcome.passed_over, outcome.formats) == ({private.NAME: 3}, {})


@pytest.mark.parametrize("form", ["table", "lines", "under a key"])
def test_the_public_rows_after_many_private_ones_load(tmp_path, form):
    rows = [
        {"id": n, "username": f"ana{n}", "text": text, "created_at": TIME, "visibility": visibility}
        for n, (text, visibility) in enumerate([(SECRET, "direct")] * 30 + [("The ferry is late", "unlisted")] * 5, 1)
    ]
    write = {"table": write_table, "lines": write_lines}.get(form, lambda path, rows: saved(path, {"posts": rows}))
    outcome = kept(tmp_path, write(tmp_path / "a", rows))
    assert (outcome.passed_over, outcome.formats.total(), outcome.rejected) == ({private.NAME: 30}, 5, 0)


@pytest.mark.parametrize(
    "content",
    [
        f"{json.dumps(tweet(1, 1))}\n{json.dumps(DIRECT)[:-1]}\n{json.dumps(tweet(2, 1))}\n",
        json.dumps([status(ANA, 1), DIRECT])[:-2],
        f"username,text,visibility\nana,The ferry is late,public\nana,Hello, {SECRET},direct\nbo,So it is,public\n",
        f'username,text,visibility\nana,The ferry is late,public\nana,"{SECRET}',
    ],
)
def test_a_damaged_private_record_is_rejected_without_its_text(tmp_path, content):
    (tmp_path / "a").write_text(content)
    outcome = kept(tmp_path, tmp_path / "a")
    assert outcome.formats and outcome.rejected == 1


def test_a_public_post_stays_without_the_private_one_that_it_quotes_or_stands_beside(tmp_path):
    records = [
        status(ANA, 1, quote={"state": "accepted", "quoted_status": DIRECT}),
        {"ancestors": [DIRECT], "descendants": [status(ANA, 2)]},
        tweet(3, 1, 'Set "visibility": "direct" to hide it'),
        telethon(4, reactions={"recent_reactions": [{"peer_id": {"_": "PeerUser", "user_id": 2}}]}),
    ]
    graph = merged(tmp_path, write_lines(tmp_path / "a", records))
    assert set(graph["Tweet"]) == {"mastodon:a.example/ana/1", "mastodon:a.example/ana/2", "3", "telegram:channel5/4"}


WRAPPERS = [lambda x: [1, x], lambda x: {"data": x}, lambda x: {"text": "Look", "quote": x}, json.dumps]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(list(PRIVATE.values())), st.lists(st.sampled_from(WRAPPERS), max_size=5))
def test_no_wrapping_hides_a_private_record(record, wrappers):
    for wrap in wrappers:
        record = wrap(record)
    found = [raw for _, raw in numbered_json([(1, json.dumps({"item": record}))])]
    assert SECRET not in str(found) and found.count(private.PLACEHOLDER) == 1


@pytest.mark.parametrize("kind", ["personal_chat", "bot_chat", "private_group", "saved_messages"])
def test_a_personal_telegram_chat_is_refused_even_on_its_own(tmp_path, kind):
    path = saved(tmp_path / "result.json", chat(5, message(1, SECRET), message(2, SECRET), type=kind))
    assert kept(tmp_path, path).passed_over == {private.NAME: 2}
    with pytest.raises(FlocklensError, match=private.NAME):
        loader.dry_run(None, [path])


def test_mastodons_archive(tmp_path):
    actor = {"id": "https://social.example/users/ob_ana", "preferredUsername": "ob_ana", "inbox": "", "name": "Ana"}
    graph = merged(tmp_path, MISREAD / "mastodon_outbox.json", saved(tmp_path / "actor.json", actor))
    ana, original = "mastodon:social.example/ob_ana", "mastodon:other.example/ob_bo/112470000000004321"
    first, second, third = (f"{ana}/{n}" for n in (112472835686404321, 112472851415044321, 112472867143684321))
    assert graph["POSTED"] == {(ana, first), (ana, second), (ana, third), ("mastodon:other.example/ob_bo", original)}
    assert (graph["REPLIES_TO"], graph["RETWEETS"]) == ({(second, first)}, {(third, original)})
    assert (graph["User"][ana]["screen_name"], graph["User"][ana]["name"]) == ("ob_ana@social.example", "Ana")
    assert kept(tmp_path, MISREAD / "mastodon_outbox.json").passed_over == {private.NAME: 1}


@pytest.mark.parametrize("name", ["mastodon_stream.jsonl", "mastodon_py_to_json.jsonl"])
def test_wrapped_statuses_mean_what_bare_ones_do(tmp_path, name):
    lines = (MISREAD / "mastodon_py_to_json.jsonl").read_text().splitlines()
    bare = merged(tmp_path, write_lines(tmp_path / "a", [json.loads(line)["_mastopy_data"] for line in lines]))
    assert merged(tmp_path, MISREAD / name) == bare
    assert (len(bare["Tweet"]), len(bare["RETWEETS"])) == (6, 1) and "PRIVATE" not in str(bare)


def test_a_protected_accounts_profile_loads_and_its_words_do_not(tmp_path):
    hidden = tweet(2, user(2, protected=True), SECRET, in_reply_to_status_id=9)
    path = write_lines(tmp_path / "a.jsonl", [hidden, tweet(1, 1, quoted_status=hidden)])
    found = merged(tmp_path, path)
    assert (found["User"]["2"]["protected"], found["QUOTES"], found["REPLIES_TO"]) == (True, {("1", "2")}, set())
    assert {post["text"] for post in found["Tweet"].values()} == {"hello", None}
    rows = [{"username": "ana", "text": SECRET, "protected": True}, {"username": "bo", "text": "A", "protected": False}]
    assert [post["text"] for post in read(write_table(tmp_path / "a.csv", rows))[0]["posts"]] == ["A"]
    locked = write_lines(tmp_path / "b.jsonl", [status(ANA | {"locked": True}, 1)])
    assert [post["collected"] for post in read(locked)[0]["posts"]] == [True]
