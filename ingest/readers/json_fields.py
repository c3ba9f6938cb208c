"""Reads the values of one JSON record. A bad optional value is dropped and counted, and the record is kept."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import Annotated, Any, TypeVar

import msgspec

from ingest.fields import dates, values
from ingest.fields.ids import time_of
from ingest.fields.values import MAX_KEY, MAX_TEXT
from ingest.readers.row_accounts import digest
from ingest.records import MALFORMED, BadRecord, Lenient, OverLimit, Record, RoundedId, rejection

Json = dict[str, Any]
T = TypeVar("T")
Shape = TypeVar("Shape", bound=msgspec.Struct)
# The types that the fields of a shape may have: see `Fields.shaped`.
Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)] | None
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] | None
Flag = bool | None
MAX_BAD_ITEMS = 100_000  # in one page, whose items are all held at once
_EXACT_BELOW = 2**53  # a program that holds numbers as doubles keeps only these whole
_PLACEHOLDERS = frozenset({*values.EMPTY_CELLS, "undefined", "handle.invalid", "-1"})
_PAID_MARKS = ("blue", "business")
_OF_A_POST = re.compile(
    r"(full|raw|rendered|tweet|post|status)?(text|content|body)|tweet|post|message|caption|record|uri"
    r"|(tweet|status|post|user|author|conversation)id(str)?|(retweet|repost|reply)count|inreplyto.*"
)


def holds_a_post(record: Json) -> bool:
    """Whether what looks like an account is rather a post with its author's fields beside it."""
    return _any_of_a_post(tuple(record))


@lru_cache(maxsize=64)  # a file's records have few sets of keys
def _any_of_a_post(keys: tuple[str, ...]) -> bool:
    return any(_OF_A_POST.fullmatch(key.lower().replace("_", "")) for key in keys)


def unwrapped(value: Any) -> Any:
    """MongoDB exports a value with its type, as in `{"$date": {"$numberLong": "1453370475000"}}`."""
    if type(value) is not dict or len(value) != 1:
        return value
    ((kind, inner),) = value.items()
    if kind in ("$numberLong", "$numberInt") and re.fullmatch(r"-?[0-9]{1,19}", str(inner)):
        return int(inner)
    if kind == "$numberDouble" and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?", str(inner)):
        return float(inner)
    return unwrapped(inner) if kind == "$date" else value


def is_number(value: Any) -> bool:
    """Whether the value can be an X id, perhaps a rounded one."""
    value = unwrapped(value)
    return type(value) in (int, float) or (type(value) is str and value.isdigit())


def nested(value: Any) -> Iterator[Any]:
    """`value` and all that it holds, at any depth."""
    waiting = [value]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)


def each(read_item: Callable[[Any], Iterable[Record]], items: Iterable[Any], where: str) -> Iterator[Record]:
    """Read the items of a page. A bad item is rejected alone, and the others are kept."""
    bad = 0
    for index, item in enumerate(items):
        try:
            yield from list(read_item(item))
        except MALFORMED as error:
            if (bad := bad + 1) > MAX_BAD_ITEMS:
                raise OverLimit(f"{where} is over the limit of {MAX_BAD_ITEMS:,} bad items") from None
            yield rejection(error, f"{where}[{index}]: ")


def _as_javascript_prints(number: int) -> int:
    """The fewest digits that give the same double, and then zeros."""
    return int(Decimal(repr(float(number))))


@lru_cache(maxsize=65536)  # every tweet repeats its author's time, and a stream has many tweets a second
def _usual_time(value: str) -> int | None:
    return values.moment(value, "")


def _time(value: Any, field: str) -> int | None:
    if isinstance(value, str | int | float):
        value = dates.as_iso(str(value).strip(), field, None)
    return values.moment(value, field)


def _handle(value: Any, field: str) -> str | None:
    name = values.handle(value, field)
    if name and " " in name:
        raise BadRecord(f"{field} is {name!r:.60}, not a handle")
    return None if name in _PLACEHOLDERS else name


