"""The posts behind a pair of accounts or a ring."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.coordination import common, joint
from analytics.coordination.record import Rings, subject_of
from analytics.groups.names import named
from analytics.groups.record import Account
from cypher.errors import FlocklensError, Remedy
from cypher.graph import Graph, Row, accounts
from cypher.graph.statements import statement
from cypher.output.notebook import Tabular
from cypher.precision import gap, precision_of, stated
from cypher.project import state
from cypher.query import analyst
from cypher.relations.evidence import between
from cypher.results import ledger
from cypher.serialise import optional, to_json
from cypher.wording import counted


@dataclass(frozen=True)
class JointPost:
    account: str
    tweet: str
    time: str
    gap_seconds: int  # since the first post of its action
    screen_name: str | None
    text: str | None
    display_name: str | None = optional()

    @property
    def author(self) -> Account:
        return Account(self.account, self.screen_name, display_name=self.display_name)


@dataclass(frozen=True)
class JointAction:
    kind: str
    item: str
    posts: list[JointPost]
    size: int  # how many posts it has, listed or not
    subject: str  # `item` for a reader

    @property
    def when(self) -> str:
        return stated(self.posts[0].time, precision_of(post.time for post in self.posts))

    @property
    def gaps(self) -> list[str]:
        """For each post, the time since the action began. No post is called first if another has the same time."""
        precision = precision_of(post.time for post in self.posts)
        found = [gap(post.gap_seconds, precision) for post in self.posts]
        return found if len(found) > 1 and not self.posts[1].gap_seconds else ["first", *found[1:]]


@dataclass(frozen=True)
class Evidence(Tabular):
    total: int
    actions: list[JointAction]  # some of the total, in order of time
    out_of_date: bool | None = optional()
    ring: int | None = optional()
    accounts: list[str] | None = optional()  # of a pair
    in_common: list[JointAction] | None = optional()  # of a pair: other shared items, the closest in time first
    total_in_common: int | None = optional()
    ties: list[Row] | None = optional()  # of a pair: the rows of the query `why_linked`, and of `between`

    def summary(self) -> list[str]:
        sentences = [f"The accounts acted together {counted(self.total, 'time')} in ways that chance does not explain."]
        if self.total_in_common:
            sentences.append(
                f"They have {counted(self.total_in_common, 'other item')} in common, which is not a finding."
            )
        return sentences

    def table_rows(self) -> list[dict[str, Any]]:
        return [
            {"action": number, "beyond_chance": number <= len(self.actions), "kind": action.kind, "item": action.item}
            | vars(post)
            for number, action in enumerate([*self.actions, *(self.in_common or ())], 1)
            for post in action.posts
        ]


def apart(tie: Row) -> str | None:
    """The time between the two posts of a row of `Evidence.ties`, in words."""
    seconds = tie["gap_seconds"]
    return None if seconds is None else gap(seconds, precision_of([tie["time"], seconds]), "{} apart")


def of_ring(graph: Graph, ring: int, limit: int | None = None, skip: int = 0) -> dict[str, Any]:
    """`ring_evidence`, as `--json` prints it."""
    return to_json(ring_evidence(graph, ring, limit, skip))


def of_pair(graph: Graph, account: str, other: str, limit: int | None = None) -> dict[str, Any]:
    """`pair_evidence`, as `--json` prints it."""
    return to_json(pair_evidence(graph, account, other, limit))


def ring_evidence(
    graph: Graph, ring: int, limit: int | None = None, skip: int = 0, most_posts: int | None = None
) -> Evidence:
    result = ledger.read(graph, Rings)
    numbers = [found.ring for found in result.rings] if result else []
    if not result or not numbers:
        raise FlocklensError(f"There is no ring {ring}.", remedy=Remedy(Rings.COMMAND, "to find rings"))
    if ring not in numbers:
        raise FlocklensError(f"There is no ring {ring}. The rings are {', '.join(map(str, numbers[:30]))}.")
    posts = joint_posts(graph, result, [("ring", "=", ring)])
    total = posts["action"].nunique()
    listed = _joint_actions(graph, posts[posts["action"].between(skip + 1, skip + (limit or total))], most_posts)
    return Evidence(total, listed, result.out_of_date, ring)


def pair_evidence(graph: Graph, account: str, other: str, limit: int | None = None) -> Evidence:
    return compare(graph, account, other, limit).evidence


@dataclass(frozen=True)
class Comparison:
    evidence: Evidence
    times: dict[str, list[int]]  # by account, of its posts, in seconds
    same_starts: list[int]  # when both began a session


def compare(graph: Graph, account: str, other: str, limit: int | None = None) -> Comparison:
    """Two accounts, by id or handle: what they did together beyond chance, all else in common, and their relations."""
    a, b = sorted(analyst.identify(graph, name) for name in (account, other))
    result, period = ledger.read(graph, Rings), state.CHOSEN_SETTINGS.get(graph.project).period
    both = common.of_pair(graph, a, b, result.own_period if result else None)
    beyond = _meetings(graph, result, [("a", "=", a), ("b", "=", b)]) if result else both.meetings.head(0)
    # The same text has different item ids in the two tables, so meetings are matched by their posts.
    listed = set(zip(beyond["tweet_a"], beyond["tweet_b"], strict=True))
    fresh = np.array([(each.tweet_a, each.tweet_b) not in listed for each in both.meetings.itertuples()], bool)
    found, rest = joint.joint_posts(beyond), joint.joint_posts(both.meetings[fresh])
    closest = rest.groupby("action")["gap_seconds"].max().sort_values(kind="stable").index
    rest = rest.assign(action=closest.get_indexer(rest["action"]) + 1)
    within = {"since": period.since or "any", "until": period.until or "any"}
    ties = graph.read(statement("library/why_linked"), account=a, other=b, limit=limit or 10**9, **within)
    ties += between(graph, [a, b], period, limit or 10**9)
    evidence = Evidence(
        total=found["action"].nunique(),
        actions=_joint_actions(graph, found[found["action"] <= (limit or len(found))]),
        out_of_date=result.out_of_date if result else None,
        accounts=[a, b],
        in_common=_joint_actions(graph, rest[rest["action"] <= (limit or len(rest))]),
        total_in_common=len(closest),
        ties=analyst.plain(ties),
    )
    return Comparison(evidence, both.times, both.meetings["time_a"][both.meetings["kind"] == "rhythm"].tolist())


class RingTimeline(NamedTuple):
    accounts: list[str]  # the most involved first
    marks: dict[str, list[list[Any]]]  # by kind: a time, and a position in `accounts`
    actions: int
    drawn: int  # how many of the actions are drawn: a large ring gets a random sample


def timeline(graph: Graph, rings: Rings, ring: int, most_accounts: int = 30, most_marks: int = 3000) -> RingTimeline:
    posts = joint_posts(graph, rings, [("ring", "=", ring)])
    accounts, actions = posts["account"].value_counts().index[:most_accounts], posts["action"].drop_duplicates()
    posts = posts.assign(row=accounts.get_indexer(posts["account"])).query("row >= 0")
    drawn = actions.sample(frac=min(1, most_marks / max(len(posts), 1)), random_state=0)
    kinds = posts[posts["action"].isin(drawn)].groupby("kind")
    marks = {kind: some[["time", "row"]].to_numpy().tolist() for kind, some in kinds}
    return RingTimeline(accounts.tolist(), marks, len(actions), len(drawn))


def joint_posts(graph: Graph, rings: Rings, filters: list[tuple[str, str, Any]] | None = None) -> pd.DataFrame:
    """`joint.joint_posts` of the stored evidence."""
    return joint.joint_posts(_meetings(graph, rings, filters))


def _meetings(graph: Graph, rings: Rings, filters: list[tuple[str, str, Any]] | None) -> pd.DataFrame:
    rings.require_finished()
    meetings = pd.read_parquet(joint.evidence_file(graph.project), filters=filters)
    return meetings.assign(window=meetings.get("window", rings.settings.window))  # format 1 has one for all


def _joint_actions(graph: Graph, posts: pd.DataFrame, most_posts: int | None = None) -> list[JointAction]:
    sizes, posts = posts["action"].value_counts(), posts.groupby("action").head(most_posts or len(posts))
    tweets = accounts.texts(graph, list({*posts["tweet"], *posts["item"]}))
    authors, actions = named(graph, posts["account"].unique()), []
    for number, rows in posts.groupby("action"):
        kind, item, first = rows[["kind", "item", "tweet"]].iloc[0]
        subject = subject_of(kind, item, first, tweets)
        listed = []
        for account, id, time, seconds in rows[["account", "tweet", "time", "gap_seconds"]].itertuples(False):
            author, text = authors[account], tweets.get(id, {}).get("text")
            listed.append(JointPost(account, id, time, seconds, author.screen_name, text, author.display_name))
        actions.append(JointAction(kind, item, listed, int(sizes[number]), subject))
    return actions
