"""Languages by their English names, from Unicode's CLDR by way of Babel."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from babel import Locale
from babel.core import get_global

# What X gives a post that it finds no language in, and what the query `languages` gives one without a code.
NOT_LANGUAGES = {
    "qam": "Only mentions",
    "qct": "Only cashtags",
    "qht": "Only hashtags",
    "qme": "Only media or links",
    "qst": "Too short to tell",
    "zxx": "No text",
    "art": "Only emoji",
    "und": "Undetermined",
    "not given": "Not given",
}


def name_of(code: str) -> str:
    """A region is dropped, as in `pt-BR`. An unknown code stands for itself."""
    base, names = code.lower().replace("_", "-").partition("-")[0], Locale("en").languages
    current = get_global("language_aliases").get(base)  # X keeps the withdrawn codes `in` and `iw`
    return NOT_LANGUAGES.get(base) or names.get(base) or names.get(current) or code


def by_name(rows: Iterable[dict[str, Any]]) -> dict[str, int]:
    """The posts in each language, most first, from the rows of the query `languages`."""
    posts = Counter[str]()
    for row in rows:
        posts[name_of(row["language"])] += row["tweets"]
    return dict(posts.most_common())
