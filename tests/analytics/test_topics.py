"""Topics: the method on small invented tables, and then the command, the edits and the graph."""

import json
import random
import re

import numpy as np
import pandas as pd
import pytest

from analytics.snapshot import Snapshot
from analytics.topics.edits import Edits
from analytics.topics.method import topics_in
from analytics.topics.reading import topic_posts
from analytics.topics.record import Topics
from cypher.results.records import Settings
from tests.samples import command, report_section, tweet, write_lines

DAY = 86_400
BRIDGE = [
    "The Harbour Bridge is closed after inspectors found cracks",
    "cracks in the Harbour Bridge, so I am late",
    "Inspectors say the Harbour Bridge stays closed",
    "Who knew of the cracks? #HarbourBridge",
    "Ferries are packed with the Harbour Bridge closed",
    "Harbour Bridge cracks: the inspectors warned twice",
]
STRIKE = [
    "Nurses strike at Mercy Hospital over wages",
    "I back the nurses strike, their wages are a joke",
    "The nurses strike empties wards at Mercy Hospital",
    "Wages talks fail and the nurses strike goes on",
    "Mercy Hospital cancels surgery as nurses strike",
]


def found_in(folder, posts, embed=None):
    """Each post is an account's number, a time in seconds or None, a text, and perhaps a kind and a target."""
    rows = [(f"p{at}", *post, "post", "")[:6] for at, post in enumerate(posts)]
    table = pd.DataFrame(rows, columns=["id", "account", "time", "text", "kind", "target"])
    table = table.astype({"id": str, "account": "int32", "time": "Int64", "text": str, "kind": str, "target": str})
    table.assign(time=table["time"] * 1000, collected=True, known=True, promoted=False).to_parquet(folder / "posts")
    names = [f"a{number}" for number in range(max((post[0] for post in posts), default=0) + 1)]
    pd.DataFrame({"id": names, "screen_name": names, "name": "Someone"}).to_parquet(folder / "accounts")
    found, members = topics_in(Snapshot(folder, Settings()), Edits(), embed)
    texts = members["post"].map(table.set_index("id")["text"])
    return [(topic, set(texts[members["rank"] == topic.rank])) for topic in found.topics]


