"""Looks up accounts: their profiles, tweets, ties and predictions."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from cypher import relations
from cypher.graph import Graph, Row, batches
from cypher.graph.statements import statement
from cypher.period import Period
from cypher.query.analyst import linked_ids, plain
from cypher.query.words import name_pattern
from cypher.schema import UNDECIDED


class Tie(NamedTuple):
    """A relationship as seen from one account, and what its strength counts."""

    stored_as: str
    outgoing: bool | None  # None: it has no direction
    unit: str | None


TIES = {
    "Retweets": Tie("RETWEETED", True, "Tweets"),
    "Retweeted by": Tie("RETWEETED", False, "Tweets"),
    "Mentions": Tie("MENTIONED", True, "Tweets"),
    "Mentioned by": Tie("MENTIONED", False, "Tweets"),
    "Replies to": Tie("REPLIED", True, "Tweets"),
    "Replied to by": Tie("REPLIED", False, "Tweets"),
    "Quotes": Tie("QUOTED", True, "Tweets"),
    "Quoted by": Tie("QUOTED", False, "Tweets"),
    "Follows": Tie("FOLLOWS", True, None),
    "Followed by": Tie("FOLLOWS", False, None),
    "Shares links with": Tie("CO_URL", None, "Links"),
    "Shares hashtags with": Tie("CO_HASHTAG", None, "Hashtags"),
    "Acts together with": Tie("COORDINATED", None, "Times"),
}


@dataclass(frozen=True)
class PredictionFilter:
    """Which of a task's predictions to list, and in what order."""

    task: str
    predicted: str | None = None
    confidence: float = 0  # the minimum
    cluster: int | None = None
    labels: str | None = None  # labelled, unlabelled or disagreeing
    order: str = "surest"  # or least sure, tweets, followers, handle


def search(graph: Graph, text: str = "", task: str | None = None, limit: int = 50) -> list[Row]:
    """Accounts by parts of their handle or name, by id or by link, with their label and prediction for `task`."""
    text = text.strip().removeprefix("@")
    wanted = {"ids": [text, *linked_ids(graph, text)], "text": text, "pattern": name_pattern(text)}
    return graph.read(statement("accounts/search"), **wanted, task=task or "", limit=limit)


def profile(graph: Graph, account: str) -> Row | None:
    rows = graph.read(statement("accounts/profile"), account=account)
    return plain(rows[0]["account"]) if rows else None


def posts(graph: Graph, ids: list[str]) -> list[Row]:
    return plain(graph.read(statement("posts/by_id"), ids=ids))


def counts(graph: Graph, ids: list[str]) -> list[Row]:
    """The platform's `retweets`, `replies`, `quotes` and `likes` of each post; None where no file gave one."""
    rows = graph.read(statement("posts/counts"), lists=[[id] for id in ids])
    return [{name: None if count is None else int(count) for name, count in row.items()} for row in rows]


def timeline(graph: Graph, account: str, limit: int = 20, skip: int = 0) -> list[Row]:
    latest = graph.read(statement("posts/latest"), account=account, limit=limit, skip=skip)
    return posts(graph, [row["id"] for row in latest])


def week(graph: Graph, account: str) -> list[Row]:
    """How many `tweets` an account posted in each `hour` of each `day` (Monday is 1), in UTC."""
    return graph.read(statement("posts/week"), account=account)


def kinds_of_ties(graph: Graph) -> dict[str, Tie]:
    """`TIES`, and those of the project's own relations."""
    found = dict(TIES)
    for each in relations.own(graph.project):
        if each.directed:
            found[f"{each.name} to"] = Tie(each.stored_as, True, "Weight")
            found[f"{each.name} from"] = Tie(each.stored_as, False, "Weight")
        else:
            found[each.name] = Tie(each.stored_as, None, "Shared items")
    return found


def degrees(graph: Graph, account: str) -> dict[str, int]:
    """The account's number of ties of each kind, without the kinds of which it has none."""
    kinds = kinds_of_ties(graph)
    found = {
        name: graph.read(statement("relations/degrees", MENTIONED=name), account=account)[0]
        for name in {tie.stored_as for tie in kinds.values()}
    }
    ends = {True: ["outgoing"], False: ["incoming"], None: ["outgoing", "incoming"]}
    counts = {name: sum(found[tie.stored_as][end] for end in ends[tie.outgoing]) for name, tie in kinds.items()}
    return {name: count for name, count in counts.items() if count}


def neighbours(graph: Graph, account: str, kind: str, task: str | None = None, limit: int = 15) -> list[Row]:
    tie = kinds_of_ties(graph)[kind]
    query = statement("relations/neighbours", MENTIONED=tie.stored_as)
    return graph.read(query, account=account, outgoing=tie.outgoing, task=task or "", limit=limit)


def predictions(graph: Graph, choice: PredictionFilter, limit: int = 10**9, skip: int = 0) -> tuple[int, list[Row]]:
    """How many predictions there are of the chosen kind, and a page of them."""
    (found,) = graph.read(statement("accounts/predictions"), **asdict(choice), limit=limit, skip=skip)
    return found["total"], found["rows"]


def crosstab(graph: Graph, group: str, key: str) -> dict[str | int, dict[str, int]]:
    """For each value of the property `group`, how many accounts have each value of the property `key`."""
    found: dict[str | int, dict[str, int]] = {}
    marks = {"group_undecided": _undecided_key(group), "undecided": _undecided_key(key)}
    for row in graph.read(statement("accounts/crosstab"), group=group, key=key, **marks):
        found.setdefault(row["group"], {})[row["value"]] = row["accounts"]
    return found


def tally(graph: Graph, key: str) -> dict[str, int]:
    """How many accounts have each value of a property."""
    rows = graph.read(statement("accounts/tally"), key=key, undecided=_undecided_key(key))
    return {row["value"]: row["accounts"] for row in rows}


def undecided(graph: Graph, key: str) -> dict[str, str]:
    """If `key` is a task's `pred_`, the value UNDECIDED for each account that its sides left out, by id."""
    return dict.fromkeys(graph.user_property(mark), UNDECIDED) if (mark := _undecided_key(key)) else {}


def _undecided_key(key: str) -> str | None:
    """Counts of predictions include the undecided, or a few placed accounts would seem to speak for a whole group."""
    return f"{UNDECIDED}_{key.removeprefix('pred_')}" if key.startswith("pred_") else None


def collected(graph: Graph, period: Period | None = None) -> list[str]:
    """The collected accounts, which are an export's rows, in order."""
    return sorted(graph.read(statement("accounts/collected"), **(period or Period()).parameters())[0]["ids"])


def properties(graph: Graph, ids: list[str], *keys: str) -> list[list[Any]]:
    """For each of these accounts that exists, its values of `keys`."""
    query = statement("accounts/properties")
    return [row for batch in batches(ids, 50_000) for row in graph.read(query, ids=batch, keys=list(keys))[0]["rows"]]


def screen_names(graph: Graph, ids: list[str]) -> dict[str, str]:
    return {id: name for id, name in properties(graph, ids, "id", "screen_name") if name is not None}


def texts(graph: Graph, ids: list[str]) -> dict[str, Row]:
    """Each tweet's `text`, `account` and `screen_name`, by id."""
    return {row["id"]: row for batch in batches(ids, 20_000) for row in graph.read(statement("posts/texts"), ids=batch)}
