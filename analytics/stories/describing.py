"""Gives each story its title, its counts, its first post and its amplifiers."""

import hashlib
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.groups import stop_words
from analytics.groups.record import Account
from analytics.snapshot import Snapshot
from analytics.snapshot.originals import BY_WORDS
from analytics.stories import texts
from analytics.stories.bursts import distinct
from analytics.stories.joining import Bundle
from analytics.stories.phrases import phrase_in
from analytics.stories.record import Amplifier, First, Part, Post, Story, Uptake
from analytics.stories.starts import Start, Starts
from analytics.stories.things import Posts, Thing
from cypher.wording import counted

TITLE_LENGTH = 140
PARTS = 8
AMPLIFIERS = 5
TIED, EARLIER = 10, 3  # posts that are shown
PAIRS_TRIED, POSTS_READ = 3, 40  # for the title of a phrase
AT_EDGE = "It lies at the edge of what was collected, so the story may be older."
MATCHED = "The retweets carry only words, and were matched to this post by them."
SEVERAL = "An account retweeted these words more than once, so they may belong to several posts."


@dataclass(frozen=True)
class _Draft:
    bundle: Bundle
    title: str
    quoted: Thing  # what the title quotes. Its `before` are the posts outside the story that have it too


def iso(seconds: int) -> str:
    return f"{np.datetime64(int(seconds), 's')}Z"


def describe(snapshot: Snapshot, posts: Posts, bundles: list[Bundle]) -> list[tuple[Story, np.ndarray]]:
    """Each story with its rows. Phrases that say nothing are left out."""
    describer, finder = _Describer(snapshot, posts), Starts(posts)
    drafts = _with_exact_posts(snapshot, posts, describer.drafts(bundles))
    starts = [finder.of(each.quoted.rows, each.bundle.rows, each.quoted.before) for each in drafts]
    describer.read([rows[:TIED] for each in starts for rows in (each.tied, each.earlier, each.related)])
    return [
        (describer.story(draft, start, rank), draft.bundle.rows)
        for rank, (draft, start) in enumerate(zip(drafts, starts, strict=True), 1)
    ]


def _with_exact_posts(snapshot: Snapshot, posts: Posts, drafts: list[_Draft]) -> list[_Draft]:
    """Narrows a phrase from the posts with one pair of its words to those with all of it.

    A retweet of a post that was not collected shows that its words were in use, so those are searched too.
    """
    worded = [each for each in drafts if each.quoted.kind in ("wording", "hashtag", "phrase")]
    if not worded:
        return drafts
    orphans = np.flatnonzero(posts.is_retweet & (posts.target_rows < 0))
    orphans = orphans[~posts.table["target"].iloc[orphans].duplicated().to_numpy()]
    of_phrases = (
        rows for each in worded if each.quoted.kind == "phrase" for rows in (each.bundle.rows, each.quoted.before)
    )
    rows = np.concatenate([np.zeros(0, int), *of_phrases])
    rows = distinct(np.concatenate([orphans, rows[~posts.is_retweet[rows]]]))
    having = texts.containing(
        texts.read(snapshot, posts.table["id"].array[rows])["text"], {each.title for each in worded}
    )
    found = []
    for draft in drafts:
        quoted, story = draft.quoted, draft.bundle.rows
        if quoted.kind in ("wording", "hashtag", "phrase"):
            exact = rows[having[draft.title]]
            if quoted.kind == "phrase":
                own = np.intersect1d(exact, story)
                quoted = replace(quoted, rows=np.intersect1d(posts.with_retweets(own), story), before=exact[:0])
            quoted = replace(quoted, before=np.setdiff1d(np.union1d(quoted.before, exact), quoted.rows))
        if len(quoted.rows):
            found.append(replace(draft, quoted=quoted))
    return found


