"""Who uses a seed term."""

import hashlib
import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.sides.seeds import BIO
from analytics.snapshot import Snapshot


def id_hash(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()


def unused(term: str) -> str:
    """A sentence for a term that matches nobody."""
    deed = {"#": "uses", "@": "retweets"}.get(term[0], "links to")
    what = f"has {term.removeprefix(BIO)!r} in its bio" if term.startswith(BIO) else f"{deed} {term}"
    return f"No collected account {what}."


def uses(snapshot: Snapshot, term: str) -> np.ndarray:
    """For each collected account, how often it posted or retweeted a hashtag or a site; or 1 if its bio fits."""
    if term.startswith(BIO):
        return _in_bio(snapshot, term.removeprefix(BIO))
    kind, domain = pc.field("kind"), pc.field("domain")
    if term.startswith("#"):
        wanted = (kind == "hashtag") & (pc.field("item") == term[1:])
    else:
        wanted = (kind == "link") & ((domain == term) | pc.ends_with(domain, f".{term}"))
    authors = snapshot.read("uses", ["account"], wanted)["account"].to_numpy()
    return np.bincount(authors, minlength=len(snapshot.ids))[snapshot.rows]


def retweets(snapshot: Snapshot, number: int) -> np.ndarray:
    """For each collected account, how often it retweeted the account with this number."""
    edges = snapshot.edges("RETWEETED", snapshot.rows)
    edges = edges[edges["target"] == number]
    return np.bincount(edges["row"], edges["weight"], len(snapshot.rows)).astype(np.int64)


def _in_bio(snapshot: Snapshot, word: str) -> np.ndarray:
    def whole(letter: str) -> bool:
        """Emoji and the scripts of East Asia stand without spaces."""
        return letter.isalnum() and unicodedata.east_asian_width(letter) != "W"

    before, after = r"(?:^|[^\pL\pN])" * whole(word[0]), r"(?:$|[^\pL\pN])" * whole(word[-1])
    pattern = before + r"\s+".join(map(re.escape, word.split())) + after
    bios = pq.read_table(snapshot.folder / "accounts", columns=["description"])["description"].cast(pa.large_string())
    found = pc.match_substring_regex(bios.take(snapshot.rows), pattern, ignore_case=True)
    return found.fill_null(False).to_numpy().astype(np.int64)
