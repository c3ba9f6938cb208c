"""Chooses a column for each field. A name proposes, the values may refuse, and other columns may prove."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from ingest.columns import evidence, names
from ingest.columns.samples import MOST, Column
from ingest.fields import ids
from ingest.readers import any_table
from ingest.readers.layouts import Format, plain_name

AUTHOR = ("user_id", "screen_name", "user", "name")
_LISTS = ("urls", "hashtags", "mentions")
_SHARED = re.compile(r"object|item|hash|url|link|domain|image|photo|video|media|audio|music|sound", re.IGNORECASE)


class Conflict(ValueError):
    """The file contradicts itself."""


class Choice:
    """The columns of one table, and the fields that they have been given so far."""

    def __init__(self, columns: list[Column], format: Format, given: dict[str, Column | None]) -> None:
        self.columns, self.format, self.given = columns, format, given
        self.chosen = {field: column for field, column in given.items() if column}
        self.by_values: list[str] = []  # the fields that no name gave away
        self.refused: dict[Column, str] = {}  # why a column is not what its name says
        self.guesses: dict[str, Column] = {}  # for missing fields; too unsure to use without asking
        self.named = {column: self._proposed(column) for column in columns}

    def _proposed(self, column: Column) -> dict[str, float]:
        """A usual name counts for more than one that is pieced together, and both for less than being filled."""
        plain, known = plain_name(column.name).replace(".", ""), self.format.columns
        whose = "user " if self.format is any_table.ACCOUNTS else ""
        said = names.fields(whose + column.name) or names.fields(column.name)
        found = {field: 1 - rank / 5 for rank, field in enumerate(said) if field in known}
        for field, usual in known.items():
            if plain in usual and field != "user":
                found[field] = found.get(field, 1) + 0.1 - usual.index(plain) / 1000
        if "expanded" in names.ideas(column.name) and "urls" in found:
            found["urls"] += 0.2
        if "object" in names.words(column.name) and "." not in column.name:  # what was shared, in CooRTweet's tables
            return {}
        if plain == "retweeted":  # in X's API, whether the one who collected the post has retweeted it
            found.pop("is_retweet", None)
        return found

    def free(self) -> list[Column]:
        taken = set(self.chosen.values())
        return [column for column in self.columns if column not in taken]

    def is_open(self, field: str) -> bool:
        return field not in self.chosen and field not in self.given

    def by_name(self, fields: Iterable[str], proof: Callable[[Column], float | None] = lambda _: 0) -> None:
        """`proof` adds to a column's score, or refuses it with None."""
        wanted, scored = set(filter(self.is_open, fields)), []
        for column in self.free():
            for field in sorted(wanted & self.named[column].keys()):
                if not evidence.could_be(field, column):
                    self.refused.setdefault(column, f"its name suggests {field}, but its values do not")
                elif (added := proof(column)) is not None:
                    scored.append((self.named[column][field] + added + 2 * bool(column.filled), field, column))
        for _, field, column in sorted(scored, key=lambda each: -each[0]):
            if self.is_open(field) and column not in self.chosen.values():
                self.chosen[field] = column

    def unnamed(self, *harmless: str) -> list[Column]:
        """The full columns whose names say nothing, or no more than `harmless` ideas."""
        return [
            column
            for column in self.free()
            if column.is_full and column.filled and names.ideas(column.name) <= {"?", "post", *harmless}
        ]

    def by_value(self, field: str, found: list[Column]) -> None:
        if found and self.is_open(field):
            self.chosen[field] = found[0]
            self.by_values.append(field)

    def id_times(self) -> list[int | None]:
        return evidence.id_times(self.chosen.get("id"), self.chosen.get("permalink"))


def follows(choice: Choice) -> None:
    """By name only: one column of ids looks like another."""
    for field, usual in choice.format.columns.items():
        named = {plain_name(column.name).replace(".", ""): column for column in choice.free()}
        if choice.is_open(field) and (name := next((name for name in usual if name in named), None)):
            choice.chosen[field] = named[name]


