import csv
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher.errors import FlocklensError
from ingest import loader
from tests.ingest import lookalikes
from tests.ingest.lookalikes import BLUESKY_VIEW, OTHER_POST, event, graphql
from tests.samples import SHARED, merged, needs_real_data, read, tweet, user, write_lines

SAMPLES = SHARED / "formats"


@pytest.fixture
def graph_of(tmp_path):
    def graph_of(*contents, **options):
        """Each of `contents` is a list of JSON records, or a file's name and text."""
        paths = []
        for content in contents:
            name, text = (
                content if isinstance(content, tuple) else (str(len(paths)), "\n".join(map(json.dumps, content)))
            )
            paths.append(tmp_path / name)
            paths[-1].write_text(text)
        return merged(tmp_path, *paths, **options)

    return graph_of


def test_all_generations_of_graphql_user_agree_and_blue_is_not_verified(graph_of):
    first, *others = (graph_of([graphql(1, generation)]) for generation in lookalikes.GRAPHQL_USERS)
    assert others == [first, first]
    assert [first["User"]["7"][name] for name in ("screen_name", "followers_count", "verified")] == ["ann", 3, False]


def test_graphql_in_each_envelope_with_adverts_notes_and_hidden_posts(graph_of):
    note = {
        "note_tweet": {
            "note_tweet_results": {"result": {"text": "long #b", "entity_set": {"hashtags": [{"text": "b"}]}}}
        }
    }
    hidden = {"__typename": "TweetWithVisibilityResults", "tweet": graphql(4) | {"core": {"user_results": {}}}}
    entries = [
        {"tweet_results": {"result": hidden}, "promotedMetadata": {"a": 1}},
        {"result": {"__typename": "TweetTombstone"}},
    ]
    found = graph_of(
        [
            {"source_platform": "twitter.com", "id": 99, "data": graphql(1) | {"promoted": True}},
            graphql(2) | note | {"__import_meta": {"source_platform": "twitter.com"}},
            {"data": {"home": {"instructions": [{"entries": entries}]}}},
        ]
    )
    assert {id: post["promoted"] for id, post in found["Tweet"].items()} == {"1": True, "2": None, "4": True}
    assert (found["Tweet"]["2"]["text"], ("2", "b") in found["TAGGED"], ("7", "4") in found["POSTED"]) == (
        "long #b",
        True,
        True,
    )


def test_a_scrapers_ids_stay_exact_and_its_made_up_zeros_are_absent(graph_of):
    found, id = graph_of([lookalikes.SCRAPED]), str(2**62 + 1)
    assert (found["QUOTES"], found["MENTIONS"], found["LINKS_TO"]) == (
        {(id, "5")},
        {(id, "8")},
        {(id, "http://a.example")},
    )
    assert (found["User"]["7"]["followers_count"], found["User"]["7"]["listed_count"]) == (0, None)
    assert not found["User"]["8"]["has_profile"]


def test_bluesky_posts_reposts_and_follows(graph_of):
    quote = event(
        "feed.post", text="q", createdAt="0001-01-01T00:00:00Z", embed={"record": {"record": {"uri": OTHER_POST}}}
    )
    events = [quote, event("feed.repost", subject={"uri": OTHER_POST}), event("graph.follow", subject="did:plc:b")]
    found = graph_of(events, [{"thread": {"post": BLUESKY_VIEW}}])
    post, repost = (f"at://did:plc:a/app.bsky.feed.{kind}/k" for kind in ("post", "repost"))
    assert (found["QUOTES"], found["RETWEETS"]) == ({(post, OTHER_POST)}, {(repost, OTHER_POST)})
    assert (found["TAGGED"], found["FOLLOWS"]) == ({(OTHER_POST, "t"), (repost, "t")}, {("did:plc:a", "did:plc:b")})
    assert (found["Tweet"][OTHER_POST]["text"], found["Tweet"][post]["created_at"]) == ("&amp; #t", 1704110400000)


def test_operations_have_exact_times_no_hashed_names_and_no_labels(graph_of):
    found, id = graph_of(("io.csv", lookalikes.OPERATIONS)), "877919995476496385"
    author = found["User"]["ab" * 32]
    assert (author["screen_name"], author["name"], author["followers_count"], found["labels"]) == (None, None, 3, set())
    assert found["Tweet"][id]["created_at"] == (int(id) >> 22) + 1288834974657
    assert ({to for _, to in found["MENTIONS"]}, len(found["TAGGED"])) == ({"12", "@bob", "cd" * 32}, 2)


def test_a_twarc_csv_retweet_is_no_copy_of_its_original(graph_of):
    found = graph_of(("t.csv", lookalikes.TWARC))
    assert (found["RETWEETS"], found["POSTED"], found["MENTIONS"]) == ({("2", "1")}, {("20", "2"), ("10", "1")}, set())
    assert (found["Tweet"]["2"]["text"], found["Tweet"]["2"]["favorite_count"]) == ("RT @ann: two\nlines #a @cy", None)


