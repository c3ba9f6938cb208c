"""Accounts of every platform go from every byte of the project, and do not come back with a backup."""

import json
import re

from cypher.graph import Graph
from cypher.project import Project, backup, hashes, state
from ingest import loader
from ingest.undo import forget
from tests.ingest.undo.test_forget import holders
from tests.samples import ROOT, command, nodes, tweet, user, write_lines

LINKS = [
    "https://twitter.com/i/user/777000777",
    "https://bsky.app/profile/did:plc:zzdid",
    "https://a-b.example/@zztoot",
    "https://t.me/c/777111777",
    "https://www.reddit.com/user/Zz-Red/",
]
NAMED = [*LINKS[:2], "mastodon:a-b.example/zztoot", *LINKS[3:], "zz/hash+id=", "name:Zz Only Name"]
TRACES = "777000777 zzbird zzdid zzsky zztoot 777111777 zz-red Zz-Red zz/hash zzsecret".split()
TRACES += ["Zz Bird", "Zz Toot", "Zz Daily", "Zz Only"]


def toot(name, number, text):
    account = {"id": name, "acct": name, "username": name, "url": f"https://a-b.example/@{name}"}
    return {
        "id": str(number),
        "uri": f"https://a-b.example/users/{name}/statuses/{number}",
        "account": account | {"display_name": "Zz Toot" if name == "zztoot" else name},
        "content": f"<p>{text}</p>",
        "visibility": "public",
        "created_at": "2024-01-01T00:00:00Z",
    }


def channel(path, id, name, messages):
    usual = {"type": "message", "date_unixtime": "1704067200", "from": name, "from_id": f"channel{id}"}
    numbered = [usual | {"id": number} | message for number, message in enumerate(messages, 1)]
    path.write_text(json.dumps({"name": name, "type": "public_channel", "id": id, "messages": numbered}, indent=1))
    return path


def write_platforms(folder):
    """On each platform, an account to forget and another that stays."""
    bird, linking = user(777000777, "zzbird", name="Zz Bird"), user(1, description=f"fan of {LINKS[0]}")
    tweets = [tweet(10, bird, "zzsecret"), tweet(11, linking, f"see {' '.join(LINKS)} https://x.com/twin.")]
    tweets.append(tweet(12, user(2, "twin"), "bsky.app/profile/zzsky.bsky.social/post/3k again"))
    comments = [
        {"id": id, "author": author, "created_utc": 1704067200, "subreddit": "s", "link_id": "t3_a", "body": text}
        for id, author, text in (("b", "Zz-Red", "zzsecret"), ("c", "twin", "stays"), ("!", "Zz-Red", "zzsecret"))
    ]
    others = [
        {"text": "zzsecret", "forwarded_from": "Zz Daily Дайджест"},
        {"text": "an answer", "reply_to_message_id": 99, "reply_to_peer_id": "channel777111777"},
        *({"text": "hello", "from": "Namesake", "from_id": id} for id in ("user5", "user6")),
        {"text": "hello", "forwarded_from": "Namesake"},
    ]
    tables = {
        "sky.csv": "url,user_id,text\n"
        "https://bsky.app/profile/zzsky.bsky.social/post/3k,did:plc:zzdid,zzsecret\n"
        "https://bsky.app/profile/ann.bsky.social/post/3m,did:plc:ann,stays\n",
        "hashed.csv": "tweet_id,user_id,text\n20,zz/hash+id=,zzsecret\n21,3,stays\n",
        "names.csv": "tweet_id,user_name,text\n30,Zz Only Name,zzsecret\n31,Some One Else,stays\n",
    }
    for name, text in tables.items():
        (folder / name).write_text(text)
    return [
        *(folder / name for name in tables),
        write_lines(folder / "tweets.jsonl", tweets),
        write_lines(folder / "toots.jsonl", [toot("zztoot", 1, "zzsecret"), toot("ann", 2, "stays")]),
        write_lines(folder / "comments.jsonl", comments),
        channel(folder / "theirs.json", 777111777, "Zz Daily Дайджест", [{"text": "zzsecret"}]),
        channel(folder / "other.json", 4, "Other", others),
    ]


def test_no_byte_stays_of_an_account_of_any_platform_and_a_restore_brings_none_back(
    local_project, tmp_path, monkeypatch
):
    root = local_project.path
    monkeypatch.setenv("FLOCKLENS_PROJECT", str(root))
    loader.load(local_project, write_platforms(tmp_path))
    command("analytics", "audit")
    rows = len((sheet := root / "audits" / "audit-1.csv").read_text().splitlines())
    (tmp_path / "labels.csv").write_text(re.sub(",$", ",human", sheet.read_text(), flags=re.MULTILINE))
    command("ingest", "labels", tmp_path / "labels.csv", "--task", "bot")
    command("cypher", "backup", tmp_path / "before.zip")
    assert all(holders(root, [trace]) for trace in TRACES)

    def left():
        with local_project.database() as db:
            (labelled,) = db.execute("SELECT count(*) FROM annotations").fetchone()
        with Graph(local_project) as graph:
            posts = {id: post["text"] for id, post in nodes(graph, "Tweet").items() if post.get("collected")}
            return posts, set(nodes(graph, "User")), labelled

    done = json.loads(command("ingest", "forget", *NAMED, "--yes", "--json").stdout)
    assert (len(done["matched"]), done["not_loaded"]) == (7, []) and done["labels"] >= 6
    assert holders(root, TRACES) == set()
    posts, _, labelled = after = left()
    assert posts["11"].split() == ["see", "https://x.com/twin."]
    assert sorted(posts.values()).count("stays") == 5 and labelled >= 9
    assert len(sheet.read_text().splitlines()) == rows - 7

    done = json.loads(command("cypher", "restore", tmp_path / "before.zip", "--yes", "--json").stdout)
    assert (holders(root, TRACES), left(), local_project.has_unfinished_load()) == (set(), after, False)
    (earlier := root.with_name(f"{root.name}.replaced-20240101-000000")).mkdir()
    listed = {copy.path for copy in forget.out_of_reach(local_project)}
    assert listed == {done["replaced"], str(earlier), str(tmp_path / "before.zip")}


def test_a_backup_of_format_1_is_unfinished_until_the_forgotten_are_erased_from_it(graph):
    project, stored = graph.project, ROOT / "tests" / "stored" / "format-1.backup"
    with project.database() as db:
        hashes.add(db, hashes.read(db).adding(["holder of @nobody", "1"]))
    backup.restore(stored, project.path, lambda: True)
    assert state.ERASURE_DUE.get(project) and project.has_unfinished_load()
    loader.load(Project(project.path), [])
    with Graph(project) as restored:
        assert len(users := nodes(restored, "User")) > 30 and "1" not in users
    assert not project.has_unfinished_load()
