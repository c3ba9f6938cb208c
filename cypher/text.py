"""The rules for text that all packages share: folding for searches, scripts without spaces, and links."""

import re
import unicodedata

# The scripts that put no spaces between words, as the inside of a character class for the `regex` module.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A link in a post's text, as a pattern for Python or Arrow.
LINK = r"https?://\S*"
# Saved models depend on both patterns, through their terms and style features. The merge of records depends on LINK.

# The characters that a search ignores, as the inside of a character class.
IGNORED = (
    "\u0300-\u036f"  # accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc"  # Arabic vowels, hamza and the stretching line
    "\u093c"  # Hindi's nukta
    "\u00ad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"  # invisible
    "\U0001f3fb-\U0001f3ff"  # skin tones
)
# The characters that a search reads as others, beyond what Unicode's decomposition gives.
REPLACED = {"\u0131": "i", "ł": "l", "ø": "o", "đ": "d", "œ": "oe", "æ": "ae", "\u02bc": "'", "\u20e3": " "}
# Arabic and Persian keyboards differ in yeh, kaf, heh, alef and the digits.
REPLACED |= dict(zip("\u064a\u0649\u0643\u0629\u06d5\u0671", "\u06cc\u06cc\u06a9\u0647\u0647\u0627", strict=True))
REPLACED |= {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
# Cyrillic's short i and yi are letters of their own, so they keep their marks.
_FOLDED_AWAY = re.compile(f"[{IGNORED}{''.join(REPLACED)}](?<!\u0438\u0306|\u0456\u0308)")
_LINK = re.compile(LINK)


def fold(text: str) -> str:
    """Remove what a search ignores: case, accents, bold or wide letters, and variants of a letter."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()  # or ™ would join its word as "tm"
    return _FOLDED_AWAY.sub(lambda found: REPLACED.get(found[0], ""), decomposed)


def without_links(text: str, replacement: str = "") -> str:
    return _LINK.sub(replacement, text)
