"""Gives each story its title, first post and amplifiers."""

import hashlib
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.groups import stop_words
from analytics.snapshot import Snapshot
from analytics.stories.joining import Bundle
from analytics.stories.phrases import phrase_in
from analytics.stories.things import Posts, Thing
from cypher.results.groups import Account
from cypher.results.stories import Amplifier, First, Part, Story

TITLE_LENGTH = 140
PARTS = 8
AMPLIFIERS = 5
PAIRS_TRIED, POSTS_READ = 3, 40  # for the title of a phrase
SHORTEST_GAP = 3600  # seconds without posts that can mean that nothing was being collected
GAP_IN_PAUSES = 1000  # and how many of the usual pauses between posts it must be
EDGE = 300  # seconds after collecting began, in which any first post is at the edge
AT_EDGE = "It lies at the edge of what was collected, so the story may be older."
NO_ORIGINAL = "It answers or passes on a post that is not in the collection."
USED_BEFORE = "It is the first of the burst: these words were also used earlier."


def iso(seconds: int) -> str:
    return f"{np.datetime64(int(seconds), 's')}Z"


def describe(snapshot: Snapshot, posts: Posts, bundles: list[Bundle]) -> list[tuple[Story, np.ndarray]]:
    """Each story with its rows. Phrases that say nothing are left out."""
    describer, found = _Describer(snapshot, posts, bundles), list[tuple[Story, np.ndarray]]()
    for bundle in bundles:
        if title := describer.title(bundle):
            found.append((describer.story(bundle, title, len(found) + 1), bundle.rows))
    return found