class Fields(Lenient):
    """Each method first tries the usual form of its value, since millions of them pass through here."""

    def __init__(self, record: Json) -> None:
        self.record = record
        self.dropped = []
        self.first_ids: dict[str, str] = {}  # of edited posts, by the ids of their later versions

    def __call__(self, convert: Callable[..., T], value: Any, field: str, *more: Any) -> T | None:
        try:
            return convert(unwrapped(value), field, *more)
        except (BadRecord, AttributeError, LookupError, TypeError) as error:
            self.drop(field, error)
            return None

    def drop(self, field: str, error: Exception) -> None:
        if isinstance(error, OverLimit):
            raise error
        super().drop(field, error)

    def part(self, field: str, read: Callable[..., T], *arguments: Any) -> T | None:
        """An optional object or list, such as an embedded post."""
        return self(lambda *_: read(*arguments), None, field)

    def object(self, value: Any, field: str) -> Json:
        return value if type(value) is dict else (self.part(field, lambda: value | {}) or {}) if value else {}

    def objects(self, value: Any, field: str) -> list[Json]:
        """R writes an empty list as `{}`, and may write a list of one as that one."""
        items = value if type(value) is list else [value] if value else []
        return [found for item in items if (found := self.object(item, field))]

    def text(self, value: Any, field: str) -> str | None:
        if value is None or (type(value) is str and len(value) <= MAX_TEXT):
            return value
        return self(values.text, value, field)

    def count(self, value: Any, field: str) -> int | None:
        if value is None or (type(value) is int and 0 <= value < 2**63):
            return value
        return self(values.count, value, field)

    def flag(self, value: Any, field: str) -> bool | None:
        return value if value is None or type(value) is bool else self(values.flag, value, field)

    def shaped(self, value: Json, shape: type[Shape], path: str) -> Shape:
        """Many texts, counts and flags of one object. They are read one by one only if some are not as usual."""
        try:
            return msgspec.convert(value, shape)
        except (msgspec.ValidationError, UnicodeError):
            return shape(*(read(self, value.get(name), path + name) for name, read in _readers(shape)))

    def verified(self, value: Any, kind: Any) -> bool | None:
        """Anyone can buy the blue mark, and any organisation the gold one."""
        found = value if type(value) is bool else self.flag(value, "verified")
        return found and str(kind).lower() not in _PAID_MARKS

    def time(self, value: Any, field: str) -> int | None:
        if type(value) is str and len(value) < 40:
            try:
                return _usual_time(value)
            except BadRecord:
                pass
        return None if value is None else self(_time, value, field)

    def handle(self, value: Any, field: str) -> str | None:
        if type(value) is str and value.isidentifier() and len(value) <= MAX_KEY and value not in _PLACEHOLDERS:
            return value
        return None if value is None else self(_handle, value, field)

    def id(self, value: Any, field: str) -> str | None:
        """An id that may be absent, for which some tools write 0."""
        if type(value) is str and value.isdigit() and value.isascii() and len(value) <= MAX_KEY:
            return None if value == "0" else value
        return self(self._exact_id, value, field) if value else None

    def account_id(self, value: Any, field: str, name: str | None) -> str:
        """The account's id or, if that is lost, its handle."""
        if type(value) is str and value.isdigit() and value.isascii() and len(value) <= MAX_KEY:
            return value
        found = self(self._exact_id, value, field) if name else self._exact_id(unwrapped(value), field)
        if found := found or values.by_handle(name):
            return found
        raise BadRecord(f"{field} is missing")

    def post_id(self, value: Any, field: str, *told_apart_by: Any) -> str:
        """A post's id. A rounded id could collide with another post's, so it is replaced by a hash of the post."""
        if type(value) is str and value.isdigit() and value.isascii() and len(value) <= MAX_KEY:
            return value
        try:
            if value == 0:  # which some scrapers give to every post
                return "made:" + digest(ascii(told_apart_by))
            found = self._exact_id(unwrapped(value), field)
        except RoundedId as error:
            self.drop(field, error)
            return "made:" + digest(ascii((value, *told_apart_by)))
        if not found:
            raise BadRecord(f"{field} is missing")
        return found

    def _exact_id(self, value: Any, field: str) -> str | None:
        if type(value) is float and value.is_integer() and value < _EXACT_BELOW:
            value = int(value)
        if value is None or value == -1 or (type(value) is str and value.strip() in _PLACEHOLDERS):
            return None
        if type(value) is int and _EXACT_BELOW <= value < 2**64 and self._is_rounded(value):
            raise RoundedId(f"{field} {value} was rounded by a program that took it for a number; export ids as text")
        return values.identifier(value, field)

    def _is_rounded(self, number: int) -> bool:
        """Whether an id was rounded. Many true ids look rounded, so the record's other numbers decide."""
        as_double = int(float(number))
        if number not in (as_double, printed := _as_javascript_prints(number)):
            return False
        return self._has_a_rounded_id or (printed == number != as_double and not self._has_a_whole_number)

    @cached_property
    def _has_a_rounded_id(self) -> bool:
        pairs = ((part.get("id"), part.get("id_str")) for part in nested(self.record) if type(part) is dict)
        return any(type(number) is int and type(text) is str and str(number) != text for number, text in pairs)

    @cached_property
    def _has_a_whole_number(self) -> bool:
        numbers = (value for value in map(unwrapped, nested(self.record)) if type(value) is int)
        return any(_EXACT_BELOW <= number < 2**64 and number != _as_javascript_prints(number) for number in numbers)

    def edits(self, history: Any) -> list[str]:
        """Record and return the ids of a post's versions, oldest first. Empty if the post was never edited."""
        if type(history) is not list or len(history) < 2:
            return []
        ids = [id for value in history if (id := self.id(value, "the edit history"))]
        if len(ids) < len(history):
            return []
        self.first_ids |= dict.fromkeys(ids[1:], ids[0])
        return ids

    def dated(self, id: str, created_at: Any, history: Any = None) -> tuple[int | None, int | None]:
        """The time of a post on X, and its version. An edited post has the time of its first."""
        if history and id in (ids := self.edits(history))[1:]:
            first = time_of(ids[0])
            return first - first % 1000 if first else self.time(created_at, "created_at"), ids.index(id)
        return self.time(created_at, "created_at") or time_of(id), None


@cache
def _readers(shape: type[msgspec.Struct]) -> list[tuple[str, Callable[[Fields, Any, str], Any]]]:
    by_type: dict[Any, Any] = {Text: Fields.text, Count: Fields.count, Flag: Fields.flag}
    return [(field.name, by_type[field.type]) for field in msgspec.structs.fields(shape)]
