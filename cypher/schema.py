"""The graph's labels, relationship types and relations."""

import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass

from cypher.errors import FlocklensError

NODE_KEYS = {"User": "id", "Tweet": "id", "Hashtag": "tag", "Url": "id", "Item": "key"}

# A profile's boolean properties.
PROFILE_FLAGS = (
    "verified",
    "protected",
    "default_profile",
    "default_profile_image",
    "geo_enabled",
    "profile_use_background_image",
)

# Each loaded relationship, with the labels at its two ends.
RELATIONSHIPS = {
    "FOLLOWS": ("User", "User"),
    "POSTED": ("User", "Tweet"),
    "MENTIONS": ("Tweet", "User"),
    "REPLIES_TO": ("Tweet", "Tweet"),
    "QUOTES": ("Tweet", "Tweet"),
    "RETWEETS": ("Tweet", "Tweet"),
    "TAGGED": ("Tweet", "Hashtag"),
    "LINKS_TO": ("Tweet", "Url"),
    "SHARES": ("Tweet", "Item"),
}


@dataclass(frozen=True)
class Relation:
    """A user-to-user relation: its name, its relationship in the graph, and the loaded one that it comes from."""

    name: str
    stored_as: str
    made_from: str


# A relation's position is its `edge_type`. The first seven are MGTAB's, numbered as in its files.
RELATIONS = (
    Relation("follower", "FOLLOWS", "FOLLOWS"),
    Relation("friend", "FOLLOWS", "FOLLOWS"),
    Relation("mention", "MENTIONED", "MENTIONS"),
    Relation("reply", "REPLIED", "REPLIES_TO"),
    Relation("quote", "QUOTED", "QUOTES"),
    Relation("url", "CO_URL", "LINKS_TO"),
    Relation("hashtag", "CO_HASHTAG", "TAGGED"),
    Relation("retweet", "RETWEETED", "RETWEETS"),
)
RELATION_NAMES = tuple(relation.name for relation in RELATIONS)
# The projected relations: those weighted by a count of tweets, and those weighted by the PMI of what accounts share.
COUNTED = tuple(relation for relation in RELATIONS if relation.name in ("mention", "reply", "quote", "retweet"))
SHARED = tuple(relation for relation in RELATIONS if relation.name in ("url", "hashtag"))

# MGTAB's two tasks, in the order of its class numbers.
FIXED_CLASSES = {"bot": ("human", "bot"), "stance": ("neutral", "against", "support")}


def relation_names(chosen: Iterable[str]) -> list[str]:
    """The names of relations that are given by name or by number."""
    spellings = {spelling: name for at, name in enumerate(RELATION_NAMES) for spelling in (name, str(at))}
    try:
        return list(dict.fromkeys(spellings[name] for name in chosen))
    except KeyError as error:
        raise FlocklensError(f"There is no relation {error}. Choose among {', '.join(RELATION_NAMES)}.") from None


def stored_names(relations: Container[str]) -> list[str]:
    """The types of relationships that hold the relations of these names."""
    return sorted({relation.stored_as for relation in RELATIONS if relation.name in relations})


def fold_hashtag(tag: str) -> str:
    """A hashtag as `Hashtag.tag` holds it, whatever its case and width, and with or without its sign."""
    tag = tag[:1024]  # far longer than any that is kept; normalising a run of accents takes quadratic time
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tag).casefold()).strip().removeprefix("#")