class _Describer:
    def __init__(self, snapshot: Snapshot, posts: Posts, bundles: list[Bundle]) -> None:
        self._posts, self._ids = posts, posts.table["id"].array
        profiles = snapshot.profiles(columns=["id", "screen_name", "followers_count"])
        self._account_ids, self._handles = profiles["id"].array, profiles["screen_name"].fillna("").array
        self._followers = profiles["followers_count"].fillna(-1).to_numpy(np.int64)
        self._stretches = _stretches(snapshot, posts)
        rows = [bundle.rows[:1] for bundle in bundles]
        rows += [self._sample(thing) for bundle in bundles for thing in self._pairs(bundle)]
        wanted = [*self._ids[np.concatenate(rows)], *(bundle.things[0].name for bundle in bundles)]
        among = pc.field("id").isin(pa.array(wanted, pa.large_string()))
        read = snapshot.at_all_times().read("posts", ["id", "account", "text"], among).to_pydict()
        self._texts = dict(zip(read["id"], read["text"], strict=True))
        self._authors = dict(zip(read["id"], read["account"], strict=True))

    def title(self, bundle: Bundle) -> str | None:
        lead = bundle.things[0]
        if lead.kind == "phrase":
            samples = ((self._ids[self._sample(pair)], pair.name) for pair in self._pairs(bundle))
            phrases = (phrase_in([self._texts[id] for id in ids], pair) for ids, pair in samples)
            return _shortened(next(filter(None, phrases), ""))
        if lead.kind not in ("post", "wording"):
            return _shortened(re.sub(r"^https?://(www\.)?", "", lead.name))
        first = bundle.rows[0]
        # A retweet has the words of its original.
        text = self._texts.get(lead.name) or (self._texts[self._ids[first]] if self._posts.is_retweet[first] else "")
        if text:
            return _shortened(re.sub(r"https?://\S+", "", text)) or _shortened(text)
        by = f" by {self._account(self._authors[lead.name])}" if lead.name in self._authors else ""
        answer = re.sub(r"^(@\w+\s+)+", "", self._texts[self._ids[first]])
        return _shortened(f"A missing post{by}" + (f". Someone answered: {answer}" if answer else ""))

    def story(self, bundle: Bundle, title: str, rank: int) -> Story:
        lead, rows = bundle.things[0], bundle.rows
        others = sorted(bundle.things[1:], key=lambda thing: -thing.accounts)
        if lead.surprise:
            said = " ".join([self._texts[self._ids[rows[0]]], *(thing.name for thing in bundle.things)])
            common = stop_words.for_words(set(said.casefold().split()))
            others = [thing for thing in others if common.isdisjoint(thing.name.split())]
        return Story(
            id=hashlib.sha256(f"{lead.kind} {lead.name}".encode()).hexdigest()[:10],
            rank=rank,
            kind=lead.kind,
            title=title,
            accounts=bundle.accounts,
            posts=len(rows),
            retweets=int(self._posts.is_retweet[rows].sum()),
            first=self._first(bundle),
            last=iso(self._posts.times[rows[-1]]),
            parts=[Part(thing.kind, thing.name, thing.accounts) for thing in [lead, *others][:PARTS]],
            amplifiers=self._amplifiers(rows),
        )

    def _pairs(self, bundle: Bundle) -> list[Thing]:
        pairs = [thing for thing in bundle.things if thing.kind == "phrase"]
        return pairs[:PAIRS_TRIED] if bundle.things[0].kind == "phrase" else []

    def _sample(self, thing: Thing) -> np.ndarray:
        rows = thing.rows[~self._posts.is_retweet[thing.rows]]
        return rows[:: -(-len(rows) // POSTS_READ)]

    def _account(self, number: int) -> Account:
        return Account(self._account_ids[number], self._handles[number] or None)

    def _first(self, bundle: Bundle) -> First:
        posts, lead, row = self._posts, bundle.things[0], bundle.rows[0]
        id, kind, author = self._ids[row], posts.table["kind"].iloc[row], self._account(posts.accounts[row])
        first = First(
            post=id,
            account=author.id,
            screen_name=author.screen_name,
            time=iso(posts.times[row]),
            text=self._texts[id] or None,
            kind=None if kind == "post" else kind,
        )
        if lead.kind == "post" and id == lead.name:
            return first
        # Had collecting begun earlier, a story that comes at this pace could well have had posts there.
        bounds = np.concatenate([self._stretches[:1], self._stretches, [len(posts)]])
        begun, ended = bounds[np.searchsorted(self._stretches, row, "right") :][:2]
        early = bundle.rows[bundle.rows < ended][:10]
        pace = (early[-1] - row) / max(len(early) - 1, 1)
        at_edge = bool(row - begun <= 3 * pace or posts.times[row] - posts.times[begun] <= EDGE)
        caveats = {
            NO_ORIGINAL: lead.kind == "post" or kind == "retweet",
            AT_EDGE: at_edge,
            USED_BEFORE: lead.used_before,
        }
        return replace(first, at_edge=at_edge, caveat=" ".join(each for each in caveats if caveats[each]) or None)

    def _amplifiers(self, rows: np.ndarray) -> list[Amplifier]:
        """Those whose posts in the story drew most answers from others in it, and then those with most followers."""
        posts = self._posts
        accounts, counts = np.unique(posts.accounts[rows], return_counts=True)
        targets = posts.target_rows[rows]
        authors = posts.accounts[targets][np.isin(targets, rows) & (posts.accounts[targets] != posts.accounts[rows])]
        drew, followers = (
            np.bincount(np.searchsorted(accounts, authors), minlength=len(accounts)),
            self._followers[accounts],
        )
        return [
            Amplifier(
                **vars(self._account(accounts[at])),
                posts=int(counts[at]),
                drew=int(drew[at]),
                followers=int(followers[at]) if followers[at] >= 0 else None,
            )
            for at in np.lexsort((-counts, -followers, -drew))[:AMPLIFIERS]
        ]


def _stretches(snapshot: Snapshot, posts: Posts) -> np.ndarray:
    """The rows at which collecting began, or began again."""
    read = snapshot.read("posts", ["time"], pc.field("collected") & ~pc.field("promoted") & pc.field("time").is_valid())
    times = np.sort(read["time"].to_numpy()) // 1000
    pauses = np.diff(times)
    if not len(pauses):
        return np.zeros(1, int)
    usual = pauses[pauses <= np.quantile(pauses, 0.99, method="lower")].mean()
    starts = times[np.append(True, pauses > max(SHORTEST_GAP, GAP_IN_PAUSES * usual))]
    return np.searchsorted(posts.times, starts)


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= TITLE_LENGTH else text[: TITLE_LENGTH - 1].rstrip() + "…"


def members_table(snapshot: Snapshot, posts: Posts, found: list[tuple[Story, np.ndarray]]) -> pd.DataFrame:
    """A row for each post in each story, by `rank` and `time`."""
    rows = np.concatenate([np.zeros(0, int), *(rows for _, rows in found)])
    return pd.DataFrame(
        {
            "rank": np.repeat(np.arange(len(found), dtype=np.int32) + 1, [story.posts for story, _ in found]),
            "post": posts.table["id"].array[rows],
            "account": snapshot.ids.array[posts.accounts[rows]],
            "time": posts.times[rows],
        }
    )