def chatter(count=600):
    """Ten days of unrelated posts."""
    draw = random.Random(0)
    return [
        (100 + draw.randrange(300), at * 10 * DAY // count + 1, " ".join(f"w{draw.randrange(3000)}" for _ in range(8)))
        for at in range(count)
    ]


def told(texts, account, start, gap=601):
    return [(account + at, start and start + at * gap, text) for at, text in enumerate(texts)]


@pytest.mark.parametrize("start", [2 * DAY, None])
def test_posts_on_one_event_are_one_topic_however_they_are_worded_and_the_rest_have_none(tmp_path, start):
    posts = [*told(BRIDGE, 0, start), *told(STRIKE, 10, start and 3 * start), *chatter()]
    (bridge, bridge_texts), (strike, strike_texts) = found_in(tmp_path, posts)
    assert (bridge_texts, strike_texts) == (set(BRIDGE), set(STRIKE))
    assert bridge.title.startswith("Harbour Bridge") and strike.title.lower().startswith("nurses strike")
    assert [each.account for each in bridge.first] == ([f"a{at}" for at in range(6)] if start else [])


def test_a_viral_post_is_one_topic_whose_retweeters_did_not_write_it(tmp_path):
    text = "My cat opened the fridge and stole a whole salmon"
    posts = [(0, DAY + 1, f"{text} https://t.co/a1"), (1, 2 * DAY + 1, f"RT @a0: {text} &lt;3")]
    posts += [(2 + at, DAY + 7 + at, text, "retweet", "p0") for at in range(8)]
    ((topic, _),) = found_in(tmp_path, posts + chatter())
    assert (topic.title, topic.accounts, topic.writers, topic.retweets) == (text, 10, 2, 8)
    assert [each.account for each in topic.first] == ["a0", "a1"]


def test_first_reports_are_tied_where_the_times_are_too_coarse(tmp_path):
    times = [DAY, DAY, 2 * DAY, 3 * DAY, 3 * DAY, 3 * DAY]
    posts = [(at, time, text) for at, (time, text) in enumerate(zip(times, BRIDGE, strict=True))]
    ((topic, _),) = found_in(tmp_path, posts + [(who, time - time % DAY, text) for who, time, text in chatter()])
    assert [(each.place, each.tied) for each in topic.first] == [(1, 2), (1, 2), (3, 1), (4, 3), (4, 3), (4, 3)]
    assert (topic.first[0].when, topic.span) == ("1970-01-02", "1970-01-02 to 1970-01-04")


def test_a_post_at_a_topics_edge_is_no_first_report(tmp_path):
    edge = "Inspectors found cracks, closed it"
    ((topic, texts),) = found_in(
        tmp_path, told([edge, *BRIDGE, *(f"{text} again" for text in BRIDGE)], 0, DAY) + chatter()
    )
    assert edge in texts and (topic.first[0].account, topic.earlier) == ("a1", 1)


def test_a_post_from_long_before_is_a_first_report_only_if_it_says_the_same(tmp_path):
    early = [
        (30, DAY + 1, "Harbour Bridge fireworks tonight, with a picnic, kites, jugglers, pancakes and music"),
        (31, 2 * DAY + 1, BRIDGE[0]),
    ]
    ((topic, _),) = found_in(tmp_path, early + told(BRIDGE * 2, 0, 8 * DAY) + chatter())
    assert (topic.posts, topic.first[0].account, topic.earlier) == (14, "a31", 1)


def test_footers_dates_markup_codes_and_feeds_make_no_topic_or_title(tmp_path):
    footer = "\n\n[Subscribe to our channel](https://t.me/join) | **Send news tips**"
    posts = [(at % 6, time, f"{text}{footer}") for at, (_, time, text) in enumerate(chatter(180))]
    posts += [
        (who, time, f"Tuesday 3 December :joy_cat: [哈哈] <U+1F602> {text}") for who, time, text in chatter()[180:]
    ]
    posts += [(9, at * 9000 + 5, f"{'Gusty ' * (at % 3)}wind {at} mph, humidity rising w{at}") for at in range(90)]
    posts += told([f"**{text}** on 3 December{footer}" for text in BRIDGE], 0, 2 * DAY)
    ((topic, _),) = found_in(tmp_path, posts)
    assert topic.posts == len(BRIDGE)
    assert not re.search(r"(?i)subscribe|tips|december|\*", " ".join([topic.title, *topic.terms]))


@pytest.mark.parametrize(
    ("texts", "words"),
    ids=["chinese", "japanese"],
    argvalues=[
        (
            "韩国总统宣布紧急戒严 韩国深夜紧急戒严，民众抗议 "
            "国会要求韩国总统解除紧急戒严 紧急戒严震惊韩国民众 专家分析韩国紧急戒严原因",
            "韩国|总统|紧急|戒严|民众",
        ),
        (
            "能登半島で大きな地震、津波警報です 津波警報が出た、能登半島の人は逃げて "
            "能登半島の地震で津波警報、東京も 地震こわい、能登半島に津波警報、心配 能登半島は津波警報が続く、停電も",
            "能登半島|津波警報|地震|の|で",
        ),
    ],
)
def test_chinese_and_japanese_terms_are_whole_words(tmp_path, texts, words):
    ((topic, found),) = found_in(tmp_path, told(texts.split(), 0, DAY) + chatter())
    assert found == set(texts.split()) and topic.terms
    assert all(re.fullmatch(f"({words})+", phrase) for phrase in (*topic.title.split(", "), *topic.terms)), topic.terms


def test_an_encoder_joins_a_translation_and_no_other_topic(tmp_path):
    russian = [
        f"Портовый мост закрыт: {end}" for end in ("трещины в опорах", "нашли трещины", "пробки", "трещины растут")
    ]
    russian += ["Инспекторы закрыли портовый мост", "Трещины: портовый мост не откроют"]
    lone = "Puente cerrado durante meses según ingenieros"

    def embed(texts):
        return np.array(
            [[bool(re.search("(?i)bridge|мост|puente", text)), "urses" in text, "w1" in text, 0.1] for text in texts]
        )

    posts = [*told([*BRIDGE, *russian, lone], 0, DAY), *told(STRIKE, 20, 5 * DAY), *chatter()]
    assert len(found_in(tmp_path, posts)) == 3
    assert [texts for _, texts in found_in(tmp_path, posts, embed)] == [{*BRIDGE, *russian, lone}, set(STRIKE)]


@pytest.mark.parametrize("texts", [[], [""], ["the and of"] * 9, ["https://t.co/a 😀"] * 9])
def test_a_collection_without_words_has_no_topics(tmp_path, texts):
    assert found_in(tmp_path, told(texts, 0, DAY)) == []


def test_topics_are_edited_queried_reported_kept_through_new_data_and_erased(graph, tmp_path):
    def topics(*options):
        return json.loads(command("analytics", "topics", *options, "--json").stdout)

    def in_graph():
        query = "MATCH (t:Tweet)-[:PART_OF]->(n:Topic) RETURN n.title AS title, count(t) AS posts"
        return {row["title"]: row["posts"] for row in graph.read(query)}

    others = [tweet(1000 + at, account, text) for at, (account, _, text) in enumerate(chatter(80))]
    first = [tweet(at, at, text, day=at) for at, text in enumerate([*BRIDGE, *STRIKE], 1)]
    shared = [tweet(50 + at, 50 + at, "RT", day=20, retweeted_status=first[0]) for at in range(3)]
    command("ingest", "load", write_lines(tmp_path / "first", first + shared + others))
    graph.write("CREATE (:Topic {title: 'My own node'})")
    bridge, strike = topics()["topics"]
    assert (bridge["accounts"], bridge["writers"], bridge["retweets"]) == (9, 6, 3)
    assert in_graph() == {bridge["title"]: 9, strike["title"]: 5}
    assert topic_posts(graph).groupby("topic").size().to_dict() == {bridge["id"]: 9, strike["id"]: 5}

    command("analytics", "stories")
    (story,) = topics(bridge["id"])["topic"]["stories"]
    query = "MATCH (t:Tweet)-[:PART_OF]->(s:Story)-[:PART_OF]->(n:Topic) RETURN s.id AS s, n.id AS n, count(t) AS posts"
    assert graph.read(query) == [{"s": story["id"], "n": bridge["id"], "posts": 4}]
    assert "@user1" in command("analytics", "topics", bridge["id"]).stdout

    topics(bridge["id"], "--rename", "<b>The bridge</b>")
    topics(strike["id"], "--hide")
    command(
        "ingest", "load", write_lines(tmp_path / "more", [tweet(70, 70, "Harbour Bridge closed for months", day=25)])
    )
    listed = topics("--define", "Pay=wages -joke")["topics"]
    assert [(each["title"], each["posts"]) for each in listed] == [("<b>The bridge</b>", 10), ("Pay", 2)]
    page = report_section(graph, Topics)
    assert "&lt;b&gt;The bridge" in page and strike["id"] not in page

    merged = topics(listed[0]["id"], "--merge", listed[1]["id"])["topic"]
    assert (in_graph()["<b>The bridge</b>"], len(in_graph()), merged["merged"]) == (12, 2, 2)
    assert [each["posts"] for each in topics(merged["id"], "--reset", "--hidden")["topics"]] == [10, 5, 2]
    assert [each["posts"] for each in topics("--until", "2024-01-07")["topics"]] == [6, 1]
    assert sorted(in_graph().values()) == [1, 6]
    assert graph.read("MATCH (n:Topic {title: 'My own node'}) RETURN count(n) AS count") == [{"count": 1}]

    topics(bridge["id"], "--rename", "Told by @user1")
    command("ingest", "forget", "1", "--yes")
    assert graph.read("MATCH (n:Found) RETURN n") == []
    files = [path for path in graph.project.path.rglob("*") if path.is_file()]
    assert not [path for path in files if re.search(b"Told by|is closed after", path.read_bytes())]
    assert [(each["posts"], each["renamed"]) for each in topics("--hidden")["topics"]] == [
        (6, False),
        (5, False),
        (2, False),
    ]
