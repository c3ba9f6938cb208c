"""Cuts texts into terms, and numbers them. A "chunk" is a run of characters between spaces."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from cypher.text import UNSPACED

_NORMALISE_BATCH = 1000  # characters, since normalising takes quadratic time on a run of accents
_CUT_IN_PAIRS = UNSPACED + r"\p{Tibetan}"  # Tibetan marks its syllables, but not its words
_TERM = regex.compile(
    rf"([{_CUT_IN_PAIRS}]+)"
    rf"|([#@]?[[\p{{L}}\p{{M}}\p{{N}}_]--[{_CUT_IN_PAIRS}\ufe0f]]{{1,60}}|\p{{Extended_Pictographic}})",
    regex.V1,
)
_ASCII_TERM = re.compile(r"[#@]?[a-z0-9_]{1,60}")  # a quicker _TERM for ASCII
_SITE = re.compile(r"https?://(?:www\.)?([a-z0-9.-]*)[!-~]*")


def terms_of(chunk: str) -> list[str]:
    """The words, hashtags, handles, emoji and links' sites in a chunk.

    Scripts without spaces give each pair of neighbouring characters. Saved models store these terms, so the rule
    must not change.
    """
    if chunk.isascii():
        if chunk.isalpha():
            return [chunk.lower()]
        if "://" not in chunk:
            return _ASCII_TERM.findall(chunk.lower())
        if (link := _SITE.fullmatch(chunk.lower())) and link[1]:
            return [link[1]]
    chunk = _normalised(chunk).casefold()
    terms = [site for site in _SITE.findall(chunk) if site]
    for unspaced, word in _TERM.findall(_SITE.sub(" ", chunk) if terms else chunk):
        terms += [word] if word else [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return terms


def words_of(chunk: str) -> list[str]:
    """A chunk's terms without links and handles, since copies of a text often differ in just those."""
    return [] if chunk.startswith("http") else [term for term in terms_of(chunk) if term[0] != "@" and "." not in term]


def _normalised(chunk: str) -> str:
    if len(chunk) <= _NORMALISE_BATCH:
        return unicodedata.normalize("NFKC", chunk)
    return "".join(_normalised(chunk[at : at + _NORMALISE_BATCH]) for at in range(0, len(chunk), _NORMALISE_BATCH))


@dataclass(frozen=True)
class Tokens:
    """A batch of texts as term numbers, in order. Text `i` is `numbers[starts[i] : starts[i + 1]]`."""

    numbers: np.ndarray
    starts: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    def presence(self) -> sparse.csr_array:
        """A boolean matrix of which texts have which terms."""
        shape = (len(self), self.numbers.max(initial=-1) + 1)
        found = sparse.csr_array((np.ones(len(self.numbers), bool), self.numbers, self.starts), shape, copy=True)
        found.sum_duplicates()
        return found


class Vocabulary:
    """Numbers terms in the order in which they are first met. `cut` gives the terms of a chunk.

    With `ignores_links`, `cut` sees one link in the place of all, which leaves far fewer distinct chunks.
    """

    def __init__(self, cut: Callable[[str], Iterable[str]] = terms_of, ignores_links: bool = False) -> None:
        self._cut, self._ignores_links, self._numbers = cut, ignores_links, dict[str, int]()

    def __len__(self) -> int:
        return len(self._numbers)

    def split(self, chunks: list[str]) -> list[list[int]]:
        numbers = self._numbers
        return [[numbers.setdefault(term, len(numbers)) for term in self._cut(chunk)] for chunk in chunks]

    def tokenise(self, texts: pa.Array, trim: str = '.,:;!?"()') -> Tokens:
        """Each distinct chunk is cut once. Trimming their punctuation first leaves fewer distinct chunks."""
        lists = pc.utf8_split_whitespace(texts.fill_null(""))
        chunks = pc.ascii_trim(lists.flatten(), trim).dictionary_encode()
        if self._ignores_links:
            is_link = pc.match_substring_regex(chunks.dictionary, r"^https?://[!-~]*$")
            chunks = pc.if_else(is_link, "https://t.co", chunks.dictionary).dictionary_encode().take(chunks.indices)
        terms = pa.array(self.split(chunks.dictionary.to_pylist()), pa.list_(pa.int32())).take(chunks.indices)
        return Tokens(terms.flatten().to_numpy().copy(), terms.offsets.to_numpy()[lists.offsets.to_numpy()])

    def terms(self, dtype: type = object) -> np.ndarray:
        return np.array(list(self._numbers), dtype)
