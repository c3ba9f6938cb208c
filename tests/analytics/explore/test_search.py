from analytics.explore import atlas, search, volume
from cypher.graph import accounts
from cypher.period import Period
from cypher.query.posts import Search
from ingest import loader
from tests.samples import tweet, user, write_lines


def test_posts_are_found_by_each_condition_and_by_all_together(graph, tmp_path):
    first = tweet(1, 1, "Close the dam #Straße https://www.News.example/story?id=4&utm_source=x", day=1)
    posts = [
        first,
        tweet(2, 2, "the close dam: AND (more) https://news.example/other", day=3),
        tweet(3, 2, "RT @user1: Close the dam", day=4, retweeted_status=first),
        tweet(4, 3, "大坝关闭 dam") | {"created_at": None},
    ]
    loader.load(graph.project, [write_lines(tmp_path / "posts", posts)])
    expected = {
        Search(words="DAM close"): "123",
        Search(words='"close the"', retweets=False): "1",
        Search(words="AND (more"): "2",
        Search(words="关闭"): "4",
        Search(words='" \\'): "",
        Search(hashtag=" #STRASSE"): "13",
        Search(link="news.example"): "123",
        Search(link="http://news.example/story?id=4&fbclid=1"): "13",
        Search(period=Period.of("2024-01-02", "2024-01-03")): "2",
        Search("dam", "straße", "news.example", Period.of("2024-01-02")): "3",
    }
    assert {wanted: "".join(search.find(graph, wanted).tweets) for wanted in expected} == expected
    found = search.find(graph, Search(words="dam"))
    assert (found.accounts, found.cut) == ({"2": 2, "1": 1, "3": 1}, False)
    assert search.find(graph, Search(words="dam", order="newest")).tweets == list("3214")
    assert volume.gaps(found.days) == [("2024-01-02", "2024-01-02", 1)]
    assert search.find(graph, Search(words="dam"), most=3).cut


def test_a_thinned_map_keeps_rare_values_and_hubs_are_bounded(graph, tmp_path):
    (tmp_path / "follows.csv").write_text("follower,followee\n" + "".join(f"{n},100\n" for n in range(1, 100)))
    loader.load(graph.project, [write_lines(tmp_path / "users", [user(100)]), tmp_path / "follows.csv"])
    graph.set_on_users(
        {str(n): {"cluster": 1, "map_x": n, "map_y": n, "ring": 1 if n < 4 else None} for n in range(1, 101)}
    )
    found = atlas.points(graph, "ring", most=10)
    assert (len(found.points), found.accounts, found.favoured, found.points["value"].count()) == (10, 100, 3, 3)
    assert atlas.points(graph, "cluster", most=10).favoured == 0
    assert sorted(atlas.ties(graph, ["1", "2", "100"], ["friend"])) == [["1", "100"], ["2", "100"]]
    assert accounts.degrees(graph, "100") == {"Followed by": 99}
    assert len(accounts.neighbours(graph, "100", "Followed by", limit=5)) == 5
    assert accounts.neighbours(graph, "100", "Follows") == []
