"""Stores what the user chose and wrote for the report."""

import re
from dataclasses import replace
from typing import Any

from analytics.explore.coverage.record import Coverage
from analytics.findings import FINDINGS
from cypher.errors import FlocklensError
from cypher.project import Project, state
from cypher.results.records import Outline
from cypher.serialise import from_json, to_json

MAX_TITLE, MAX_NOTE = 120, 2000  # characters
SHOWN = {"full": "In full", "line": "In one line", "no": "Left out"}  # the values of `Outline.shown`
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def edit(project: Project, **parts: Any) -> Outline:
    """Replace these fields of the stored outline."""
    try:
        changed = from_json(Outline, to_json(state.OUTLINE.get(project)) | parts)
    except ValueError as error:
        raise FlocklensError(
            f"{error}. Texts are strings, and a finding is shown as one of: {', '.join(SHOWN)}."
        ) from None
    return keep(project, changed)


def keep(project: Project, outline: Outline) -> Outline:
    """Returns the outline as it is stored: without control characters, and without empty notes."""
    known = [kind.KIND for kind in FINDINGS if kind is not Coverage]
    if unknown := [kind for kind in (*outline.order, *outline.shown, *outline.notes) if kind not in known]:
        raise FlocklensError(f"There is no finding {unknown[0]!r}. There are: {', '.join(known)}.")
    notes = {kind: _cleaned(text, "A note", MAX_NOTE) for kind, text in outline.notes.items()}
    outline = replace(
        outline,
        title=_cleaned(" ".join(outline.title.split()), "The title", MAX_TITLE),
        introduction=_cleaned(outline.introduction, "The introduction", MAX_NOTE),
        order=list(dict.fromkeys(outline.order)),
        notes={kind: text for kind, text in notes.items() if text},
    )
    state.OUTLINE.put(project, outline)
    return outline


def _cleaned(text: str, name: str, most: int) -> str:
    if len(text := _NOT_TEXT.sub("", text).strip()) > most:
        raise FlocklensError(f"{name} may have {most:,} characters, and this one has {len(text):,}.")
    return text
