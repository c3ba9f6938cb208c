"""The record model: what every reader yields, and what the project keeps of each file as Parquet.

Times are milliseconds since 1970, in UTC. None means that the source lacks the value. An account is named by its id or,
where only the handle is known, by `@handle` in lower case; or, where only a display name is, by `name:...`. Ids and
handles of other platforms than X and Bluesky begin with the platform (see `readers/platforms.py`).
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from cypher.errors import Message, Option, Remedy

T = TypeVar("T")


class Profile(NamedTuple):
    """An account as seen at one time. Without `has_profile`, the record says only that this id held this handle."""

    id: str
    has_profile: bool
    observed_at: int | None = None
    screen_name: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    url: str | None = None
    created_at: int | None = None
    followers_count: int | None = None
    friends_count: int | None = None
    statuses_count: int | None = None
    listed_count: int | None = None
    favourites_count: int | None = None
    verified: bool | None = None
    protected: bool | None = None
    default_profile: bool | None = None
    default_profile_image: bool | None = None
    geo_enabled: bool | None = None
    profile_use_background_image: bool | None = None
    profile_background_color: str | None = None
    profile_sidebar_fill_color: str | None = None
    profile_sidebar_border_color: str | None = None
    profile_background_image_url: str | None = None
    domain: str | None = None  # the topics that a data set files the account under, joined by commas
    automated: bool | None = None  # the platform's own flag, with which an account declares itself a bot


class Post(NamedTuple):
    """One copy of a post. Without `text` it is a stub, which says only that the post exists and perhaps who wrote it.

    A post that has no words has the text "". The links, hashtags and items of such copies are added together, so a
    table may have one row for each shared item.
    """

    id: str
    author: str | None
    collected: bool = False
    observed_at: int | None = None
    text: str | None = None
    truncated: bool | None = None
    created_at: int | None = None
    lang: str | None = None
    source: str | None = None
    retweet_count: int | None = None
    favorite_count: int | None = None
    reply_count: int | None = None
    quote_count: int | None = None
    mentions: list[str] | None = None
    hashtags: list[str] | None = None
    urls: list[str] | None = None
    # The target's id or, where that is unknown, its author.
    reply_id: str | None = None
    reply_author: str | None = None
    quote_id: str | None = None
    quote_author: str | None = None
    retweet_id: str | None = None
    retweet_author: str | None = None
    promoted: bool | None = None  # an advert
    indexed_at: int | None = None  # when the platform first saw it, where the author sets `created_at`
    pages: list[str] | None = None  # for each of `urls`, the canonical form that identifies its page
    items: list[str] | None = None  # other shared things, as `kind:id`
    version: int | None = None  # of an edited post: the copy with the highest has the text
    from_table: bool = False  # a table's ids may be mere row numbers


class Follow(NamedTuple):
    follower: str
    followee: str


class Edge(NamedTuple):
    """An edge of a list, from `account` to `target`. Either may be a bare word, which is an id or a handle."""

    relation: str
    account: str
    target: str
    weight: float


class Features(NamedTuple):
    """An account's own numbers. NaN is a missing one."""

    account: str
    names: str  # one on each line
    values: list[float] | None
    tensor_row: int | None = None  # the account is this row of a data set's tensors, and has no id on any platform


class Label(NamedTuple):
    """A label or a split that a data set brings with its accounts."""

    task: str
    account: str
    annotator: str
    label: str | None
    split: str | None


class Listed(NamedTuple):
    """An account that a file lists at its top level. It becomes a follow if the user says whose list it is."""

    account: str


class TableFacts(NamedTuple):
    """What a sample of a table's rows showed to be true of the whole table."""

    date_order: str | None = None  # one of `dates.ORDERS`
    platform: str | None = None  # for rows that do not show their own
    zone: str = ""  # of times that state none
    ids_hold_times: bool = True  # as the ids of X do
    rt_is_retweet: bool = False  # no column marks retweets, so a leading `RT @name` does


