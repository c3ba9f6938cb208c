"""Checks seed terms: `#tag`, a site, `@account` or `bio:word`. Unlike `method`, this module is quick to import."""

import re
from collections.abc import Iterable, Mapping

from analytics.similar import FROM_ONE_CLASS
from cypher import labels, links
from cypher.errors import FlocklensError
from cypher.labels.tasks import MOST_CLASSES
from cypher.labels.votes import UNSURE
from cypher.output.spreadsheet import MISSING
from cypher.schema import FIXED_CLASSES, UNDECIDED, fold_hashtag

BIO = "bio:"
MAX_TERMS = 100
MAX_TERM_LENGTH = 300


def read_term(text: str) -> str:
    """Check a term, and normalise its spelling."""
    text = " ".join(text.split())
    if len(text) > MAX_TERM_LENGTH:
        raise FlocklensError(f"A seed term may have {MAX_TERM_LENGTH} characters at most.")
    if text.lower().startswith(BIO) and (word := text[len(BIO) :].strip()):
        return BIO + word.lower()
    if re.fullmatch(r"[#＃][^\s,]+", text):
        return f"#{fold_hashtag(text[1:])}"
    if re.fullmatch(r"@[^\s,]+", text):
        return text.lower()
    if not re.search(r"[\s,]", text) and (address := links.parse(text)):
        if address.path or address.parameters:
            raise FlocklensError(f"{text!r} is a page. A seed is a whole site, such as {links.site(address.host)}.")
        return links.site(address.host)
    raise FlocklensError(f"{text!r} is not a seed term. Give one #hashtag, site.org, @account or bio:word.")


def read_seeds(task: str, given: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """Each side's terms, checked and normalised."""
    labels.check_task(task)
    side_of: dict[str, str] = {}
    for text, terms in given.items():
        name, fixed = labels.class_name(text), FIXED_CLASSES.get(task)
        if name in ("", UNSURE, UNDECIDED, *MISSING):
            raise FlocklensError(f"{name!r} can't name a side, since it means that an account has no label.")
        if fixed and name not in fixed:
            raise FlocklensError(f"Task {task} has the classes {', '.join(fixed)}. Name another task for {name!r}.")
        if not (normalised := [read_term(term) for term in ([terms] if isinstance(terms, str) else terms)]):
            raise FlocklensError(f"Side {name} has no seed term.")
        for term in normalised:
            if side_of.setdefault(term, name) != name:
                raise FlocklensError(f"{term} is a seed of both {side_of[term]} and {name}. Give it to one side.")
    seeds = {name: [term for term, side in side_of.items() if side == name] for name in side_of.values()}
    if not 2 <= len(seeds) <= MOST_CLASSES:
        remedy = FROM_ONE_CLASS if len(seeds) == 1 else None
        raise FlocklensError(f"Give seeds for 2 to {MOST_CLASSES} sides, not for {len(seeds)}.", remedy=remedy)
    if len(side_of) > MAX_TERMS:
        raise FlocklensError(f"Give {MAX_TERMS} seed terms at most, not {len(side_of)}.")
    return seeds


def read_excluded(given: Iterable[str], seeds: Mapping[str, list[str]]) -> list[str]:
    """The terms whose accounts get no side, checked and normalised."""
    excluded = list(dict.fromkeys(map(read_term, [given] if isinstance(given, str) else given)))
    if both := [term for listed in seeds.values() for term in listed if term in excluded]:
        raise FlocklensError(f"{both[0]} is both a seed and excluded. Choose one.")
    if len(excluded) > MAX_TERMS:
        raise FlocklensError(f"Exclude {MAX_TERMS} terms at most, not {len(excluded)}.")
    return excluded
