"""Takes out of a report whatever names an account or can be searched for. What is kept is listed; all else goes."""

import secrets
from collections import defaultdict
from functools import partial
from typing import Any

import pandas as pd

GROUP_FIELDS = "cluster ring rank size activity labels predictions kinds pairs observed expected".split()


def _fresh_name(what: str) -> str:
    return f"{what}-{secrets.token_hex(5)}"  # random and not a hash, which anyone with a list of ids could undo


def apply(found: dict[str, Any], tables: dict[str, pd.DataFrame]) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    account, post, item = (defaultdict[str, str](partial(_fresh_name, what)) for what in ("account", "post", "item"))
    handles = {name.lower() for name in tables["accounts"]["screen_name"].dropna()}

    def impersonal(names: list[str]) -> list[str]:
        """Without the hashtags and sites that are named after an account."""
        return [name for name in names if handles.isdisjoint(name.split("."))]

    def action(joint: dict[str, Any]) -> dict[str, Any]:
        # A post's id and its exact time would each lead back to it.
        posts = [
            {"account": account[p["account"]], "screen_name": None, "tweet": post[p["tweet"]], "text": None}
            | {"time": p["time"][:10], "gap_seconds": p["gap_seconds"]}
            for p in joint["posts"]
        ]
        return {"kind": joint["kind"], "item": item[joint["item"]], "posts": posts}

    def group(profile: dict[str, Any]) -> dict[str, Any]:
        kept = {key: profile[key] for key in GROUP_FIELDS if key in profile}
        kept |= {"terms": [], "shared_posts": [], **{key: impersonal(profile[key]) for key in ("hashtags", "domains")}}
        kept["central"] = [{"id": account[member["id"]], "screen_name": None} for member in profile["central"]]
        if "evidence" in profile:
            kept["evidence"] = {
                "total": profile["evidence"]["total"],
                "actions": list(map(action, profile["evidence"]["actions"])),
            }
        return kept

    found = found | {"loads": [load | {"name": f"file {number}"} for number, load in enumerate(found["loads"], 1)]}
    for name, key in (("clusters", "clusters"), ("coordination", "rings")):
        found[name] = found[name] and found[name] | {key: list(map(group, found[name][key]))}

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
