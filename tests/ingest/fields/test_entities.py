import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.fields import entities, values
from ingest.readers import posts
from ingest.records import BadRecord


def post(text, **details):
    return posts.post("1", "2", text, collected=True, **details)[-1]


def test_entities_come_from_text_in_any_script():
    found = post(
        "@Ann, see (https://Example.com/a_(b)). #Straße #ＡＢＣ #हिन्दी #東京 #1 me@mail.example https://example.com/#no"
    )
    assert found.mentions == ["@ann"]
    assert found.hashtags == ["strasse", "abc", "हिन्दी", "東京"]
    assert found.urls == ["https://example.com/a_(b)", "https://example.com#no"]


@pytest.mark.parametrize("end", ["#cu…", "@cu…", "https://example.com/cu…", "#cu… https://twitter.com/i/web/status/1"])
def test_what_an_ellipsis_cuts_is_no_entity(end):
    found = post(f"#whole {end}")
    assert (found.mentions, found.hashtags, found.urls) == ([], ["whole"], [])


def test_what_the_source_lists_before_an_ellipsis_is_whole_except_in_a_retweet():
    listed = entities.Entities([("7", "bo")], ["dose"], [])
    assert post("thanks @bo #dose… https://t.co/aaaaaaaaa4", listed=listed).hashtags == ["dose"]
    assert post("#dose thanks @bo… https://t.co/aaaaaaaaa4", listed=listed).mentions == ["7"]
    assert post("RT @bo: thanks #dose…", listed=listed).hashtags == []


def test_an_ellipsis_in_the_middle_or_after_a_space_cuts_nothing():
    assert post("@ann… we are waiting #now …").mentions == ["@ann"]
    assert post("@ann… we are waiting #now …").hashtags == ["now"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://news.example/a?utm_source=x&id=5&fbclid=1", "https://news.example/a?id=5"),
        ("https://www.youtube.com/watch?v=abc&feature=share", "https://www.youtube.com/watch?v=abc"),
        ("https://shop.example/?s=shoes", "https://shop.example?s=shoes"),
        ("https://twitter.com/a/status/5?s=20", "https://twitter.com/a/status/5"),
        ("http://pbs.twimg.com/media/x.jpg", None),
        ("https://twitter.com/a/status/5/photo/1", None),
        ("https://shop.example/go?click=1", "https://shop.example/go?click=1"),
        ("https://www.nytimes.com/a.html?unlocked_article_code=1.x&smid=url", "https://www.nytimes.com/a.html"),
        ("https://t.co/twitter_link", None),
        ("https://t.co/aB3dE5gH7j", "https://t.co/aB3dE5gH7j"),
        ("", None),
    ],
)
def test_links_lose_their_tracking_and_media_is_no_link(url, expected):
    assert entities.link(url)[0] == expected


def test_only_the_quoted_tweets_permalink_is_dropped():
    found = post("https://twitter.com/a/status/5 https://twitter.com/a/status/6", quote=posts.Target("6"))
    assert found.urls == ["https://twitter.com/a/status/5"]


@given(st.text())
def test_a_hashtag_has_one_form(tag):
    folded = entities.hashtag(tag.replace("#", "").replace("＃", ""))
    assert folded is None or "#" in folded or entities.hashtag(folded) == folded


@given(
    st.lists(st.sampled_from(["http://", "a.b", "/", "?", "&", "=", "#", "@", "…", " ", ")", "utm_x", "é"])).map(
        "".join
    )
)
def test_cleaning_a_link_twice_changes_nothing(text):
    for url in post(text).urls:
        assert entities.link(url)[0] == url


@pytest.mark.parametrize(
    "damaged", ["1.44072E+18", 1.44072e18, "1440716895355764736.0", "x" * 9000, "", None, [1], "a b"]
)
def test_damaged_ids_are_refused(damaged):
    with pytest.raises(BadRecord):
        values.identifier(damaged, "id")


def test_every_spelling_of_a_time_gives_utc():
    spellings = ["Fri Oct 02 02:19:25 +0000 2020", "2020-10-01T22:19:25-04:00", "2020-10-02T02:19:25.000Z"]
    assert {values.moment(spelling, "time") for spelling in spellings} == {1601605165000}
