"""Searches, and the named queries that must agree with them."""

import gzip
import json
import random
import re
import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cypher.graph import accounts
from cypher.period import Period
from cypher.query import analyst, console, posts
from cypher.query.expression import Words
from cypher.query.posts import Search
from cypher.text import fold
from ingest import loader
from tests.samples import SHARED, command, needs_real_data, tweet, user, write_lines


def decomposed(text):
    return unicodedata.normalize("NFD", text)


# Any of these searches finds all of these texts, and none of those.
CASES = [
    (["barrett", "BARRETT", "𝐁𝐚𝐫𝐫𝐞𝐭𝐭"], ["Barrett's", "Barrett’s", "Barrettʼs", "𝗕𝗮𝗿𝗿𝗲𝘁𝘁", "ＢＡＲＲＥＴＴ", "#Barrett",
      "Judge.Barrett", "Barrett™", "❤️Barrett", "x.com/barrett-vote"], ["Barretts", "#ConfirmBarrett", "@a_barrett"]),
    (['"Judge Amy\'s"', "“judge amy’s”", "‘judge amy’s’", "« judge amy's »"],
     ["Judge Amy's", "judge\nAmy’s", "Judge: Amy´s"], ["Judge Amy", "Amy's judge", "judge not Amy's"]),
    (['"court packing"', "court-packing"], ["Court packing", "court.packing", "court™ packing", "cöurt packing"],
     ["packing the court", "court 🔥 packing"]),
    (["won"], ["We won!", "won't say who won"], ["won't", "won’t"]),
    (["état", "etat", decomposed("ÉTAT")], ["l'État", "L’état", decomposed("d'état"), "etat\u202f!"], ["états"]),
    (["cœur", "coeur"], ["CŒUR", "coeur"], ["cour"]),
    (["istanbul", "İSTANBUL", "ıstanbul"], ["İstanbul'da", "ISTANBUL", decomposed("İstanbul")], ["istanbullu"]),
    (["ışık", "ISIK"], ["IŞIK", "ışık"], ["işi"]),
    (["straße", "STRASSE"], ["Straße", "STRAẞE", "strasse"], ["strase", "Straßen"]),
    (["office"], ["oﬃce", "ofﬁce"], ["ofce"]),
    (["việt", "viet"], ["VIỆT", decomposed("Việt")], ["vit"]),
    (["οδός", "ΟΔΟΣ"], ["οδός", "ΟΔΟΣ"], ["οδό"]),
    (["мой", decomposed("МОЙ")], ["Мой", decomposed("мой")], ["мои"]),
    (["еще", "ЕЩЁ"], ["ещё", "еще"], ["ещер"]),
    (["محمد", "مُحَمَّد"], ["مُحَمَّدٌ", "محـــمد", "\u200fمحمد،", "ﷴ"], ["محمدي", "مد"]),
    (["اسلام", "إسلام"], ["إسلام", "اسلام", "إﺳﻼﻡ"], ["سلام"]),
    (["کتابی", "كتابي"], ["کتابی", "كتابي", "كتابى"], ["کتاب"]),
    (["میروم", "می\u200cروم"], ["میروم", "می\u200cروم"], ["روم"]),
    (["1401", "۱۴۰۱"], ["۱۴۰۱", "١٤٠١", "1401."], ["14010"]),
    (["שלום", "שָׁלוֹם"], ["שָׁלוֹם", "שלום!"], ["שלומי"]),
    (['צה"ל', "צה״ל"], ['צה"ל', "צה״ל"], ["ל צה"]),
    (["关闭", "「关闭」"], ["大坝关闭了", "dam关闭"], ["闭关", "关于闭幕", "关。闭"]),
    (["iphone"], ["新iPhone手机", "iPhone이"], ["iPhones"]),
    (["ワクチン", "ﾜｸﾁﾝ"], ["コロナワクチン接種", "ﾜｸﾁﾝ"], ["ワクワク"]),
    (["がんばる"], ["今日もがんばるよ", decomposed("がんばる")], ["かんばる"]),
    (["ประชา"], ["รักประชาธิปไตย", "ประชา"], ["ประชุม"]),
    (["한국"], ["한국은", decomposed("한국의")], ["한구"]),
    (["서우"], ["서우"], ["서울"]),
    (["भारत"], ["भारत।", "#भारत"], ["भारती", "भरत"]),
    (["ज़मीन", "जमीन"], ["\u095bमीन", "ज\u093cमीन", "जमीन"], ["जमन"]),
    (["👍", "👍🏽"], ["ok👍🏿", "👍👍"], ["👎"]),
    (["🇺🇸"], ["🇫🇷🇺🇸", "go🇺🇸"], ["🇦🇺🇸🇪"]),
    (["#Vote", "＃vote"], ["#VOTE!", "(#vote)"], ["vote", "#voted", "#vote_now"]),
    (["@gop"], [".@GOP's"], ["gop", "@GOPLeader", "me@gop.example"]),
    (["judge -amy", "-Ámy judge", "judge AND -(amy OR acb)"], ["Judge", "judge amyl"], ["Judge Amy's", "Barrett"]),
    (['judge -"amy coney"', "judge -amy-coney"], ["Judge Amy", "coney amy judge"], ["Judge Amy Coney"]),
    (["vote amy OR acb", "(acb OR amy) vote", "(vote amy) OR (acb vote"], ["vote Amy", "ACB: vote"], ["vote", "acb"]),
    (["-amy", "-amy OR -acb -amy"], ["Barrett"], ["Amy"]),
    (["portland OR", "OR portland", "portland - or", 'portland "OR" )'], ["Portland, OR"], ["Portland", "or"]),
    (["counterrevolutionary"], ["counterrevolutionary's"], ["counterrevolutionaries"]),
]  # fmt: skip