def test_twibot22_with_its_edges_labels_and_splits(graph_of):
    a, b = "1000000000001", "1000000000002"
    edges = f"u1,following,u2\nu1,followers,u3\nl5,followed,u4\nt{a},mentioned,u3\nt{a},quoted,t{b}\nu2,post,t{b}\n"
    entities = {"hashtags": [{"text": "a"}, {"tag": "b"}], "user_mentions": [{"screen_name": "bob"}]}
    found = graph_of(
        [{"id": "u1", "username": "ann", "url": ""}, {"id": "u2", "username": "bob"}, {"id": "l5", "owner_id": 1}],
        [{"id": f"t{a}", "author_id": 1, "text": "x", "entities": entities, "referenced_tweets": None}],
        ("edge.csv", f"source_id,relation,target_id\n{edges}"),
        ("label.csv", "id,label\nu1,bot\n"),
        ("split.csv", "id,split\nu1,valid\n"),
    )
    assert (found["FOLLOWS"], found["POSTED"]) == ({("1", "2"), ("3", "1")}, {("1", a), ("2", b)})
    assert (found["MENTIONS"], found["QUOTES"], len(found["TAGGED"])) == ({(a, "2"), (a, "3")}, {(a, b)}, 2)
    assert found["labels"] == {("bot", "1", "TwiBot-22", "bot", None), ("bot", "1", "TwiBot-22", None, "val")}


def test_a_converted_sets_nodes_and_the_direction_of_its_edges(graph_of):
    nodes = [
        {"id": "u1", "username": "ann ", "verified": "False ", "url": "None "},
        {"id": "t0", "text": "RT @bob: hi"},
    ]
    edges = ("edge.csv", "source_id,relation,target_id\nu1,post,t0\nu1,friend,u2\nu1,follow,u3\n")
    found = graph_of(nodes, edges)
    assert [found["User"]["1"][name] for name in ("screen_name", "verified", "url")] == ["ann", False, None]
    ((_, original),) = found["RETWEETS"]
    assert original.startswith("stub:text:")
    assert (found["POSTED"], found["FOLLOWS"]) == ({("1", "t0"), ("@bob", original)}, {("1", "2"), ("3", "1")})
    assert graph_of(edges, reverse_friend_edges=True)["FOLLOWS"] == {("2", "1"), ("1", "3")}


def test_cresci_as_a_zip_of_zips_takes_its_labels_from_the_folders(tmp_path):
    with zipfile.ZipFile(tmp_path / "cresci.zip", "w") as outer:
        for id, group in ((1, "genuine_accounts"), (2, "social_spambots_1")):
            with zipfile.ZipFile(inner := io.BytesIO(), "w") as files:
                users = "id,screen_name,statuses_count,verified,description,created_at,updated\n"
                users += f"{id},a{id},3.0,NULL,a\0b,1183552203000L,2015-02-14 10:54:49\n"
                files.writestr(f"{group}.csv/users.csv", users)
                tweets = f"id,text,user_id,in_reply_to_status_id,retweeted_status_id\n{id}0,#x,{id},0,0\n"
                files.writestr(f"{group}.csv/tweets.csv", tweets)
            outer.writestr(f"all/{group}.csv.zip", inner.getvalue())
    found = merged(tmp_path, tmp_path / "cresci.zip")
    assert {(account, label) for _, account, _, label, _ in found["labels"]} == {("1", "human"), ("2", "bot")}
    assert [found["User"]["1"][name] for name in ("verified", "description", "created_at")] == [
        False,
        "a\0b",
        1183552203000,
    ]
    assert (found["TAGGED"], found["REPLIES_TO"], found["RETWEETS"]) == ({("10", "x"), ("20", "x")}, set(), set())


def test_lists_of_followers_take_their_subject_from_the_user(graph_of):
    pinned = user(3, status=tweet(5, 3, retweeted_status=tweet(6, 4)))
    assert graph_of(("ids", "1\n2\n"), [pinned], followers_of="Ann")["FOLLOWS"] == {(id, "@ann") for id in "123"}
    assert graph_of([lookalikes.SCRAPED_USER], followed_by="9")["FOLLOWS"] == {("9", "7")}


def _paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, item in items for found in [(*path, key), *_paths(item, (*path, key))]]


def _mutated(data, record):
    record = holder = json.loads(json.dumps(record))
    *parents, last = data.draw(st.sampled_from(_paths(record)))
    for key in parents:
        holder = holder[key]
    values = [None, "", "x", -1, 2**70, 1.5, True, [], [1], [None], {}, {"a": 1}, "\ud83d", "9" * 5000]
    if (value := data.draw(st.sampled_from([*values, ...]))) is ...:
        del holder[last]
    else:
        holder[last] = value
    return record


@settings(max_examples=80)
@given(st.data())
def test_a_field_of_any_wrong_type_costs_at_most_its_record(tmp_path, data):
    tables, _ = read(
        write_lines(tmp_path / "a", [*(_mutated(data, each) for each in lookalikes.RECORDS), tweet(77, 1)])
    )
    assert tables["posts"][-1]["id"] == "77"