class Origin(NamedTuple):
    """What a reader may need to know about the file that a record came from."""

    stem: str = ""  # the name, up to its first dot
    split: str | None = None  # TwiBot-20's
    group: str | None = None  # Cresci's
    subject: str | None = None  # the account whose list of followers or follows this is
    lists_followers: bool = True  # False: the file lists the accounts that `subject` follows
    reverse_friend_edges: bool = False
    platform: str | None = None  # for records that do not show their own
    author: str | None = None  # for posts that name no author
    table: TableFacts = TableFacts()


class PassedOver(NamedTuple):
    """Something that is neither data nor an error, such as a stream's notice."""

    what: str


class Dropped(NamedTuple):
    """A bad optional field, which its record loads without. The load counts these by `what`."""

    what: str  # such as "retweet_id was rounded"


class BadRecord(ValueError):
    """A record that can't be used. A reader raises it, or yields it for one bad item of a page.

    The cause is a clause without a full stop, unless a remedy follows it.
    """

    def __init__(self, *cause: str | Option, remedy: Remedy | None = None) -> None:
        super().__init__(*cause)
        self.message = Message(cause, remedy)

    def __str__(self) -> str:
        return str(self.message)


class RoundedId(BadRecord):
    """An id that a program took for a number, and so changed."""


class OverLimit(BadRecord):
    """A value that is larger than any in real data. Its record is rejected even if the field is optional."""


class Damaged(BadRecord):
    """The file can't be read past `line`. `rest` is the text that was left, if it is worth keeping."""

    def __init__(self, line: int, *cause: str | Option, rest: str | None = None, remedy: Remedy | None = None) -> None:
        super().__init__(*cause, remedy=remedy)
        self.line, self.rest = line, rest


IMPORT_LABELS = Remedy(("ingest", "labels", "FILE", "--task", "NAME"), "to import a table of labels")
NOT_UTF8 = ("the text is not UTF-8; if the whole file has another encoding, name that with ", Option("encoding"))


def sentence(start: str, why: Message) -> Message:
    """A whole sentence from its `start` and the reason for a refusal, with the reason's options and remedy."""
    return Message((start, *why.cause, "" if why.remedy else "."), why.remedy)


@contextmanager
def reading(line: int) -> Iterator[None]:
    """Turn any error of a decompressor or table library into `Damaged` at this line."""
    try:
        yield
    except Damaged:
        raise
    except Exception as error:  # each decompressor and each kind of table has errors of its own
        raise Damaged(line, f"the file is cut short or damaged here ({error})") from error


Record = Profile | Post | Follow | Edge | Features | Label | Listed | PassedOver | Dropped | BadRecord

# What a reader raises when a field holds another type than its format says, such as a list for an object.
MALFORMED = (BadRecord, AttributeError, LookupError, TypeError, RecursionError)


def rejection(error: Exception, where: str = "") -> BadRecord:
    """Why a reader failed, in words for the user. `where` says which item of a page it was."""
    if isinstance(error, BadRecord):
        return BadRecord(where, *error.message.cause, remedy=error.message.remedy) if where else error
    if isinstance(error, RecursionError):
        return BadRecord(f"{where}the record is nested too deeply")
    return BadRecord(f"{where}a field has an unexpected shape ({error})")


class Lenient:
    """Reads optional fields: `optional(values.count, cell, "likes")` returns None in place of raising `BadRecord`.

    The reader then yields `dropped` with its records.
    """

    def __init__(self) -> None:
        self.dropped: list[Dropped] = []

    def __call__(self, convert: Callable[..., T], value: Any, field: str, *more: Any) -> T | None:
        try:
            return convert(value, field, *more)
        except BadRecord as error:
            self.drop(field, error)
            return None

    def drop(self, field: str, error: Exception) -> None:
        self.dropped.append(Dropped(f"{field} was {'rounded' if isinstance(error, RoundedId) else 'not readable'}"))
