"""Signs of automation: stated facts about accounts, found without labels. docs/signs.md gives the rules."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd

from analytics.signs import profile
from analytics.signs.checks import MIN_POSTS
from analytics.signs.record import SIGNS, Sign, Signs, SignTotal
from analytics.signs.search import search
from analytics.snapshot import taken
from analytics.snapshot.clients import client_counts
from cypher.graph import Graph
from cypher.period import Period
from cypher.results import ledger
from cypher.results.scope import Scope
from cypher.serialise import to_json


def make_signs(graph: Graph, period: Period | None = None, scope: Scope | None = None) -> Signs:
    """Write each account's signs to the graph. `period` replaces the project's.

    Signs that compare accounts use all of them, whatever the `scope`: a batch is not unusual among its own members.
    """
    sources = ledger.sources(graph, "data", None if period else "period")
    with taken(graph, "posts", period=period, scope=scope) as snapshot:
        posted, checks = search(snapshot)
        clients = client_counts(graph, snapshot, np.flatnonzero(posted))
        flags = pd.Series(graph.user_property("automated"), snapshot.ids[snapshot.rows], "boolean")
        flags = flags.set_axis(snapshot.rows).dropna()
        checks += [profile.feed(clients), profile.rare_client(clients), profile.declared(flags)]
        checks, posted = [each.among(snapshot.chosen) for each in checks], posted * snapshot.chosen
        ids, collected = snapshot.ids, len(snapshot.rows)
    shown: dict[int, list[Sign]] = defaultdict(list)
    totals = []
    for name in SIGNS:
        parts = [each for each in checks if each.sign == name]
        found = {account: sign for each in parts for account, sign in each.shown.items()}
        for account, sign in found.items():
            shown[account].append(sign)
        judged = np.unique(np.concatenate([[], *(each.judged for each in parts)]))
        totals.append(SignTotal(name, judged=len(judged), accounts=len(found)))
    result = Signs(
        since=snapshot.settings.since,
        until=snapshot.settings.until,
        collected=collected,
        posting=int(np.count_nonzero(posted)),
        active=int((posted >= MIN_POSTS).sum()),
        marked=len(shown),
        totals=totals,
        sources=sources,
        scope=scope,
    )
    values = {
        ids[account]: [
            [sign.sign for sign in signs],
            json.dumps({"posts": int(posted[account]), "signs": to_json(signs)}, ensure_ascii=False),
        ]
        for account, signs in shown.items()
    }
    with ledger.publishing(graph, result):
        graph.replace_on_users(result.properties, values)
    return result.joined(graph)
