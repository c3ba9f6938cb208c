"""A project's methods for the findings that need no labels.

Without options, each returns the stored finding, which is made first if it is missing or out of date. With options, it
is made anew, and replaces the stored one. `accounts` limits a finding to a file's, query's or list's accounts, and
"all" lifts that limit. The methods are imported when they are called, so that opening is quick.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics import refresh
from analytics.changes.record import Changes
from analytics.clusters import name_cluster
from analytics.clusters.record import Clusters
from analytics.coordination.record import Rings
from analytics.drivers.record import Drivers
from analytics.explore.coverage.record import Coverage
from analytics.finding import Finding
from analytics.findings import FINDINGS
from analytics.sides.record import Matches, Sides
from analytics.signs.record import Signs
from analytics.similar.record import DEFAULT_LIMIT, Similar
from analytics.stories.record import Stories
from analytics.topics.record import Topics
from cypher.errors import FlocklensError, TooLittleData
from cypher.results import ledger
from cypher.results.records import Change, Outline
from flocklens.base import Accounts, Base, Time, period, scope

if TYPE_CHECKING:
    import pandas as pd

    from analytics.evidence import Evidence


def _any_given(*options: object) -> bool:
    return any(option is not None and option is not False for option in options)


class Findings(Base):
    def findings(self) -> list[Finding]:
        """Every finding that needs no labels, and the project's sides and predictions, all up to date."""
        with self._analysing() as graph:
            refresh.make_missing(graph)  # at the same time, which is quicker
            return [each for kind in FINDINGS for each in kind.current(graph)]

    def coverage(
        self, *, accounts: Accounts = None, without_feeds: bool = False, since: Time = None, until: Time = None
    ) -> Coverage:
        """The time that the posts really cover, and which questions they can answer."""
        from analytics.explore.coverage.method import make_coverage

        self._store.require_finished_loads()
        with self._analysing() as graph:
            return make_coverage(graph, period(since, until), scope(graph, accounts, without_feeds))

    def topics(
        self,
        *,
        define: Mapping[str, str] | None = None,
        text: str | None = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
        since: Time = None,
        until: Time = None,
        limit: int | None = None,
        hidden: bool = False,
    ) -> Topics:
        """What was talked about. `define` adds your own topics, a search by each name. `text` joins translations."""
        from analytics.topics import editing
        from analytics.topics.method import use_options
        from analytics.topics.reading import listed_topics

        with self._analysing() as graph:
            if define:
                editing.define(graph, define)
            if _any_given(text, accounts, without_feeds, since, until):
                use_options(graph, period(since, until), scope(graph, accounts, without_feeds, Topics.KIND), text)
            return listed_topics(graph, limit, hidden)

    def topic_posts(self) -> "pd.DataFrame":
        """A row for each post of each topic: topic, post, account, time in seconds, and whether it is a retweet."""
        from analytics.topics.reading import topic_posts

        with self._analysing() as graph:
            return topic_posts(graph)

    def edit_topic(
        self,
        id: str,
        *,
        rename: str | None = None,
        merge: Sequence[str] = (),
        hide: bool | None = None,
        reset: bool = False,
    ) -> None:
        """Rename or hide a topic, merge others into it, or take those edits back. They outlast new data."""
        from analytics.topics.editing import edit

        with self._analysing() as graph:
            edit(graph, id, rename, [merge] if isinstance(merge, str) else merge, hide, reset)

    def changes(
        self,
        *,
        split: Time = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
        since: Time = None,
        until: Time = None,
    ) -> Changes:
        """The topics by period and group, those that rose or fell at `split`, and those new since the last report."""
        from analytics.changes.method import make_changes

        with self._analysing() as graph:
            chosen = scope(graph, accounts, without_feeds)
            return make_changes(graph, period(since, until), chosen, None if split is None else str(split))

    def stories(
        self,
        *,
        accounts: Accounts = None,
        without_feeds: bool = False,
        limit: int | None = None,
        since: Time = None,
        until: Time = None,
        **choice: Any,
    ) -> Stories:
        """What spread. `kind`, `words`, `cluster`, `side`, `task`, `ring` and `account` choose among the stories."""
        from analytics.stories.members import StoryFilter
        from analytics.stories.method import limit_stories, listed_stories

        with self._analysing() as graph:
            if accounts is not None or without_feeds:
                limit_stories(graph, scope(graph, accounts, without_feeds, Stories.KIND))
            return listed_stories(graph, StoryFilter(period=period(since, until), **choice), limit)

    def signs(
        self, *, accounts: Accounts = None, without_feeds: bool = False, since: Time = None, until: Time = None
    ) -> Signs:
        """The accounts that show signs of automation."""
        from analytics.signs.method import make_signs

        with self._analysing() as graph:
            if not _any_given(accounts, without_feeds, since, until):
                return Signs.latest(graph)
            return make_signs(graph, period(since, until), scope(graph, accounts, without_feeds, Signs.KIND))

    def clusters(
        self,
        *,
        accounts: Accounts = None,
        without_feeds: bool = False,
        relations: Sequence[str] | None = None,
        resolution: float | None = None,
        seed: int | None = None,
        ties_only: bool = False,
        since: Time = None,
        until: Time = None,
    ) -> Clusters:
        """Communities of accounts. A higher `resolution` than 1 gives smaller ones.

        Unless `ties_only`, accounts without ties are placed by what they post.
        """
        from analytics.clusters.method import make_clusters

        with self._analysing() as graph:
            if not _any_given(accounts, without_feeds, relations, resolution, seed, ties_only, since, until):
                return Clusters.latest(graph)
            chosen = scope(graph, accounts, without_feeds, Clusters.KIND)
            options = 1.0 if resolution is None else resolution, seed or 0, period(since, until), chosen, not ties_only
            return make_clusters(graph, relations, *options)

    def name_cluster(self, cluster: int, name: str, *, family: bool = False) -> None:
        """Name a cluster, or its `family`. The name stays when clusters are found again. An empty one removes it."""
        with self.graph() as graph:
            name_cluster(graph, int(cluster), name, family)

    def drivers(
        self,
        *,
        topic: str | None = None,
        cluster: int | None = None,
        side: str | None = None,
        task: str | None = None,
        limit: int | None = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
        since: Time = None,
        until: Time = None,
    ) -> Drivers:
        """Accounts by the reach of what they wrote: overall, or in one `topic`, `cluster` or `side`."""
        from analytics.drivers.method import make_drivers

        with self._analysing() as graph:
            found = make_drivers(graph, period(since, until), scope(graph, accounts, without_feeds), limit)
        return found.narrowed(task, topic=topic, cluster=cluster, side=side)

    def rings(
        self,
        *,
        accounts: Accounts = None,
        without_feeds: bool = False,
        window: int | None = None,
        since: Time = None,
        until: Time = None,
    ) -> Rings:
        """Accounts that act together more often than chance explains. `window` is in seconds."""
        from analytics.coordination.method import make_rings

        with self._analysing() as graph:
            if not _any_given(accounts, without_feeds, window, since, until):
                return Rings.latest(graph)
            return make_rings(graph, window, period(since, until), scope(graph, accounts, without_feeds, Rings.KIND))

    def evidence(self, *accounts: str, ring: int | None = None, limit: int | None = None) -> "Evidence":
        """The posts behind a ring, or all that two accounts have in common."""
        from analytics.evidence import pair_evidence, ring_evidence

        if len(accounts) != (2 if ring is None else 0):
            raise FlocklensError("Give two accounts, or a ring's number.")
        with self.graph() as graph:
            refresh.require_current(graph, Rings.KIND)
            self._warn(ledger.warnings(graph, "ring"))
            if ring is None:
                return pair_evidence(graph, accounts[0], accounts[1], limit)
            return ring_evidence(graph, int(ring), limit)

    def sides(
        self,
        task: str,
        seeds: Mapping[str, Iterable[str]] | None = None,
        *,
        exclude: Iterable[str] = (),
        text: str | None = None,
        accounts: Accounts = None,
        without_feeds: bool = False,
    ) -> Sides:
        """Place accounts on sides, from a few terms for each side. Without `seeds`, return the task's stored sides.

        An account that matches a term in `exclude` gets no side.
        """
        from analytics.sides.matching import Seeding
        from analytics.sides.method import make_sides

        with self._analysing() as graph:
            if seeds:
                chosen = scope(graph, accounts, without_feeds, f"predictions:{task}")
                self._warn(make_sides(graph, task, Seeding.of(graph, task, seeds, exclude), text, chosen).warnings)
            elif _any_given(accounts, without_feeds, exclude or None):
                raise FlocklensError("To find the sides again with these options, give the seed terms too.")
            for each in Sides.current(graph):
                if each.task == task:
                    return each
        raise TooLittleData(f"Task {task} has no sides. Give a few seed terms for each side.")

    def seed_matches(
        self,
        seeds: Mapping[str, Iterable[str]],
        *,
        exclude: Iterable[str] = (),
        accounts: Accounts = None,
        without_feeds: bool = False,
    ) -> Matches:
        """How many accounts each term of `sides` matches, and a few of their posts or bios. Nothing is stored."""
        from analytics.sides.matching import Seeding, seed_matches

        with self._analysing() as graph:
            seeding = Seeding.of(graph, Sides.KIND, seeds, exclude)
            return seed_matches(graph, seeding, scope(graph, accounts, without_feeds))

    def similar(
        self,
        examples: Accounts = None,
        *,
        ring: int | None = None,
        reject: Accounts = None,
        limit: int = DEFAULT_LIMIT,
        accounts: Accounts = None,
        without_feeds: bool = False,
    ) -> Similar:
        """Rank the other accounts by their likeness to `examples`, or to a ring's members. Nothing is stored.

        `examples` and `reject` each take one account, or whatever `accounts` takes.
        """
        from analytics.similar.method import Searcher, names_in, ring_members

        with self._analysing() as graph:
            given = [*names_in(graph, examples), *(() if ring is None else ring_members(graph, int(ring)))]
            searcher = Searcher(graph, scope(graph, accounts, without_feeds))
            found = searcher.find(graph, given, names_in(graph, reject), limit)
        self._warn(found.warnings)
        return found

    def refresh(self, only: str | None = None) -> list[Change]:
        """Finish what was stopped, and make again the results that are out of date."""
        refresh.finish_loads(self._store)
        with self.graph() as graph:
            changes = refresh.refresh(graph, only)
        refresh.require_success(changes)
        return changes

    def edit_report(
        self,
        *,
        title: str | None = None,
        introduction: str | None = None,
        order: Sequence[str] | None = None,
        shown: Mapping[str, str] | None = None,
        notes: Mapping[str, str] | None = None,
    ) -> Outline:
        """Change these parts of the report's outline, and return it. `shown` has "full", "line" or "no" by finding."""
        from analytics.report import outline

        given = {"title": title, "introduction": introduction, "order": order, "shown": shown, "notes": notes}
        return outline.edit(self._store, **{name: value for name, value in given.items() if value is not None})

    def report(self, out: str | Path, *, pseudonymise: bool = False, whole_network: bool = False) -> Path:
        """Write the report to a folder or an HTML file, with its tables beside it. Returns the path of the page."""
        from analytics.report import write_report

        with self.graph() as graph:
            return write_report(graph, out, pseudonymise, whole_network)[0]
