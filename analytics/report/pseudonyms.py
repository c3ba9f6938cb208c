"""Takes out of a report whatever names an account or can be searched for. What is kept is listed; all else goes."""

import secrets
from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from analytics.evidence import Evidence, JointAction, JointPost
from analytics.groups import G
from analytics.report.contents import Contents
from cypher.results.groups import Account

GROUP_FIELDS = "cluster ring rank size activity labels predictions kinds pairs observed expected".split()


def _fresh_name(what: str) -> str:
    return f"{what}-{secrets.token_hex(5)}"  # random and not a hash, which anyone with a list of ids could undo


def apply(found: Contents, tables: dict[str, pd.DataFrame]) -> tuple[Contents, dict[str, pd.DataFrame]]:
    account, post, item = (defaultdict[str, str](partial(_fresh_name, what)) for what in ("account", "post", "item"))
    handles = {name.lower() for name in tables["accounts"]["screen_name"].dropna()}

    def impersonal(names: list[str]) -> list[str]:
        """Without the hashtags and sites that are named after an account."""
        return [name for name in names if handles.isdisjoint(name.split("."))]

    def action(joint: JointAction) -> JointAction:
        # A post's id and its exact time would each lead back to it.
        posts = [
            JointPost(account[p.account], post[p.tweet], p.time[:10], p.gap_seconds, None, None) for p in joint.posts
        ]
        return JointAction(joint.kind, item[joint.item], posts)

    def group(profile: G) -> G:
        kept: dict[str, Any] = {key: value if key in GROUP_FIELDS else [] for key, value in vars(profile).items()}
        kept |= {"hashtags": impersonal(profile.hashtags), "domains": impersonal(profile.domains)}
        kept["central"] = [Account(account[member.id], None) for member in profile.central]
        return type(profile)(**kept)

    found = replace(
        found,
        loads=[replace(load, name=f"file {number}") for number, load in enumerate(found.loads, 1)],
        clusters=found.clusters and replace(found.clusters, clusters=list(map(group, found.clusters.clusters))),
        coordination=replace(found.coordination, rings=list(map(group, found.coordination.rings))),
        evidence={ring: Evidence(each.total, list(map(action, each.actions))) for ring, each in found.evidence.items()},
    )

    def renamed(table: pd.DataFrame, **names: dict[str, str]) -> pd.DataFrame:
        return table.assign(**{column: [mapping[key] for key in table[column]] for column, mapping in names.items()})

    joint = renamed(tables["evidence"].drop(columns="text"), account=account, tweet=post, item=item)
    hidden = {
        "accounts": renamed(
            tables["accounts"].drop(columns=["screen_name", "name", "description"]), id=account
        ).sort_values("id"),
        "evidence": joint.assign(time=[time[:10] for time in joint["time"]]),
    }
    for name in ("pairs", "edges"):
        # The order of the rows, and of the two ends, would give away the order of the real ids.
        table = renamed(tables[name], a=account, b=account)
        ends = table[["a", "b"]].to_numpy(copy=True)
        ends.sort(axis=1)
        hidden[name] = table.assign(a=ends[:, 0], b=ends[:, 1]).sort_values(["a", "b"])
    for name in ("clusters", "rings"):
        hidden[name] = (
            tables[name]
            .drop(columns="terms")
            .assign(**{key: tables[name][key].map(impersonal) for key in ("hashtags", "domains")})
        )
    return found, hidden
