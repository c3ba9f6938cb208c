"""What a pseudonymised report leaves out. test_findings.py tries to join one to the named report."""

from analytics.clusters import find_clusters
from analytics.report import write_report
from ingest import loader
from tests.samples import tweet, user, write_lines


def test_only_what_many_in_a_large_group_use_is_shown(graph, tmp_path):
    """Account 100 has a site, which all its camp retweet, and each links to once. The other camp is small."""
    loader.load(graph.project, [write_lines(tmp_path / "few", [user(100), user(101)])])
    _, *tables, _ = write_report(graph, tmp_path / "of two", pseudonymise=True)
    assert [len(path.read_text().splitlines()) for path in tables] == [1] * 5

    own = [tweet(n, 100, f"https://own.example/{n} #ownslogan") for n in range(1, 41)]
    posts = list(own)
    for n in range(101, 160):
        posts.append(tweet(n, n, "https://own.example/1 #ownslogan https://common.example/1 #commoncause"))
        posts += [tweet(10 * n + k, n, own[k]["text"], retweeted_status=own[k]) for k in range(5)]
    posts += [tweet(n, n, "@user200 https://small.example/1 #smallcircle") for n in range(200, 215)]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    find_clusters(graph, relations=["retweet", "mention"])
    named, hidden = (
        " ".join(path.read_text() for path in write_report(graph, tmp_path / str(hide), hide)) for hide in (False, True)
    )
    things = {"own.example", "ownslogan", "common.example", "commoncause", "small.example", "smallcircle"}
    assert all(thing in named for thing in things)
    assert {thing for thing in things if thing in hidden} == {"common.example", "commoncause"}
