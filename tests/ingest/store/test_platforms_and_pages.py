"""The merge of records from several platforms, and of links that are spelled in several ways."""

import pytest

from cypher.project import Project
from ingest import loader, store
from ingest.readers import platforms
from ingest.undo import history
from tests.samples import command, dump, tweet, wipe, write_lines


@pytest.mark.parametrize("name", ["5", "@ann", "made:ab", "stub:text:ab", "stub:5:retweet", platforms.by_name("rt: A")])
@pytest.mark.parametrize("platform", ["x", "bluesky", "telegram"])
def test_an_id_tells_its_platform(tmp_path, platform, name):
    id = platforms.scoped(platform, name)
    with store.engine(Project(tmp_path)) as (db, _):
        query = "SELECT platform_of($1), platform_of('stub:' || $1 || ':reply'), is_handle($1)"
        told, of_a_stub, is_handle = db.execute(query, [id]).fetchone()
    assert (told, is_handle, platforms.scoped(platform, id)) == (platform, name == "@ann", id)
    assert of_a_stub == platform or name.startswith(("stub", "name"))


def test_a_page_keeps_its_plainest_address_whichever_files_come_and_go(graph, tmp_path):
    texts = ["http://www.news.example/a/ https://bit.ly/abc", "https://news.example/a", "https://www.news.example/a"]
    files = [write_lines(tmp_path / str(n), [tweet(n, n, text)]) for n, text in enumerate(texts, 1)]

    def links():
        return {(link["url"], link.get("domain")) for link in dump(graph)["Url"].values()}

    for file in files:
        loader.load(graph.project, [file])
    assert links() == {("https://news.example/a", "news.example"), ("https://bit.ly/abc", None)}
    assert "user3" in command("cypher", "run", "link_first", "--param", "link=news.example/a/?utm_source=x").stdout
    history.unload(graph.project, history.choose(graph.project, [str(files[1])]))
    assert links() == {("https://www.news.example/a", "news.example"), ("https://bit.ly/abc", None)}
    stepwise = dump(graph)
    wipe(graph)
    loader.load(graph.project, [])
    assert dump(graph) == stepwise


def test_a_load_ends_with_what_it_understood_and_many_files_share_a_line(graph, tmp_path):
    (tmp_path / "in").mkdir()
    posts = [tweet(n, n % 4, "see https://a.example" if n < 3 else "hi", day=1 + n % 2) for n in range(38)]
    posts += [tweet(50, 1, retweeted_status=posts[5]), tweet(51, 1, in_reply_to_status_id_str="5")]
    for post in posts:
        write_lines(tmp_path / "in" / post["id_str"], [post, {"limit": {"track": 1}}, {"user": 1}])
    for options in (["--dry-run"], []):
        lines = command("ingest", "load", tmp_path / "in", *options).stdout.splitlines()
        assert lines[-3:] == [
            "40 posts by 4 authors, from 2024-01-01 12:00:00 to 2024-01-02 12:00:00 (UTC)",
            "  Platform: x",
            "  retweets 2%, replies 2%, quotes 0%, dated 100%, linked 8%",
        ]
        assert len(lines) < 40
    assert "lacks 40 records that were rejected" in command("analytics", "coordination").stderr
