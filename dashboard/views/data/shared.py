"""What several sections of the Data page show."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from analytics.text.excerpts import excerpt
from cypher.wording import counted
from dashboard import internals, markup, messages
from ingest.cli.load_report import by_reason, platform_finding
from ingest.files import encodings
from ingest.parse.rejects import RejectedLine
from ingest.parse.summary import FileSummary

UPLOAD_MB = 200  # which the widget states. An upload is held in memory
REJECTS_SHOWN = 10


@dataclass(frozen=True)
class Uploader:
    name: str

    @property
    def key(self) -> str:
        return f"{self.name} {st.session_state.get(f'{self.name} round', 0)}"

    def show(self, label: str, **options: Any) -> Any:
        return st.file_uploader(label, key=self.key, max_upload_size=UPLOAD_MB, **options)

    def empty(self, *files: Any) -> None:
        """A new key gives an empty widget. `files` are those that `show` returned."""
        st.session_state[f"{self.name} round"] = st.session_state.get(f"{self.name} round", 0) + 1
        for file in files:
            internals.drop_upload(file.file_id)


def encoding_list(key: str) -> str | None:
    return st.selectbox("Encoding", encodings.COMMON, None, key=key, placeholder="Unicode", accept_new_options=True)


def with_example(column: str, columns: dict[str, str]) -> str:
    example = excerpt(columns.get(column, ""), 41)
    return f"{column}  ({example})" if example else column


def reading(summary: FileSummary) -> None:
    """What was inferred, repaired, dropped and rejected in one file."""
    said = [
        *map(messages.as_markup, platform_finding(summary)),
        *([f"It is read by the layout “{summary.layout}”."] if summary.layout else []),
        *summary.remarks,
        *(f"Passed over: {what} ({count:,})." for what, count in summary.passed_over.items()),
        *(f"In {counted(n, 'record')}, {what}; they load without it." for what, n in summary.dropped.items()),
        *(f"Not used, though it may matter: {each}." for each in by_reason(summary.notable_columns, 6)),
    ]
    if said:
        markup.remark(*(markup.block("", each) for each in said))
    rejects(summary.rejects, summary.rejected)


def unused_columns(summary: FileSummary) -> None:
    if reasons := dict.fromkeys(summary.unused_columns, "") | summary.unused_reasons:
        with st.expander(f"{counted(len(reasons), 'column')} not used"):
            markup.show(markup.table([{"Column": name, "Why": why} for name, why in reasons.items()]))


def rejects(first: list[RejectedLine], total: int) -> None:
    if not first:
        return
    shown = first[: REJECTS_SHOWN - 1] + first[REJECTS_SHOWN - 1 :][-1:]  # the last may say that the rest was not read
    some = f" These are {len(shown)} of them:" if total > len(shown) else ""
    markup.notice(f"{counted(total, 'record')} can't be read.{some}", "warning")
    rows = [{"Line": str(each["line"]), "Why": messages.as_markup(each["reason"])} for each in shown]
    markup.show(markup.table(rows))
