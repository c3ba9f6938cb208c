"""The syntax of a search for words: phrases, `-` to exclude, `OR`, `AND` and parentheses."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from cypher.errors import FlocklensError
from cypher.query.words import Phrase, index_query, require_short
from cypher.text import fold

MAX_DEPTH = 10  # of parentheses

_QUOTES = '"“”„‟«»「」『』\uff02'
_TOKEN = re.compile(
    r"(?P<operator>[()]|(?<![^\s(])-(?=[^\s)-])|(?:OR|AND)(?![^\s(]))"
    rf"|[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|['\u2018](.+?)['\u2019](?!\w)|([^\s()]+)"
)


@dataclass(frozen=True)
class Without:
    term: "Term"

    def is_in(self, folded: str) -> bool:
        return not self.term.is_in(folded)


@dataclass(frozen=True)
class AnyOf:
    terms: list["Term"]

    def is_in(self, folded: str) -> bool:
        return any(term.is_in(folded) for term in self.terms)


@dataclass(frozen=True)
class AllOf:
    terms: list["Term"]

    def is_in(self, folded: str) -> bool:
        return all(term.is_in(folded) for term in self.terms)


Term = Phrase | Without | AnyOf | AllOf


class Words:
    """A search as it was typed. `OR` binds more tightly than a space, as in web searches."""

    def __init__(self, typed: str) -> None:
        require_short(typed)
        tokens, terms = deque(_tokens(typed)), list[Term]()
        while tokens:  # again after each `)` that closes nothing
            terms += _group(tokens, 0).terms
        self._all = AllOf(terms)

    def are_in(self, text: str) -> bool:
        return bool(self._all.terms) and self._all.is_in(fold(text))

    def index_query(self) -> str | None:
        """A Lucene query for all matches and some other posts. None if exclusions alone can make a match."""
        return _index_query(self._all) if self._all.terms else '""'


def _tokens(typed: str) -> Iterator[str | Phrase]:
    for operator, *texts in _TOKEN.findall(typed):
        yield operator or Phrase("".join(texts))


def _group(tokens: deque[str | Phrase], depth: int) -> AllOf:
    """Consume the terms up to the next `)`. An `OR` or `AND` that does not stand between two terms is a plain word."""
    if depth > MAX_DEPTH:
        raise FlocklensError(f"A search can have parentheses {MAX_DEPTH} deep at most.")
    alternatives: list[list[Term]] = []
    while tokens and (token := tokens.popleft()) != ")":
        joins = token in ("OR", "AND") and alternatives and tokens and tokens[0] != ")"
        if term := _term(tokens.popleft() if joins else token, tokens, depth):
            if joins and token == "OR":
                alternatives[-1].append(term)
            else:
                alternatives.append([term])
    return AllOf([terms[0] if len(terms) == 1 else AnyOf(terms) for terms in alternatives])


def _term(token: str | Phrase, tokens: deque[str | Phrase], depth: int) -> Term | None:
    """The term that begins with `token`. None if it has no words."""
    if token == "-":
        excluded = _term(tokens.popleft(), tokens, depth)
        return excluded and Without(excluded)
    if token == "(":
        group = _group(tokens, depth + 1)
        return group if group.terms else None
    phrase = Phrase(token) if isinstance(token, str) else token
    return phrase if phrase.words else None


def _index_query(term: Term) -> str | None:
    """An exclusion is left to `is_in`: the index finds too much for a word, so it would exclude too much."""
    match term:
        case Phrase():
            return index_query([term])
        case AnyOf(terms):
            queries = list(map(_index_query, terms))
            return " ".join(f"({query})" for query in queries) if all(queries) else None
        case AllOf(terms):
            phrases = index_query([each for each in terms if isinstance(each, Phrase)])
            others = (_index_query(each) for each in terms if not isinstance(each, Phrase))
            return " ".join([phrases, *(f"+({query})" for query in others if query)]).strip() or None
        case Without():
            return None