def accounts(choice: Choice) -> None:
    choice.by_name(["user_id"], lambda column: -0.5 * column.is_rounded)
    choice.by_name(choice.format.columns)


def posts(choice: Choice) -> None:
    """Each step may lean on those before it."""
    _permalink(choice)
    _text(choice)
    _id(choice)
    _author(choice)
    _time(choice)
    _id_by_time(choice)
    targets = [f"{kind}_id" for kind in ("reply", "quote", "retweet", "thread")]
    choice.by_name(targets, partial(_as_target, choice))
    settled = {"permalink", "text", "id", "user_id", "screen_name", "created_at", *targets}
    choice.by_name(choice.format.columns.keys() - settled, partial(_as_detail, choice))
    choice.by_value("kind", [column for column in choice.free() if _holds_kinds(column)])
    _lists(choice)
    if "text" not in choice.chosen:
        _shared_things(choice)


def _permalink(choice: Choice) -> None:
    def score(column: Column) -> tuple[bool, bool, bool]:
        return any(link and link.user_id for link in column.links), _is_named(choice, column, "permalink"), column.is_full

    found = [
        column
        for column in choice.free()
        if not names.is_about_something_else(column.name)
        and not names.ideas(column.name) & {"urls", "expanded", "text", "share", "user"}
        and "object" not in names.words(column.name)
        and (column.is_full or _is_named(choice, column, "permalink"))
        and evidence.could_be("permalink", column)
        and column.filled
        and not _is_shared_by_authors(choice, column)
    ]
    if found and choice.is_open("permalink"):
        choice.chosen["permalink"] = max(found, key=score)


def _is_named(choice: Choice, column: Column, field: str) -> bool:
    return field in choice.named[column]


def _named_as_authors(choice: Choice) -> list[Column]:
    named = (column for column in choice.columns if set(AUTHOR) & choice.named[column].keys())
    return [column for column in named if column.filled and not _is_named(choice, column, "id")]


def _is_shared_by_authors(choice: Choice, links: Column) -> bool:
    """A post has one author, so an address that several give is something that they shared."""
    varies = [evidence.varies_within(column, links) for column in _named_as_authors(choice)]
    return bool(varies) and all(varies) and len(links.distinct) < MOST * len(links.filled)


def _text(choice: Choice) -> None:
    def length(column: Column) -> float:
        return sum(map(len, column.distinct)) / len(column.cells)

    longest = max((length(column) for column in choice.columns if _is_named(choice, column, "text")), default=0) or 1

    def proof(column: Column) -> float | None:
        if names.ideas(column.name) == {"description"}:  # as a rule the author's
            return None
        return length(column) / longest

    choice.by_name(["text"], proof)
    if "text" in choice.chosen and (choice.chosen["text"].filled or "text" in choice.given):
        return
    authors = [column for column in _named_as_authors(choice) if len(column.distinct) < MOST * len(column.filled)]
    found = [
        column
        for column in choice.unnamed("text", "description")
        if column.is_prose
        and len(column.distinct) > min(len(column.filled) / 20, len(column.filled) - 1, 1)
        and not any(evidence.varies_within(column, by) is False for by in authors)
    ]
    if found:
        choice.chosen.pop("text", None)
        choice.by_value("text", sorted(found, key=length, reverse=True))


