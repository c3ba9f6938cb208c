"""What the sample shows of the whole file, and what the user should be told of it."""

from collections import Counter

from ingest.columns import names, platform, proofs
from ingest.columns.choice import Choice
from ingest.columns.samples import MOST, Column
from ingest.fields import dates, ids, sites
from ingest.files.tables import Row
from ingest.parse.summary import EMPTY, ColumnFindings
from ingest.readers import any_table, posts, row_accounts
from ingest.readers.layouts import Layout
from ingest.records import TableFacts


def layout(choice: Choice, header: Row, delimiter: str) -> Layout:
    chosen = choice.chosen
    with_ids = {field: column for field, column in chosen.items() if field == "id" or field.endswith(("_id", "_ids"))}
    return Layout(
        choice.format,
        header,
        delimiter,
        {field: column.at for field, column in chosen.items()},
        _facts(choice),
        paths={field: column.path for field, column in chosen.items() if column.path},
        rounded=frozenset(field for field in with_ids if _is_rounded(choice, field)),
        prefixed=frozenset(field for field in with_ids if any(each.is_rtweets for each in with_ids.values())),
    )


def _is_rounded(choice: Choice, field: str) -> bool:
    """Where the digits alone leave it open, the post's whole id may stand elsewhere in the file."""
    column, links, own = choice.chosen[field], choice.chosen.get("permalink"), choice.chosen.get("id")
    whole = {link.id for link in links.links if link} if links else set(own.ids) if own and own is not column else set()
    long = {id for id in column.ids if len(id) > 16 and id.isdecimal()}
    if long & whole and field == "id":
        return False  # each row's permalink decides
    by_start = {id[:14]: id for id in whole}
    near = [id for id in long - whole if id.endswith("0") and ids.is_rounding_of(id, by_start.get(id[:14], ""))]
    return ids.are_rounded(long) or (len(near) > len(long & whole) and all(id.endswith("0") for id in long))


def _facts(choice: Choice) -> TableFacts:
    chosen, exact = choice.chosen, choice.id_times()
    id, time = chosen.get("id"), chosen.get("created_at")
    hold_times = "permalink" in chosen or not id or sum(map(bool, exact)) >= MOST * len(id.filled)
    if time and "permalink" not in chosen and proofs.is_under_half(proofs.same_times(time, exact)):
        hold_times = False
    orders = dates.ORDERS if time and any(map(dates.order_of, time.filled)) else ()
    proven = [each for each in orders if time and proofs.is_most(proofs.same_times(time, exact, each))]
    rows = [dict(zip(chosen, cells, strict=True)) for cells in zip(*(c.cells for c in chosen.values()), strict=True)]
    written = sum(bool(posts.retweeted(row.get("text", ""))[0]) for row in rows)
    return TableFacts(
        proven[0] if len(proven) == 1 else choice.layout.dates,
        choice.platform,
        platform.zone_by_ids(choice) or choice.layout.zone or "",
        hold_times,
        (written >= 3 or chosen.keys().isdisjoint(("is_retweet", "retweet_id")))
        and not any(map(any_table.is_marked_retweet, rows)),
    )


def remarks(choice: Choice, found: Layout) -> list[str]:
    chosen, said = choice.chosen, []
    if by_values := [f"{field} from {chosen[field].name}" for field in choice.by_values if field in chosen]:
        said.append(f"Chosen by their values: {', '.join(by_values)}.")
    if choice.format is not any_table.POSTS:
        return said
    id, links = chosen.get("id"), chosen.get("permalink")
    pairs = zip(id.ids, links.links, strict=True) if id and links else ()
    lost_digits = any(link and cell != link.id and ids.is_rounding_of(cell, link.id) for cell, link in pairs)
    if id and ("id" in found.rounded or any(map(ids.is_float, id.filled)) or lost_digits):
        made = "each such post has an id made from its author, time and text"
        instead = f"the ids come from {links.name}" if links else made
        said.append(f"The column {id.name} was rounded and was not used: {instead}.")
    elif not id and not links:
        said.append("The posts have no ids, so each has one made from its author, time and text.")
    exact = choice.id_times() if found.facts.ids_hold_times else []
    said += _on_times(choice, found.facts, exact)
    if found.facts.rt_is_retweet and chosen.keys() & {"is_retweet", "retweet_id"}:
        said.append("No column marks the posts that begin with RT @name, so they are retweets by their text.")
    if "name" in chosen and not chosen.keys() & {"user_id", "screen_name", "user", "permalink"}:
        said.append(f"The authors are known only by their names in {chosen['name'].name}, so namesakes may merge.")
    is_late = max(filter(None, exact), default=0) > row_accounts.MARKS_SOLD_FROM
    if "verified" in chosen and "paid" not in chosen and is_late:
        said.append(f"{chosen['verified'].name} is not used for posts since November 2022, as it may be the paid mark.")
    telling = {"reply_id", "reply_user_id", "reply_screen_name", "reply_users", "thread_id", "references"}
    shows_parents = links and any(link and link.parent for link in links.links)
    if "text" in chosen and not chosen.keys() & telling and choice.platform != "reddit" and not shows_parents:
        is_marked = chosen.keys() & {"is_reply", "kind"}
        said.append(f"No column says {'which post a reply answers' if is_marked else 'which posts are replies'}.")
    if "text" not in chosen:
        said.append("The posts have no text.")
    return said


