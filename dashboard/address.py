"""The address holds what is on screen, so that a reload, Back, Forward and a new tab all give the same page.

A page reads it with `get` and `number`, and leaves by `go` or a `markup.link`. A widget joins it by taking its key and
its first value from here, and so is given neither:

    words = st.text_input("Words", **address.text("words"))
    kind = st.selectbox("Kind", KINDS, **address.choice("kind", KINDS))
    tabs = st.tabs(names, **address.choice("view", names, default=names[0]))
    skip = address.paged(total, 20)

A default value stays out of the address, and an invalid value counts as the default.

Any other widget that needs an `on_change` callback gets it from `watched`.

Pages use none of `st.query_params`, `st.switch_page` and `bind=`. Streamlit drops a bound value on Back from another
page, and `switch_page` leaves an entry in the history that has the old path with the new query.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

from dashboard import internals

FIRST_DAY, LAST_DAY = date(2006, 1, 1), date(2099, 12, 31)
Arguments = dict[str, Any]  # for a widget


@dataclass
class Visit:
    """The time between two navigations (a link, Back or Forward). Widgets change `values`, and the address follows."""

    number: int
    page: str
    values: dict[str, str]
    earlier: list[dict[str, str]] = field(default_factory=list)  # what the address has held during this visit
    leaving_for: str | None = None
    drawn: set[str] = field(default_factory=set)  # the keys of this run's widgets
    on_screen: set[str] = field(default_factory=set)  # the keys of the previous run's widgets
    live: set[str] = field(default_factory=set)  # the keys of the last complete run, and of any run since


def visit() -> Visit:
    return st.session_state["visit"]


def read(page: str) -> None:
    """Begin a run. A quick click may come with an earlier address of this visit, and is no navigation."""
    given, last = st.query_params.to_dict(), st.session_state.get("visit")
    if not last or last.page != page or given not in last.earlier or internals.is_history_navigation():
        st.session_state["visit"] = Visit(last.number + 1 if last else 0, page, given, [dict(given)])
    visit().on_screen, visit().drawn = visit().drawn, set()


def finish() -> None:
    """End a run that was not cut short."""
    visit().live = set(visit().drawn)


def write() -> None:
    """Send the address to the browser. Streamlit adds it to the history, unless this run is a navigation.

    After a navigation the address is always sent, since a late one from the previous visit may have replaced it.
    """
    now = visit()
    if now.values != st.query_params.to_dict() or internals.is_history_navigation():
        now.earlier.append(dict(now.values))
        st.query_params.from_dict(now.values)


def get(name: str) -> str:
    return visit().values.get(name, "")


def number(name: str) -> int | None:
    return int(get(name)) if get(name).isdecimal() and len(get(name)) < 10 else None


def put(**values: Any) -> None:
    """Change the address from a widget's callback. An empty value takes its name out."""
    merged = visit().values | {name: "" if value is None else str(value) for name, value in values.items()}
    visit().values = {name: value for name, value in merged.items() if value}


def watched(key: str, on_change: Callable[[], None]) -> Arguments:
    """The key and the callback for a widget that may leave the page. After it has left, the callback is ignored.

    The browser sends the values of widgets that have left until it has drawn the whole of the next page, also with each
    tick of `running.watch`. Streamlit has forgotten those values, and so takes them for changes.
    """
    visit().drawn.add(key)
    visit().live.add(key)

    def changed() -> None:
        if key in visit().live:
            on_change()

    return {"key": key, "on_change": changed}


def of(page: str, **values: Any) -> str:
    """A page's address. It has the chosen task, unless `values` name another."""
    if "visit" in st.session_state:  # an error can come before the address is read
        values.setdefault("task", get("task") or None)
    query = urlencode({name: value for name, value in values.items() if value is not None})
    return f"/{page}?{query}" if query else f"/{page}"


def go(page: str, **values: Any) -> NoReturn:
    """Have the browser follow a link. Call this only after a click, or Back would bounce forward again."""
    visit().leaving_for = of(page, **values)
    st.rerun()


def _bound(name: str, default: Any, parse: Callable[[str], Any], to_text: Callable[[Any], str] = str) -> Arguments:
    value, state = default, st.session_state
    if get(name):
        with suppress(KeyError, ValueError):
            value = parse(get(name))
    key = f"{name} in visit {visit().number}"  # a new widget, so that the browser's old value can't come back
    # A run that stopped early takes a widget from the browser, and leaves its value in the session.
    if key not in visit().on_screen or key not in state or state[key] != value:
        state[key] = value

    def changed() -> None:
        put(**{"page": None} | {name: None if state[key] in (default, None) else to_text(state[key])})

    return watched(key, changed)


def text(name: str, default: str = "") -> Arguments:
    return _bound(name, default, str)


def choice(name: str, options: Iterable[Any], default: Any = None) -> Arguments:
    """For a select box, pills, a segmented control or tabs. A select box that can be emptied needs `index=None`."""
    return _bound(name, default, {str(option): option for option in options}.__getitem__)


def several(name: str, options: Iterable[str]) -> Arguments:
    """For a multiselect whose options hold no comma."""
    return _bound(name, [], lambda given: [each for each in options if each in given.split(",")], ",".join)


def flag(name: str, default: bool = False) -> Arguments:
    return _bound(name, default, {"true": True, "false": False}.__getitem__, lambda value: str(value).lower())


def whole(name: str, minimum: int, maximum: int, default: int | None) -> Arguments:
    """For a slider or a number input, whose bounds it sets too."""
    bound = _bound(name, default, lambda given: min(max(int(given), minimum), maximum))
    return bound | {"min_value": minimum, "max_value": maximum}


def day(name: str) -> Arguments:
    """For a date input that may be empty."""
    bound = _bound(name, None, lambda given: min(max(date.fromisoformat(given), FIRST_DAY), LAST_DAY))
    return bound | {"value": None, "min_value": FIRST_DAY, "max_value": LAST_DAY, "format": "YYYY-MM-DD"}


def paged(total: int, size: int) -> int:
    """Draw the page's one pager, and return how many items to skip. Changing any other widget resets it."""
    pages = -(-total // size)
    if pages < 2:
        return 0
    page = _bound("page", 1, lambda given: min(max(int(given), 1), pages))
    return (st.pagination(pages, width=360, **page) - 1) * size
