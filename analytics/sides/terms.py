"""What each kind of seed term matches."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.sides.negation import stance_in
from analytics.sides.record import Seed
from analytics.sides.seeds import BIO
from analytics.snapshot import Snapshot, by_accounts
from analytics.snapshot.traits import ACCOUNT_KINDS
from analytics.text.terms import words_of
from cypher.query.words import Phrase
from cypher.text import fold


def id_hash(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()


def unused(seed: Seed) -> str:
    """A sentence for a term that matches nobody."""
    term = seed.term
    verb = {"#": "uses", "@": "retweets"}.get(term[0], "links to")
    what = f"has {term.removeprefix(BIO)!r} in its bio" if term.startswith(BIO) else f"{verb} {term}"
    return f"No collected account {what}{', except to negate it' if seed.opposed else ''}."


def uses(snapshot: Snapshot, term: str) -> np.ndarray:
    """How often each collected account posted or retweeted a hashtag or site. A bio gives 1, or -1 if it is opposed."""
    if term.startswith(BIO):
        phrase = Phrase(term.removeprefix(BIO))
        return np.array([stance_in(phrase, bio) for bio in _bios(snapshot, snapshot.rows)], np.int64)
    authors = snapshot.read("uses", ["account"], _in_uses(term))["account"].to_numpy()
    return np.bincount(authors, minlength=len(snapshot.ids))[snapshot.rows]


def retweets(snapshot: Snapshot, number: int) -> np.ndarray:
    """For each collected account, how often it retweeted the account with this number."""
    edges = snapshot.edges("RETWEETED", snapshot.rows)
    edges = edges[edges["target"] == number]
    return np.bincount(edges["row"], edges["weight"], len(snapshot.rows)).astype(np.int64)


def quotes(snapshot: Snapshot, term: str, accounts: np.ndarray, author: int | None) -> dict[int, str]:
    """A bio or post that matches the term, for each of the sorted `accounts`. `author` is the account of an @term."""
    if term.startswith(BIO):
        return dict(zip(accounts, _bios(snapshot, accounts), strict=True))
    if author is None:
        posts = snapshot.read("uses", ["id"], _in_uses(term) & by_accounts(accounts))["id"]
        wanted = pc.field("id").isin(pa.array(posts.to_pylist(), pa.large_string()))
    else:
        posts = snapshot.at_all_times().read("posts", ["id"], pc.field("account") == author)["id"]
        wanted = pc.field("target").isin(pa.array(posts.to_pylist(), pa.large_string())) & (
            pc.field("kind") == "retweet"
        )
    found = snapshot.read("posts", ["account", "kind", "text"], wanted & by_accounts(accounts))
    prefixes = {"retweet": "Retweet: "}
    return {row["account"]: prefixes.get(row["kind"], "") + (row["text"] or "") for row in found.to_pylist()}


def is_trait(names: pd.DataFrame, term: str) -> pd.Series:
    """Which of the `Traits.names` stand for this term. An account's term is @ and its id."""
    kind, name = names["kind"], names["name"]
    if term.startswith(BIO):
        words = [fold(word).lstrip("#") for chunk in term.removeprefix(BIO).split() for word in words_of(chunk)]
        return name[kind == "bio"].map(fold).str.lstrip("#").isin(words).reindex(names.index, fill_value=False)
    if term[0] in "#@":
        return kind.isin(["hashtags"] if term[0] == "#" else ACCOUNT_KINDS) & (name == term[1:])
    return (kind == "sites") & ((name == term) | name.str.endswith(f".{term}"))


def _in_uses(term: str) -> pc.Expression:
    kind, domain = pc.field("kind"), pc.field("domain")
    if term.startswith("#"):
        return (kind == "hashtag") & (pc.field("item") == term[1:])
    return (kind == "link") & ((domain == term) | pc.ends_with(domain, f".{term}"))


def _bios(snapshot: Snapshot, accounts: np.ndarray) -> pd.Series:
    return snapshot.profiles(accounts, ["description"])["description"].fillna("")