def _check_damaged(tmp_path, data, content):
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(content))), data.draw(st.sampled_from([0, 1, 9, 10**9]))
        junk = data.draw(st.sampled_from([b"", b'"', b",", b"\n", b"\0", b"\xff", b"{", b"[", b"-", b"9" * 30, b"\\"]))
        content = content[:at] + junk + content[at + cut :]
    (tmp_path / "file").write_bytes(content)
    try:
        assert loader.dry_run(None, [tmp_path / "file"])[0].formats
    except FlocklensError as refusal:
        assert len(str(refusal).partition("file: ")[2]) > 10


@settings(max_examples=100)
@given(st.data())
@pytest.mark.slow
def test_a_damaged_table_gives_records_or_a_reason(tmp_path, data):
    _check_damaged(tmp_path, data, data.draw(st.sampled_from(lookalikes.TABLES)).encode())


def _samples():
    return list(csv.DictReader((SAMPLES / "samples.tsv").open(), delimiter="\t")) if SHARED.is_dir() else []


@needs_real_data
@settings(max_examples=40)
@given(st.data())
def test_a_damaged_real_sample_gives_records_or_a_reason(tmp_path, data):
    _check_damaged(tmp_path, data, (SAMPLES / data.draw(st.sampled_from(_samples()))["file"]).read_bytes()[:100_000])


@needs_real_data
@pytest.mark.parametrize("sample", _samples(), ids=lambda sample: sample["file"])
def test_real_samples_give_their_known_counts(sample):
    tables, rejects = read(SAMPLES / sample["file"])
    whole = [row for row in tables["posts"] if row["text"] is not None]
    expected = {name: int(sample[name] or 0) for name in ("profiles", "top_level_tweets", "all_tweets")}
    expected["all_tweets"] -= "edit" in sample["file"]  # those counts take the two versions of a post for two posts
    assert expected == {
        "profiles": len(
            {row["id"] for row in tables["profiles"] if row["has_profile"] or "jetstream" in sample["file"]}
        ),
        "top_level_tweets": len({row["id"] for row in whole if row["collected"]}),
        "all_tweets": len({row["id"] for row in whole}),
    }
    assert len(rejects) == ("bad_lines=1" in sample["notes"])
    if not any(expected.values()):
        with pytest.raises(FlocklensError, match=r"it holds \w+ ?\w*, and no posts|it is empty|a table of labels"):
            loader.dry_run(None, [SAMPLES / sample["file"]])


@needs_real_data
@pytest.mark.parametrize(
    ("original", "derived"),
    [
        ("v2/brexit.jsonl", "twarc-csv/brexit.csv"),
        ("v2/brexit.jsonl", "twarc-csv/brexit_json_encode_all.csv"),
        ("v2/noflat.jsonl", "twarc-csv/noflat.csv"),
        ("graphql/twscrape_raw_search.json", "scrapers/twscrape_search.jsonl"),
        ("graphql/twscrape_raw_user_tweets.json", "scrapers/twscrape_user_tweets.jsonl"),
    ],
)
def test_collected_posts_agree_across_formats(tmp_path, original, derived):
    graphs = [merged(tmp_path, SAMPLES / name) for name in (original, derived)]
    both = set.intersection(*({id for id, post in graph["Tweet"].items() if post["collected"]} for graph in graphs))
    retweets = {id for id, _ in graphs[0]["RETWEETS"]}

    unwound = {"1380242241986441217", "1380242515543126027"}  # API v2 followed their links further than the table tells

    edited = {row["id"] for row in read(SAMPLES / original)[0]["posts"] if row["version"]}
    quoting_edits = {id for id, to in graphs[0]["QUOTES"] if to in edited}

    def carried(graph):
        # twarc-csv has handles for mentions, and neither derived format keeps a retweet's own cut text and counts.
        found = {
            name: {edge for edge in graph[name] if edge[0] in both}
            for name in ("RETWEETS", "QUOTES", "REPLIES_TO", "TAGGED", "LINKS_TO")
        }
        found["MENTIONS"] = {(id, graph["User"][to]["handle"]) for id, to in graph["MENTIONS"] if id in both}
        found["LINKS_TO"] = {edge for edge in found["LINKS_TO"] if edge[0] not in unwound}
        # twscrape does not tell that a post was edited, and so can't name it by its first id.
        found["QUOTES"] = {(id, None if id in quoting_edits else to) for id, to in found["QUOTES"]}
        found["POSTED"] = {edge for edge in graph["POSTED"] if edge[1] in both}
        for id in both:
            fields = ["created_at", "lang", "source", "retweet_count"] + ["text", "favorite_count"] * (
                id not in retweets
            )
            found[id] = [graph["Tweet"][id][name] for name in fields]
        for author, _ in found["POSTED"]:
            fields = (
                "screen_name",
                "name",
                "description",
                "created_at",
                "followers_count",
                "statuses_count",
                "verified",
            )
            found[author] = [str(graph["User"][author][name]).replace("\r", "") for name in fields]
        return found

    assert len(both) >= 20
    assert carried(graphs[0]) == carried(graphs[1])
