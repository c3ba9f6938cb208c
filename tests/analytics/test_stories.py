"""Stories: the method on small tables, and then the command, the ledger and the report's section on a graph."""

import json
import random

import pandas as pd
import pytest

from analytics.groups.record import Absence
from analytics.refresh import refresh
from analytics.signs.record import Signs
from analytics.snapshot import Snapshot
from analytics.stories import find_stories
from analytics.stories.describing import AT_EDGE, MATCHED
from analytics.stories.members import members_file
from analytics.stories.method import stories_in
from analytics.stories.record import Stories, Story, Uptake
from analytics.text.phrases import phrase_in
from cypher.project import state
from cypher.query import analyst
from cypher.results import ledger
from cypher.results.records import Settings
from cypher.serialise import from_json, to_json
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import command, report_section, tweet, write_lines

HEADLINE = "Harbour bridge closes after inspectors find cracks in two pillars"
LINK = "https://news.example/bridge"
DAY = 86_400


def found_in(folder, posts, **profiles):
    """Each post is an account's number, a time in seconds, a text, and perhaps a kind and a target."""
    rows = [(f"p{at}", *post, "post", "")[:6] for at, post in enumerate(posts)]
    table = pd.DataFrame(rows, columns=["id", "account", "time", "text", "kind", "target"])
    table.assign(time=table["time"] * 1000, collected=True, promoted=False).to_parquet(folder / "posts")
    words = table.assign(item=table["text"].str.split()).explode("item")[["account", "id", "item"]]
    words = words.astype({"item": "string"})
    tags, links = (words[words["item"].str.startswith(start, na=False)] for start in ("#", "http"))
    uses = pd.concat([tags.assign(kind="hashtag", item=tags["item"].str[1:]), links.assign(kind="link")])
    uses.astype({"kind": "string"}).to_parquet(folder / "uses", index=False)
    names = [f"a{number}" for number in range(table["account"].max() + 1)]
    accounts = {"id": names, "screen_name": names, "name": "Someone", "followers_count": range(len(names))}
    pd.DataFrame(accounts | profiles).to_parquet(folder / "accounts")
    return stories_in(Snapshot(folder, Settings()))[0].stories


