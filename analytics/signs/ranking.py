"""Reads the accounts with signs from the graph, and ranks them and their clusters."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from analytics.groups.names import named
from analytics.signs.record import MarkedAccount, MarkedCluster
from cypher.graph import Graph, Row
from cypher.graph.statements import statement
from cypher.serialise import from_json


def as_marked(account: Row) -> MarkedAccount | None:
    """From an account's properties. None if it shows no sign."""
    if not (evidence := account.get("sign_evidence")):
        return None
    known = {key: account.get(key) for key in ("id", "screen_name", "cluster")}
    return from_json(MarkedAccount, known | json.loads(evidence))


def marked_accounts(graph: Graph) -> list[MarkedAccount]:
    """Those with the most signs first, and among equals those with the most posts."""
    found = list(filter(None, map(as_marked, graph.read(statement("accounts/with_signs")))))
    names = named(graph, (each.id for each in found if not each.screen_name))
    found = [replace(each, **vars(names[each.id])) if each.id in names else each for each in found]
    return sorted(found, key=lambda account: (-len(account.signs), -account.posts, account.id))


def ranked_clusters(marked: Sequence[MarkedAccount], sizes: Mapping[int, int]) -> list[MarkedCluster]:
    """Ranked by accounts with signs, less the number expected for the cluster's size."""
    members = defaultdict(list)
    for account in marked:
        if account.cluster is not None and account.cluster in sizes:
            members[account.cluster].append(account)
    usual = sum(map(len, members.values())) / max(sum(sizes.values()), 1)
    found = [
        MarkedCluster(
            number,
            size=sizes[number],
            marked=len(some),
            signs=dict(Counter(sign.sign for account in some for sign in account.signs).most_common()),
        )
        for number, some in members.items()
    ]
    return sorted(found, key=lambda each: (usual * each.size - each.marked, each.cluster))
