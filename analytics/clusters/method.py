"""Communities of accounts, over the user-to-user relations and the targets that they share."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.clusters import by_words, families, layout
from analytics.clusters import names as cluster_names
from analytics.clusters.acts import acts_of
from analytics.clusters.leiden import ITERATIONS, leiden, members_of
from analytics.clusters.record import Cluster, Clusters, ClusterSettings, Family
from analytics.clusters.strength import modularity, strength
from analytics.clusters.ties import ties_of
from analytics.groups import profiles
from analytics.groups.names import named
from analytics.groups.record import Group, Target
from analytics.snapshot import Snapshot, taken
from cypher import relations as project_relations
from cypher.errors import FlocklensError, Option, Remedy, TooLittleData
from cypher.graph import Graph
from cypher.output.progress import say, step
from cypher.period import Period
from cypher.project import state
from cypher.results import ledger, numbering
from cypher.results.scope import Scope
from cypher.schema import relation_names, stored_names

MIN_SIZE = 10  # smaller clusters are gathered under one id. In a small collection, the limit is 1% of the accounts
TARGETS_SHOWN = 5


def make_clusters(
    graph: Graph,
    relations: Sequence[str] | None = None,
    resolution: float = 1.0,
    seed: int = 0,
    period: Period | None = None,
    scope: Scope | None = None,
    words: bool = True,
) -> Clusters:
    """Write the clusters and the map to the graph. `period` replaces the project's.

    With `words`, accounts without ties are placed by what they post.
    """
    known, uses_all = project_relations.names(graph.project), not relations
    relations = relation_names(relations or known, known)
    if not resolution > 0:
        raise FlocklensError(Option("resolution"), " must be above 0. A higher resolution gives smaller clusters.")
    sources = ledger.sources(graph, "data", "bounds", None if period else "period")
    with taken(graph, *profiles.TABLES, *stored_names(relations), period=period, scope=scope) as snapshot:
        ids, ties = snapshot.ids[snapshot.rows], ties_of(snapshot, relations)
        network = ties.network
        if not network.nnz:
            raise TooLittleData(
                "No two accounts are tied by these relations in this period, so there is nothing to cluster.",
                remedy=Remedy(("ingest", "status"), "to see which relations have data"),
            )
        with step("Finding clusters", ITERATIONS) as advance:
            community = leiden(network, resolution, seed, advance)
        with step("Testing whether the groups are real"):
            fit = modularity(network, community, resolution)
            tested = strength(acts_of(snapshot, relations, ties.unowned_posts), fit, seed)
        with step("Drawing the map"):
            places = layout.places(network, seed)
        network.data *= np.repeat(community, np.diff(network.indptr)) == community[network.indices]
        centrality = pd.Series(network.sum(axis=1)[: len(ids)], ids)
        community, is_tied = community[: len(ids)], community[: len(ids)] >= 0
        placed = np.full(len(ids), -1)
        if words:
            community, real = _by_size(community)
            known_by_ties = by_words.Membership(community, ties.is_loose, real, community.max() + 1)
            placed = by_words.place(snapshot, known_by_ties, math.ceil(_min_size(len(ids))), seed)
        community, tiny = gather(np.where(placed >= 0, placed, community))
        real = community.max() + 1 - bool(tiny)
        between = families.between(np.where(community < real, community, -1), snapshot.rows, ties.endorsed)
        answered, retweeted = (_targets(graph, snapshot, community, each) for each in (ties.answers, ties.retweets))
        del ties, network
        found = [members for number, members in centrality.groupby(community) if number >= 0]
        described = profiles.describe(graph, snapshot, found, snapshot.rows)
    settings = ClusterSettings(
        **vars(snapshot.settings), relations=relations, resolution=resolution, seed=seed, uses_all=uses_all, words=words
    )
    with graph.project.lock():
        stored = ledger.stored(graph.project, Clusters)
        earlier = numbering.begin(graph, "cluster", stored.gathered if stored else None)
        numbers = _numbers(earlier, found, bool(tiny))
        rows = zip(ids.tolist(), community.tolist(), places[: len(ids)].tolist(), is_tied, placed >= 0, strict=True)
        values = {
            id: [numbers[at], *(place if has_ties else (None, None)), True if is_by_words else None]
            for id, at, place, has_ties, is_by_words in rows
            if at >= 0
        }
        worded = np.bincount(community[placed >= 0], minlength=len(numbers)).tolist()
        clusters = [
            Cluster(number, answered=answered[at], retweeted=retweeted[at], by_words=worded[at], **vars(described[at]))
            for at, number in enumerate(numbers)
        ]
        if tiny:
            clusters[-1] = _gathered(numbers[-1], tiny, described[-1])
        gathered = numbers[-1] if tiny else None
        result = Clusters(
            settings, len(values), len(ids) - len(values), clusters, tested, gathered, sources=sources, scope=scope
        )
        result = replace(result, families=_families(between, result.communities, seed))
        with ledger.publishing(graph, result):
            graph.replace_on_users(result.properties, values)
            numbering.finish(graph.project, "cluster", numbers)
    ended = {*earlier.numbers.values()} - {*numbers}
    for number, name in cluster_names.read(graph.project).items():
        if number in ended:
            say(f'Cluster {number}, "{name}", has split or merged, so no cluster has that name now.')
    return result.joined(graph)


def gather(community: np.ndarray) -> tuple[np.ndarray, int]:
    """Communities numbered by falling size, with all tiny ones merged into the last; and the number of tiny ones."""
    found, large = _by_size(community)
    return np.minimum(found, large), int(found.max(initial=-1)) + 1 - large


def _by_size(community: np.ndarray) -> tuple[np.ndarray, int]:
    """Communities numbered by falling size, and how many of them are not tiny."""
    tied, found = community >= 0, community.copy()
    _, member_of, sizes = np.unique(community[tied], return_inverse=True, return_counts=True)
    found[tied] = np.argsort(np.argsort(-sizes, kind="stable"))[member_of]
    return found, int(np.count_nonzero(sizes >= _min_size(tied.sum())))


def _min_size(accounts: int) -> float:
    return float(np.clip(accounts / 100, 2, MIN_SIZE))


def _families(between: np.ndarray, clusters: list[Cluster], seed: int) -> list[Family]:
    found = []
    for some in families.families_of(between, [bool(each.star) for each in clusters], seed):
        outward = between[some].sum() - between[some, some].sum()
        inside = between[np.ix_(some, some)].sum() - between[some, some].sum()
        numbers, size = [clusters[at].cluster for at in some], sum(clusters[at].size for at in some)
        found.append(Family(numbers, size, round(float(inside / outward), 3)))
    return sorted(found, key=lambda family: -family.size)


def _gathered(number: int, tiny: int, profile: Group) -> Cluster:
    """The gathered accounts have nothing in common, so their profile is left empty."""
    nothing: dict[str, Any] = {key: [] for key, value in vars(profile).items() if isinstance(value, list)}
    return Cluster(number, gathers=tiny, **vars(profile) | nothing)


def _numbers(earlier: state.Memberships, found: list[pd.Series], gathers: bool) -> list[int]:
    """The gathered clusters have an id of their own, so that no name passes between them and a real cluster."""
    real = found[:-1] if gathers else found
    numbers = numbering.assign(earlier, [members.index for members in real])
    return [*numbers, earlier.reserved or max([earlier.last, *numbers]) + 1] if gathers else numbers


def _targets(graph: Graph, snapshot: Snapshot, community: np.ndarray, ties: sparse.csr_array) -> list[list[Target]]:
    """For each community, the accounts that most of its members have these ties to."""
    found = profiles.most_common(members_of(community) @ ties.sign(), snapshot.ids, TARGETS_SHOWN)
    names = named(graph, [id for some in found for id in some])
    return [[Target(**vars(names[id]), members=count) for id, count in some.items()] for some in found]
