"""What is being forgotten, and whether a text names it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from cypher.account_links import linked_account
from cypher.project.hashes import Hashes
from ingest.fields.permalinks import permalink
from ingest.readers import platforms

_LINK = re.compile(
    r"(?:https?://)?(?<![\w.@-])(?:[\w-]{1,63}\.){1,8}[a-z]{2,}/[\w@/.:%?=&#!+~-]*[\w/]", re.ASCII | re.I
)
# An id or a handle may hold any of these signs, and any of them may also stand next to one.
_WORDS = [re.compile(rf"\w(?:[\w{signs}]*\w)?") for signs in ("", ".-", ".@-", ".:", ".:/%~-", ".:@-")]
_WORDS.append(re.compile(r"[\w+/]+=*"))  # a hashed id, in base 64
_CELLS = re.compile(r"[^,;\t\r\n]+")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"?')


@dataclass(frozen=True)
class Gone:
    """The accounts and posts being erased. `hashes` also covers those erased earlier, or not loaded. It hashes:

    - an account's id or `@handle`, and `post <id>`;
    - `own <id>`, for a post of a forgotten account whose id is short enough to be another's too;
    - `holder of <@handle>`, where that is all that is known of an account;
    - `bare <name>`, for another platform's id as it stands in a rejected record or a file's name: without its prefix.
    """

    accounts: set[str]  # ids and handles
    posts: set[str]  # theirs, and retweets of those
    hashes: Hashes
    shared_ids: frozenset[str] = frozenset()  # of their posts, where another's post has the same id

    def is_named_in(self, text: str) -> bool:
        return any(map(self._is_name, set(_words(text)))) or self.without_links(text) != text

    def is_linked_by(self, url: str) -> bool:
        """Whether a link leads to a forgotten account, to anything of its own, or to a forgotten post."""
        account, post = linked_account(url), permalink(url)
        names = [*(account.names if account else ()), post and f"post {platforms.scoped(post.platform, post.id)}"]
        return any(name in self.hashes for name in names if name)

    def without_links(self, text: str) -> str:
        return _LINK.sub(lambda link: "" if self.is_linked_by(link[0]) else link[0], text)

    def redacted(self, path: str) -> str:
        """`path` without any forgotten account in the file's name. Words under four characters are left alone."""
        start, name = re.findall(r"(.*[/\\]|)(.*)", path, re.DOTALL)[0]
        for word in (r"[\w.@-]{4,}(?=\.)", r"[\w-]{4,}", r"\w{4,}", r"[^\W_]{4,}"):
            name = re.sub(word, lambda found: "forgotten" if self._is_name(found[0]) else found[0], name)
        return start + name

    def _is_name(self, word: str) -> bool:
        word = word.removeprefix("u") if word[1:].isdigit() else word
        return any(form in self.hashes for form in (word, f"@{word.lower()}", f"post {word}", f"bare {word.lower()}"))


def _words(text: str) -> Iterator[str]:
    """Every part of `text` that could be an id, a handle or a display name: words, cells and JSON strings."""
    for pattern in _WORDS:
        yield from pattern.findall(text)
    yield from (cell.strip(" \"'") for cell in _CELLS.findall(text))
    for quoted in _QUOTED.findall(text):
        with suppress(ValueError):
            yield json.loads(quoted).strip()