def load(graph, tmp_path, records):
    loader.load(graph.project, [write_lines(tmp_path / "posts", records)])


def found(graph, *conditions, most=10_000, **more):
    return [hit.tweet for hit in posts.find(graph, Search(*conditions, **more), most)]


def test_words_are_found_in_every_spelling_and_script(graph, tmp_path):
    chance = random.Random(1)
    pieces = [*"a é e\u0301 E ß ss İ ı 𝐚 ﬁ fi 1 й и ي ی _".split(), *" " * 8, *".,:'’-/\u00ad\u200c"]
    mixed = ["".join(chance.choices(pieces, k=12)) for _ in range(150)]
    texts = [*(text for _, hits, others in CASES for text in hits + others), *mixed]
    load(graph, tmp_path, [tweet(id, 1, text) for id, text in enumerate(texts, 1)])

    def search(typed):
        return {texts[int(id) - 1] for id in found(graph, typed)}

    for searches, hits, others in CASES:
        for typed in searches:
            assert {text for text in hits + others if Words(typed).are_in(text)} == set(hits), typed
        assert search(searches[-1]) & {*hits, *others} == set(hits), searches

    # The index must lose nothing that reading every text would find.
    def spaced(text):
        return " {} ".format(" ".join(re.findall(r"[\w\u0306]+", fold(text))))

    for text in mixed[:12]:
        phrase = " ".join(spaced(text).split()[-2:])
        assert search(f'"{phrase}"') & {*mixed} == {each for each in mixed if f" {phrase} " in spaced(each)}, phrase
    assert not search('"internationalisation responsibilities assassinations" المسلمين 대한민국 */ \\ OR (')


