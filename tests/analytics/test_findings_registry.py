"""A new finding is one class and one line in the registry. Everything that loops over the registry then has it."""

from dataclasses import dataclass

import pytest

from analytics.finding import StoredFinding
from analytics.findings import FINDINGS
from cypher.results import ledger
from tests.samples import command, tweet, write_lines


@dataclass(frozen=True)
class Talkers(StoredFinding):
    KIND = STORED_AS = "talkers"
    QUESTION = "Who posts most?"
    COMMAND = ("analytics", "talkers")
    NOT_MADE = "No talkers have been looked for yet."
    PROPERTIES = ("talks",)
    READ_BY = r"\btalks\b"
    QUOTES_POSTS = True

    posts: dict[str, int]
    limit = "Posting much is no fault."

    @property
    def headline(self):
        return f"Account {max(self.posts, key=self.posts.get)} posts most."

    def table_rows(self):
        return [{"account": account, "posts": posts} for account, posts in self.posts.items()]

    @classmethod
    def make(cls, graph, earlier=None):
        sources = ledger.sources(graph, "data", "period")
        rows = graph.read("MATCH (u:User)-[:POSTED]->() RETURN u.id AS id, count(*) AS posts")
        result = cls({row["id"]: row["posts"] for row in rows}, sources=sources)
        with ledger.publishing(graph, result):
            graph.replace_on_users(result.properties, {id: [posts] for id, posts in result.posts.items()})
        return result


@pytest.fixture
def registered():
    FINDINGS.append(Talkers)
    yield
    FINDINGS.remove(Talkers)


def test_a_registered_finding_is_hinted_at_reported_refreshed_and_cleared(registered, graph, tmp_path):
    command("ingest", "load", write_lines(tmp_path / "first", [tweet(1, 1), tweet(2, 1), tweet(3, 2)]))
    assert "analytics talkers" in command("cypher", "run", "MATCH (u:User) WHERE u.talks > 1 RETURN u").stderr

    command("analytics", "report", tmp_path / "report")
    page = (tmp_path / "report" / "report.html").read_text()
    assert (page.count("Account 1 posts most."), page.count("analytics talkers")) == (2, 1)
    command("analytics", "report", tmp_path / "hidden", "--pseudonymise")
    assert "posts most" not in (tmp_path / "hidden" / "report.html").read_text()

    command("ingest", "load", write_lines(tmp_path / "second", [tweet(4, 2), tweet(5, 2)]))
    command("analytics", "refresh", "--only", "talkers")
    assert graph.user_property("talks") == {"1": 2, "2": 3}

    command("ingest", "unload", tmp_path / "second", "--yes")
    assert graph.user_property("talks") == {}
    assert Talkers.latest(graph).to_frame().set_index("account")["posts"].to_dict() == {"1": 2, "2": 1}
