"""The app's end of `browser.js`, and the annotator's name.

Pages find the name in `Context.annotator`, and callbacks in `annotator()`. It is empty until someone types one, and
then nothing may be stored under it. A tab keeps its name through reloads. A new tab begins with the name that was last
typed in its browser, unless an open tab has another. No name comes from the project or from an address.
"""

import secrets
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from dashboard import address

SCRIPT = Path(__file__).with_name("browser.js").read_text(encoding="utf-8")


def annotator() -> str:
    return st.session_state.get("annotator", "").strip()


def connect() -> bool:
    """Whether to draw the page: not before the browser has sent the name, nor while it follows a link."""
    state, visit = st.session_state, address.visit()
    known = "annotator" in state
    if known:
        st.sidebar.text_input(
            "Your name",
            state["annotator"],
            key="name box",
            on_change=lambda: state.update(annotator=state["name box"]),
            help="Your name is stored with each label that you give.",
        )
        address.write()
        data = {"name": annotator(), "leaving_for": visit.leaving_for}
    else:
        # The browser completes its first address itself, since Streamlit would add an entry to the history.
        # A new `attempt` makes the browser send the name again, in case a run was cut short.
        data = {"query": f"?{urlencode(visit.values)}".removesuffix("?"), "attempt": secrets.token_hex(4)}
    st.components.v2.component("browser", js=SCRIPT)(key="browser", data=data, on_hello_change=_remember)
    return known and not visit.leaving_for


def _remember() -> None:
    if hello := st.session_state["browser"].get("hello"):
        st.session_state.setdefault("annotator", hello["name"])
