import pytest
from hypothesis import given
from hypothesis import strategies as st

from cypher import links

# The addresses on a line are one page, and each line is another.
PAGES = """
youtu.be/Ab_1?si=x&t=9 https://m.youtube.com/watch?v=Ab_1&feature=share https://www.youtube.com/shorts/Ab_1
https://youtu.be/ab_1
https://twitter.com/Ann/status/5?s=20 https://x.com/i/web/status/5 http://mobile.twitter.com/old_name/statuses/5/
https://x.com/Ann https://twitter.com/ann?lang=en
http://www.news.example:80/a/b/ https://NEWS.example:443/a/b https://news.example./a/%62#:~:text=some%20words
https://news.example:8443/a/b
https://news.example/a%2Fb https://news.example/a%2fb
https://news.example/a/B
https://news.example/café?q=a+b&id=1 https://news.example/caf%c3%a9?id=1&q=a%20b&utm_source=x
https://news.example/go?click=1
https://news.example/go?click=2
https://news.example/go?r=1
https://news.example/#/one
https://news.example/#/two
https://bücher.example https://xn--bcher-kva.example/
https://www.tiktok.com/@ann/video/7?_r=1&_t=8x https://www.tiktok.com/@ann/video/7?is_from_webapp=1&sender_device=pc
https://ann.substack.com/p/one?r=2x https://open.substack.com/pub/ann/p/one?r=9y&showWelcomeOnShare=true
https://news.example/p/view-article?post_id=1
https://news.example/p/view-article?post_id=2
https://go.microsoft.com/fwlink/?LinkId=1
https://go.microsoft.com/fwlink/?LinkId=2
https://www.cbsnews.com/a?ftag=CNM&linkId=1 https://cbsnews.com/a
https://t.me/MarshNews/12 https://t.me/s/marshnews/12?single telegram.me/marshnews/12
https://t.me/marshnews/12?comment=3
https://t.me/+Ab_1
https://t.me/+ab_1
https://t.me/joinchat/Ab_1
https://t.me/joinchat/ab_1
https://m.facebook.com/story.php?story_fbid=1&id=2&sfnsn=mo https://www.facebook.com/story.php?id=2&story_fbid=1&mibextid=Z
https://facebook.com/story.php?story_fbid=3&id=2&__cft__[0]=AZ https://facebook.com/story.php?story_fbid=3&id=2
https://www.nytimes.com/2024/a.html?unlocked_article_code=1.x&smid=url-share https://nytimes.com/2024/a.html
https://www.theguardian.com/a?CMP=share_btn_url https://theguardian.com/a
https://www.bbc.co.uk/news/1?at_medium=social&at_link_id=9&ns_mchannel=social https://www.bbc.com/news/1
https://m.me/ann
https://en.m.wikipedia.org/wiki/A_(b) https://en.wikipedia.org/wiki/A_%28b%29
""".strip().splitlines()


@pytest.mark.parametrize("line", PAGES)
def test_the_addresses_of_a_page_meet(line):
    assert len(set(map(links.page, line.split()))) == 1


def test_other_pages_stay_apart():
    assert len({links.page(line.split()[0]) for line in PAGES}) == len(PAGES)
    assert links.page("https://m.me/ann") == "m.me/ann"


@given(
    st.lists(st.sampled_from([*"/?&=#%:.+é ", "%2F", "%e9", "utm_x", "www.", "youtu.be", "x.com", ":~:"])).map("".join)
)
def test_an_address_without_its_tracking_leads_to_the_same_page(rest):
    if address := links.parse(url := f"https://a.example{rest}"):
        assert links.page(str(address)).strip() == links.page(url).strip()
