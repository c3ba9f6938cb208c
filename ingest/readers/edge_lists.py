"""Edge lists: a source, a target and perhaps a weight in each row, all of the relation that the user names."""

import re
from collections.abc import Iterator
from functools import partial

from ingest.fields import ids, numbers, values
from ingest.readers.layouts import Columns, Format, columns
from ingest.readers.platforms import on_platform
from ingest.records import BadRecord, Dropped, Edge, Origin, PassedOver, Record

NAME = "edge list"
_ENDS = "{0} {0}_id {0}_user {0}_user_id {0}_node {0}_account {0}_screen_name {0}_handle {0}_username {0}_name"
COLUMNS = columns(
    source=" ".join(
        [*map(_ENDS.format, ("source", "src", "from")), "vertex1 node1 node_a id1 user_a u sender retweeter"]
    ),
    target=" ".join(
        [*map(_ENDS.format, ("target", "dst", "to")), "vertex2 node2 node_b id2 user_b v receiver dest retweeted"]
    ),
    weight="weight edge_weight weights w count n value strength times frequency freq",
    relation="relation edge_type relationship interaction kind type",
    direction="direction",
)
# How a column of relations spells the built-in ones: `Retweet`, `RT`, `replied_to`, `Replies to`.
_SPELLINGS = {
    "retweet": r"re(tweet|post)\w*|rt",
    "mention": r"mention(s|ed)?|mt",
    "reply": r"repl(y|ies|ied)(_?to)?|re",
    "quote": r"quot(e|es|ed)|qt",
    "friend": r"friends?|follow(s|ing)?",
    "follower": r"followers?",
}


def columns_for(relation: str) -> Columns:
    """Columns named `follower` and `followee` tell who follows whom, whichever way the relation runs."""
    ends = {"friend": ("source", "target"), "follower": ("target", "source")}.get(relation, ())
    names = (("follower", "followerid"), ("followee", "followeeid", "followed", "followedid", "following"))
    return COLUMNS | {end: (*COLUMNS[end], *more) for end, more in zip(ends, names, strict=False)}


def relation_in(cell: str) -> str:
    """The relation that a cell of a column of relations names."""
    word = "_".join(cell.lower().split())
    return next((name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), word)


def _read(relation: str, decimal_comma: bool, handles: bool, row: dict[str, str], origin: Origin) -> Iterator[Record]:
    if "relation" in row and relation_in(row["relation"]) != relation:
        yield PassedOver("rows of other relations")
        return
    source, target = (values.account(ids.unwrapped(row[end]), end, handles) for end in ("source", "target"))
    weight = numbers.number(row["weight"], "weight", decimal_comma) if row.get("weight") else 1
    if weight < 0:
        raise BadRecord(f"weight is {weight:g}, and can't be negative")
    if not weight:
        yield PassedOver("edges of weight 0")
        return
    if "weight" in row and not row["weight"]:
        yield Dropped("weight was empty")
    edges = [Edge(relation, source, target, weight)]
    if row.get("direction", "").lower() in ("undirected", "mutual"):
        edges.append(Edge(relation, target, source, weight))
    yield from on_platform(origin.platform, edges)


def _fits(fields: set[str], origin: Origin) -> bool:
    return {"source", "target"} <= fields


def format_for(relation: str, decimal_comma: bool, handles: bool) -> Format:
    """`handles` says that the columns' names show the accounts to be handles, even without an @."""
    read = partial(_read, relation, decimal_comma, handles)
    return Format(f"{NAME} ({relation})", COLUMNS, _fits, read, ids=("source", "target"))