def test_links_orders_and_named_queries_agree(graph, tmp_path):
    long = tweet(90, 9, "far " * 50 + "dam https://give.example/z")
    load(
        graph,
        tmp_path,
        [
            tweet(1, 1, "dam https://www.give.example/a", day=1, favorite_count=5, retweet_count=1),
            tweet(2, 2, "Dam’s https://secure.give.example/a/b?x=1 #Dam", day=2, favorite_count=70, retweet_count=2),
            tweet(3, 2, "dam https://other.example/?to=https%3A%2F%2Fgive.example%2Fc", day=3),
            tweet(4, 3, "dam https://forgive.example/a https://give.example.net https://bit.ly/a", day=4),
            tweet(5, 4, "RT @user9: far far…", day=5, retweeted_status=long, favorite_count=900),
            tweet(6, 3, "https://give.example/about", day=6),
        ],
    )
    expected = {
        Search("dam"): ["1", "2", "3", "4", "5"],
        Search("dam", retweets=False, embedded=True): ["1", "90", "2", "3", "4"],
        Search(link="WWW.Give.example"): ["1", "2", "3", "5", "6"],
        Search(link="give.example/a/"): ["1", "2"],
        Search(link="bit.ly"): ["4"],
        Search("far -dam"): [],  # the retweet's own text is cut before that word
        Search("-far", link="give.example"): ["1", "2", "3", "6"],
        Search("-dam"): ["6"],
        Search("about OR far"): ["5", "6"],
    }
    assert {search: [hit.tweet for hit in posts.find(graph, search, 9)] for search in expected} == expected
    assert found(graph, "dam", order="favorite_count", most=2) == found(graph, order="retweet_count", most=2)
    assert found(graph, "dam", order="favorite_count", most=2) == ["2", "1"]

    def column(query, name, **parameters):
        return [row[name] for row in analyst.run(graph, query, parameters).rows]

    assert column("search_posts", "tweet", words="DAM") == ["4", "3", "2", "1"]
    assert column("search_posts", "tweet", words="dam", retweets=True, limit=2) == ["5", "4"]
    assert sum(column("domain_sharers", "tweets", domain="https://www.give.example/")) == 5
    assert column("link_first", "tweet", link="give.example/a") == ["1", "2"]
    assert column("hashtag_first", "tweet", hashtag="#DAM") == ["2"]
    assert column("top_posts", "tweet") == ["90", "2", "1"]

    def drawn(query, **parameters):
        answer = console.ask(graph, *analyst.complete(graph, query, parameters), seconds=60)
        return {(answer.nodes[a][1], answer.nodes[b][1], arrow) for (a, b, _), arrow in answer.links.items()}

    assert drawn("amplifiers", account="@USER9") == drawn("sources", account="4") == {("@user4", "@user9", True)}
    assert drawn("MATCH ()-[r:TAGGED]->() RETURN r") == {
        ("Dam’s https://secure.give.example/a/b?x=1 #Dam", "dam", True)
    }


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a", "b", "-", "(", ")", " ", " OR ", " AND ", '"', "!"]), max_size=10))
def test_any_search_is_read_and_skips_the_index_if_it_matches_no_words(pieces):
    words = Words("".join(pieces))
    assert not (words.are_in("") and words.index_query())


def test_until_includes_its_day_in_a_named_query(graph, tmp_path):
    load(graph, tmp_path, [tweet(9, 2), *(tweet(day, 1, "RT", day, retweeted_status=tweet(9, 2)) for day in (1, 2, 3))])

    def days(**period):
        rows = analyst.run(graph, "why_linked", {"account": "x.com/User1", "other": "2"} | period).rows
        return [row["tweet"] for row in rows if row["relation"] == "retweet"]

    assert days(since="2024-01-02", until="2024-01-02") == ["2"]
    assert days(until="2024-01-02T12:00Z") == ["1"]
    assert days() == ["1", "2", "3"]


def test_accounts_are_found_however_their_names_are_typed(graph, tmp_path):
    typed = {
        "Nydia M. Velázquez": ["nydia velazquez", "Velázquez, Nydia", "NYDIA M VELAZQUEZ"],
        "Beto O’Rourke": ["beto o'rourke", "orourke", "O´Rourke", "Beto F. O’Rourke"],
        "Łukasz Strauß": ["lukasz strauss", "https://twitter.com/User3?s=20", "x.com/i/user/3", "@user3", "3"],
        "𝐉𝐨𝐬𝐞 🌹": ["José", "🌹", "https://x.com/user4/status/77"],
        "김서울 (.*)": ["서울", "(.*)"],
    }
    load(graph, tmp_path, [user(id, name=name) for id, name in enumerate(typed, 1)] + [user(60, "user30a", name="x")])
    for name, texts in typed.items():
        for text in texts:
            names = [row["name"] for row in accounts.search(graph, text)]
            assert names == ([name, "x"] if text in ("@user3", "3") else [name]), text
    assert len(accounts.search(graph)) == 6
    assert not accounts.search(graph, "x.com/user") and not accounts.search(graph, "nydia orourke")


