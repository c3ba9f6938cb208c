import pytest

from cypher.account_links import linked_account

PROFILES = {
    "https://twitter.com/Jack?s=20": ["@jack"],
    "x.com/jack/with_replies": ["@jack"],
    "http://twitter.com/#!/jack": ["@jack"],
    "https://mobile.twitter.com/i/user/12": ["12"],
    "https://twitter.com/intent/user?user_id=12": ["12"],
    "https://bsky.app/profile/did:plc:abc": ["did:plc:abc"],
    "https://bsky.app/profile/Ann.bsky.social/": ["@ann.bsky.social"],
    "https://a.example/@Ann": ["mastodon:a.example/ann", "mastodon:@ann@a.example"],
    "https://a.example/users/ann": ["mastodon:a.example/ann", "mastodon:@ann@a.example"],
    "https://b.example/@ann@a.example": ["mastodon:a.example/ann", "mastodon:@ann@a.example"],
    "https://t.me/s/News": ["telegram:@news"],
    "t.me/c/34": ["telegram:channel34"],
    "https://old.reddit.com/user/An-n/comments/": ["reddit:an-n", "reddit:@an-n"],
    "https://www.tiktok.com/@an.n?lang=en": ["tiktok:@an.n"],
    "https://www.instagram.com/an.n/": ["instagram:@an.n"],
    "https://www.threads.net/@ann": ["threads:@ann"],
    "https://www.facebook.com/profile.php?id=56": ["facebook:56"],
    "https://www.youtube.com/channel/UCa-B": ["youtube:UCa-B"],
}


@pytest.mark.parametrize("url", PROFILES)
def test_a_profile_link_gives_the_ids_that_the_account_may_have(url):
    found = linked_account(url)
    assert (found.names, found.is_profile) == (PROFILES[url], True)


@pytest.mark.parametrize(
    "url", ["x.com/ann/status/20", "bsky.app/profile/ann.example/post/3k", "t.me/ann/5", "https://a.example/@ann/20"]
)
def test_a_link_to_a_post_gives_its_author_and_is_no_profile(url):
    found = linked_account(url)
    assert found.handle.startswith("ann") and not found.is_profile


@pytest.mark.parametrize(
    "text",
    "ann @ann ann.bsky.social mastodon:a.example/ann x.com x.com/i/status/20 x.com/search?q=ann t.me/joinchat/abc "
    "https://reddit.com/r/news https://youtu.be/abc https://a.example/news instagram.com/p/abc lists/ann.txt".split(),
)
def test_other_text_names_no_account(text):
    assert linked_account(text) is None
