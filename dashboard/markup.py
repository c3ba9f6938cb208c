"""The pages' HTML. Every value is escaped unless it is `Markup`, which only this module makes from text.

Text from a file, including the names of classes and annotators, must go through this module, a chart, a select box or
`st.dataframe`. Streamlit's other elements take Markdown, in which a tweet could make the browser fetch an image.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import streamlit as st
from markupsafe import Markup

from analytics.explore.palette import COLOURS, GREY
from analytics.groups.record import Account
from cypher.graph import Row
from cypher.precision import stated
from dashboard import address

# Patterns of post ids, with the URL of such a post. An id that Flocklens made up matches none of them.
_ORIGINALS = {
    r"(\d+)": "https://x.com/i/status/{}",
    r"at://(did:[a-z]+:[\w.:-]+)/app\.bsky\.feed\.post/([\w.~:-]+)": "https://bsky.app/profile/{}/post/{}",
    r"telegram:channel(\d+)/(\d+)": "https://t.me/c/{}/{}",
    r"reddit:t3_([a-z0-9]+)": "https://www.reddit.com/comments/{}/",
    r"reddit:t3_([a-z0-9]+)/t1_([a-z0-9]+)": "https://www.reddit.com/comments/{}/_/{}/",
}
# Mastodon runs on any host, so the link's text names the host. IP addresses and local host names get no link.
_MASTODON = re.compile(
    r"mastodon:((?:[a-z0-9-]+\.)+(?!(?:localhost|localdomain|local|internal|lan|home|arpa)/)[a-z][a-z0-9-]+)/(\w+)/(\d+)",
    re.ASCII,
)


def _html(template: str, *values: Any) -> Markup:
    return Markup(template).format(*("" if value is None else value for value in values))


def show(*parts: Any, kind: str = "", width: Literal["stretch", "content"] = "stretch") -> None:
    # Streamlit would take the indent from each line of a tweet.
    st.html(str(_html('<div class="fl {}">{}</div>', kind, joined(parts, ""))).replace("\n", "&#10;"), width=width)


def joined(parts: Iterable[Any], between: str = " ") -> Markup:
    return Markup(between).join(part for part in parts if part is not None and part != "")


def block(kind: str, *parts: Any) -> Markup:
    return _html('<div class="{}" dir="auto">{}</div>', kind, joined(parts))


def strong(text: Any) -> Markup:
    return _html("<b><bdi>{}</bdi></b>", text)


def quiet(text: Any) -> Markup:
    return _html('<span class="quiet">{}</span>', text)


def legend(colours: Mapping[str, str]) -> None:
    remark(*(chip(name, colour) for name, colour in colours.items()))


def remark(*parts: Any) -> None:
    show(joined(parts), kind="remark")


def code(text: str) -> Markup:
    return _html("<code>{}</code>", text)


def notice(text: str, kind: str = "info") -> None:
    """`kind` is info, warning, error or done."""
    show(text, kind=f"notice {kind}")


def progress(title: str, detail: str, share: float | None) -> None:
    bar = _html("<progress></progress>" if share is None else '<progress value="{}"></progress>', share)
    show(strong(title), bar, quiet(detail), kind="notice job")


def as_label(text: str) -> str:
    """`text` for a widget's label, which is Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def when(time: str | None) -> str:
    return f"{stated(time)} UTC" if time else "Time unknown"


def link(text: Any, page: str, **parameters: Any) -> Markup:
    return _html('<a class="inner" href="{}"><bdi>{}</bdi></a>', address.of(page, **parameters), text)


def download(text: str, path: str, hint: str) -> Markup:
    """A link that opens in a new tab. The tab closes when the file arrives, or else shows the error."""
    return _html('<a role="button" href="{}" title="{}" target="_blank">{}</a>', path, hint, text)


def name_of(row: Row, id: str = "id") -> str:
    return str(Account(row[id], row.get("screen_name"), display_name=row.get("display_name")))


def account(row: Row, id: str = "id") -> Markup:
    return link(name_of(row, id), "account", id=row[id]) if row[id] else quiet("Author unknown")


def accounts(listed: Iterable[Account]) -> Markup:
    return tags(account(vars(each)) for each in listed)


