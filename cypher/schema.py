"""The graph's labels, relationship types and relations."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cypher.errors import FlocklensError

NODE_KEYS = {"User": "id", "Tweet": "id", "Hashtag": "tag", "Url": "id", "Item": "key"}

FEATURE_PREFIX = "feature_"  # of the properties that hold the user's own features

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
TIED_TO = "TIED_TO"  # between two accounts: an edge of a loaded list, with its `relation` and `weight`
FOUND = "Found"  # the second label of the nodes that findings write, such as topics
# The types that findings write.
FOUND_RELATIONSHIPS = ("COORDINATED", "PART_OF")


@dataclass(frozen=True)
class Relation:
    """A user-to-user relation: its name, its relationship in the graph, and the loaded one that it comes from."""

    name: str
    stored_as: str
    made_from: str | None = None  # None for a relation of the project's own
    directed: bool = True  # if not, it ties accounts that share items, and each pair is stored once
    query: str | None = None  # the Cypher that defines a relation of the project's own
    loaded: bool = False  # loaded lists give it edges

    @property
    def is_projected(self) -> bool:
        return self.stored_as != self.made_from

    def has_data(self, counts: Mapping[str, int]) -> bool:
        """Whether the loaded data can give this relation. `counts` is the number of relationships of each type."""
        return self.loaded or not self.made_from or counts[self.made_from] > 0


# The built-in relations. `cypher.relations.of` adds a project's own. The first seven are MGTAB's, in its order.
RELATIONS = (
    Relation("follower", "FOLLOWS", "FOLLOWS"),
    Relation("friend", "FOLLOWS", "FOLLOWS"),
    Relation("mention", "MENTIONED", "MENTIONS"),
    Relation("reply", "REPLIED", "REPLIES_TO"),
    Relation("quote", "QUOTED", "QUOTES"),
    Relation("url", "CO_URL", "LINKS_TO", directed=False),
    Relation("hashtag", "CO_HASHTAG", "TAGGED", directed=False),
    Relation("retweet", "RETWEETED", "RETWEETS"),
)
RELATION_NAMES = tuple(relation.name for relation in RELATIONS)
# The projected relations: those weighted by a count of tweets, and those weighted by the PMI of what accounts share.
COUNTED = tuple(relation for relation in RELATIONS if relation.is_projected and relation.directed)
SHARED = tuple(relation for relation in RELATIONS if not relation.directed)
MAX_OWN_RELATIONS = 50  # `edge_type` is held in a byte, and some networks give each direction a type
MAX_NAME_LENGTH = 40

# MGTAB's two tasks, in the order of its class numbers.
UNDECIDED = "undecided"  # an account that sides leave without `pred_<task>` has `undecided_<task>` instead
FIXED_CLASSES = {"bot": ("human", "bot"), "stance": ("neutral", "against", "support")}


def relation_names(chosen: Iterable[str], known: Sequence[str] = RELATION_NAMES) -> list[str]:
    """The names of relations that are given by name or by their number in `known`."""
    spellings = {spelling: name for at, name in enumerate(known) for spelling in (name, str(at))}
    try:
        return list(dict.fromkeys(spellings[name.lower()] for name in chosen))
    except KeyError as error:
        raise FlocklensError(f"There is no relation {error}. Choose among {', '.join(known)}.") from None


def stored_names(relations: Iterable[str]) -> list[str]:
    """The types of relationships that hold the relations of these names."""
    built_in = {relation.name: relation.stored_as for relation in RELATIONS}
    return sorted({built_in.get(name, name.upper()) for name in relations})


def checked_relation_name(given: str) -> str:
    """`given` in lower case, if it names a built-in relation or can name a new one."""
    name = given.strip().lower()
    if not re.fullmatch(r"[a-z](_?[a-z0-9])*", name) or len(name) > MAX_NAME_LENGTH:
        raise FlocklensError(
            f"{given[:80]!r} can't be the name of a relation. Use up to {MAX_NAME_LENGTH} letters, digits and single "
            "underscores, starting with a letter, such as co_retweet."
        )
    if name.upper() in (*RELATIONSHIPS, TIED_TO, *FOUND_RELATIONSHIPS, *stored_names(RELATION_NAMES)):
        raise FlocklensError(f"Flocklens uses {name.upper()} relationships itself. Choose another name than {name}.")
    return name


def fold_hashtag(tag: str) -> str:
    """A hashtag as `Hashtag.tag` holds it, whatever its case and width, and with or without its sign."""
    tag = tag[:1024]  # far longer than any that is kept; normalising a run of accents takes quadratic time
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tag).casefold()).strip().removeprefix("#")
