"""The words that say what a text is about, without its links, handles, markup and emoticon codes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
import Stemmer

from analytics.text.terms import words_of
from cypher.text import LINK, fold

LEAD_LENGTH = 400  # characters. A long post says what it is about at its start
MAX_READ = 3000  # characters, of which links and markup may be most
MAX_PARTS = 3  # a longer hashtag is a slogan or a game, whose words do not say what the post is about
GAP = "¦"  # stands where something was taken out, so that no phrase is read across it
_MARKUP = r"\]\([^)\s]*\)|</?[a-z]{1,10}(?: [^<>]{0,200})?/?>|\*\*+|__+|~~|\|\||`"
_NOISE = "|".join(
    (
        LINK,
        r"\b[\w-]+\.[a-z.]{2,20}\\?/\S*",  # a link without its scheme
        r"(?:\b[RMQ]T )?@\w+",
        r"<U\+[0-9A-Fa-f]+>|\\[xuU][0-9A-Fa-f]{2,8}|&#?\w{2,8};",  # characters that an export spelt out
        r":[a-z][a-z0-9_+-]{1,40}:|\[(?:\p{Han}{1,4}|[a-z]{2,10})\]",  # emoticons, as Slack and Weibo write them
        r"[\pL\pN]*…",  # a word that was cut short
        r"\n",
    )
)
_CAPITALISED = regex.compile(r"\p{Lu}+\p{Ll}*\d*|\p{Ll}+\d*")
_CYRILLIC = regex.compile(r"[\u0400-\u045f]+")
_NAME = regex.compile(r"\p{L}|#\d*\p{L}.")  # such as MH370 and #1Live, and not 10pm
_SCRIPT = regex.compile(
    r"(?P<english>\p{Latin})|(?P<russian>\p{Cyrillic})|(?P<arabic>\p{Arabic})|(?P<greek>\p{Greek})|(?P<hindi>\p{Deva})"
)


def leads(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The start of each text, with a GAP in place of each link, handle, code and line break."""
    texts = pc.replace_substring(pc.utf8_slice_codeunits(texts.fill_null(""), 0, MAX_READ), "&amp;", "&")
    texts = pc.replace_substring_regex(pc.replace_substring_regex(texts, _MARKUP, ""), _NOISE, f" {GAP} ")
    found = pc.utf8_slice_codeunits(texts, 0, LEAD_LENGTH)
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def readable(lead: str) -> str:
    """A lead as it can be quoted."""
    return " ".join(lead.replace(GAP, " ").replace("[", "").split()).lstrip(".:- ")


def content_words(chunk: str) -> list[str]:
    """The words of a chunk, without numbers and emoji. #HurricaneSandy gives its two words besides itself."""
    if chunk.isalpha() and (chunk.isascii() or _CYRILLIC.fullmatch(chunk)):  # most chunks, and far quicker
        return [chunk.lower()] if len(chunk) > 1 else []
    words = words_of(chunk)
    if chunk.startswith("#") and len(words) == 1 and 1 < len(parts := _CAPITALISED.findall(chunk)) <= MAX_PARTS:
        words += [part.casefold() for part in parts]
    return [word for word in words if len(word) > 1 and (word.isalpha() or _NAME.match(word))]


def stems(words: Sequence[str]) -> np.ndarray:
    """Each word without its ending, accents and #, by the Snowball stemmer for the main language of its script."""
    found, by_language = np.array([word.lstrip("#") for word in words], object), defaultdict(list)
    for at, word in enumerate(found):
        script = _SCRIPT.match(word)
        by_language[script and script.lastgroup].append(at)
    for language, some in by_language.items():
        if language:
            found[some] = list(map(fold, Stemmer.Stemmer(language, 0).stemWords(found[some].tolist())))
    return found
