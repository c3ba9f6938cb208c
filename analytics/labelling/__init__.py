"""Which accounts to label next."""

from collections.abc import Collection, Iterable
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from analytics.signs.ranking import marked_accounts
from cypher import labels
from cypher.graph import Graph
from cypher.graph.statements import statement
from cypher.labels import audits
from cypher.labels.audits import Audit
from cypher.project import Project, state

UNCERTAIN, VARIED, BEGUN, SAMPLED, SIGNS = "uncertain", "varied", "begun", "sampled", "signs"
SIGNS_FIRST = 10  # how many accounts with signs of automation open the queue for bots
QUEUE_SIZE = 500


def queue(
    graph: Graph,
    task: str,
    annotator: str,
    skipped: Iterable[str] = (),
    among: Collection[str] | None = None,
    seed: int | None = None,
    size: int = QUEUE_SIZE,
) -> dict[str, str]:
    """The ids to label, each with the reason that it was chosen.

    The queue alternates between an account that needs another vote, one that the model is unsure of, and a varied one.
    Varied accounts come from each cluster and level of activity in turn, so they need no model. Test questions are
    disguised as accounts that need another vote. Audits' samples are left out, since they must be labelled blind. Bots
    are rare, so their task starts with accounts that show signs of automation, which then also take turns.
    Accounts with neither posts nor a profile give an annotator nothing to read, so they wait until no other is left.
    """
    stored = labels.read(graph.project, task)
    left_out = {id for id in stored.votes if not stored.wants(id, annotator)}
    left_out.update(skipped, audits.sampled(graph.project, task))
    begun = [id for id in stored.awaiting(annotator) if id not in left_out]
    period = state.CHOSEN_SETTINGS.get(graph.project).period
    found = pd.DataFrame(graph.read(statement("accounts/unlabelled"), task=task, also=begun, **period.parameters())[0])
    found = found[~found["id"].isin(left_out) & (among is None or found["id"].isin(among))]
    found = found.sort_values("id").sample(frac=1, random_state=seed)
    fresh = found[~found["id"].isin(begun)]
    marked = pd.Index([account.id for account in marked_accounts(graph)] if task == "bot" else [], dtype=object)
    readable = fresh[fresh["has_profile"].astype(bool) | (fresh["tweets"] > 0)]
    kinds = {
        SIGNS: marked[marked.isin(fresh["id"])][:size].tolist(),
        BEGUN: found["id"][found["id"].isin(begun)][:size].tolist(),
        **informative(readable if len(readable) else fresh, size),
    }
    first = dict.fromkeys(kinds[SIGNS][:SIGNS_FIRST], SIGNS)
    rest = interleave(*([(id, why) for id in ids if id not in first] for why, ids in kinds.items()))
    return dict(list((first | rest).items())[:size])


def informative(fresh: pd.DataFrame, size: int) -> dict[str, list[str]]:
    """The uncertain and the varied ids, from a shuffled table of `id`, `cluster`, `tweets` and `confidence` (or 0)."""
    return {
        UNCERTAIN: fresh[fresh["confidence"] > 0].sort_values("confidence", kind="stable")["id"][:size].tolist(),
        VARIED: _varied(fresh)[:size].tolist(),
    }


def interleave(*queues: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Take one account from each queue in turn. An account in several queues keeps its first reason."""
    chosen: dict[str, str] = {}
    for id, why in filter(None, chain.from_iterable(zip_longest(*queues))):
        chosen.setdefault(id, why)
    return chosen


def _varied(found: pd.DataFrame) -> pd.Series:
    """Strata take turns by the square root of their size, so that many tiny clusters can't fill the queue."""
    activity = np.ceil(np.log10(found["tweets"].astype(float) + 1))
    strata = found.groupby([found["cluster"], activity])["id"]
    turn = (strata.cumcount() + 0.5) / np.sqrt(strata.transform("size"))
    return found["id"][turn.sort_values(kind="stable").index]


def audit_queue(project: Project, audit: Audit, annotator: str) -> dict[str, str]:
    """The sampled accounts that still need a label. The estimate relies on their staying in the order drawn."""
    found = labels.read(project, audit.task, audit.id)
    sample = (id for id in audits.sample(project, audit) if not id.startswith("forgotten:"))
    return {id: SAMPLED for id in sample if found.wants(id, annotator)}


def is_settled(project: Project, task: str, account: str, annotator: str, audit: Audit | None = None) -> bool:
    """Whether an account has stopped needing this annotator's vote since the queue was made."""
    return not labels.read(project, task, audit.id if audit else labels.TRAINING, account).wants(account, annotator)
