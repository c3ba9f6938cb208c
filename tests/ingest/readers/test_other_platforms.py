"""The X archive, Mastodon, Telegram and Reddit. All samples are made up."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from cypher.errors import FlocklensError
from dashboard.markup import original
from ingest import files, loader
from ingest.options import Options
from tests.samples import merged, read, tweet, write_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MISREAD = Path(__file__).parents[1] / "misread"
SECRET = "secret@mail.example"
NOON = 1704110400  # on 1 January 2024


def archive_file(folder, name, items):
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / f"{name}.js").write_text(
        f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps(items, indent=2)}"
    )
    return path


def archive(folder, owner, **parts):
    account = {"email": SECRET, "accountId": owner, "username": f"user{owner}"}
    for name, items in (parts | {"account": [{"account": account}]}).items():
        archive_file(folder / "data", name.replace("_", "-"), items)
    return folder


def own(id, text, **fields):
    return {"tweet": {"id_str": str(id), "full_text": text, "created_at": "Mon Jan 01 12:00:00 +0000 2024"} | fields}


def test_an_x_archive_in_parts(tmp_path):
    graph = merged(tmp_path, MISREAD / "x_archive")
    first, reply, retweet = "1748646862648272283", "1748647869281232320", "1748648875914192357"
    assert {id for id, post in graph["Tweet"].items() if post["collected"]} == {first, reply, retweet}
    assert graph["REPLIES_TO"] == {(reply, "1748650889180112431")}
    [(source, stub)] = graph["RETWEETS"]
    assert source == retweet
    assert graph["POSTED"] == {
        *(("98001", id) for id in (first, reply, retweet)),
        *(("98002", id) for id in ("1748650889180112431", stub)),
    }
    assert graph["User"]["98001"]["screen_name"] == "xa_ana"


@pytest.mark.parametrize("given", ["folder", "zip", "each file"])
def test_an_archives_private_files_stay_closed(tmp_path, given):
    folder = archive(tmp_path / "a", "1", tweets=[own(5, "hi")], direct_messages=[tweet(6, 7, SECRET)])
    for name in ("data/direct_messages_media/sent.jsonl", "assets/js/sample.json", "Your archive.html"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_lines(folder / name, [tweet(8, 9, SECRET)])
    paths = {
        "folder": [folder],
        "zip": [shutil.make_archive(tmp_path / "a", "zip", folder)],
        "each file": list((folder / "data").iterdir()),
    }[given]
    reports = loader.dry_run(None, paths)
    assert sorted((Path(each.path).name, each.status) for each in reports) == [
        ("account.js", "would load"),
        ("tweets.js", "would load"),
    ]
    assert reports.understood.posts == 1
    with pytest.raises(FlocklensError, match="no messages or media"):
        loader.dry_run(None, [folder / "data/direct-messages.js"])


@pytest.mark.parametrize("damage", [('"1"', '"no id"'), ('"1"', "1 1"), ("}\n]", ""), ('"user1"', "[]")])
def test_a_damaged_account_file_is_never_quoted(tmp_path, monkeypatch, damage):
    kept = []
    monkeypatch.setattr("ingest.parse.rejects.write_part", lambda folder, number, rejects: kept.extend(rejects))
    path = archive(tmp_path / "a", "1", tweets=[own(5, "hi")]) / "data/account.js"
    path.write_text(path.read_text().replace(*damage))
    read(tmp_path / "a")
    assert kept and SECRET not in str(kept)


def test_posts_alone_take_their_owner_from_beside_them_or_from_the_user(tmp_path):
    folder = archive(tmp_path / "a", "1", tweets=[own(5, "hi")]) / "data"
    assert merged(tmp_path, folder / "tweets.js", author="2")["POSTED"] == {("1", "5")}
    (folder / "account.js").unlink()
    assert merged(tmp_path, folder / "tweets.js", author="ana")["POSTED"] == {("@ana", "5")}
    with pytest.raises(FlocklensError, match="--author"):
        loader.dry_run(None, [folder / "tweets.js"], Options())


def test_two_owners_of_the_same_list_are_two_files(tmp_path):
    lists = {"follower": [{"follower": {"accountId": "7"}}], "following": [{"following": {"accountId": "8"}}]}
    folders = [archive(tmp_path / owner, owner, **lists) for owner in "12"]
    assert {each.status for each in loader.dry_run(None, folders)} == {"would load"}
    assert merged(tmp_path, *folders)["FOLLOWS"] == {("7", "1"), ("7", "2"), ("1", "8"), ("2", "8")}


def test_an_archives_long_posts_edits_quotes_and_unknown_mentions(tmp_path):
    def note(text, **more):
        return {"noteTweet": {"createdAt": "2024-01-01T12:00:00.000Z", "core": {"text": text} | more}}

    unknown = [{"id_str": "-1", "screen_name": name} for name in ("bo", "cy")]
    posts = [
        own(1, "@bo @cy Salt &amp; pepper… https://t.co/a", entities={"user_mentions": unknown}),
        own(2, "Second of the thread…", entities={}),
        own(3, "A first and longer try"),
        own(4, "Mended", edit_info={"edit": {"initialTweetId": "3"}}, created_at="Mon Jan 01 12:05:00 +0000 2024"),
        own(5, "See", entities={"urls": [{"expanded_url": "https://twitter.com/bo/status/9"}]}),
    ]
    notes = [note("Second of the thread #end", hashtags=[{"text": "end"}]), note("Salt & pepper to taste")]
    graph = merged(tmp_path, archive(tmp_path / "a", "7", tweets=posts, note_tweet=notes))
    assert {id: post["text"] for id, post in graph["Tweet"].items()} == {
        "1": "@bo @cy Salt & pepper to taste",
        "2": "Second of the thread #end",
        "3": "Mended",
        "5": "See",
        "9": None,
    }
    assert graph["Tweet"]["3"]["created_at"] == NOON * 1000
    assert graph["MENTIONS"] == {("1", "@bo"), ("1", "@cy")}
    assert (graph["TAGGED"], graph["QUOTES"]) == ({("2", "end")}, {("5", "9")})


def account(name, home, id, asked):
    acct = name if home == asked else f"{name}@{home}"
    return {"id": str(id), "username": name, "acct": acct, "url": f"https://{home}/@{name}"}


def status(author, number, id=None, content="<p>hi</p>", replies=(None, None), **fields):
    uri = f"{author['url'].replace('@', 'users/')}/statuses/{number}"
    reply = dict(zip(("in_reply_to_id", "in_reply_to_account_id"), replies, strict=True))
    return {"id": str(id or number), "uri": uri, "account": author, "content": content} | reply | fields


def test_mastodons_reply_and_boost(tmp_path):
    graph = merged(tmp_path, MISREAD / "mastodon.json")
    authors = [f"mastodon:social.example/ms_{name}" for name in ("ana", "bo", "cy")]
    first, second, third = (f"{author}/11196000000000000{n}" for n, author in enumerate(authors, 1))
    assert graph["POSTED"] == set(zip(authors, (first, second, third), strict=True))
    assert (graph["REPLIES_TO"], graph["RETWEETS"]) == ({(second, first)}, {(third, first)})
    assert graph["User"][authors[0]]["screen_name"] == "ms_ana@social.example"
    assert graph["Tweet"][first]["text"] == "New to this place"


def test_mastodons_numbers_hold_only_on_the_server_that_was_asked(tmp_path):
    ana, far_bo = account("ana", "a.example", 1, "a.example"), account("bo", "b.example", 2, "a.example")
    bo, namesake = account("bo", "b.example", 1, "b.example"), account("ana", "b.example", 2, "b.example")
    pages = [
        [status(ana, 10, replies=("77", "2")), status(ana, 11, replies=("78", "2"), mentions=[far_bo])],
        [status(far_bo, 10, id=77)],
        [status(bo, 10), status(namesake, 12, replies=("9", "1"), mentions=[bo]), status(bo, 13, visibility="direct")],
    ]
    graph = merged(tmp_path, *(write_lines(tmp_path / f"{at}.jsonl", page) for at, page in enumerate(pages)))
    assert sum(post["collected"] for post in graph["Tweet"].values()) == 4
    assert len(graph["User"]) == 3
    assert graph["REPLIES_TO"] == {
        ("mastodon:a.example/ana/10", "mastodon:b.example/bo/10"),
        ("mastodon:a.example/ana/11", "made:mastodon:b.example/bo/78"),
        ("mastodon:b.example/ana/12", "mastodon:b.example/bo/9"),
    }


def test_mastodons_html(tmp_path):
    ana = account("ana", "a.example", 1, "a.example")
    content = (
        '<p class="quote-inline">RE: <a href="https://a.example/@ana/1">x</a></p>'
        '<p>Salt &amp; <a class="mention hashtag" href="https://a.example/tags/pepper">#<span>Pepper</span></a></p>'
        '<p>a<br><a href="https://news.example/long"><span>https://</span><span>news.example/long</span></a></p>'
        '<a href="https://a.example/users/ana"></a>'
    )
    quote = {"state": "accepted", "quoted_status": status(ana, 1)}
    post = status(ana, 2, content=content, spoiler_text="Food", tags=[{"name": "pepper"}], quote=quote, mentions=[ana])
    graph, id = merged(tmp_path, write_lines(tmp_path / "a", [post])), "mastodon:a.example/ana/2"
    assert graph["Tweet"][id]["text"] == "Food\n\nSalt & #Pepper\n\na\nhttps://news.example/long"
    assert (graph["LINKS_TO"], graph["TAGGED"]) == ({(id, "https://news.example/long")}, {(id, "pepper")})
    assert graph["QUOTES"] == {(id, "mastodon:a.example/ana/1")}


def message(id, text="hi", **fields):
    times = {"date": "2024-01-01T15:00:00", "date_unixtime": str(NOON)}
    return {"id": id, "type": "message", **times, "from": "Ana", "from_id": "user1", "text": text} | fields


def chat(id, *messages, type="public_supergroup"):
    return {"name": 'The "{chat}"', "type": type, "id": id, "messages": messages}


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=1))
    return path


def telethon(id, text="hi", chat=5, **fields):
    peer = {"_": "PeerChannel", "channel_id": chat}
    return {"_": "Message", "id": id, "peer_id": peer, "date": "2024-01-01 12:00:00+00:00", "message": text} | fields


def test_telegram_desktop(tmp_path):
    text = ["} ", {"type": "hashtag", "text": "#news"}, {"type": "text_link", "text": "!", "href": "https://a.example"}]
    one = chat(
        5,
        message(-999, "from before it was a supergroup"),
        message(1, "", type="service", action="topic_created"),
        message(2, text, reply_to_message_id=1),
        message(3, reply_to_message_id=2),
        message(4, "Big news", forwarded_from="The Daily"),
        message(5, "", forwarded_from="The Weekly", forwarded_from_id="channel9"),
    )
    other = chat(6, message(2, "Big news", forwarded_from="The Daily", from_id="user2"))
    graph = merged(tmp_path, saved(tmp_path / "a.json", one), saved(tmp_path / "b.json", other))
    post = graph["Tweet"]["telegram:channel5/2"]
    assert (post["text"], post["created_at"]) == ("} #news!", NOON * 1000)
    assert sum(post["collected"] for post in graph["Tweet"].values()) == 6
    assert graph["REPLIES_TO"] == {("telegram:channel5/3", "telegram:channel5/2")}
    assert graph["LINKS_TO"] == {("telegram:channel5/2", "https://a.example")}
    originals = dict(graph["RETWEETS"])
    assert originals["telegram:channel5/4"] == originals["telegram:channel6/2"]
    assert ("name:telegram:The Daily", originals["telegram:channel5/4"]) in graph["POSTED"]
    assert ("telegram:channel9", originals["telegram:channel5/5"]) in graph["POSTED"]
    assert {user["screen_name"] for user in graph["User"].values()} == {None}


def whole_account(*chats):
    contacts = {"about": "", "list": [{"first_name": SECRET}]}
    return {"about": "Your data", "contacts": contacts, "chats": {"about": "", "list": chats}}


def test_of_a_whole_telegram_account_only_public_chats_are_read(tmp_path):
    private = [chat(n, message(1, SECRET), type=type) for n, type in enumerate(["personal_chat", "private_supergroup"])]
    content = whole_account(chat(5, message(1)), chat(6), *private) | {"left_chats": {"list": [chat(7, message(1))]}}
    saved(tmp_path / "export/result.json", content)
    saved(tmp_path / "export/chats/chat_1/files/sent.json", tweet(1, 2, SECRET))
    graph = merged(tmp_path, tmp_path / "export")
    assert set(graph["Tweet"]) == {"telegram:channel5/1", "telegram:channel7/1"}
    assert SECRET not in str(graph)


def test_a_telegram_export_that_is_cut_short_keeps_its_start(tmp_path):
    path = saved(tmp_path / "result.json", chat(5, message(1), message(2, "the end")))
    path.write_text(text := path.read_text().partition("the end")[0])
    tables, rejects = read(path)
    assert [post["id"] for post in tables["posts"]] == ["telegram:channel5/1"]
    assert rejects == [(text[: text.rindex("{")].count("\n") + 1, "the export is cut short here")]


def test_exports_larger_than_a_record_are_streamed(tmp_path, monkeypatch):
    blocks = files.blocks
    monkeypatch.setattr(files, "MAX_RECORD", 20_000)
    monkeypatch.setattr(files, "blocks", lambda text, least=0: blocks(text, 1))
    saved(tmp_path / "t/result.json", whole_account(chat(5, *map(message, range(1, 501)))))
    archive(tmp_path / "x", "1", tweets=[own(n, "hi") for n in range(1, 501)])
    tables, rejects = read(tmp_path)
    assert (len(tables["posts"]), rejects) == (1000, [])


def test_an_old_telegram_export_has_todays_ids_and_a_remark_on_its_times(tmp_path):
    old = {key: value for key, value in message(1, from_id=2**32 + 1).items() if key != "date_unixtime"}
    [report] = loader.dry_run(None, [path := saved(tmp_path / "result.json", chat(2**33 + 5, old))])
    assert "no zone" in report.remarks[0]
    assert merged(tmp_path, path)["POSTED"] == {("telegram:user1", "telegram:channel5/1")}


def test_telethon_meets_desktop(tmp_path):
    marks = [
        {"_": "MessageEntityHashtag", "offset": 3, "length": 5},
        {"_": "MessageEntityMention", "offset": 9, "length": 4},
    ]
    forward = {"_": "MessageFwdHeader", "from_id": {"_": "PeerChannel", "channel_id": 5}, "channel_post": 1}
    records = [
        telethon(1, chat=6, fwd_from=forward),
        telethon(2, "🙂 #news @ana", entities=marks, reply_to={"reply_to_msg_id": 1}, from_id={"user_id": 2}),
        telethon(3, reply_to={"reply_to_msg_id": 1, "forum_topic": True}),
        telethon(4, _="MessageService"),
        {"_": "User", "id": 1, "access_hash": 0, "username": "Ana", "phone": SECRET},
    ]
    graph = merged(tmp_path, write_lines(tmp_path / "a", records), saved(tmp_path / "b", chat(5, message(1))))
    first, second = "telegram:channel5/1", "telegram:channel5/2"
    assert graph["POSTED"] == {
        ("telegram:user1", first),
        ("telegram:user2", second),
        ("telegram:channel5", "telegram:channel5/3"),
        ("telegram:channel6", "telegram:channel6/1"),
    }
    assert (graph["RETWEETS"], graph["REPLIES_TO"]) == ({("telegram:channel6/1", first)}, {(second, first)})
    assert (graph["TAGGED"], graph["MENTIONS"]) == ({(second, "news")}, {(second, "telegram:user1")})
    assert graph["Tweet"][second]["created_at"] == NOON * 1000
    assert SECRET not in str(graph)


def on_reddit(id, author="Ana", **fields):
    return {"id": id, "author": author, "created_utc": NOON, "subreddit": "news"} | fields


def test_reddits_dumps(tmp_path):
    first = on_reddit("a", title="Look", selftext="[removed]", url="https://news.example/?a=1&amp;b=2", score=-3)
    words = "# Heading for u/ana: [https://b.example/x](https://b.example/x\\_y)"
    records = [
        on_reddit("b", "Bo", title="Too", url="/r/news/a/", crosspost_parent="t3_a", crosspost_parent_list=[first]),
        on_reddit("c", title="Ask", selftext="Why?", url="https://www.reddit.com/r/news/comments/c/ask/"),
        on_reddit("a", "Bo", body=words, link_id="t3_a", parent_id="t3_a", created_utc=str(NOON)),
        on_reddit("d", "[deleted]", body="[deleted]", link_id="t3_a", parent_id="t1_a"),
        on_reddit("e", body="Yes", link_id="t3_a", parent_id=13, created_utc=float(NOON)),
    ]
    with zstd.open(tmp_path / "RC.zst", "wt", options={zstd.CompressionParameter.window_log: 28}) as out:
        out.write("\n".join(map(json.dumps, records)))
    graph = merged(tmp_path, tmp_path / "RC.zst")
    link, comment, gone = "reddit:t3_a", "reddit:t3_a/t1_a", "reddit:t3_a/t1_d"
    assert {id: user["screen_name"] for id, user in graph["User"].items()} == {"reddit:ana": "Ana", "reddit:bo": "Bo"}
    assert [graph["Tweet"][id]["text"] for id in (link, "reddit:t3_c", gone)] == ["Look", "Ask\n\nWhy?", None]
    assert {post["created_at"] for post in graph["Tweet"].values()} == {NOON * 1000}
    assert graph["REPLIES_TO"] == {(comment, link), (gone, comment), ("reddit:t3_a/t1_e", gone)}
    assert graph["RETWEETS"] == {("reddit:t3_b", link)}
    assert graph["LINKS_TO"] == {
        *((id, "https://news.example?a=1&b=2") for id in (link, "reddit:t3_b")),
        (comment, "https://b.example/x_y"),
    }
    assert (graph["MENTIONS"], graph["TAGGED"]) == ({(comment, "reddit:ana")}, set())


def test_reddits_fields_as_a_table(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "id,author,created_utc,subreddit,title,selftext,body,parent_id\n"
        f"a,Ana,{NOON}.0,news,Look,NA,,\nb,Bo,2024-01-01 12:00:00,news,,,Yes,t3_a\n"
    )
    graph = merged(tmp_path, path)
    assert {id: (post["text"], post["created_at"]) for id, post in graph["Tweet"].items()} == {
        "reddit:t3_a": ("Look", NOON * 1000),
        "reddit:t3_a/t1_b": ("Yes", NOON * 1000),
    }
    assert graph["REPLIES_TO"] == {("reddit:t3_a/t1_b", "reddit:t3_a")}


def test_accounts_stay_apart_across_platforms_while_links_and_words_meet(tmp_path):
    words = "Read https://news.example/story"
    records = [
        tweet(1, {"id_str": "1", "screen_name": "ana"}, words),
        tweet(2, 2, "@ana hi"),
        status(account("ana", "a.example", 1, "a.example"), 1, content=f'Read <a href="{words[5:]}">{words[5:]}</a>'),
        telethon(1, words, from_id={"user_id": 1}),
        {"_": "User", "id": 1, "access_hash": 0, "username": "ana"},
        on_reddit("1", "ana", title=words),
    ]
    graph = merged(tmp_path, write_lines(tmp_path / "a", records))
    sharing = {id for id, post in graph["Tweet"].items() if post["text"] == words}
    authors = [graph["User"][author]["platform"] for author, post in graph["POSTED"] if post in sharing]
    assert sorted(authors) == ["mastodon", "reddit", "telegram", "x"]
    assert graph["LINKS_TO"] == {(id, words[5:]) for id in sharing}
    assert graph["MENTIONS"] == {("2", "1")}


@pytest.mark.parametrize(
    ("id", "address"),
    [
        ("12", "https://x.com/i/status/12"),
        ("at://did:plc:a/app.bsky.feed.post/b", "https://bsky.app/profile/did:plc:a/post/b"),
        ("mastodon:a.example/ana/12", "https://a.example/@ana/12"),
        ("telegram:channel5/12", "https://t.me/c/5/12"),
        ("reddit:t3_a", "https://www.reddit.com/comments/a/"),
        ("reddit:t3_a/t1_b", "https://www.reddit.com/comments/a/_/b/"),
        ("made:mastodon:a.example/ana/12", None),
        ("stub:text:12", None),
        ("facebook:12", None),
        ("telegram:user5/12", None),
        ("١٢", None),
        ("mastodon:127.0.0.1/ana/12", None),
        ("mastodon:printer.local/ana/12", None),
        ("mastodon:a.example@b.example/ana/12", None),
        ('reddit:t3_a"><script>', None),
    ],
)
def test_the_original_follows_from_the_id_alone(id, address):
    assert original(id).startswith(f'<a href="{address}" ') if address else not original(id)