class _Describer:
    def __init__(self, snapshot: Snapshot, posts: Posts) -> None:
        self._snapshot, self._posts, self._ids = snapshot, posts, posts.table["id"].array
        profiles = snapshot.profiles(columns=["id", "screen_name", "followers_count"])
        self._account_ids, self._handles = profiles["id"].array, profiles["screen_name"].fillna("").array
        self._followers = profiles["followers_count"].fillna(-1).to_numpy(np.int64)
        self._texts, self._authors = dict[str, str](), dict[str, int]()

    def read(self, rows: list[np.ndarray], *ids: str) -> None:
        """Keep the texts and authors of these posts, and of the posts that they answer."""
        every = np.concatenate([np.zeros(0, int), *rows])
        found = texts.read(self._snapshot, [*self._ids[every], *self._posts.table["target"].array[every], *ids])
        for post in found.drop_null().to_pylist():
            self._texts[post["id"]], self._authors[post["id"]] = post["text"], post["account"]

    def drafts(self, bundles: list[Bundle]) -> list[_Draft]:
        leads = [bundle.things[0] for bundle in bundles]
        rows = [self._sample(pair) for bundle in bundles for pair in self._pairs(bundle)]
        rows += [some[:1] for lead in leads for some in (lead.rows, self._retweets(lead))]
        self.read(rows, *(lead.name for lead in leads))
        return [draft for draft in map(self._draft, bundles) if draft]

    def _draft(self, bundle: Bundle) -> _Draft | None:
        lead = bundle.things[0]
        if lead.kind != "phrase":
            return _Draft(bundle, self._title(lead), lead)
        for pair in self._pairs(bundle):
            if phrase := phrase_in([self._texts[id] for id in self._ids[self._sample(pair)]], pair.name):
                return _Draft(bundle, phrase, pair)
        return None

    def _title(self, lead: Thing) -> str:
        if lead.kind not in ("post", "wording"):
            return re.sub(r"^https?://(www\.)?", "", lead.name)
        # A retweet has the words of its original.
        ids = [lead.name, *self._ids[self._retweets(lead)[:1]]]
        if text := next(filter(None, map(self._texts.get, ids)), ""):
            return re.sub(r"https?://\S+", "", text).strip() or text
        by = f" by {self._account(self._authors[lead.name])}" if lead.name in self._authors else ""
        if self._posts.target_rows[lead.rows[-1]] >= 0 or self._ids[lead.rows[-1]] == lead.name:
            return f"A post without words{by}"
        answer = re.sub(r"^(@\w+\s+)+", "", self._texts[self._ids[lead.rows[0]]])
        return f"A missing post{by}" + (f". Someone answered: {answer}" if answer else "")

    def story(self, draft: _Draft, start: Start, rank: int) -> Story:
        bundle, first = draft.bundle, self._first(draft.quoted, start)
        lead, rows = bundle.things[0], bundle.rows
        others = sorted(bundle.things[1:], key=lambda thing: -thing.accounts)
        if lead.surprise:
            said = " ".join([first.text or "", *(thing.name for thing in bundle.things)])
            common = stop_words.for_words(set(said.casefold().split()))
            others = [thing for thing in others if common.isdisjoint(thing.name.split())]
        return Story(
            id=hashlib.sha256(f"{lead.kind} {lead.name}".encode()).hexdigest()[:10],
            rank=rank,
            kind=lead.kind,
            title=_shortened(draft.title),
            accounts=bundle.accounts,
            uptake=self._uptake(draft),
            posts=len(rows),
            retweets=int(self._posts.is_retweet[rows].sum()),
            first=first,
            last=iso(self._posts.times[rows[-1]]),
            precision=int(self._posts.precisions[rows].max()),
            parts=[Part(thing.kind, thing.name, thing.accounts) for thing in [lead, *others][:PARTS]],
            amplifiers=self._amplifiers(rows),
        )

    def _pairs(self, bundle: Bundle) -> list[Thing]:
        pairs = [
            thing for thing in bundle.things if thing.kind == "phrase" and not self._posts.is_retweet[thing.rows].all()
        ]
        return pairs[:PAIRS_TRIED] if bundle.things[0].kind == "phrase" else []

    def _sample(self, thing: Thing) -> np.ndarray:
        rows = thing.rows[~self._posts.is_retweet[thing.rows]]
        return rows[:: -(-len(rows) // POSTS_READ)]

    def _retweets(self, thing: Thing) -> np.ndarray:
        return thing.rows[self._posts.is_retweet[thing.rows]]

    def _account(self, number: int) -> Account:
        return Account(self._account_ids[number], self._handles[number] or None)

    def _uptake(self, draft: _Draft) -> Uptake:
        posts, quoted = self._posts, draft.quoted
        own = quoted.rows[~posts.is_retweet[quoted.rows]]
        if quoted.kind == "post":
            own = quoted.rows[np.asarray(self._ids[quoted.rows] == quoted.name, bool)]
        growing = (own, np.append(own, self._retweets(quoted)), quoted.rows, draft.bundle.rows)
        return Uptake(*np.diff([0, *map(posts.count_accounts, growing)]).tolist())

    def _post(self, row: int) -> Post:
        id, kind, author = self._ids[row], self._posts.table["kind"].iloc[row], self._account(self._posts.accounts[row])
        time, text = iso(self._posts.times[row]), self._texts[id] or None
        return Post(id, author.id, author.screen_name, time, text, None if kind == "post" else kind)

    def _first(self, quoted: Thing, start: Start) -> First:
        tied = list(map(self._post, start.tied[:TIED]))
        first = First(**vars(tied[0]), precision=start.precision, accounts=len(start.tied), tied=tied[1:])
        reasons = []
        if len(start.tied) > 1:
            reasons.append(f"{len(start.tied):,} accounts posted at times that the data can't tell apart.")
        is_original = quoted.kind == "post" and first.post == quoted.name
        matched = quoted.rows[self._posts.is_matched[quoted.rows] & is_original]
        if len(matched):
            reasons.append(MATCHED)
        elif not is_original and (quoted.kind == "post" or first.kind == "retweet"):
            reasons.append(self._about_target(start.tied[0], first))
        by_words = self._retweets(quoted) if quoted.name.startswith(BY_WORDS) else matched
        if len(by_words) > self._posts.count_accounts(by_words):
            reasons.append(SEVERAL)
        earlier = start.earlier if len(start.earlier) else start.related
        if len(start.earlier):
            reasons.append(f"The same words were used before, in at least {counted(len(earlier), 'post')}.")
        elif len(earlier):
            reasons.append(f"The story has {counted(len(earlier), 'earlier post')} with a related link or words.")
        at_edge = start.at_edge and not is_original
        return replace(
            first,
            at_edge=at_edge,
            caveat=" ".join(reasons + [AT_EDGE] * at_edge) or None,
            earlier=list(map(self._post, earlier[:EARLIER])),
        )

    def _about_target(self, row: int, first: Post) -> str:
        target = self._posts.table["target"].iloc[row]
        by = f" by {self._account(self._authors[target])}" if target in self._authors else ""
        what = {"retweet": "a retweet of", "reply": "a reply to", "quote": "a quote of"}[first.kind or "retweet"]
        if self._posts.target_rows[row] >= 0:
            return f"It is {what} a post{by}."
        why = "has no time, is an advert or lies outside the period" if self._texts.get(target) else "was not collected"
        return f"It is {what} a post{by} that {why}."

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
