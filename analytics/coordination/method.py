"""Finds accounts that act together more often than chance explains. docs/coordination.md states the method."""

from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from analytics.coordination import actions, habits, joint, leads, order, search
from analytics.coordination.hubs import HubFinder
from analytics.coordination.record import ACTION_KINDS, Habits, KindTotals, Lead, Ring, Rings, RingSettings, subject_of
from analytics.coordination.results import groups_of
from analytics.coordination.roles import Hub, Order
from analytics.groups import profiles
from analytics.groups.names import named
from analytics.groups.record import Account, Group
from analytics.snapshot import taken
from analytics.snapshot.dated import dated_posts
from analytics.snapshot.spans import Spans
from cypher.errors import FlocklensError, Option
from cypher.graph import Graph, accounts, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period
from cypher.project.files import writing
from cypher.results import ledger, numbering
from cypher.results.scope import Scope

ERROR_RATE = 0.05  # the chance, at most, that a run reports any false ring
WINDOWS = (60, 600, 3600)
LONGEST_WINDOW = WINDOWS[-1]


def make_rings(
    graph: Graph, window: int | None = None, period: Period | None = None, scope: Scope | None = None
) -> Rings:
    """Write the significant pairs and their rings to the graph. Options replace WINDOWS and the project's period."""
    if window is not None and not 1 <= window <= LONGEST_WINDOW:
        raise FlocklensError(Option("window"), f" is in seconds, from 1 to {LONGEST_WINDOW}.")
    windows = [window] if window else list(WINDOWS)
    sources = ledger.sources(graph, "data", None if period else "period")
    with taken(graph, *profiles.TABLES, period=period, scope=scope) as snapshot:
        posts, left_out = dated_posts(snapshot), actions.untested_posts(snapshot)
        acts, ids = actions.actions_of(snapshot, posts), snapshot.ids.to_numpy(object)

        def naming(numbers: np.ndarray) -> list[Account]:
            return list(named(graph, ids[numbers]).values())

        hubs = HubFinder.of(snapshot, acts["retweet"], naming)
        with step("Testing against chance", 1) as advance:
            found = search.search(acts, posts, windows, ERROR_RATE, advance, snapshot.chosen)
        pairs, together = found.results.pairs, found.results.together
        meetings = joint.meetings_table(together, posts, ids)
        pairs = pairs.assign(own=joint.own_shares(pairs.assign(a=ids[pairs["a"]], b=ids[pairs["b"]]), meetings))
        rank_of = _ranks(pairs, len(ids))
        pairs = pairs.assign(a=ids[pairs["a"]], b=ids[pairs["b"]], rank=rank_of[pairs["a"]])
        by_ring = [some for _, some in pairs.groupby("rank")]
        strengths = [
            pd.concat([ring.groupby(end)["observed"].sum() for end in "ab"]).groupby(level=0).sum() for ring in by_ring
        ]
        described = profiles.describe(graph, snapshot, strengths, posts["account"].unique())
        their_habits = habits.of_rings(graph, snapshot, posts, rank_of)
        orders = order.of_rings(together, posts, rank_of, Spans.of(posts, len(ids)), naming)
        their_hubs = hubs.of_rings(together, rank_of)
    ranks = meetings["a"].map(dict(zip(pairs["a"], pairs["rank"], strict=True)))
    counts = joint.count_actions(meetings.assign(ring=ranks)).tolist()
    listed = leads.leads(found, posts, rank_of, naming, hubs)
    with graph.project.lock():
        numbers = numbering.assign(numbering.begin(graph, "ring"), [strength.index for strength in strengths])
        ring_of = {id: number for number, strength in zip(numbers, strengths, strict=True) for id in strength.index}
        meetings["ring"] = meetings["a"].map(ring_of).astype("Int64")
        rings = list(map(_ring, numbers, count(1), by_ring, described, their_habits, counts))
        rings = list(map(_with_roles, rings, orders, their_hubs))
        result = Rings(
            RingSettings(windows[-1], ERROR_RATE, snapshot.settings.since, snapshot.settings.until, windows),
            posts=len(posts),
            originals=int((~posts["collected"]).sum()),
            left_out=left_out,
            tested_kinds=found.tested_kinds,
            pairs=len(pairs),
            tested_windows=found.tested_windows,
            too_coarse=found.too_coarse,
            rings=rings,
            leads=[_with_subject(graph, lead) for lead in listed],
            sources=sources,
            scope=scope,
        )
        _publish(graph, result, pairs, meetings, ring_of)
    return result.joined(graph)


def _ranks(pairs: pd.DataFrame, size: int) -> np.ndarray:
    """The rank of each account's ring, or 0. The first ring exceeds chance by the most meetings."""
    component = groups_of(pairs, size)
    excess = ((pairs["observed"] - pairs["expected"]) * pairs["own"]).groupby(component[pairs["a"]]).sum()
    return excess.sort_values(ascending=False, kind="stable").index.get_indexer(component) + 1


def _with_subject(graph: Graph, lead: Lead) -> Lead:
    if not lead.item:
        return lead
    tweets = accounts.texts(graph, [lead.item, lead.posts[0]])
    return replace(lead, subject=subject_of(lead.kind, lead.item, lead.posts[0], tweets))


def _ring(number: int, rank: int, pairs: pd.DataFrame, profile: Group, their_habits: Habits, count: int) -> Ring:
    by_kind = [
        KindTotals(
            kind,
            window=int(some["window"].max()),
            accounts=len({*some["a"], *some["b"]}),
            observed=int(some["observed"].sum()),
            expected=float(some["expected"].sum()),
        )
        for kind, some in pairs.groupby("kind")
    ]
    by_kind.sort(key=lambda totals: (-totals.observed, [*ACTION_KINDS, totals.kind].index(totals.kind)))
    return Ring(
        **vars(profile),
        ring=number,
        rank=rank,
        members=sorted({*pairs["a"], *pairs["b"]}),
        kinds=[totals.kind for totals in by_kind],
        pairs=len(pairs),
        observed=round(float(pairs["observed"] @ pairs["own"])),
        expected=float(pairs["expected"] @ pairs["own"]),
        actions=count,
        by_kind=by_kind,
        habits=their_habits,
    )


def _with_roles(ring: Ring, found: Order | None, hub: Hub | None) -> Ring:
    """An account that is only copied is not listed among the most involved."""
    sources = {each.id for each in (found.leaders if found else []) if each.is_copied}
    return replace(ring, order=found, hub=hub, central=[each for each in ring.central if each.id not in sources])


def _publish(graph: Graph, result: Rings, pairs: pd.DataFrame, meetings: pd.DataFrame, ring_of: dict[str, int]) -> None:
    with ledger.publishing(graph, result):
        with writing(joint.evidence_file(graph.project)) as staged:
            meetings.to_parquet(staged, index=False)
        graph.write_in_batches(statement("relations/clear", MENTIONED="COORDINATED"))
        for rows in batches(pairs.drop(columns=["risk", "enough", "rank", "own"]).to_dict("records"), 20_000):
            graph.write(statement("relations/write_coordinated"), rows=rows)
        graph.replace_on_users(result.properties, {account: [number] for account, number in ring_of.items()})
        numbering.finish(graph.project, "ring", [ring.ring for ring in result.rings])
