"""Whatever a file holds appears as typed on every page, and makes the browser do nothing."""

import csv
from urllib.parse import urlencode

import pytest

from analytics.clusters import find_clusters
from analytics.coordination import find_rings
from analytics.signs.method import make_signs
from analytics.stories.method import make_stories
from analytics.studies.on_graph import study_on_graph
from analytics.topics import editing, edits
from analytics.topics.method import make_topics
from analytics.training.predictions import train_on_graph
from cypher.labels import tasks
from cypher.output import spreadsheet
from ingest import loader
from ingest.label_files import import_labels
from tests.samples import tweet, user, write_lines

TRAP = "http://trap.invalid/"
HOSTILE = f'=1+1 <img src="{TRAP}a" onerror=alert(1)><script>alert(2)</script> '
HOSTILE += f"![x]({TRAP}b) [y](javascript:alert(3)) $x$ :red[z]"
TAG = f"<img/src={TRAP}c>![x]({TRAP}d)"
LINK = f"javascript:alert(4)//.<img/src={TRAP}e>"
CLASS = f"![x]({TRAP}f) <b>class</b>"
SITE = "<b>site.invalid"


@pytest.fixture(scope="module")
def graph(served, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    people = [
        user(n, f"{HOSTILE}{n}", name=HOSTILE, description=HOSTILE, location=HOSTILE, url=LINK) for n in range(1, 13)
    ]
    entities = {"hashtags": [{"text": TAG}], "urls": [{"expanded_url": LINK}], "user_mentions": [{"id_str": "3"}]}
    posts = [
        tweet(
            f"{day}0{n}", people[n], f"{HOSTILE} " + " ".join(f"w{day}x{k}y{n // 2}" for k in range(30)), lang=HOSTILE
        )
        | {"created_at": f"2024-03-{day:02}T{(day * (n if n > 1 else 1)) % 24:02}:{7 * n * (n > 1) % 60:02}:{n:02}Z"}
        | {"entities": entities | {"urls": [{"expanded_url": f"https://{SITE}/{day}/{n // 2}"}, *entities["urls"]]}}
        for day in range(1, 9)
        for n in range(12)
    ]
    posts += [tweet(f"90{n}", people[n], HOSTILE, retweeted_status=posts[0]) for n in (4, 6, 8)]
    rows = [(n, CLASS if n % 2 else "=plain", HOSTILE) for n in range(1, 11)]
    (folder / "labels.csv").write_bytes(spreadsheet.as_csv(("user_id", "label", "annotator"), rows))
    loader.load(served.project, [write_lines(folder / "<img src=x>.jsonl", posts)])
    # No reader takes this for a handle, but an earlier release's project may hold it.
    served.write("MATCH (u:User) SET u.screen_name = $text + u.id", text=HOSTILE)
    tasks.define(served.project, "kind", [CLASS, "=plain"], HOSTILE)
    import_labels(served.project, folder / "labels.csv", "kind")
    train_on_graph(served, "kind")
    find_clusters(served)
    make_signs(served)
    make_stories(served)
    editing.define(served, {CLASS: "script"})
    make_topics(served)
    study_on_graph(served, "profile", "kind")
    assert find_rings(served)["rings"]
    return served


def test_hostile_text_stays_text_on_every_page(graph, browser, new_tab):
    tab, offered = new_tab(), []
    tab.page.on("download", lambda download: offered.append(download.url))
    # The policy would block a request before it is made, and so hide a page that is wrong.
    tab.page.context.new_cdp_session(tab.page).send("Page.setBypassCSP", {"enabled": True})
    tab.open("", HOSTILE).sign(TAG)

    def visit(path, *texts, **parameters):
        tab.page.evaluate(
            "to => { history.pushState({}, '', to); dispatchEvent(new PopStateEvent('popstate')) }",
            f"/{path}?{urlencode(parameters)}",
        )
        look(*texts)

    def look(*texts):
        for text in texts:
            tab.shows(text)
        for canvas in tab.page.locator("[data-testid=stEChartsChart]").all():
            canvas.hover()
        assert not tab.main.locator("img:not([src*='/media/']), script, .katex").count()
        for link in tab.main.locator("a[href]").all():
            assert link.get_attribute("href").startswith(("/", "https://x.com/i/status/"))

    look(TAG, SITE, "<img src=x>.jsonl")
    visit("clusters", "Most tied members", HOSTILE, CLASS, cluster=1)
    visit("account", "Tweets", HOSTILE)
    visit("account", "These explain model", HOSTILE, LINK, CLASS, id=1)
    assert tab.main.get_by_role("button", name=CLASS, exact=True).count() == 1
    visit("account", "Together more often than chance", HOSTILE, TAG, **{"id": 1, "with": 2})
    visit("account", f"No loaded account has the id {HOSTILE}", id=HOSTILE)
    visit("account", "likeness to 1 example", HOSTILE, view="More like these", like=1)
    tab.press("Accept").shows("likeness to 2 examples").press("Reject").shows("9 accounts ranked")
    visit("posts", "99 posts by 12 accounts", HOSTILE, hashtag=TAG, words=HOSTILE)
    visit("stories", "<script>alert(2)</script>", SITE, "Wrote about it", "What changed")
    visit("stories", "First reports", "Defined by the words", HOSTILE, CLASS, topic=edits.id_of(CLASS))
    visit("signs", "of automation")
    visit("rings", "Most involved", HOSTILE)
    visit("rings", "Joint actions over time", HOSTILE, ring=1)
    visit("label", "Newest tweets", HOSTILE, CLASS, f"You are {TAG}")
    downloads = [tab.download("Download labels")]
    assert tab.page.request.get(offered[0]).body() == downloads[0].read_bytes()
    with browser.new_context() as stranger:
        assert stranger.request.get(offered[0]).status == 403
    visit("studies", "There is no kappa", HOSTILE, CLASS, "location")
    visit("predictions", "Download 12 accounts", HOSTILE, CLASS)
    downloads.append(tab.download("Download 12"))
    for view, text in (("How good is the model", "Beside two"), ("By group", "By cluster")):
        tab.choose(view)
        look(text, CLASS)
    tab.main.get_by_text("The Cypher behind this page").click()
    tab.shows("Open in the console").press("Open in the console").shows("Parameters, as JSON")
    for query, text in (
        (HOSTILE, "Invalid input"),
        ("CREATE (:User)", "not read-only"),
        ("MATCH p = (u:User)-[:POSTED]->() RETURN p, u.name", "99 rows"),
    ):
        tab.main.get_by_label("Query, which may only read").fill(query)
        tab.press("Run")
        look(text)
    downloads.append(tab.download("Download"))
    tab.choose("Graph")
    look("Tweet")

    assert not tab.dialogs
    assert [url for url in tab.requests if not url.startswith((tab.address + "/", "data:", "blob:"))] == []
    for path in downloads:
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert any(HOSTILE in cell for cell in cells)
        assert not any(cell.startswith(("=", "@")) for cell in cells)
