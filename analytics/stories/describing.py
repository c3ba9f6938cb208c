"""Gives each story its title, its counts, its first post and its amplifiers."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.groups.record import Account
from analytics.snapshot import Snapshot
from analytics.snapshot.originals import BY_WORDS
from analytics.snapshot.spans import Spans
from analytics.stories.bursts import sorted_unique
from analytics.stories.candidates import Candidate, DatedPosts
from analytics.stories.joining import Bundle
from analytics.stories.record import Amplifier, FirstPost, Part, Story, StoryPost, Uptake
from analytics.stories.starts import Start, StartFinder
from analytics.text import content, phrases, stop_words
from analytics.text.excerpts import excerpt
from cypher.period import iso
from cypher.text import without_links
from cypher.wording import counted

MAX_TITLE_LENGTH = 140
MAX_PARTS, MAX_AMPLIFIERS = 8, 5  # listed for a story
MAX_TIED, MAX_EARLIER = 10, 3  # posts listed beside a story's first post
MAX_PAIRS_TRIED, MAX_POSTS_READ = 3, 40  # to find the title of a phrase
AT_EDGE = "The story starts just after collecting began or resumed, so it may be older."
MATCHED = "The retweets give only the words of their original, and were matched to this post by those words."
SEVERAL = "An account retweeted these words more than once, so they may belong to several posts."
_WORDED_KINDS = ("wording", "hashtag", "phrase")


@dataclass(frozen=True)
class _Draft:
    bundle: Bundle
    title: str
    quoted: Candidate  # what the title quotes. Its `before` are the posts outside the story that have it too


def describe(snapshot: Snapshot, posts: DatedPosts, bundles: list[Bundle]) -> list[tuple[Story, np.ndarray]]:
    """Each story with its rows. A phrase that is mostly stop words is left out."""
    describer, finder = _Describer(snapshot, posts), StartFinder(posts)
    drafts = _with_exact_posts(snapshot, posts, describer.drafts(bundles))
    starts = [finder.of(each.quoted.rows, each.bundle.rows, each.quoted.before) for each in drafts]
    describer.read([rows[:MAX_TIED] for each in starts for rows in (each.tied, each.earlier, each.related)])
    drafts = [replace(each, bundle=replace(each.bundle, rows=posts.chosen(each.bundle.rows))) for each in drafts]
    return [
        (describer.story(draft, start, rank), draft.bundle.rows)
        for rank, (draft, start) in enumerate(zip(drafts, starts, strict=True), 1)
    ]


def _with_exact_posts(snapshot: Snapshot, posts: DatedPosts, drafts: list[_Draft]) -> list[_Draft]:
    """Narrow each phrase from the posts with one pair of its words to the posts with the whole phrase.

    A retweet of a post that was not collected shows that its words were in use, so those are searched too.
    """
    worded = [each for each in drafts if each.quoted.kind in _WORDED_KINDS]
    if not worded:
        return drafts
    orphans = np.flatnonzero(posts.is_retweet & (posts.target_rows < 0))
    orphans = orphans[~posts.table["target"].iloc[orphans].duplicated().to_numpy()]
    of_phrases = (
        rows for each in worded if each.quoted.kind == "phrase" for rows in (each.bundle.rows, each.quoted.before)
    )
    rows = np.concatenate([np.zeros(0, int), *of_phrases])
    rows = sorted_unique(np.concatenate([orphans, rows[~posts.is_retweet[rows]]]))
    texts = read_posts(snapshot, posts.table["id"].array[rows])["text"]
    having = phrases.containing(texts, {each.title for each in worded})
    found = []
    for draft in drafts:
        quoted, story = draft.quoted, draft.bundle.rows
        if quoted.kind in _WORDED_KINDS:
            exact = rows[having[draft.title]]
            if quoted.kind == "phrase":
                own = np.intersect1d(exact, story)
                quoted = replace(quoted, rows=np.intersect1d(posts.with_retweets(own), story), before=exact[:0])
            quoted = replace(quoted, before=np.setdiff1d(np.union1d(quoted.before, exact), quoted.rows))
        if len(quoted.rows):
            found.append(replace(draft, quoted=quoted))
    return found


def read_posts(snapshot: Snapshot, ids: Iterable[str]) -> pa.Table:
    """The `account` and `text` of each of these posts, in their order; null for a post that is not known."""
    wanted = pa.array(list(ids), pa.large_string())
    found = snapshot.at_all_times().read("posts", ["id", "account", "text"], pc.field("id").isin(wanted))
    return found.take(pc.index_in(wanted, found["id"].combine_chunks()))


class _Describer:
    def __init__(self, snapshot: Snapshot, posts: DatedPosts) -> None:
        self._snapshot, self._posts, self._ids = snapshot, posts, posts.table["id"].array
        profiles = snapshot.profiles(columns=["id", "screen_name", "name", "followers_count"])
        self._account_ids, self._handles = profiles["id"].array, profiles["screen_name"].fillna("").array
        self._names = profiles["name"].where(profiles["screen_name"].isna()).fillna("").array
        self._followers = profiles["followers_count"].fillna(-1).to_numpy(np.int64)
        self._texts, self._authors = dict[str, str](), dict[str, int]()
        self._said = dict[str, str]()  # the readable start of the posts with a link
        self._spans = Spans.of(posts.table, len(profiles))

    def read(self, rows: list[np.ndarray], *ids: str) -> None:
        """Cache the texts and authors of these posts, and of the posts that they answer."""
        every = np.concatenate([np.zeros(0, int), *rows])
        found = read_posts(self._snapshot, [*self._ids[every], *self._posts.table["target"].array[every], *ids])
        for post in found.drop_null().to_pylist():
            self._texts[post["id"]], self._authors[post["id"]] = post["text"], post["account"]

    def drafts(self, bundles: list[Bundle]) -> list[_Draft]:
        leads = [bundle.candidates[0] for bundle in bundles]
        rows = [self._sample(pair) for bundle in bundles for pair in self._pairs(bundle)]
        linking = [self._with_link(lead) for lead in leads if lead.kind == "link"]
        rows += [some[:1] for lead in leads for some in (lead.rows, self._retweets(lead))]
        self.read(rows + linking, *(lead.name for lead in leads))
        ids = [id for some in linking for id in self._ids[some]]
        starts = content.leads(pa.array([self._texts[id] for id in ids], pa.large_string()))  # each call is slow
        self._said = dict(zip(ids, map(content.readable, starts.to_pylist()), strict=True))
        return [draft for draft in map(self._draft, bundles) if draft]

    def _draft(self, bundle: Bundle) -> _Draft | None:
        lead = bundle.candidates[0]
        if lead.kind != "phrase":
            return _Draft(bundle, self._title(lead), lead)
        for pair in self._pairs(bundle):
            if phrase := phrases.phrase_in([self._texts[id] for id in self._ids[self._sample(pair)]], pair.name):
                return _Draft(bundle, phrase, pair)
        return None

    def _title(self, lead: Candidate) -> str:
        if lead.kind == "link":  # its address says little, so it is shown by the words that most often came with it
            texts = (self._said[id] for id in self._ids[self._with_link(lead)])
            if said := Counter(filter(None, texts)):
                return said.most_common(1)[0][0]
        if lead.kind not in ("post", "wording"):
            return re.sub(r"^https?://(www\.)?", "", lead.name)
        # A retweet has the words of its original.
        ids = [lead.name, *self._ids[self._retweets(lead)[:1]]]
        if text := next(filter(None, map(self._texts.get, ids)), ""):
            return without_links(text).strip() or text
        by = f" by {self._account(self._authors[lead.name])}" if lead.name in self._authors else ""
        if self._posts.target_rows[lead.rows[-1]] >= 0 or self._ids[lead.rows[-1]] == lead.name:
            return f"A post without words{by}"
        answer = re.sub(r"^(@\w+\s+)+", "", self._texts[self._ids[lead.rows[0]]])
        return f"A missing post{by}" + (f". Someone answered: {answer}" if answer else "")

    def story(self, draft: _Draft, start: Start, rank: int) -> Story:
        bundle, first = draft.bundle, self._first(draft, start)
        lead, rows = bundle.candidates[0], bundle.rows
        others = sorted(bundle.candidates[1:], key=lambda candidate: -candidate.accounts)
        if lead.surprise:
            said = " ".join([first.text or "", *(candidate.name for candidate in bundle.candidates)])
            common = stop_words.among(said.casefold().split())
            others = [candidate for candidate in others if common.isdisjoint(candidate.name.split())]
        return Story(
            id=hashlib.sha256(f"{lead.kind} {lead.name}".encode()).hexdigest()[:10],
            rank=rank,
            kind=lead.kind,
            title=excerpt(draft.title, MAX_TITLE_LENGTH),
            accounts=bundle.accounts,
            uptake=self._uptake(draft),
            posts=len(rows),
            retweets=int(self._posts.is_retweet[rows].sum()),
            first=first,
            last=iso(self._posts.times[rows[-1]]),
            precision=int(self._posts.precisions[rows].max()),
            parts=[Part(each.kind, each.name, each.accounts) for each in [lead, *others][:MAX_PARTS]],
            amplifiers=self._amplifiers(rows, first),
        )

    def _pairs(self, bundle: Bundle) -> list[Candidate]:
        """The pairs of words from which to grow the title of a phrase."""
        is_retweet = self._posts.is_retweet
        pairs = [each for each in bundle.candidates if each.kind == "phrase" and not is_retweet[each.rows].all()]
        return pairs[:MAX_PAIRS_TRIED] if bundle.candidates[0].kind == "phrase" else []

    def _sample(self, candidate: Candidate) -> np.ndarray:
        rows = candidate.rows[~self._posts.is_retweet[candidate.rows]]
        return rows[:: -(-len(rows) // MAX_POSTS_READ)]

    def _with_link(self, link: Candidate) -> np.ndarray:
        return link.rows[:: -(-len(link.rows) // MAX_POSTS_READ)]

    def _retweets(self, candidate: Candidate) -> np.ndarray:
        return candidate.rows[self._posts.is_retweet[candidate.rows]]

    def _account(self, number: int) -> Account:
        return Account(
            self._account_ids[number], self._handles[number] or None, display_name=self._names[number] or None
        )

    def _uptake(self, draft: _Draft) -> Uptake:
        posts, quoted = self._posts, draft.quoted
        own = quoted.rows[~posts.is_retweet[quoted.rows]]
        if quoted.kind == "post":
            own = quoted.rows[np.asarray(self._ids[quoted.rows] == quoted.name, bool)]
        nested = (own, np.append(own, self._retweets(quoted)), quoted.rows, draft.bundle.rows)
        return Uptake(*np.diff([0, *map(posts.count_accounts, nested)]).tolist())

    def _post(self, row: int) -> StoryPost:
        id, kind, author = self._ids[row], self._posts.table["kind"].iloc[row], self._account(self._posts.accounts[row])
        time, text = iso(self._posts.times[row]), self._texts[id] or None
        return StoryPost(
            id, author.id, author.screen_name, time, text, None if kind == "post" else kind, author.display_name
        )

    def _first(self, draft: _Draft, start: Start) -> FirstPost:
        quoted, tied = draft.quoted, list(map(self._post, start.tied[:MAX_TIED]))
        first = FirstPost(**vars(tied[0]), precision=start.precision, accounts=len(start.tied), tied=tied[1:])
        reasons = []
        if len(start.tied) > 1:
            reasons.append(f"{len(start.tied):,} accounts posted at times that the data can't tell apart.")
        is_original = quoted.kind == "post" and first.post == quoted.name
        matched = quoted.rows[self._posts.is_matched[quoted.rows] & is_original]
        if len(matched):
            reasons.append(MATCHED)
        elif not is_original and (quoted.kind == "post" or first.kind == "retweet"):
            reasons.append(self._target_caveat(start.tied[0], first))
        by_words = self._retweets(quoted) if quoted.name.startswith(BY_WORDS) else matched
        if len(self._posts.chosen(by_words)) > self._posts.count_accounts(by_words):
            reasons.append(SEVERAL)
        earlier = start.earlier if len(start.earlier) else start.related
        if len(start.earlier):
            reasons.append(f"The same words were used before, in at least {counted(len(earlier), 'post')}.")
        elif len(earlier):
            reasons.append(f"The story has {counted(len(earlier), 'earlier post')} with a related link or words.")
        if at_edge := start.at_edge and not is_original:
            reasons.append(AT_EDGE)
        absence = self._spans.absence(self._posts.times[start.tied[0]], self._posts.accounts[draft.bundle.rows])
        if absence and not is_original:
            reasons.append(str(absence))
        oldest = list(map(self._post, earlier[:MAX_EARLIER]))
        return replace(first, at_edge=at_edge, caveat=" ".join(reasons) or None, earlier=oldest)

    def _target_caveat(self, row: int, first: StoryPost) -> str:
        target = self._posts.table["target"].iloc[row]
        by = f" by {self._account(self._authors[target])}" if target in self._authors else ""
        what = {"retweet": "a retweet of", "reply": "a reply to", "quote": "a quote of"}[first.kind or "retweet"]
        if self._posts.target_rows[row] >= 0:
            return f"The first post is {what} a post{by}."
        why = "has no time, is an advert or lies outside the period" if self._texts.get(target) else "was not collected"
        return f"The first post is {what} a post{by} that {why}."

    def _amplifiers(self, rows: np.ndarray, first: FirstPost) -> list[Amplifier]:
        """The accounts whose own posts in the story reached most others. Its author is not its amplifier."""
        posts = self._posts
        reacting = rows[np.isin(posts.target_rows[rows], rows[~posts.is_retweet[rows]])]
        authors, others = posts.accounts[posts.target_rows[reacting]], posts.accounts[reacting]
        pairs = sorted_unique(((authors << 32) + others)[authors != others])
        accounts, drew = np.unique(pairs >> 32, return_counts=True)
        author = first.account if first.accounts == 1 and first.kind != "retweet" else None
        best = np.argsort(-drew, kind="stable")[: MAX_AMPLIFIERS + 1]
        return [
            Amplifier(
                **vars(self._account(accounts[at])),
                posts=int((posts.accounts[rows] == accounts[at]).sum()),
                drew=int(drew[at]),
                followers=int(self._followers[accounts[at]]) if self._followers[accounts[at]] >= 0 else None,
            )
            for at in best
            if self._account_ids[accounts[at]] != author
        ][:MAX_AMPLIFIERS]
