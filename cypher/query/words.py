"""The rule for matching typed words against a text, and the query that asks the full-text index for candidates.

Neo4j's index only lowers the case, and keeps `Barrett's` or a line of Thai as one term. None of its analysers does
better for all scripts, and a folded copy of every text would double the store. So the index is asked for each spelling
of a word, by a pattern that may find too much, and `Phrase.is_in` decides.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import pairwise

import regex

from cypher.errors import FlocklensError
from cypher.text import IGNORED, REPLACED, UNSPACED, fold

MAX_SEARCH_LENGTH = 1000  # characters
# Lucene compiles each pattern and tries it on every term of the index. Fewer and shorter patterns are quicker, and
# only give more candidates.
MAX_PATTERNS = 4
MAX_LETTERS = 12

# A word in these scripts is found inside a longer run of letters. Korean puts no space before an ending, the index
# keeps a run of any South-East Asian script (LB=SA) as one term, and folding splits the voicing marks from kana.
_UNSPACED = rf"[[\p{{L}}\p{{M}}]&&[{UNSPACED}\p{{Hangul}}\p{{LB=SA}}\u3099\u309a]]"
_SPACED = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--{_UNSPACED}]"
_EMOJI = r"\p{RI}{2}|\p{Extended_Pictographic}"
_HALF_A_FLAG = r"\p{RI}(?:\p{RI}{2})*+(?!\p{RI})"  # a flag is two letters, so an odd number follow the first
_BETWEEN = r"[^\p{L}\p{N}\p{M}_\p{RI}\p{Extended_Pictographic}]*?"
_NOT_NEGATED = r"(?!(?<=n)['\u2019]t\b)"  # "won" is not in "won't"
_WORD = regex.compile(rf"(?V1)(?:(?<!{_SPACED})[#@$])?(?:(?P<spaced>{_SPACED}+)|{_UNSPACED}+)|{_EMOJI}")
_APOSTROPHES = "'`\u00b4\u02bb\u02bc\u2018\u2019"
# The index cuts unspaced text where the script changes, and after each Chinese character or hiragana.
_INDEX_TERM = regex.compile(r"[\p{Han}\p{Hiragana}]\p{M}?|(?:\p{WB=Katakana}\p{M}?)+|\p{Hangul}+|\p{LB=SA}+|" + _EMOJI)
# Within a term, a word may end at anything but the plain letters of the commonest scripts.
_EDGE = "[^a-z0-9_\u03b1-\u03c9\u0430-\u044f\u05d0-\u05ea\u0621-\u063a\u0641-\u064a\u0915-\u0939]"


def require_short(typed: str) -> None:
    if len(typed) > MAX_SEARCH_LENGTH:
        raise FlocklensError(f"A search can have {MAX_SEARCH_LENGTH:,} characters at most.")


class Phrase:
    """One word, or several that must stand together. Punctuation between them does not count."""

    def __init__(self, typed: str) -> None:
        self.words = list(_WORD.finditer(fold(typed)))
        self._pattern = regex.compile(_BETWEEN.join(map(_whole, self.words)) + _NOT_NEGATED, regex.V1)
        self._longest = max((word[0] for word in self.words), key=len, default="")

    def is_in(self, folded: str) -> bool:
        """A phrase without words is in no text. Most texts fail the test for a substring, which is far quicker."""
        return bool(self.words) and self._longest in folded and self._pattern.search(folded) is not None

    def spans(self, folded: str) -> list[tuple[int, int]]:
        """Where each occurrence starts and ends."""
        return [found.span() for found in self._pattern.finditer(folded)] if self.is_in(folded) else []


def index_query(phrases: list[Phrase]) -> str:
    """A Lucene query that finds every post with all the phrases, and some other posts."""
    patterns = {}
    for word in (word for phrase in phrases for word in phrase.words):
        if term := word["spaced"]:
            end = f"({_EDGE}.*)?" if len(term) <= MAX_LETTERS else ".*"
            patterns[term] = f"(.*{_EDGE})?{_in_index(term)}{end}"
        else:
            patterns |= {term: f".*{_in_index(term)}.*" for term in _INDEX_TERM.findall(word[0])}
    longest = sorted(patterns, key=len, reverse=True)[:MAX_PATTERNS]  # which tend to be the rarest
    clauses = [f"+/{patterns[term]}/" for term in longest]
    # Common words occur apart in many posts. So ask for two of them side by side, or for a less plain spelling of one.
    pairs = ([a["spaced"], b["spaced"]] for phrase in phrases for a, b in pairwise(phrase.words))
    if pair := max(filter(all, pairs), key=lambda pair: len("".join(pair)), default=None):
        other_spellings = f"(({patterns[pair[0]]})|({patterns[pair[1]]}))&(.*[^a-z0-9].*)"
        clauses.append(f'+("{" ".join(pair)}" /{other_spellings}/ ™ ‼ ⁉)')  # only the index takes ™ ‼ ⁉ for words
    return " ".join(clauses)


def name_pattern(typed: str) -> str | None:
    """A Java pattern for a name that contains each typed word, in any order. None if no word was typed.

    The name must be in NFKD and lower case. Apostrophes do not count, and nor do initials beside longer words.
    """
    require_short(typed)
    folded = fold(re.sub(f"[{_APOSTROPHES}]", "", typed))
    words = [word["spaced"] or word[0].lstrip("#@$") for word in _WORD.finditer(folded)]
    words = [word for word in words if len(word) > 1 or not word.isascii()] or words
    spellings = (_spellings(word, _decomposed_variants(), IGNORED + _APOSTROPHES) for word in words)
    return "(?s)" + "".join(f"(?=.*{each})" for each in spellings) + ".*" if words else None


def _whole(word: regex.Match[str]) -> str:
    """A pattern for the word where it is not part of a longer word, syllable or flag."""
    if word["spaced"]:
        return rf"(?<!{_SPACED}){regex.escape(word[0])}(?!{_SPACED})"
    return rf"{regex.escape(word[0])}(?![\p{{M}}\p{{Hangul_Syllable_Type=T}}]|{_HALF_A_FLAG})"


def _in_index(term: str) -> str:
    """A Lucene pattern for every spelling that folds to the start of `term`."""
    return _spellings(term, _variants(), IGNORED, MAX_LETTERS)


def _spellings(term: str, variants: dict[str, str], optional: str, letters: int | None = None) -> str:
    """A pattern, for Lucene or Java, of the first `letters` of `term`. Each may have `optional` characters after it."""
    places = []
    covered = 0  # letters before this place may be part of one character, as ss is of ß
    for at, letter in enumerate(term[:letters]):
        starts = [term[at:end] for end in range(at + 1, min(at + 4, len(term)) + 1) if term[at:end] in variants]
        characters = letter + "".join(variants[start] for start in starts)
        places.append(f"([{characters}][{optional}]*){'?' if at < covered else ''}")
        covered = max([covered, *(at + len(start) for start in starts)])
    return "".join(places)


@cache
def _variants() -> dict[str, str]:
    """The characters that fold to each letter, or to each run of letters."""
    found: dict[str, str] = defaultdict(str)
    for character in map(chr, range(0x80, 0x20000)):
        if (
            character in REPLACED
            or not unicodedata.is_normalized("NFKD", character)
            or character.casefold() != character
        ):
            folded = fold(character)
            if character == character.lower() and (len(folded) == 1 or character.isalpha()):
                found[folded] += character
    return dict(found)


@cache
def _decomposed_variants() -> dict[str, str]:
    """The `_variants` that can occur in NFKD text."""
    found = {
        folded: "".join(each for each in characters if unicodedata.is_normalized("NFKD", each))
        for folded, characters in _variants().items()
    }
    return {folded: characters for folded, characters in found.items() if characters}
