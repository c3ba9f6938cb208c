"""Gives each topic its title, its counts, its typical posts and its first reports."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.groups.record import Account
from analytics.snapshot import Snapshot
from analytics.snapshot.dated import UNDATED
from analytics.snapshot.spans import Spans
from analytics.stories.describing import read_posts
from analytics.stories.record import StoryPost
from analytics.stories.starts import StartFinder
from analytics.text import content
from analytics.topics import titles
from analytics.topics.grouping import Group, Grouper, spread_sample
from analytics.topics.record import FirstReport, Topic
from analytics.topics.weighting import unit
from cypher.period import iso

MAX_TEXTS_READ = 60  # to find a title
MAX_TYPICAL, MAX_FIRST = 3, 10
MAX_TYPICAL_COSINE = 0.8  # between two typical posts, which should not say the same
MIN_MAIN_TERM_SHARE = 0.5  # if this share of a topic's posts have its main term, a first report must have it too
MIN_EARLY_COSINE = 0.55  # with the centre, for a first report from long before the topic took off
TYPICAL_POWER = 0.1  # of a text's number of posts, so that a much shared one is a little more typical
MIN_QUOTED_SHARE = 0.7  # a text with this share of a topic's posts is its title


@dataclass(frozen=True)
class _Reading:
    """A topic's terms, and the rows of the posts whose texts its record needs."""

    centre: dict[str, float]
    sample: np.ndarray
    shares: np.ndarray  # of the topic, that each of the sample stands for
    quoted: int | None
    typical: list[int]
    reports: np.ndarray  # each account's first own post, oldest first


