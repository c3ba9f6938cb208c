"""Downloads. A page calls `table`, or `file` for anything else:

    downloads.table("Download labels", f"labels-{task}", lambda: voting.table(graph, task))

The function runs at the click, outside the page, so it may not use Streamlit. `st.download_button` would make the file
and then leave it to be fetched, and throws it away if any two runs of any tab end in between. Here it is one request.
"""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote
from weakref import WeakValueDictionary

import streamlit as st
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from cypher.errors import USER_ERRORS, Stopped, message_of
from cypher.output.spreadsheet import as_csv
from cypher.output.workbook import Table, as_workbook
from dashboard import markup, wording


@dataclass
class _Download:
    name: str
    make: Callable[[], bytes | Path]
    key: str = field(default_factory=secrets.token_hex)


_downloads: WeakValueDictionary[str, _Download] = WeakValueDictionary()  # each lasts as long as its tab's session


def table(label: str, name: str, read: Callable[[], Table]) -> None:
    """Offer a table as CSV and as a workbook. `name` has no extension, and must be unique on the page."""
    markup.show(
        _link(label, f"{name}.csv", lambda: as_csv(*read()), "CSV. A spreadsheet would round long ids in it"),
        _link(
            "For Excel",
            f"{name}.xlsx",
            lambda: as_workbook({"Table": read()}),
            "As a workbook, which keeps long ids whole",
        ),
        kind="downloads",
        width="content",
    )


def of_records(records: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Table:
    return columns, ([record[name] for name in columns] for record in records)


def file(label: str, name: str, make: Callable[[], bytes | Path]) -> None:
    markup.show(_link(label, name, make, name), kind="downloads", width="content")


def _link(label: str, name: str, make: Callable[[], bytes | Path], hint: str) -> Markup:
    # The key stays from run to run, so a link works while its page is being drawn again.
    download = st.session_state.setdefault(f"download {name}", _Download(name, make))
    download.make, _downloads[download.key] = make, download
    return markup.download(label, f"/download/{download.key}", hint)


def _send(request: Request) -> Response:
    if not (download := _downloads.get(request.path_params["key"])):
        return PlainTextResponse("This download belongs to a page that was closed. Reload the page.", 404)
    try:
        made = download.make()
    except Stopped:
        return PlainTextResponse("The database does not answer. The dashboard's pages say how to start it.", 503)
    except USER_ERRORS as error:
        return PlainTextResponse(message_of(error).worded(wording.option), 409)
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(download.name, '')}",
        "Cache-Control": "no-store",
    }
    respond: Any = FileResponse if isinstance(made, Path) else Response
    return respond(made, headers=headers, media_type="application/octet-stream")


ROUTE = Route("/download/{key}", _send)