def test_a_search_reads_on_until_it_has_enough(graph, tmp_path):
    load(graph, tmp_path, [tweet(id, 1, "мир да" if id % 100 else "да мир", day=1 + id // 100) for id in range(1, 401)])
    assert found(graph, '"да мир"', order="oldest", most=3) == ["100", "200", "300"]


def test_an_empty_answer_says_what_is_missing(graph, tmp_path):
    def said(query, **parameters):
        return " ".join(reason.cause[0] for reason in analyst.run(graph, query, parameters).missing)

    assert said("top_hashtags") == "Nothing is loaded yet."
    load(graph, tmp_path, [tweet(1, 1, "#dam https://give.example/a"), tweet(2, 2)])
    told = command("cypher", "run", "neighbours", "--param", "account=@User1").stderr
    assert "have not been built yet. Run `cypher project`." in told
    assert "relations between accounts" in said("bridges") and "No clusters" in said("bridges")
    assert said("ring_pairs") == "No rings have been looked for yet."
    assert said("doubtful_labels", task="age") == "No model has predicted the task age yet."
    assert said("amplifiers", account="1") == "The collection has no retweets or quotes."
    assert "No post has a value for retweet_count." in said("top_posts")
    assert said("creation_bursts") == "No account has a value for created_at."
    assert said("hashtag_first", hashtag="#Dyke") == "No hashtag has the tag 'dyke'."
    assert said("domain_sharers", domain="take.example") == "No post links there."
    assert said("search_posts", words="weir") == "No post holds these words."
    assert said("MATCH (u:User {id: '7'}) RETURN u") == "No account has the id '7'."
    assert said("MATCH (u:Users) RETURN u") == "The collection has no Users nodes."
    assert "none of it matches" in said("timeline", account="1", limit=0)
    assert said("timeline", account="1") == ""


def test_an_error_quotes_only_what_was_typed(graph):
    told = command("cypher", "run", "RETURN nothing", check=False).stderr
    assert '(line 1, column 8)\n"RETURN nothing"\n        ^' in told and "EXPLAIN" not in told


@needs_real_data
@pytest.mark.slow
def test_the_counts_on_congress_are_those_in_its_files(graph):
    # The files' days are Washington's, and a search's are UTC.
    files = [SHARED / "data" / "congress" / "tweets" / f"2020-10-{day}.json.gz" for day in range(11, 16)]
    own_words = {
        record["id"]: record["text"].split(" QT @")[0]
        for file in files
        for record in json.loads(gzip.decompress(file.read_bytes()))
        if 12 <= datetime.fromisoformat(record["time"]).astimezone(UTC).day <= 15
    }
    loader.load(graph.project, files)
    for conditions, pattern, count in (
        ({"words": '"Judge Barrett\'s"'}, r"\bjudge barrett['’]s\b", 148),
        ({"words": '"Judge Barrett’s"'}, r"\bjudge barrett['’]s\b", 148),
        ({"words": "barrett"}, r"\bbarrett\b", 1528),
        ({"words": "“court packing”"}, r"\bcourt\W+packing\b", 44),
        ({"link": "actblue.com"}, r"://([\w.-]+\.)?actblue\.com", 115),
    ):
        expected = {id for id, text in own_words.items() if re.search(pattern, text, re.IGNORECASE)}
        assert set(found(graph, period=Period.of("2020-10-12", "2020-10-15"), **conditions)) == expected
        assert len(expected) == count