class Describer:
    def __init__(self, snapshot: Snapshot, grouper: Grouper) -> None:
        self._snapshot, self._grouper, self._posts = snapshot, grouper, grouper.posts
        self._ids, self._texts, self._leads = self._posts.table["id"].array, dict[int, str](), dict[int, str]()
        self._spans = Spans.of(self._posts.table, len(snapshot.ids))
        self._accounts = dict[int, Account]()
        self._titler, self._starts = titles.Titler(), StartFinder(self._posts)

    def topics(self, groups: list[Group]) -> list[Topic]:
        readings = [self._reading(group) for group in groups]
        shown = [row for each in readings for row in (*each.typical, *each.reports[:MAX_FIRST])]
        quoted = [each.quoted for each in readings if each.quoted is not None]
        rows = np.unique(np.concatenate([shown, quoted, *(each.sample for each in readings)])).astype(int)
        texts = read_posts(self._snapshot, self._ids[rows])["text"]
        self._texts = dict(zip(rows.tolist(), texts.to_pylist(), strict=True))
        self._leads = dict(zip(rows.tolist(), content.leads(texts).to_pylist(), strict=True))
        authors = np.unique(self._posts.accounts[shown])
        profiles = self._snapshot.profiles(authors, ["id", "screen_name", "name"]).fillna("").to_numpy()
        for number, (id, handle, name) in zip(authors, profiles, strict=True):
            self._accounts[number] = Account(id, handle or None, display_name=None if handle else name or None)
        return [self._topic(*each, rank) for rank, each in enumerate(zip(groups, readings, strict=True), 1)]

    def _reading(self, group: Group) -> _Reading:
        posts, rows, centre = self._posts, group.rows, self._grouper.centre(group.rows)
        firsts, counts, vectors = self._grouper.texts(rows)
        sample, shares = spread_sample(counts, MAX_TEXTS_READ)
        typical: list[int] = []
        nearness = _cosines_with_mean(vectors, counts) * counts**TYPICAL_POWER
        nearest = np.argsort(-nearness, kind="stable")[:MAX_TEXTS_READ]
        alike = (vectors[nearest] @ vectors[nearest].T).toarray()
        for at in range(len(nearest)):
            if len(typical) < MAX_TYPICAL and (alike[at, typical] < MAX_TYPICAL_COSINE).all():
                typical.append(at)
        own, text_of = rows, self._grouper.corpus.text_of
        if centre and not group.words:
            cosines = _cosines_with_mean(unit(vectors.sign()), counts)  # with weights, a name alone would be near
            own = self._clear_cases(rows, next(iter(centre)), cosines[np.searchsorted(text_of[firsts], text_of[rows])])
        own = own[~posts.is_retweet[own] & (posts.times[own] != UNDATED)]
        return _Reading(
            centre=centre,
            sample=firsts[sample],
            shares=shares,
            quoted=int(firsts[counts.argmax()]) if counts.max(initial=0) > MIN_QUOTED_SHARE * len(rows) else None,
            typical=firsts[nearest[typical]].tolist(),
            reports=own[np.sort(np.unique(posts.accounts[own], return_index=True)[1])],
        )

    def _clear_cases(self, rows: np.ndarray, main_term: str, cosines: np.ndarray) -> np.ndarray:
        """The posts that may be first reports, given their cosines with the centre.

        A topic's earliest posts are often just those at its edge, such as an older post that names the same town.
        """
        corpus, times = self._grouper.corpus, self._posts.times[rows]
        has_it = corpus.used[corpus.text_of[rows]][:, [np.searchsorted(corpus.terms, main_term)]].toarray()[:, 0]
        has_it |= has_it.mean() < MIN_MAIN_TERM_SHARE
        onset = _onset(times[times != UNDATED], self._posts.precisions[rows].max())
        return rows[has_it & ((times >= onset) | (cosines >= MIN_EARLY_COSINE))]

    def _topic(self, group: Group, reading: _Reading, rank: int) -> Topic:
        posts, rows = self._posts, group.rows
        dated = rows[posts.times[rows] != UNDATED]
        first_time = posts.times[reading.reports].min(initial=UNDATED)
        leads = [self._leads[row] for row in reading.sample.tolist()]
        title, terms = self._titler.describe(leads, reading.shares.tolist(), reading.centre)
        if reading.typical and (reading.quoted is not None or not title):
            title = titles.quote(self._leads[reading.typical[0] if reading.quoted is None else reading.quoted])
        return Topic(
            id=group.id,
            rank=rank,
            title=group.name or title,
            terms=terms,
            accounts=posts.count_accounts(rows),
            writers=posts.count_accounts(rows[~posts.is_retweet[rows]]),
            posts=len(rows),
            retweets=int(posts.is_retweet[rows].sum()),
            typical=list(map(self._post, reading.typical)),
            first=self._first(reading.reports),
            earlier=int(np.searchsorted(posts.times[rows], first_time)) if len(reading.reports) else 0,
            at_edge=bool(len(dated)) and self._starts.at_edge(dated),
            absence=self._spans.absence(first_time, posts.accounts[dated]) if len(reading.reports) else None,
            start=iso(posts.times[dated[0]]) if len(dated) else None,
            last=iso(posts.times[dated[-1]]) if len(dated) else None,
            precision=int(posts.precisions[dated].max(initial=1)),
            signature=group.signature,
            words=group.words,
        )

    def _post(self, row: int) -> StoryPost:
        posts = self._posts
        author, kind = self._accounts[posts.accounts[row]], posts.table["kind"].iloc[row]
        time = None if posts.times[row] == UNDATED else iso(posts.times[row])
        kind = None if kind == "post" else kind
        return StoryPost(
            self._ids[row], author.id, author.screen_name, time, self._texts[row], kind, author.display_name
        )

    def _first(self, rows: np.ndarray) -> list[FirstReport]:
        """A post is tied with those before it if it may be earlier than one of them."""
        times, precisions = self._posts.times[rows], self._posts.precisions[rows]
        is_later = np.append(True, times[1:] >= np.maximum.accumulate(times + precisions)[:-1])[: len(rows)]
        starts, tie = np.flatnonzero(is_later), np.cumsum(is_later) - 1
        sizes = np.bincount(tie)
        return [
            FirstReport(
                **vars(self._post(row)),
                place=int(starts[tie[at]]) + 1,
                tied=int(sizes[tie[at]]),
                precision=int(precisions[at]),
            )
            for at, row in enumerate(rows[:MAX_FIRST])
        ]


def _cosines_with_mean(vectors: sparse.csr_array, counts: np.ndarray) -> np.ndarray:
    mean = np.sqrt(counts) @ vectors
    return vectors @ mean / max(np.sqrt(np.square(mean).sum()), 1e-9)  # `norm` would wake threads for each topic


def _onset(times: np.ndarray, precision: int) -> int:
    """When the posts took off: before their busiest half, the end of the last pause that is longer than that half."""
    if not len(times):
        return 0
    half = len(times) // 2
    lengths = times[half:] - times[: len(times) - half]
    pauses = np.flatnonzero(np.diff(times[: lengths.argmin() + 1]) > max(lengths.min(), precision))
    return int(times[pauses[-1] + 1 if len(pauses) else 0])
