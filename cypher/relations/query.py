"""Adapts the text of a definition: limits it to a period, and to a batch of accounts. Nothing here runs a query."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from cypher.period import Period
from cypher.schema import RELATIONSHIPS, TIED_TO

_QUOTED = re.compile(r"""//[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`""", re.DOTALL)
_TOKEN = re.compile(
    r"(?P<opens_patterns>\b(?:EXISTS|COUNT|COLLECT)\s*\{|\[(?=\s*(?:\w+\s*=\s*)?\())"
    r"|(?<![.:])\b(?:MATCH|WHERE|RETURN|WITH|UNWIND|CALL|USING)\b|[(){}\[\]]",
    re.IGNORECASE,
)
_NODE = re.compile(r"\s*(?P<variable>\w*)\s*(?P<labels>(?::|(?i:IS)\s)[^{]*|)(\{.*\})?\s*", re.DOTALL)
_ARROW = re.compile(r"\s*(?P<left><?)\s*-\s*(?:\[(?P<inside>.*)\])?\s*-\s*(?P<right>>?)[\s\d{},+*]*", re.DOTALL)
# Clauses after which an account's rows may depend on other accounts' rows.
_MIXES_ROWS = re.compile(r"(?i)(?<![.:])(?<!STARTS )(?<!ENDS )\b(WITH|UNION|CALL|LIMIT|SKIP|OFFSET|SHORTEST)\b")
_ENDS = RELATIONSHIPS | {TIED_TO: ("User", "User")}


def code_of(query: str) -> str:
    """`query` with its comments and strings blanked, and its quoted names bare. Every character keeps its place."""

    def blank(found: re.Match[str]) -> str:
        if re.fullmatch(r"`\w+`", found[0]):
            return found[0].replace("`", " ")
        return ("_" if found[0][0] == "`" else " ") * len(found[0])

    return _QUOTED.sub(blank, query)


def without_semicolon(query: str) -> str:
    return query[: end.start()] + query[end.start() + 1 :] if (end := re.search(r";\s*$", code_of(query))) else query


def parameters_of(query: str) -> set[str]:
    return set(re.findall(r"\$\s*(\w+)", code_of(query)))


def names_in(query: str) -> list[str]:
    """The labels, types and property keys that `query` names, and perhaps a few of its variables."""
    keys = re.findall(r"\[\s*['\"](\w+)['\"]", query)
    return keys + ["".join(found) for found in re.findall(r"[.:|]\s*(\w+)|[{,]\s*(\w+)(?=\s*:)", code_of(query))]


def redacted(query: str, must_go: Callable[[str], bool]) -> str:
    """`query` with each string or comment that `must_go` emptied."""
    empty = {"/": " ", "`": "`erased`", "'": "''", '"': "''"}
    return _QUOTED.sub(lambda found: empty[found[0][0]] if must_go(found[0]) else found[0], query)


def for_accounts(query: str, column: str) -> str | None:
    """`query` for only the accounts in `$ids`, or None if that might change their rows.

    A large graph can then be read in batches, on all cores.
    """
    code = code_of(query)
    first = re.match(r"(?is)\s*MATCH\b(.*?)\b(WHERE|MATCH|UNWIND|RETURN)\b", code)
    if not first or not re.search(rf"\(\s*{column}\b", first[1]):
        return None
    if _MIXES_ROWS.search(code) or re.search(rf"(?i:\bAS)\s+{column}\b", code):
        return None
    return f"UNWIND $ids AS `an id` MATCH ({column}:User {{id: `an id`}}) WITH {column}\n{query}"


@dataclass
class _Node:
    """A node in a pattern. Its positions are those of its brackets and of its own WHERE."""

    start: int
    where: int | None
    end: int
    variable: str
    labels: set[str]  # those written, and those that its relationships imply
    is_referred_to: bool = False  # it is the target of a reply, a quote or a retweet


@dataclass
class _Bracket:
    start: int
    in_patterns: bool  # the text that is being read inside it is a pattern that finds rows
    where: int | None = None