def _id(choice: Choice) -> None:
    links, text = choice.chosen.get("permalink"), choice.chosen.get("text")

    def proof(column: Column) -> float | None:
        if links and (share := evidence.same_ids(column, links)) is not None and share < 0.5:
            return None
        repeats = len(column.distinct) < MOST * len(column.filled)
        if text and repeats and not column.is_rounded and evidence.varies_within(text, column):
            choice.refused[column] = "different posts have the same value in it, so it is not their id"
            return None
        return 0.5 * column.mostly(lambda cell: len(cell) > 14) - column.is_rounded

    choice.by_name(["id"], proof)
    if not links or not choice.is_open("id"):
        return
    choice.by_value("id", [each for each in choice.unnamed("id") if (evidence.same_ids(each, links) or 0) >= MOST])
    rivals = [each for each in choice.free() if _is_named(choice, each, "id") and each.mostly(ids.time_of)]
    if choice.is_open("id") and rivals and any(choice.id_times()) and "permalink" not in choice.given:
        if names.ideas(links.name) == {"url"} and "permalink" not in names.words(links.name):
            del choice.chosen["permalink"]  # links to other posts
            choice.chosen["id"] = rivals[0]
        elif "post" in names.ideas(rivals[0].name):
            raise Conflict(
                f"{rivals[0].name} and {links.name} name different posts, as in {rivals[0].filled[0]} and "
                f"{links.filled[0]:.100}; give --map id= or --map permalink= to leave one of them out"
            )


def _follows_the_author(choice: Choice, column: Column) -> bool:
    """Whether a bare `id` that is not the post's is its author's, and no row's number."""
    links, repeats = choice.chosen.get("permalink"), len(column.distinct) < MOST * len(column.filled)
    if not links:
        return repeats and column in choice.refused
    authors = replace(links, cells=[(link.handle or link.user_id or "") if link else "" for link in links.links])
    if (evidence.same_ids(column, links) or 0) >= 0.5 or evidence.varies_within(column, authors):
        return False
    if evidence.varies_within(authors, column):
        return False
    return repeats or (column.matches(r"\D*\d{4,}\D*", 0.95) and column.name.lower() != "id")


def _author(choice: Choice) -> None:
    links, text = choice.chosen.get("permalink"), choice.chosen.get("text")

    def as_user_id(column: Column) -> float | None:
        said = names.ideas(column.name)
        if said == {"id"}:
            return -0.5 if _follows_the_author(choice, column) else None
        if "id" not in said and column.is_handle and not column.matches(r"[\da-f-]{21,}"):
            return None
        if "id" not in said and not column.matches(r"\S*\d\S*|did:\S+", 0.95):
            return None
        return -0.5 * column.is_rounded

    choice.by_name(["user_id"], as_user_id)
    user_id = choice.chosen.get("user_id")
    born = [each for each in choice.free() if _is_named(choice, each, "account_created_at") and each.is_time]

    def as_handle(column: Column) -> float | None:
        is_plain = "handle" in names.ideas(column.name) and "username" not in names.words(column.name)
        if links and (share := evidence.same_handles(column, links)) is not None:
            if share < 0.2 and is_plain and "permalink" not in choice.given and evidence.look_like_handles(column):
                doubts.append(column)
            as_written = {link.handle for link in links.links if link} & {cell.lstrip("@") for cell in column.distinct}
            return 2 + len(as_written) / len(column.distinct) if share >= (0.5 if is_plain else MOST) else None
        if not is_plain and any(evidence.varies_within(each, column) for each in (user_id, *born) if each):
            choice.refused[column] = "several accounts have the same value in it, so it is no handle"
            return None
        return 0

    doubts: list[Column] = []
    choice.by_name(["screen_name"], as_handle)
    if links:
        proven = [each for each in choice.free() if (evidence.same_handles(each, links) or 0) >= MOST]
        if doubts and not proven and choice.is_open("screen_name"):
            raise Conflict(
                f"{doubts[0].name} and {links.name} name different authors, as in {doubts[0].filled[0]} and "
                f"{links.filled[0]:.100}; give --map screen_name= or --map permalink= to leave one of them out"
            )
        choice.by_value("screen_name", [each for each in proven if not names.is_about_something_else(each.name)])
    elif user_id and text and choice.is_open("screen_name") and evidence.look_like_handles(user_id):
        choice.chosen["screen_name"] = user_id  # so that mentions find them
    elif not choice.chosen.keys() & set(AUTHOR):
        shaped = [each for each in choice.unnamed("user", "name", "handle") if each.is_handle and not each.is_flag]
        sure = [each for each in shaped if each.matches("@.*") or evidence.are_mentioned(each, text)]
        likely = [each for each in shaped if text and evidence.look_like_handles(each)]
        if len(found := sure or likely) == 1:
            choice.by_value("screen_name", found)
        elif unsure := found or [each for each in shaped if len(each.distinct) > min(len(each.filled) / 4, 10)]:
            choice.guesses["screen_name"] = unsure[0]
    if not user_id:
        choice.by_value("user_id", [each for each in choice.unnamed("id", "user") if each.matches("did:.*")])