def chip(text: Any, colour: str | None = None, shape: str = "round") -> Markup:
    """A name with a dot of its colour. A cluster's dot is square, since its colour may also be a class's."""
    return _html('<span class="chip {}"><i style="background:{}"></i><bdi>{}</bdi></span>', shape, colour or GREY, text)


def tags(items: Iterable[Any]) -> Markup:
    return joined(_html('<span class="tag">{}</span>', item) for item in items)


def bar(share: float, colour: str | None = COLOURS[0]) -> Markup:
    return _html('<span class="bar"><i style="width:{:.1%};background:{}"></i></span>', share, colour or GREY)


def mix(counts: Mapping[str, int], colours: Mapping[str, str]) -> Markup:
    """One bar of several classes, with their counts."""
    names = [name for name in dict.fromkeys([*colours, *counts]) if counts.get(name)]
    parts = [_html('<i style="flex:{};background:{}"></i>', counts[name], colours.get(name, GREY)) for name in names]
    chips = joined(chip(f"{counts[name]:,} {name}", colours.get(name)) for name in names)
    return _html('<span class="bar">{}</span>{}', joined(parts, ""), chips)


def shaded(value: int | str, share: float) -> Markup:
    style = f"background:{COLOURS[0]}{round(255 * share):02x};color:{'white' if share > 0.6 else 'inherit'}"
    return _html('<span class="shaded" style="{}">{}</span>', style, _number(value))


def table(rows: Sequence[Mapping[str, Any]], header: bool = True) -> Markup:
    """Columns that are empty in all rows are left out."""
    filled = [name for name in (rows[0] if rows else ()) if any(row[name] not in (None, "") for row in rows)]
    kinds = {name: "number" if any(type(row[name]) in (int, float) for row in rows) else "" for name in filled}
    head = joined((_html('<th class="{}">{}</th>', kinds[name], name) for name in filled if header), "")
    body = (
        joined((_html('<td class="{}">{}</td>', kinds[name], _number(row[name])) for name in filled), "")
        for row in rows
    )
    lines = joined((_html("<tr>{}</tr>", line) for line in (head, *body) if line), "")
    return _html('<div class="scroll"><table>{}</table></div>', lines)


def _number(value: Any) -> Any:
    if type(value) is float:
        return "<0.1" if 0 < value < 0.1 else f"{value:,.1f}"
    return f"{value:,}" if type(value) is int else value


def ranking(rows: Iterable[tuple[Any, int]], colours: Sequence[str | None] = ()) -> Markup:
    rows = list(rows)
    largest = max((count for _, count in rows), default=0) or 1
    lines = [
        {"name": name, "bar": bar(count / largest, colours[at] if colours else COLOURS[0]), "count": count}
        for at, (name, count) in enumerate(rows)
    ]
    return block("ranking", table(lines, header=False)) if lines else quiet("None.")


def facts(pairs: Mapping[str, Any]) -> Markup:
    rows = [{"name": quiet(name), "value": _number(value)} for name, value in pairs.items() if value not in (None, "")]
    return block("facts", table(rows, header=False))


def original(tweet: str) -> Markup:
    """A link to the post on its platform. It is made from the id alone, and never from what a post says."""
    anchor = '<a href="{}" target="_blank" rel="noopener noreferrer">{} ↗</a>'
    if found := _MASTODON.fullmatch(tweet):
        return _html(anchor, "https://{}/@{}/{}".format(*found.groups()), f"Original on {found[1]}")
    for pattern, template in _ORIGINALS.items():
        if found := re.fullmatch(pattern, tweet, re.ASCII):
            return _html(anchor, template.format(*found.groups()), "Original")
    return Markup()


def post(row: Row, *remarks: Any, author: bool = True) -> Markup:
    """`row` has `tweet`, `text`, `account` and `screen_name`, and may have `time` and `kind`."""
    details = [when(row["time"]) if "time" in row else None, row.get("kind"), *remarks, original(row["tweet"])]
    head = block("head", strong(account(row, "account")) if author else None, quiet(joined(details, " · ")))
    return block("post", head, block("text", row["text"] or quiet("The text of this post was not collected.")))


def posts(rows: Iterable[Row], author: bool = True) -> Markup:
    return joined((post(row, author=author) for row in rows), "")
