"""The options that change how a file is read."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from cypher.errors import FlocklensError, Option
from cypher.schema import checked_relation_name
from ingest.fields import dates, values
from ingest.records import BadRecord

DATE_ORDERS = dates.ORDERS
_RESERVED_PREFIXES = ("name", "stub", "made", "did", "at")  # of ids; no platform may have such a name


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # a table's column for each field
    dates: str | None = None  # one of DATE_ORDERS
    followers_of: str | None = None  # the accounts that a file lists follow this one
    followed_by: str | None = None  # or this one follows them
    reverse_friend_edges: bool = False  # for the `friend` and `follow` edges of sets in TwiBot-22's layout
    platform: str | None = None  # for files that do not show their own
    author: str | None = None  # whose posts a file without authors holds
    relation: str | None = None  # the tables are lists of edges, of this relation
    features: bool = False  # the tables hold the user's own features
    layout: str | None = None  # the path of a layout of the user's own

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise FlocklensError(
                f"{self.encoding!r} is not an encoding. Try ", Option("encoding", "cp1252"), ", latin-1 or utf-16."
            ) from None
        if self.layout:  # the library may give a Path
            object.__setattr__(self, "layout", str(self.layout))
        if self.dates not in (None, *DATE_ORDERS):
            raise FlocklensError(Option("dates"), f" takes {' or '.join(DATE_ORDERS)}, not {self.dates!r}.")
        if self.followers_of and self.followed_by:
            raise FlocklensError("Give ", Option("followers-of"), " or ", Option("followed-by"), ", but not both.")
        if self.platform and (
            not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", self.platform) or self.platform in _RESERVED_PREFIXES
        ):
            raise FlocklensError(
                Option("platform"), f" takes a name in lower case, such as facebook, not {self.platform!r}."
            )
        if self.relation is not None:
            object.__setattr__(self, "relation", checked_relation_name(self.relation))
        try:
            self.subject()
            self.author_id()
        except BadRecord as error:
            raise FlocklensError(*error.message.cause, ". Give an id or a handle.") from None

    @property
    def names_the_kind(self) -> bool:
        """Whether the user has said what the tables hold, which their columns alone would not show."""
        return bool(self.relation) or self.features

    def arguments(self) -> list[str]:
        """These options as the arguments of `ingest load`, or with `features` of `ingest features`."""
        apart = ("columns", "features")
        given = {name.replace("_", "-"): value for name, value in vars(self).items() if value and name not in apart}
        return [
            *(f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()),
            *(f"--map={name}={column}" for name, column in self.columns.items()),
        ]

    def subject(self) -> str | None:
        """The account whose followers, or whose follows, a file lists."""
        named = self.followers_of or self.followed_by
        return values.id_or_handle(named, "The account") if named else None

    def author_id(self) -> str | None:
        return values.id_or_handle(self.author, "The author") if self.author else None


def pairs(given: Iterable[str], option: str, form: str) -> dict[str, str]:
    """Parse the NAME=VALUE arguments of an option. `form` shows the expected form in the error."""
    found = {}
    for pair in given:
        name, equals, value = map(str.strip, pair.partition("="))
        if not name or not (value or (equals and option == "map")):  # an empty column unmaps the field
            raise FlocklensError(Option(option), f" takes {form}, not {pair!r}.")
        found[name] = value
    return found
