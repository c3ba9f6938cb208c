"""Times the dashboard's pages in Chromium, on synthetic tweets.

    python benchmarks/dashboard.py [--tweets 1000000] [--users 50000] [--project DIR]

A page is timed from following a link until its script has ended and the browser has painted it, charts included: once
just after the app has started, and then as the median of three more visits. DIR is a project to reuse, or to keep.
"""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from measure import against_limit, command, machine
from playwright.sync_api import Page, sync_playwright

LABELS = 2000
DRAWN = """text => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid=stEChartsChart]')].every(chart => chart.querySelector('canvas'))
    && document.querySelector('[data-testid=stMain]').innerText.includes(text)"""
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def build(folder: Path, users: int, tweets: int) -> None:
    command("ingest", "generate", folder, "--users", users, "--tweets", tweets, "--seed", 0)
    command("ingest", "load", folder / "tweets.jsonl", folder / "follows.csv")
    for task in ("bot", "stance"):
        with (folder / f"{task}.csv").open() as lines:
            (folder / "some.csv").write_text("".join(islice(lines, LABELS + 1)))
        command("ingest", "labels", folder / "some.csv", "--task", task, "--annotator", "generator")
        command("analytics", "train", "--task", task)
    for finding in ("clusters", "coordination", "topics", "stories", "signs"):
        command("analytics", finding)


def first_row(query: str) -> dict:
    return json.loads(command("cypher", "run", query, "--json"))[0]


def visits() -> dict[str, tuple[str, str]]:
    """Each page's address, and a text that appears once it is drawn. The accounts and searches are the largest."""
    hub = first_row("MATCH (u:User) RETURN u.id AS id ORDER BY COUNT { (u)--() } DESC LIMIT 1")["id"]
    poster = first_row("MATCH (u:User) RETURN u.id AS id ORDER BY COUNT { (u)-[:POSTED]->() } DESC LIMIT 1")["id"]
    word = first_row(
        "MATCH (t:Tweet) WITH t LIMIT 5000 UNWIND split(t.text, ' ') AS word "
        "WITH word WHERE size(word) > 3 RETURN word, count(*) ORDER BY count(*) DESC LIMIT 1"
    )["word"]
    topic, story = (first_row(f"MATCH (n:{label} {{rank: 1}}) RETURN n.id AS id")["id"] for label in ("Topic", "Story"))
    return {
        "Overview": ("", "Next step"),
        "Data": ("data", "From the data to a briefing"),
        "Report": ("report", "The first page"),
        "Stories": ("stories", "Stories"),
        "Topics by group": ("stories?changes=By+group", "All accounts"),
        "The first topic": (f"stories?topic={topic}", "First reports"),
        "The first story": (f"stories?story={story}", "Oldest first"),
        "Signs": ("signs", "Signs"),
        "Clusters": ("clusters", "largest first"),
        "A cluster": ("clusters?cluster=1", "Most tied members"),
        "Account search": ("account", "most known tweets"),
        "The largest hub": (f"account?id={hub}", "Evidence"),
        "The heaviest poster": (f"account?id={poster}", "Evidence"),
        "What links those two": (f"account?id={hub}&with={poster}", "What links"),
        "More like the hub": (f"account?view=More+like+these&like={hub}", "A score of 3"),
        "Posts, commonest hashtag": (f"posts?hashtag={first_row('top_hashtags')['hashtag']}", "Who posted most"),
        "Posts, commonest word": (f"posts?words={word}", "Who posted most"),
        "The same, newest first": (f"posts?words={word}&order=newest", "Who posted most"),
        "Posts, most retweeted": ("posts?order=retweets", "Who posted most"),
        "Posts, commonest site": (f"posts?link={first_row('top_domains')['domain']}", "Who posted most"),
        "Posts, all dates": ("posts?from=2006-01-01", "Who posted most"),
        "Sides": ("sides", "Sides"),
        "Predictions": ("predictions", "Download"),
        "Predictions by group": ("predictions?view=By+group", "By cluster"),
        "Rings": ("rings", "Most involved"),
        "A ring": ("rings?ring=1", "The posts"),
        "Label": ("label", "Newest tweets"),
        "Cypher": ("cypher", "Its Cypher"),
    }


def wait(page: Page, text: str, started: float) -> float:
    page.wait_for_function(DRAWN, arg=text, timeout=60_000, polling=20)
    page.evaluate(PAINTED)
    return time.perf_counter() - started


def follow(page: Page, address: str, text: str) -> float:
    started = time.perf_counter()
    page.evaluate(
        "to => { history.pushState({}, '', to); dispatchEvent(new PopStateEvent('popstate')) }", f"/{address}"
    )
    return wait(page, text, started)


def visit(page: Page, address: str, text: str) -> float:
    follow(page, *(("cypher", "Its Cypher") if address != "cypher" else ("rings", "Most involved")))
    return follow(page, address, text)


def labelling(page: Page, presses: int = 30) -> list[float]:
    """The seconds from a key press until the next account is painted. The labels are undone afterwards."""
    visit(page, "label", "Newest tweets")
    seconds = []
    for key in "1" * presses + "z" * presses:
        shown, started = page.locator(".st-key-account").inner_text(), time.perf_counter()
        page.keyboard.press(key)
        changed = "shown => document.querySelector('.st-key-account').innerText != shown"
        page.wait_for_function(changed, arg=shown, polling=20)
        seconds.append(wait(page, "Newest tweets", started))
    return seconds[:presses]


def run() -> None:
    pages = visits()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started = time.perf_counter()
    line = [Path(sys.executable).with_name("dashboard"), "--port", str(port)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as app, sync_playwright() as playwright:
        try:
            address = next(message for message in app.stderr if "The dashboard is at" in message).split()[4]
            print(f"{machine()}\nThe app started in {time.perf_counter() - started:.1f} s")
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_viewport_size({"width": 1440, "height": 1000})
            page.add_init_script("localStorage.setItem('flocklens-name', 'benchmark')")
            started = time.perf_counter()
            page.goto(address)
            print(f"A new browser showed the overview in {wait(page, 'Next step', started):.2f} s")
            print(f"{'Page':<26}{'First':>7}{'Later':>7}")
            for name, target in pages.items():
                first, *later = (visit(page, *target) for _ in range(4))
                print(f"{name:<26}{first:>7.2f}{statistics.median(later):>7.2f}  {against_limit(first, 2)}", flush=True)
            seconds = labelling(page)
            median, slowest = statistics.median(seconds), max(seconds)
            print(f"Next account to label: median {median:.2f} s {against_limit(median, 0.5)}, slowest {slowest:.2f} s")
        finally:
            app.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--users", type=int, default=50_000)
    parser.add_argument("--project", type=Path)
    options = parser.parse_args()
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        project = options.project or Path(scratch, "project")
        os.environ["FLOCKLENS_PROJECT"] = str(project)
        try:
            if not project.exists():
                build(Path(scratch, "data"), options.users, options.tweets)
            run()
        finally:
            command("cypher", "stop")