def _on_times(choice: Choice, facts: TableFacts, exact: list[int | None]) -> list[str]:
    if not (time := choice.chosen.get("created_at")) or not time.filled:
        return ["The times come from the posts' X ids." if any(exact) else "The posts have no times."]
    said = []
    offsets = Counter(ids.zone_offset(*pair) for pair in proofs.timed(time, exact, facts.date_order))
    if offsets and (hours := (offsets.most_common(1)[0][0] or 0) / 3.6e6) and "zone" not in choice.chosen:
        said.append(f"By the posts' ids, the times in {time.name} are at UTC{hours:+g}. They were moved to UTC.")
    elif zone := platform.zone_by_ids(choice):
        said.append(f"By the posts' ids, the times in {time.name} are at UTC{zone}.")
    elif not offsets and not time.has_clock and "time" not in choice.chosen:
        said.append(f"The column {time.name} gives only the day, so each post is dated at midnight.")
    elif not offsets and not time.tells_zone and "zone" not in choice.chosen:
        said.append(f"The times in {time.name} state no zone, so {facts.zone or 'UTC'} is assumed.")
    if offsets and facts.date_order and "either" in map(dates.order_of, time.filled):
        said.append(f"By the posts' ids, the dates are {facts.date_order}.")
    return said


def of_columns(choice: Choice) -> ColumnFindings:
    used = {tuple(column.cells): column for column in choice.chosen.values()}
    reasons, notable = {column.name: why for column, why in choice.left_out.items()}, {}
    for column in choice.free():
        taken = [field for field in choice.proposed[column][:1] if not choice.is_open(field)]
        if not column.filled:
            reasons[column.name] = EMPTY
        elif len(column.distinct) > 1 and (twin := used.get(tuple(column.cells))):
            reasons[column.name] = f"the same as {twin.name}"
        else:
            other = f"another column is the {taken[0]}" if taken and taken[0] in choice.chosen else "as you said"
            reasons[column.name] = choice.reasons.get(column) or (other if taken else "Flocklens has no field for it")
            is_settled = taken and (taken[0] not in ("text", "title") or choice.given.get(taken[0], column) is None)
            if not is_settled and (held := _holds(column)):
                notable[column.name] = f"it holds {held}"
    return ColumnFindings(
        layout=choice.layout.name or None,
        platform=choice.platform or "x",
        platform_evidence=choice.evidence,
        unused_reasons=reasons,
        notable_columns=notable,
    )


def _holds(column: Column) -> str | None:
    """What makes a column's values worth a look, whatever its name."""
    if column.is_prose or column.matches(r"""\[[{"'].*[^\W\d]+ [^\W\d]+ [^\W\d]+ [^\W\d].*""", 0.5):
        return "sentences"
    if column.matches(r"\W{0,3}https?://.*"):
        return None if column.mostly(sites.is_media) else "links"
    if (column.is_time and not column.matches(r"\d{5}")) or column.mostly(dates.CLOCK.fullmatch):
        return "times"
    if column.matches(r"(?=.*\d)[\w:/.+-]{9,}|@\S+") or (column.ideas & {"id", "user", "handle"} and column.is_handle):
        return None if column.matches(r"-?\d{1,4}\.\d+") else "ids or handles"
    is_tie = column.ideas & set(names.KINDS) and "count" not in column.ideas and len(column.distinct) > 1
    return "something on replies, quotes or retweets" if is_tie else None