def _time(choice: Choice) -> None:
    exact = choice.id_times()
    is_x = "permalink" in choice.chosen and any(exact)
    doubts: list[Column] = []

    def proof(column: Column) -> float | None:
        share = evidence.same_times(column, exact)
        if is_x and share is not None and share < 0.5:
            gaps = [said - time for said, time in evidence.timed(column, exact, None)]
            if gaps and sum(abs(gap) > 60_000 for gap in gaps) > len(gaps) / 2:
                choice.refused[column] = "its times are not those in the posts' ids"
                doubts.extend([column] if min(gaps) < -2 * 86_400_000 and max(gaps) > 2 * 86_400_000 else [])
                return None
        tells_zone = column.matches(r"[\d.]{9,}|.*(?:Z|UTC|[+-]\d\d:?\d\d(?: \d{4})?)") or "utc" in column.name.lower()
        has_clock = column.matches(r".*\d:\d\d.*|[\d.]{7,}") and not column.matches(r".*00:00:00\S*", 1)
        return 2 * (share or 0) + 0.3 * tells_zone + 0.6 * has_clock - 0.3 * ("local" in column.name.lower())

    choice.by_name(["created_at"], proof)
    if choice.is_open("created_at"):
        times = [each for each in choice.unnamed("time") if each.is_time and not each.matches(r"\d{1,8}(\.\d+)?")]
        proven = [each for each in times if (evidence.same_times(each, exact) or 0) >= MOST]
        spelled = [each for each in times if not each.matches(r"[\d.]+") or "time" in names.ideas(each.name)]
        if len(spelled) > 1 and not proven and not any(exact):
            choice.guesses["created_at"] = spelled[0]
        else:
            choice.by_value("created_at", proven or ([] if is_x else spelled))
    if doubts and choice.is_open("created_at"):
        raise Conflict(
            f"the times in {doubts[0].name}, such as {doubts[0].filled[0]}, are not those in the posts' ids; give "
            f"--map created_at= to date the posts by their ids, or --map created_at={doubts[0].name} to trust the column"
        )


def _id_by_time(choice: Choice) -> None:
    """An unnamed column is the id if its numbers hold the posts' times, or else are long, unique and close together."""
    if "permalink" in choice.chosen or "text" not in choice.chosen:
        return
    time = choice.chosen.get("created_at")
    numbers = [each for each in choice.unnamed("id") if all(id.isdecimal() and 8 < len(id) < 21 for id in each.ids if id)]
    proven = [each for each in numbers if time and (evidence.same_times(time, evidence.id_times(each, None)) or 0) >= MOST]
    if proven and "id" not in choice.given and (id := choice.chosen.get("id")) and id.matches(r"\d{1,7}"):
        del choice.chosen["id"]  # only the rows' numbers
    likely = [
        each
        for each in numbers
        if len(each.distinct) > 0.95 * len(each.filled) and len({len(id) for id in each.ids if id}) == 1
    ]
    choice.by_value("id", proven or (likely if len(likely) == 1 else []))


