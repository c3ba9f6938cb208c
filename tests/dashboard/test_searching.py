"""The Posts and Cypher pages: what is on screen is what ran, and the address holds it."""

import csv
import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ingest import loader
from tests.samples import tweet, write_lines

FIRST = 1316070520056549001
WORDS = ("Judge Barrett's vote", "Judge Barrett’s vote")


@pytest.fixture(scope="module")
def address(app, served, tmp_path_factory):
    folder = tmp_path_factory.mktemp("searching")
    # Two slices of a few minutes, a week apart.
    posts = [
        tweet(FIRST + n, 1 + n % 3, WORDS[n % 2] if n < 30 else "#dam", favorite_count=n)
        | {"created_at": f"2024-03-0{1 + n % 2 * 7}T10:{n // 10:02}:{n % 10:02}Z"}
        for n in range(60)
    ]
    loader.load(served.project, [write_lines(folder / "posts.jsonl", posts)])
    return app[0]


def enter(tab, label, text):
    box = tab.main.get_by_role("textbox", name=label)
    box.fill(text)
    box.blur()
    return tab


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_search_is_counted_sorted_downloaded_and_gone_back_to(new_tab):
    tab = new_tab().open("posts?order=likes", "60 posts by 3 accounts").shows("Posts per minute")
    enter(tab, "Words", "“judge barrett's”").shows("30 posts by 3 accounts")
    expect(tab.main.locator(".post").first).to_contain_text("29 likes")
    assert [row["tweet"] for row in rows_of(tab.download("Download"))] == [str(FIRST + n) for n in range(29, -1, -1)]
    enter(tab, "Hashtag", "#Dam").shows("No post matches. Some posts match without the words.")
    tab.page.go_back()
    tab.shows("30 posts")
    expect(tab.main.get_by_role("textbox", name="Hashtag")).to_have_value("")

    tab.open("posts?words=vote&from=2024-03-09&to=2024-03-01", "must not come after")
    expect(tab.main).not_to_contain_text("--since")
    expect(tab.main.get_by_role("textbox", name="Words")).to_have_value("vote")


def test_rows_and_errors_show_only_under_their_own_query(new_tab):
    tab = new_tab().open("cypher?question=neighbours", "Its Cypher")
    enter(tab, "Account", "@nobody").press("Run").shows("No loaded account has the id or handle @nobody")
    enter(tab, "Account", "@USER1")
    expect(tab.main).not_to_contain_text("No loaded account")
    tab.press("Run").shows("have not been built yet").shows("Build the relations")

    tab.open("cypher", "Its Cypher").press("Run").shows("1 row")
    assert rows_of(tab.download("Download")) == [{"hashtag": "dam", "accounts": "3", "tweets": "30"}]
    tab.choose("Console").shows("Parameters, as JSON")
    expect(tab.main).not_to_contain_text("1 row")
    tab.main.get_by_label("Query, which may only read").fill("RETURN nothing")
    tab.press("Run").shows("(line 1, column 8)")
    expect(tab.main).not_to_contain_text("EXPLAIN")
    tab.main.get_by_label("Query, which may only read").fill("UNWIND [1, 2] AS n RETURN n")
    tab.press("Run").shows("2 rows")
    tab.page.reload()
    tab.shows("2 rows")

    pairs = "MATCH (source:User {id: '1'}), (target:User {id: '2'}) RETURN source, target"
    tab.main.get_by_label("Query, which may only read").fill(pairs)
    enter(tab.press("Run").shows("Save as a relation"), "Name of the relation", "picked").press("Save")
    tab.shows("picked has 1 edge").open("account?id=1&with=2", "Relation: picked")


class SlowConnection:
    """Holds back the server's messages from the first one of a kind, until they are released."""

    def __init__(self, page):
        self.page, self.kind, self.held = page, None, []
        page.route_web_socket(re.compile("_stcore/stream"), self.connect)

    def connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self.receive)

    def receive(self, message):
        parsed = ForwardMsg.FromString(message)
        # The ends of fragments' runs have another status.
        if self.held or (parsed.WhichOneof("type") == self.kind and not parsed.script_finished):
            self.held.append(message)
        else:
            self.socket.send(message)

    @contextmanager
    def holding(self, kind, cause):
        self.kind = kind
        cause()
        while not self.held:
            self.page.wait_for_timeout(20)
        yield
        self.kind = None
        while self.held:  # more arrive meanwhile, and must keep their order
            self.socket.send(self.held[0])
            del self.held[0]


@pytest.mark.parametrize("late", ["script_finished", "page_info_changed"])
def test_a_search_does_not_come_back_after_a_link(new_tab, late):
    tab = new_tab()
    connection = SlowConnection(tab.page)
    link = tab.open("account", "@user1").main.get_by_role("link", name="@user1")
    if late == "script_finished":  # the user acts before the account's page is complete
        enter(tab, "Search", "user1").shows("1 account found")
        with connection.holding(late, link.click):
            tab.sidebar.get_by_role("textbox", name="Your name").fill("Ann")
            tab.page.keyboard.press("Enter")
        tab.page.wait_for_function("() => sessionStorage.getItem('flocklens-name') == 'Ann'")
    else:  # the search's address arrives after the link's
        with connection.holding(late, lambda: enter(tab, "Search", "user1")):
            link.click()
        tab.shows("Posting rhythm").sign("Ann")
    tab.shows("Account")
    assert tab.page.url.endswith("/account?id=1")
    assert "Posting rhythm" in tab.main.inner_text()