def chatter(count=2000):
    """Ten days of unrelated posts, many with the same hashtag and the same opening."""
    draw = random.Random(0)
    return [
        (draw.randrange(400), at * 10 * DAY // count + 1, f"{'good morning #town' * (at % 3 == 0)} {nonsense(draw)}")
        for at in range(count)
    ]


def nonsense(draw):
    return " ".join(f"w{draw.randrange(5000)}" for _ in range(8))


def test_a_link_is_shown_by_its_words_and_a_date_is_no_phrase(tmp_path):
    said = ["Read this", "Read this", "So sad", ""]
    (story,) = found_in(tmp_path, [(at, 1 + at, f"{words} {LINK}") for at, words in enumerate(said)])
    assert (story.kind, story.title, story.links) == ("link", "Read this", [LINK])
    assert phrase_in(["Закрыт с 3 декабря 2024 года", "до 3 декабря 2024", "3 декабря 2024"], "3 декабря") is None


def test_a_headline_with_its_link_and_retweets_is_one_story(tmp_path):
    copies = [(n, 5 * DAY + 1 + n, f"{HEADLINE} {LINK}" + " wow" * (n % 2)) for n in range(12)]
    retweets = [(20 + n, 5 * DAY + 100 + n, "", "retweet", "p3") for n in range(4)]
    comments = [(30, 5 * DAY + 200, f"so that is why I was late {LINK}")]
    (story,) = found_in(tmp_path, copies + retweets + comments + chatter())
    assert (story.kind, story.title, story.links) == ("wording", HEADLINE, [LINK])
    assert (story.accounts, story.posts, story.retweets) == (17, 17, 4)
    assert story.uptake == Uptake(wrote=12, retweeted=4, answered=0, related=1)
    assert (story.first.post, story.first.account, story.first.caveat) == ("p0", "a0", None)
    assert (story.amplifiers[0].id, story.amplifiers[0].drew) == ("a3", 4)


def test_neither_the_author_nor_a_famous_retweeter_amplifies_and_a_channel_collected_late_is_a_caveat(tmp_path):
    copies = [(n, 5 * DAY + 1 + n, HEADLINE) for n in range(3)]
    retweets = [(n, 5 * DAY + 100, "", "retweet", post) for n, post in ((400, "p0"), (4, "p0"), (5, "p1"), (5, "p1"))]
    (story,) = found_in(tmp_path, copies + retweets + chatter())
    assert ([(each.id, each.drew) for each in story.amplifiers], story.first.caveat) == ([("a1", 1)], None)
    late = [(401, 7 * DAY + 3601 * n, "" if n else HEADLINE) for n in range(70)]
    (story,) = found_in(tmp_path, copies + retweets + late + chatter())
    assert story.first.caveat == str(Absence(accounts=1, share=0.03, involved=1))


def test_one_account_repeating_itself_and_everyday_terms_make_none(tmp_path):
    assert found_in(tmp_path, [(7, DAY + 20 * n, f"{HEADLINE} #cracks {LINK}") for n in range(54)] + chatter()) == []


def test_a_burst_begins_with_its_own_first_post_and_not_a_stray_use(tmp_path):
    draw = random.Random(1)
    burst = [
        (n, 6 * DAY + 60 * n, f"{nonsense(draw)} the Great Tarn Flood {nonsense(draw)}" + " #tarn" * (n % 3 == 1))
        for n in range(30)
    ]
    (story,) = found_in(tmp_path, [*burst, (99, 5 * DAY, "a book on the great tarn flood"), *chatter()])
    assert (story.kind, story.title, story.accounts) == ("phrase", "the Great Tarn Flood", 30)
    assert (story.first.post, [post.post for post in story.first.earlier]) == ("p0", ["p30"])
    assert story.who_started.startswith("This collection can't tell") and "@a99" in story.who_started
    assert "#tarn" in story.terms


@pytest.mark.parametrize("start", [0, 30 * DAY])
def test_a_story_under_way_when_collecting_began_or_resumed_says_so(tmp_path, start):
    later = [(n, 30 * DAY + 1700 * n, "again") for n in range(15)]
    earlier = [(account, time // 10, text) for account, time, text in chatter()]
    (story,) = found_in(tmp_path, [(n, start + 1 + 900 * n, HEADLINE) for n in range(4)] + earlier + later)
    assert (story.first.at_edge, story.first.caveat) == (True, AT_EDGE)


def test_copied_replies_are_not_buried_in_the_missing_post_that_they_answer(tmp_path):
    draw = random.Random(2)
    replies = [(n, DAY + 1 + n, HEADLINE if n >= 37 else nonsense(draw), "reply", "gone") for n in range(40)]
    post, wording = found_in(tmp_path, replies + chatter())
    assert (post.kind, post.uptake) == ("post", Uptake(0, 0, 40, 0))
    assert post.first.kind == "reply" and "not collected" in post.first.caveat
    assert (wording.kind, wording.accounts) == ("wording", 3)


@pytest.mark.parametrize(("unit", "when"), [(DAY, "1970-01-06"), (60, "1970-01-06 00:16"), (1, "1970-01-06 00:16:40")])
def test_accounts_whose_times_tie_share_the_first_place(tmp_path, unit, when):
    copies = [(n, 5 * DAY + 1000 + (n >= 10) * (DAY + 61), HEADLINE) for n in range(14)]
    others = [(account, time + 7 * account, text) for account, time, text in chatter()]
    (story,) = found_in(tmp_path, [(account, time // unit * unit, text) for account, time, text in copies + others])
    first = story.first
    assert (first.accounts, first.who, first.when, first.precision) == (10, "one of 10 accounts", when, unit)
    assert {post.account for post in (first, *first.tied)} == {f"a{n}" for n in range(10)}
    assert story.who_started.startswith("This collection can't tell") and not first.at_edge


def test_a_bare_date_ties_with_that_days_exact_times_but_a_post_precedes_its_retweets(tmp_path):
    dated = [(500 + n, n * DAY, f"d{n}") for n in range(9)]
    copies = [(1, 5 * DAY, HEADLINE), (2, 5 * DAY + 7777, HEADLINE), (3, 6 * DAY + 1, HEADLINE)]
    retweets = [(n, 7 * DAY, "", "retweet", "p7") for n in range(10, 14)]
    post, wording = found_in(tmp_path, [*copies, *retweets, (20, 7 * DAY, "news"), *dated, *chatter()])
    assert (wording.first.accounts, wording.first.when) == (2, "1970-01-06")
    assert (post.first.post, post.first.accounts, post.first.caveat) == ("p7", 1, None)


def test_a_phrase_counts_only_the_accounts_that_wrote_all_of_it(tmp_path):
    draw = random.Random(1)
    said = ["Great Tarn flood!" if n % 2 else "tarn flood" for n in range(16)]
    burst = [(n, 6 * DAY + 1 + 61 * n, f"{nonsense(draw)} {words} {nonsense(draw)}") for n, words in enumerate(said)]
    (story,) = found_in(tmp_path, burst + chatter())
    assert (story.title, story.uptake, story.first.post) == ("Great Tarn flood", Uptake(8, 0, 0, 8), "p1")
    assert [post.post for post in story.first.earlier] == ["p0"]


def test_retweets_are_not_copies(tmp_path):
    other = "Ferry fares will double from next spring, says the council"
    retweeted = [(n, DAY + n, HEADLINE) for n in range(3)]
    retweets = [(10 + n, DAY + 10 + n, "", "retweet", f"p{n % 3}") for n in range(30)]
    copied = [(50 + n, 2 * DAY + n, other) for n in range(6)]
    stories = found_in(tmp_path, retweeted + retweets + copied + chatter())
    assert [(story.accounts, story.wrote) for story in stories] == [(33, 3), (6, 6)]
    assert f"“{other}”: 6 accounts" in Stories(1, stories).headline


def test_a_retweet_of_a_missing_post_shows_that_a_copied_text_is_older(tmp_path):
    copies = [(n, 2 * DAY + n, HEADLINE) for n in range(3)]
    (story,) = found_in(tmp_path, [*copies, (9, DAY, f"{HEADLINE} {LINK}", "retweet", "gone"), *chatter()])
    assert [(post.post, post.kind) for post in story.first.earlier] == [("p3", "retweet")]


@pytest.mark.parametrize(
    ("written", "matched"),
    [([(1, DAY)], True), ([(1, DAY), (2, 3 * DAY)], True), ([(1, 3 * DAY)], False), ([(1, DAY), (2, DAY + 9)], False)],
)
def test_retweets_that_carry_only_words_find_their_one_possible_original(tmp_path, written, matched):
    text = f"{HEADLINE}  and {HEADLINE} {LINK}"
    retweets = [(10 + n, 2 * DAY + n, text[:125] + "…", "retweet", "stub:text:1") for n in range(14)]
    (story,) = found_in(tmp_path, [*((*post, text) for post in written), *retweets, *chatter()])
    assert story.title.startswith(HEADLINE)
    assert (story.first.post == "p0", story.first.caveat == MATCHED) == (matched, matched)
    assert story.uptake == Uptake(int(matched), 14, 0, 0)


@pytest.mark.parametrize(("name", "shown"), [("Harbour News", "Harbour News"), ("@mayor", "mayor"), (None, "a0")])
def test_an_account_without_a_handle_is_shown_by_its_name(tmp_path, name, shown):
    copies = [(n, 1 + n, HEADLINE) for n in range(3)]
    (story,) = found_in(tmp_path, copies, screen_name=[None, "b", "c"], name=[name, "B", "C"])
    assert story.first.who == shown
    assert from_json(Story, to_json(story)) == story


def test_retweets_without_any_text_are_enough(tmp_path):
    (story,) = found_in(tmp_path, [(n, n, "", "retweet", "gone") for n in range(3)])
    assert (story.kind, story.title, story.accounts) == ("post", "A missing post", 3)


@pytest.mark.parametrize(
    ("text", "pair", "phrase"),
    [
        ("{0} Count every vote! {0}", "every vote", "Count every vote"),
        ("{0} (-1) Greens gain {0}", "greens gain", "Greens gain"),
        ("{0} Skating rink https://t.me/a opens {0}", "skating rink", "Skating rink … opens"),
        ("{0} for Biden {0} of the and", "for biden", None),
        ("{0} el debate {0} de la que los", "el debate", None),
    ],
)
def test_a_pair_grows_into_a_phrase_that_says_something(text, pair, phrase):
    assert phrase_in([text.format(f"w{n}") for n in range(9)], pair) == phrase


def test_stories_are_stored_filtered_refreshed_and_erased(graph, tmp_path):
    def stories(*options):
        return json.loads(command("analytics", "stories", *options, "--json", "--project", graph.project.path).stdout)

    assert find_stories(graph)["stories"] == []
    hostile = "<script>alert(1)</script> four more words here #alarm"
    copies = [tweet(n, n, f"{HEADLINE} {LINK}", day=10 - n, favorite_count=n) for n in range(1, 6)]
    others = [tweet(10 + n, n, hostile, day=20) for n in (4, 5, 6)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", copies + others)])
    headline, other = stories()["stories"]
    assert (headline["kind"], headline["accounts"], headline["platform_counts"]) == ("wording", 5, {"likes": 15})
    assert [headline["first"][key] for key in ("account", "post", "time")] == ["5", "5", "2024-01-05T12:00:00Z"]
    assert headline["uptake"] == {"wrote": 5, "retweeted": 0, "answered": 0, "related": 0}
    assert "one of 3 accounts" in command("analytics", "stories", other["id"], "--project", graph.project.path).stdout
    assert [post["post"] for post in stories(headline["id"])["posts"]] == list("54321")

    firsts = analyst.run(graph, "link_first", {"link": LINK}).rows
    assert [(row["id"], row["tied"], row["known_to"]) for row in firsts] == [(id, 1, "hour") for id in "54321"]
    firsts = analyst.run(graph, "hashtag_first", {"hashtag": "alarm", "limit": 1}).rows
    assert [row["tied"] for row in firsts] == [3]

    graph.replace_on_users(["cluster"], {"4": [1], "5": [1], "6": [1], "1": [2]})
    chosen = stories("--cluster", 1)["stories"]
    assert [(story["id"], story["matching_accounts"]) for story in chosen] == [(other["id"], 3), (headline["id"], 2)]
    assert chosen[1]["spread"]["clusters"][1] == {"name": 2, "accounts": 1, "first": "2024-01-09T12:00:00Z"}
    assert [story["id"] for story in stories("--since", "2024-01-15")["stories"]] == [other["id"]]
    assert [story["id"] for story in find_stories(graph, words="NEWS.example cracks")["stories"]] == [headline["id"]]
    for words, found in {"hárbour OR alarm": 2, '"bridge closes" -alarm': 1, '"closes bridge"': 0, "harb": 0}.items():
        assert len(find_stories(graph, words=words)["stories"]) == found, words
    assert find_stories(graph, kind="link")["stories"] == []
    (tmp_path / "sides.csv").write_text("user_id,label\n1,left\n2,left\n3,right\n")
    import_labels(graph.project, tmp_path / "sides.csv", "camp")
    (left,) = stories("--side", "left")["stories"]
    assert [(each["name"], each["accounts"]) for each in left["spread"]["sides"]["camp"]] == [("left", 2), ("right", 1)]

    page = report_section(graph, Stories)
    assert "&lt;script&gt;" in page and "<script>" not in page

    Signs.make(graph)
    assert find_stories(graph)["stories"][0]["spread"]["out_of_date"] == []
    graph.write("MATCH (t:Tweet {id: '14'}) SET t.text = 'edited'")
    state.revise(state.DATA_REVISION, graph.project)
    assert ledger.read(graph, Stories).changed == ("data",)
    (change,) = refresh(graph, "stories")
    assert (change.new, change.gone) == ([], [other["id"]])
    assert find_stories(graph)["stories"][0]["spread"]["out_of_date"] == ["the signs"]

    command("ingest", "forget", "5", "--yes", "--project", graph.project.path)
    assert ledger.read(graph, Stories).stories == [] and not members_file(graph.project).exists()
    assert find_stories(graph)["stories"][0]["first"]["account"] == "4"