def _as_target(choice: Choice, column: Column) -> float | None:
    """A bare `retweet` or `reply_to` may as well be a flag, a count or a handle."""
    if column.mostly(lambda cell: "/" in cell):
        return 0.5 + 0.1 * column.matches("at://.*")
    if not names.ideas(column.name) & {"id", "url"}:
        if not column.filled:
            return -0.5 if len(words := names.words(column.name)) > 1 and "is" not in words else None
        if not column.matches(r"[\d.eE+]{9,}|0|-1", 0.9) or column.matches("0|-1", 1):
            return None
    return -0.4 * column.is_rounded


def _as_detail(choice: Choice, column: Column) -> float | None:
    proposed, links = choice.named[column], choice.chosen.get("permalink")
    if links and "urls" in proposed and column.filled:
        own = [a.id == b.id for a, b in zip(column.links, links.links, strict=True) if a and b]
        if sum(own) >= MOST * len(column.filled):
            return None  # the post's own address again
    if any(field.endswith("_id") and not field.endswith(("user_id", "reposter_id")) for field in proposed):
        if "id" in names.ideas(column.name) and not column.matches("did:.*"):
            return None  # a second column of the target's id is not its author's
    return -0.4 * column.is_rounded


def _holds_kinds(column: Column) -> bool:
    kinds = {any_table.kind_named(cell) for cell in column.distinct if len(cell) > 1} if len(column.distinct) < 12 else ()
    return "retweet" in kinds and len(column.distinct) > 1 and not column.is_prose


def _lists(choice: Choice) -> None:
    """A list may be spread over numbered columns, and links may stand under any name."""
    text = choice.chosen.get("text")
    for field in _LISTS:
        if (first := choice.chosen.get(field)) and field not in choice.given:
            stem = re.sub(r"\d+", "0", first.name)
            for each in (each for each in choice.free() if re.sub(r"\d+", "0", each.name) == stem):
                choice.chosen[f"{field} {each.at}"] = each
    for field, sign in (("hashtags", r"(?<!\S)#\w"), ("mentions", r"(?<!\S)@\w")):
        column = choice.chosen.get(field)
        if text and column and not column.filled and field not in choice.given and re.search(sign, " ".join(text.filled)):
            del choice.chosen[field]  # it was never filled in
    if text and choice.is_open("urls"):
        for each in choice.free():
            if names.ideas(each.name) <= {"?", "url", "urls", "expanded"} and each.matches(r"https?://\S+"):
                beside = [words for words, cell in zip(text.cells, each.cells, strict=True) if cell]
                if all("://t.co/" in words for words in beside) and not each.matches(r".*(//t\.co/|twimg\.com).*"):
                    choice.chosen[f"resolved_urls {each.at}"] = each


def _shared_things(choice: Choice) -> None:
    """In a table of who shared what: a post, a link, a hashtag, or else an item of the column's kind."""
    own = choice.chosen.get("id")
    for column in choice.free():
        if not column.filled or not _SHARED.search(column.name) or names.ideas(column.name) & {"user", "count", "type"}:
            continue
        is_object = "object" in column.name.lower()
        are_posts = column.mostly(ids.time_of) or column.matches(r"\S*/status\S*") or (own and _overlap(own, column))
        if is_object and are_posts:
            choice.by_value("retweet_id", [column])
        elif column.matches(r"https?://\S+") and not names.is_about_something_else(column.name):
            choice.by_value("urls", [column])
        elif column.matches(r"#\w.*"):
            choice.by_value("hashtags", [column])
        elif not column.is_flag and (kind := re.sub(r"\W+", "_", column.name.lower(), flags=re.ASCII).strip("_")):
            choice.by_value(f"item:{kind[:32]}", [column])


def _overlap(own: Column, objects: Column) -> bool:
    """Whether some of the shared things are the table's own posts. Small numbers meet by chance."""
    return any(len(cell) > 9 for cell in own.distinct & objects.distinct)