def within(query: str, period: Period) -> str:
    """`query` with only the posts of `period`. A query that uses `$since` or `$until` is left to do that itself.

    As in the built-in relations, the post that is answered, quoted or retweeted may be of any time.
    """
    given = period.parameters()
    values = {end: f"datetime('{given[end].isoformat().replace('+00:00', 'Z')}')" for end in ("since", "until")}
    if parameters_of(query):
        values["always"] = str(given["always"]).lower()
        places = re.finditer(r"\$\s*(always|since|until)\b", code_of(query))
        return _edited(query, [(*place.span(), values[place[1]]) for place in places])
    if not period:
        return query
    edits = []
    for node in _acting_posts(code_of(query)):
        # `code_of` has put underscores in the place of a name that needs its quotes.
        name = query[node.start + 1 :].lstrip()[: len(node.variable)] if node.variable[:1] == "_" else node.variable
        if not name:
            name = f"post_{node.start}"
            edits.append((node.start + 1, node.start + 1, name))
        test = f"{values['since']} <= {name}.created_at < {values['until']}"
        test = test if node.labels == {"Tweet"} else f"(NOT {name}:Tweet OR {test})"
        if node.where:
            edits += [(node.where, node.where + len("WHERE"), f"WHERE {test} AND ("), (node.end, node.end, ")")]
        else:
            edits.append((node.end, node.end, f" WHERE {test}"))
    return _edited(query, edits)


def _acting_posts(code: str) -> list[_Node]:
    """The nodes that may be posts, except those that a reply, a quote or a retweet refers to."""
    unions = [found.start() for found in re.finditer(r"(?i)\bUNION\b", code)]

    def identity(node: _Node) -> tuple[int, str | int]:
        return bisect(unions, node.start), node.variable or node.start  # each side of a UNION has its own variables

    nodes = _nodes(code)
    free = {identity(node) for node in nodes if node.is_referred_to or (node.labels and "Tweet" not in node.labels)}
    return [node for node in nodes if identity(node) not in free]


def _edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    """Edits at the same place keep their order."""
    for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
        text = text[:start] + new + text[end:]
    return text


def _nodes(code: str) -> list[_Node]:
    nodes = sorted(_bare_nodes(code), key=lambda node: node.start)
    for left, right in pairwise(nodes):
        arrow = _ARROW.fullmatch(code, left.end + 1, right.start)
        if not arrow or bool(arrow["left"]) == bool(arrow["right"]):
            continue
        tail, head = (right, left) if arrow["left"] else (left, right)
        written = re.match(r"\s*\w*\s*:([\w\s|:]*?)(?=[*{]|(?i:\bWHERE\b)|$)", arrow["inside"] or "")
        ends = [_ENDS.get(name) for name in re.findall(r"\w+", written[1])] if written else []
        if ends and all(ends):
            tail.labels |= {each[0] for each in ends if each}
            head.labels |= {each[1] for each in ends if each}
            head.is_referred_to |= ("Tweet", "Tweet") in ends
    return nodes


def _bare_nodes(code: str) -> Iterator[_Node]:
    """The nodes of the patterns that find rows. A pattern that is only a condition can't be given a WHERE."""
    brackets = [_Bracket(0, False)]
    for token in _TOKEN.finditer(code):
        word, inner = token[0].upper(), brackets[-1]
        if word[-1] in "([{":
            brackets.append(
                _Bracket(token.start(), inner.in_patterns if word == "(" else bool(token["opens_patterns"]))
            )
        elif word not in ")]}":
            inner.in_patterns = word == "MATCH"
            inner.where = token.start() if word == "WHERE" else inner.where
        elif len(brackets) > 1:
            brackets.pop()
            node = _NODE.fullmatch(code, inner.start + 1, inner.where or token.start())
            if word == ")" and node and brackets[-1].in_patterns:
                labels = [] if "!" in node["labels"] else re.findall(r"\w+", node["labels"])
                yield _Node(inner.start, inner.where, token.start(), node["variable"], set(labels))
