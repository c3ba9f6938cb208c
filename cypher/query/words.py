"""What it means for a post to hold some words, and how to ask the full-text index for the posts that may.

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

LONGEST = 1000  # characters in a search
# Each pattern is tried on all the index's terms, and is first made into an automaton. Fewer and shorter ones find more.
MOST_PATTERNS = 4
MOST_LETTERS = 12

_OPTIONAL = (
    "\u0300-\u036f"  # accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc"  # Arabic vowels, hamza and the stretching line
    "\u093c"  # Hindi's nukta
    "\u00ad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"  # invisible
    "\U0001f3fb-\U0001f3ff"  # skin tones
)
_SAME = {"\u0131": "i", "ł": "l", "ø": "o", "đ": "d", "œ": "oe", "æ": "ae", "\u02bc": "'", "\u20e3": " "}
# Arabic and Persian keyboards differ in yeh, kaf, heh, alef and the digits.
_SAME |= dict(zip("\u064a\u0649\u0643\u0629\u06d5\u0671", "\u06cc\u06cc\u06a9\u0647\u0647\u0627", strict=True))
_SAME |= {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
# Cyrillic's short i and yi are letters of their own.
_CHANGED = re.compile(f"[{_OPTIONAL}{''.join(_SAME)}](?<!\u0438\u0306|\u0456\u0308)")

# These scripts put no space between words, or in Korean none before an ending.
_UNSPACED = r"[[\p{L}\p{M}]&&[\p{Han}\p{Hiragana}\p{WB=Katakana}\p{Hangul}\p{LB=SA}\u3099\u309a]]"
_SPACED = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--{_UNSPACED}]"
_EMOJI = r"\p{RI}{2}|\p{Extended_Pictographic}"
_HALF_A_FLAG = r"\p{RI}(?:\p{RI}{2})*+(?!\p{RI})"  # a flag is two letters, so an odd number follow the first
_BETWEEN = r"[^\p{L}\p{N}\p{M}_\p{RI}\p{Extended_Pictographic}]*?"
_NOT_NEGATED = r"(?!(?<=n)['\u2019]t\b)"  # "won" is not in "won't"
_WORD = regex.compile(rf"(?V1)(?:(?<!{_SPACED})[#@$])?(?:(?P<spaced>{_SPACED}+)|{_UNSPACED}+)|{_EMOJI}")
_APOSTROPHES = "'`\u00b4\u02bb\u02bc\u2018\u2019"
# The index cuts unspaced text where the script changes, and after each Chinese character or hiragana.
_TERM = regex.compile(r"[\p{Han}\p{Hiragana}]\p{M}?|(?:\p{WB=Katakana}\p{M}?)+|\p{Hangul}+|\p{LB=SA}+|" + _EMOJI)
# Within a term, a word may end at anything but the plain letters of the commonest scripts.
_EDGE = "[^a-z0-9_\u03b1-\u03c9\u0430-\u044f\u05d0-\u05ea\u0621-\u063a\u0641-\u064a\u0915-\u0939]"


def fold(text: str) -> str:
    """`text` without what a search passes over: case, accents, bold or wide letters, and variants of a letter."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()  # or ™ would join its word as "tm"
    return _CHANGED.sub(lambda found: _SAME.get(found[0], ""), decomposed)


def require_short(typed: str) -> None:
    if len(typed) > LONGEST:
        raise FlocklensError(f"A search can have {LONGEST:,} characters at most.")


class Phrase:
    """One word, or several that must stand together. Punctuation between them does not count."""

    def __init__(self, typed: str) -> None:
        self.words = list(_WORD.finditer(fold(typed)))
        self._pattern = regex.compile(_BETWEEN.join(map(_whole, self.words)) + _NOT_NEGATED, regex.V1)

    def is_in(self, folded: str) -> bool:
        return self._pattern.search(folded) is not None


def index_query(phrases: list[Phrase]) -> str:
    """In Lucene's syntax. It finds every post that holds all the phrases, and some others."""
    patterns = {}
    for word in (word for phrase in phrases for word in phrase.words):
        if term := word["spaced"]:
            end = f"({_EDGE}.*)?" if len(term) <= MOST_LETTERS else ".*"
            patterns[term] = f"(.*{_EDGE})?{_in_index(term)}{end}"
        else:
            patterns |= {term: f".*{_in_index(term)}.*" for term in _TERM.findall(word[0])}
    longest = sorted(patterns, key=len, reverse=True)[:MOST_PATTERNS]  # which tend to be the rarest
    clauses = [f"+/{patterns[term]}/" for term in longest]
    # Common words occur apart in a great many posts. The index can tell, where each is a term in plain letters.
    pairs = ([a["spaced"], b["spaced"]] for phrase in phrases for a, b in pairwise(phrase.words))
    if pair := max(filter(all, pairs), key=lambda pair: len("".join(pair)), default=None):
        otherwise = f"(({patterns[pair[0]]})|({patterns[pair[1]]}))&(.*[^a-z0-9].*)"
        clauses.append(f'+("{" ".join(pair)}" /{otherwise}/ ™ ‼ ⁉)')  # those three are terms only to the index
    return " ".join(clauses)


def name_pattern(typed: str) -> str | None:
    """A Java pattern for a name that contains each typed word, in any order. None if no word was typed.

    The name must be in NFKD and lower case. Apostrophes do not count, and nor do initials beside longer words.
    """
    require_short(typed)
    folded = fold(re.sub(f"[{_APOSTROPHES}]", "", typed))
    words = [word["spaced"] or word[0].lstrip("#@$") for word in _WORD.finditer(folded)]
    words = [word for word in words if len(word) > 1 or not word.isascii()] or words
    spellings = (_spellings(word, _decomposed_variants(), _OPTIONAL + _APOSTROPHES) for word in words)
    return "(?s)" + "".join(f"(?=.*{each})" for each in spellings) + ".*" if words else None


def _whole(word: regex.Match[str]) -> str:
    """The pattern of a word that is no part of a longer word, syllable or flag."""
    if word["spaced"]:
        return rf"(?<!{_SPACED}){regex.escape(word[0])}(?!{_SPACED})"
    return rf"{regex.escape(word[0])}(?![\p{{M}}\p{{Hangul_Syllable_Type=T}}]|{_HALF_A_FLAG})"


def _in_index(term: str) -> str:
    """A Lucene pattern for all that folds to the start of `term`."""
    return _spellings(term, _variants(), _OPTIONAL, MOST_LETTERS)


def _spellings(term: str, variants: dict[str, str], optional: str, letters: int | None = None) -> str:
    """A pattern, for Lucene or Java, of the first `letters` of `term`. Each may have `optional` characters after it."""
    places = []
    covered = 0  # by a character such as ß, which stands for several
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
        if character in _SAME or not unicodedata.is_normalized("NFKD", character) or character.casefold() != character:
            folded = fold(character)
            if character == character.lower() and (len(folded) == 1 or character.isalpha()):
                found[folded] += character
    return dict(found)


@cache
def _decomposed_variants() -> dict[str, str]:
    """Those of `_variants` that text in NFKD can hold."""
    found = {
        folded: "".join(each for each in characters if unicodedata.is_normalized("NFKD", each))
        for folded, characters in _variants().items()
    }
    return {folded: characters for folded, characters in found.items() if characters}
