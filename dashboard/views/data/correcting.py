"""The lists by which a user corrects how files are read."""

import streamlit as st

from cypher.errors import Option
from cypher.schema import RELATION_NAMES
from dashboard import address, downloads, markup, wording
from dashboard.views.data import shared
from ingest import uploads
from ingest.layouts.saving import layout_of
from ingest.options import DATE_ORDERS, Options
from ingest.preview import FilePreview
from ingest.readers import MAPPABLE, any_table, follows

WIDTH = 225  # of a list, so that a tablet has two in a row
NO_COLUMN = "(no column)"
FORMATS = {format.name: format for format in MAPPABLE}
# These get a list even if no column was found for them.
MAIN_FIELDS = {
    any_table.POSTS.name: ("text", "screen_name", "user_id", "created_at", "id", "permalink"),
    any_table.ACCOUNTS.name: ("user_id", "screen_name", "description"),
    follows.PAIRS.name: ("follower", "followee"),
}


def _corrections() -> dict[str, str]:
    """By field. An empty column means that none is that field."""
    return st.session_state.setdefault("corrections", {})


def reset() -> None:
    _corrections().clear()


def options(key: str) -> Options:
    """A new `key` gives empty fields."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        relation = st.selectbox(
            wording.BOXES["relation"],
            RELATION_NAMES,
            None,
            placeholder="Only for a list of edges",
            help="The files list a source, a target and perhaps a weight. Choose their relation, or type a new name.",
            accept_new_options=True,
            width=WIDTH + 50,
            **address.watched(f"relation {key}", reset),
        )
        features = st.checkbox(
            "The files hold features of my own, for each account",
            disabled=bool(relation),
            **address.watched(f"features {key}", reset),
        )
    with st.expander("More settings: encoding, dates, platform, author, follower lists, layout"):
        left, middle, right = st.columns(3)
        with left:
            encoding = shared.encoding_list(f"encoding {key}")
        dates = middle.selectbox("Dates", DATE_ORDERS, None, key=f"dates {key}", placeholder="As the file shows")
        platform = right.text_input("Platform", key=f"platform {key}", placeholder="x, unless the file tells")
        author, followers_of, followed_by = (
            place.text_input(label, key=f"{label} {key}", placeholder="Id or handle", help=meaning).strip() or None
            for place, label, meaning in (
                (left, "Author", "Whose posts a file without authors holds."),
                (middle, "Followers of", "The file lists the followers of this account."),
                (right, "Followed by", "The file lists whom this account follows."),
            )
        )
        reverse = st.checkbox("Reverse friend edges, of a set in TwiBot-22's or BotRGCN's layout", key=f"reverse {key}")
        meaning = "The path of a layout that you saved, which says what the columns are."
        layout = st.text_input("Layout", key=f"layout {key}", placeholder="~/Downloads/layout.toml", help=meaning)
    named, path = platform.strip().lower() or None, str(uploads.typed_path(layout.strip())) if layout.strip() else None
    if relation or features:
        return Options(encoding, dict(_corrections()), platform=named, relation=relation, features=not relation)
    return Options(
        encoding, dict(_corrections()), dates, followers_of, followed_by, reverse, named, author, layout=path
    )


def _ask(offered: list[Option], file: FilePreview) -> None:
    """A button for each column that a refusal offers."""
    with st.container(horizontal=True):
        for field, _, column in ((each.value or "").partition("=") for each in offered):
            answer = shared.with_example(column, file.columns) if column else NO_COLUMN
            label = markup.as_label(f"{wording.field(field)}: {answer}")
            st.button(label, f"answer {field} {column}", on_click=_corrections().update, args=({field: column},))


def columns(file: FilePreview, options: Options) -> None:
    cause = file.report.reason.cause if file.report.reason else ()
    offered = list(dict.fromkeys(part for part in cause if isinstance(part, Option) and part.name == "map"))
    if not (file.columns or _corrections() or offered):
        return
    _ask([each for each in offered if each.value and not each.value.endswith("=COLUMN")], file)
    scope = "A correction is for the files that have these columns. Other uploads wait until those are loaded."
    markup.show(markup.block("part", "Columns"), markup.quiet(scope))
    # The browser knows a choice by its label, which quotes the file. So other labels need other widgets.
    key = str(hash((file.report.path, *file.columns.items())))
    if options.names_the_kind:
        with st.container(horizontal=True):
            for field in ("source", "target", "weight") if options.relation else ("user_id", "screen_name"):
                _list(field, (file.report.columns | _corrections()).get(field), file.columns, key)
        return
    if not (format := file.format):
        format = FORMATS[st.selectbox("This file is a", FORMATS, width=WIDTH, **address.watched(f"kind {key}", reset))]
    chosen = {field: column for field, column in file.report.columns.items() if " " not in field} | _corrections()
    fields = list(dict.fromkeys([*MAIN_FIELDS[format.name], *chosen]))
    lists = st.container(horizontal=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        others = [field for field in format.columns if field not in fields]
        name = f"another field {key} {others}"
        if extra := st.selectbox("Another field", others, None, wording.field, name, placeholder="Choose", width=WIDTH):
            fields.append(extra)
        if _corrections():
            st.button("Undo my choices", on_click=reset)
    with lists:
        for field in fields:
            _list(field, chosen.get(field), file.columns, key)
    if file.report.has_chosen_columns:
        shared.unused_columns(file.report)
        downloads.file("Save as a layout", "layout.toml", lambda: layout_of(file.report, options).as_toml().encode())


def _list(field: str, column: str | None, columns: dict[str, str], file_key: str) -> None:
    """The key names the column, since a correction of one field can change which is found for another."""
    key, shown = f"column {file_key} {field} {column}", NO_COLUMN if column == "" else column
    names = list(dict.fromkeys([NO_COLUMN, *columns, shown or NO_COLUMN]))

    def correct() -> None:
        if (picked := st.session_state[key]) is not None:
            _corrections()[field] = "" if picked == NO_COLUMN else picked

    st.selectbox(
        markup.as_label(wording.field(field)),
        names,
        names.index(shown) if shown else None,
        format_func=lambda name: shared.with_example(name, columns),
        placeholder="Not chosen",
        accept_new_options=not columns,
        width=WIDTH,
        **address.watched(key, correct),
    )
