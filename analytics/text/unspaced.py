"""Cuts Chinese, Japanese and Thai into words, for showing them. Counting uses pairs of characters, which is quicker."""

from functools import cache

import budoux
import regex

_KANA, _THAI, _HAN = (regex.compile(each) for each in (r"[\p{Hiragana}\p{Katakana}]", r"\p{Thai}", r"\p{Han}"))
# Japanese writes its endings and particles in hiragana, so a word ends where the script changes.
_JAPANESE_WORD = regex.compile(r"\p{Hiragana}+|[\p{Katakana}ー]+|[^\p{Hiragana}\p{Katakana}ー]+")


def words_in(run: str, text: str) -> list[str]:
    """The words of a `run` of characters without spaces, which add up to it. Its `text` shows the language."""
    if _THAI.match(run):
        return _parser("thai").parse(run)
    if _KANA.search(text):
        return _JAPANESE_WORD.findall(run)
    if not _HAN.match(run):
        return [run]
    is_simplified = len(run.encode("gb2312", "ignore")) == 2 * len(run)
    return _parser("simplified_chinese" if is_simplified else "traditional_chinese").parse(run)


@cache
def _parser(language: str) -> budoux.Parser:
    return getattr(budoux, f"load_default_{language}_parser")()
