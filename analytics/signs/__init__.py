"""Signs of automation: stated facts about accounts, found without labels. docs/signs.md gives the rules."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analytics.groups import without_gathered
from analytics.signs import profile
from analytics.signs.finding import FEWEST_POSTS
from analytics.signs.ranking import marked_accounts, ranked_clusters
from analytics.signs.search import search
from analytics.snapshot import Snapshot, fetch, taken
from cypher.graph import Graph, accounts
from cypher.graph.statements import statement
from cypher.period import Period
from cypher.results import ledger
from cypher.results.signs import SIGNS, Sign, Signs, SignTotal
from cypher.serialise import to_json


def find_signs(graph: Graph, period: Period | None = None) -> dict[str, Any]:
    """`make_signs`, with the result as `--json` prints it."""
    return ledger.as_json(make_signs(graph, period))


def make_signs(graph: Graph, period: Period | None = None) -> Signs:
    """Write each account's signs to the graph. `period` replaces the project's."""
    sources = ledger.sources(graph, "data", None if period else "period")
    with taken(graph, "posts", period=period) as snapshot:
        posted, findings = search(snapshot)
        findings.append(profile.rare_client(_clients(graph, snapshot, np.flatnonzero(posted))))
        ids, collected = snapshot.ids, len(snapshot.rows)
    shown: dict[int, list[Sign]] = defaultdict(list)
    totals = []
    for name in SIGNS:
        parts = [each for each in findings if each.sign == name]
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
        active=int((posted >= FEWEST_POSTS).sum()),
        marked=len(shown),
        totals=totals,
        sources=sources,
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
    return with_accounts(graph, result)


def read_signs(graph: Graph) -> Signs | None:
    """The stored result, with its accounts and clusters."""
    result = ledger.read(graph, Signs)
    return result and with_accounts(graph, result)


def with_accounts(graph: Graph, result: Signs) -> Signs:
    """Clusters change without the signs, so they are ranked when they are read."""
    marked = marked_accounts(graph)
    ranked = ranked_clusters(marked, accounts.tally(graph, "cluster"))
    return replace(result, accounts=marked, clusters=without_gathered(graph.project, ranked, lambda each: each.cluster))


def _clients(graph: Graph, snapshot: Snapshot, numbers: np.ndarray) -> pd.DataFrame:
    query, period = statement("accounts/client_counts"), snapshot.settings.period.parameters()
    runs = fetch.by_account(graph, query, snapshot.ids[numbers].tolist(), **period)
    return pd.concat(
        (pd.DataFrame(found).assign(account=numbers[run][np.array(found["offset"], int)]) for run, found in runs),
        ignore_index=True,
    )
