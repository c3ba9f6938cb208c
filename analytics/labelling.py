"""Which accounts to label next."""

from collections.abc import Iterable
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from cypher import audits, labels
from cypher.audits import Audit
from cypher.graph import Graph
from cypher.project import Project
from cypher.statements import statement

UNCERTAIN, VARIED, TIED, SAMPLED = "uncertain", "varied", "tied", "sampled"


def queue(
    graph: Graph, task: str, annotator: str, skipped: Iterable[str] = (), seed: int | None = None, size: int = 500
) -> dict[str, str]:
    """Ids, each with why it was chosen: by turns a tie to settle, one that the model is unsure of, and a varied one.

    Varied accounts come from each cluster and level of activity in turn, so they need no model. Left out are accounts
    with an agreed label, those that this annotator has judged, and audits' samples, which must be judged blind.
    """
    votes = labels.read(graph.project, task).votes
    left_out = {id for id, said in votes.items() if annotator in said}
    left_out.update(skipped, *(audits.sample(graph.project, audit) for audit in audits.listed(graph.project, task)))
    found = pd.DataFrame(graph.read(statement("dashboard/unlabelled"), task=task)[0])
    found = found[~found["id"].isin(left_out)].sort_values("id").sample(frac=1, random_state=seed)
    kinds = {
        TIED: [id for id in found["id"].tolist() if len({*votes.get(id, {}).values()} - {None, labels.UNSURE}) > 1],
        UNCERTAIN: found[found["confidence"] > 0].sort_values("confidence", kind="stable")["id"][:size].tolist(),
        VARIED: _varied(found)[:size].tolist(),
    }
    chosen: dict[str, str] = {}
    turns = zip_longest(*([(id, why) for id in ids] for why, ids in kinds.items()))
    for id, why in filter(None, chain.from_iterable(turns)):
        chosen.setdefault(id, why)
    return dict(list(chosen.items())[:size])


def _varied(found: pd.DataFrame) -> pd.Series:
    """Each stratum's turn comes with the root of its size, so that many tiny clusters can't fill the queue."""
    activity = np.ceil(np.log10(found["tweets"].astype(float) + 1))
    strata = found.groupby([found["cluster"], activity])["id"]
    turn = (strata.cumcount() + 0.5) / np.sqrt(strata.transform("size"))
    return found["id"][turn.sort_values(kind="stable").index]


def audit_queue(project: Project, audit: Audit, annotator: str) -> dict[str, str]:
    """The accounts of the sample that still need a label, in the order drawn, which the estimate relies on."""
    found = labels.read(project, audit.task, audit.id)
    done = found.agreed().keys() | {id for id, said in found.votes.items() if annotator in said}
    return {id: SAMPLED for id in audits.sample(project, audit) if id not in done and not id.startswith("forgotten:")}


def is_settled(project: Project, task: str, account: str, annotator: str, audit: Audit | None = None) -> bool:
    """Whether an account has lost its place in this annotator's queue since that was made."""
    found = labels.read(project, task, audit.id if audit else "all", account)
    return annotator in found.votes[account] or bool(found.agreed())
