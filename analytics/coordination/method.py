"""Finds accounts that act together more often than chance explains. docs/coordination.md states the method."""

from functools import partial
from itertools import count

import numpy as np
import pandas as pd

from analytics.coordination import actions, chance, habits, joint, leads, search
from analytics.coordination.outcome import groups_of
from analytics.coordination.record import ACTION_KINDS, Habits, KindTotals, Ring, Rings, RingSettings
from analytics.groups import profiles
from analytics.groups.record import Account, Group
from analytics.snapshot import taken
from analytics.snapshot.dated import dated_posts
from cypher.errors import FlocklensError
from cypher.graph import Graph, accounts, batches
from cypher.graph.statements import statement
from cypher.output.progress import step
from cypher.period import Period, duration
from cypher.project.files import writing
from cypher.results import ledger, numbering
from cypher.wording import counted

ERROR_RATE = 0.05  # the chance, at most, that a run reports any false ring
WINDOWS = (60, 600, 3600)
LONGEST_WINDOW = WINDOWS[-1]
COLLECT = (
    "Collect more dated posts of the same accounts, over days and not minutes: their timelines, for instance. "
    f"Two accounts must have at least {chance.FEWEST_OCCASIONS} retweets, links, replies or texts in common."
)


def make_rings(graph: Graph, window: int | None = None, period: Period | None = None) -> Rings:
    """Write the significant pairs and their rings to the graph. `window` replaces WINDOWS; `period`, the project's."""
    if window is not None and not 1 <= window <= LONGEST_WINDOW:
        raise FlocklensError(f"--window is in seconds, from 1 to {LONGEST_WINDOW}.")
    windows = [window] if window else list(WINDOWS)
    sources = ledger.sources(graph, "data", None if period else "period")
    with taken(graph, *profiles.TABLES, period=period) as snapshot:
        posts, left_out = dated_posts(snapshot), actions.untested_posts(snapshot)
        acts = actions.actions_of(snapshot, posts)
        with step("Testing against chance", 1) as advance:
            found = search.search(acts, posts, windows, ERROR_RATE, advance)
        ids, pairs = snapshot.ids.to_numpy(object), found.outcome.pairs
        meetings = joint.meetings_table(found.outcome.together, posts, ids)
        pairs = pairs.assign(own=joint.own_shares(pairs.assign(a=ids[pairs["a"]], b=ids[pairs["b"]]), meetings))
        rank_of = _ranks(pairs, len(ids))
        pairs = pairs.assign(a=ids[pairs["a"]], b=ids[pairs["b"]], rank=rank_of[pairs["a"]])
        by_ring = [some for _, some in pairs.groupby("rank")]
        strengths = [
            pd.concat([ring.groupby(end)["observed"].sum() for end in "ab"]).groupby(level=0).sum() for ring in by_ring
        ]
        described = profiles.describe(graph, snapshot, strengths, posts["account"].unique())
        ways = habits.of_rings(graph, snapshot, posts, rank_of)
    ranks = meetings["a"].map(dict(zip(pairs["a"], pairs["rank"], strict=True)))
    counts = joint.count_actions(meetings.assign(ring=ranks)).tolist()
    with graph.project.lock():
        numbers = numbering.assign(numbering.begin(graph, "ring"), [strength.index for strength in strengths])
        ring_of = {id: number for number, strength in zip(numbers, strengths, strict=True) for id in strength.index}
        meetings["ring"] = meetings["a"].map(ring_of).astype("Int64")
        rings = list(map(_ring, numbers, count(1), by_ring, described, ways, counts))
        result = Rings(
            RingSettings(windows[-1], ERROR_RATE, snapshot.settings.since, snapshot.settings.until, windows),
            posts=len(posts),
            originals=int((~posts["collected"]).sum()),
            left_out=left_out,
            tested_kinds=found.tested_kinds,
            pairs=len(pairs),
            verdict=_verdict(found, len(rings), windows),
            rings=rings,
            leads=leads.leads(found, posts, rank_of, partial(_named, graph, ids)),
            sources=sources,
        )
        _publish(graph, result, pairs, meetings, ring_of)
    return result.joined(graph)


def _ranks(pairs: pd.DataFrame, size: int) -> np.ndarray:
    """Each account's ring, or 0. The first is the one that acted together most often beyond chance."""
    component = groups_of(pairs, size)
    excess = ((pairs["observed"] - pairs["expected"]) * pairs["own"]).groupby(component[pairs["a"]]).sum()
    return excess.sort_values(ascending=False, kind="stable").index.get_indexer(component) + 1


def _named(graph: Graph, ids: np.ndarray, numbers: np.ndarray) -> list[Account]:
    names = accounts.screen_names(graph, ids[numbers].tolist())
    return [Account(id, names.get(id)) for id in ids[numbers]]


def _ring(number: int, rank: int, pairs: pd.DataFrame, profile: Group, ways: Habits, joint_actions: int) -> Ring:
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
        actions=joint_actions,
        by_kind=by_kind,
        habits=ways,
    )


def _publish(graph: Graph, result: Rings, pairs: pd.DataFrame, meetings: pd.DataFrame, ring_of: dict[str, int]) -> None:
    with ledger.publishing(graph, result):
        with writing(joint.evidence_file(graph.project)) as staged:
            meetings.to_parquet(staged, index=False)
        graph.write_in_batches(statement("relations/clear", MENTIONED="COORDINATED"))
        for rows in batches(pairs.drop(columns=["risk", "enough", "rank", "own"]).to_dict("records"), 20_000):
            graph.write(statement("relations/write_coordinated"), rows=rows)
        graph.replace_on_users(result.properties, {account: [number] for account, number in ring_of.items()})
        numbering.finish(graph.project, "ring", [ring.ring for ring in result.rings])


def _verdict(found: search.Found, rings: int, windows: list[int]) -> str:
    caveats = ""
    if found.too_coarse:
        caveats = (
            f" The timing of {counted(found.too_coarse, 'post')} was not tested: "
            f"a bare date or a rounded time can't show what happened within {duration(windows[0])}."
        )
    if not found.tested_kinds:
        return f"Coordination can't be tested on this data.{caveats} {COLLECT}"
    if untested := [kind for kind in ACTION_KINDS if kind not in found.tested_kinds]:
        caveats += f" For lack of data, these kinds can't be tested: {', '.join(untested)}."
    too_wide = [duration(window) for window in windows if window not in found.tested_windows]
    if too_wide and (found.tested_windows or not found.too_coarse):
        caveats += f" The posts span too little time for a window of {' or '.join(too_wide)}."
    if not rings:
        return (
            "No pair of accounts acted together more often than chance explains. "
            f"That does not rule out rarer joint action, or any that the collection missed.{caveats}"
        )
    return (
        f"{rings:,} {'ring' if rings == 1 else 'rings'} of accounts acted together more often than chance explains. "
        f"That shows a pattern, not why: shared staff, tools or news feeds give the same one.{caveats}"
    )
