"""Counts how often each account uses a seed term."""

import hashlib

import numpy as np
import pyarrow.compute as pc

from analytics.sides.seeds import BIO
from analytics.snapshot import Snapshot
from cypher.query.words import Phrase
from cypher.text import fold


def id_hash(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()


def unused(term: str) -> str:
    """A sentence for a term that matches nobody."""
    verb = {"#": "uses", "@": "retweets"}.get(term[0], "links to")
    what = f"has {term.removeprefix(BIO)!r} in its bio" if term.startswith(BIO) else f"{verb} {term}"
    return f"No collected account {what}."


def uses(snapshot: Snapshot, term: str) -> np.ndarray:
    """How often each collected account posted or retweeted a hashtag or site. A matching bio counts once."""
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


def _in_bio(snapshot: Snapshot, words: str) -> np.ndarray:
    phrase, bios = Phrase(words), snapshot.profiles(snapshot.rows, ["description"])["description"].fillna("")
    return np.array([phrase.is_in(fold(bio)) for bio in bios], np.int64)
