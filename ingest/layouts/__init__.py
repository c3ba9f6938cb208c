"""Layouts: small TOML files that say what the columns of one tool's export are. The known ones are in this folder."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import msgspec

from cypher.errors import FlocklensError


class LayoutFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""
    recognise: list[str] = []  # a table is of this layout if it has all these columns
    platform: str | None = None
    zone: str | None = None  # of times that state none
    dates: str | None = None  # the order of day, month and year
    fields: dict[str, str | list[str]] = {}  # each with its column or columns; "" for none
    left_out: dict[str, list[str]] = {}  # each reason, with its columns. A closing * stands for any ending

    def why_left_out(self, column: str) -> str | None:
        def covers(name: str) -> bool:
            return column == name or (name.endswith("*") and column.startswith(name[:-1]))

        return next((reason for reason, names in self.left_out.items() if any(map(covers, names))), None)

    def as_toml(self) -> str:
        """JSON's strings and lists are TOML's too."""

        def lines(pairs: Iterable[tuple[str, object]]) -> list[str]:
            return [f"{key if key.isascii() and key.isidentifier() else _json(key)} = {_json(v)}" for key, v in pairs]

        head = [(key, value) for key, value in msgspec.structs.asdict(self).items() if value]
        tables = (["", f"[{key}]", *lines(value.items())] for key, value in head if isinstance(value, Mapping))
        return "\n".join(sum(tables, lines(pair for pair in head if not isinstance(pair[1], Mapping)))) + "\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def read(path: str | Path) -> LayoutFile:
    try:
        found = msgspec.toml.decode(Path(path).read_text(encoding="utf-8-sig"), type=LayoutFile)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise FlocklensError(f"The layout {path} can't be read: {error}.") from None
    return msgspec.structs.replace(found, name=found.name or Path(path).stem)


@cache
def shipped() -> list[LayoutFile]:
    """Those that ask for most columns come first, so that the closest one is found."""
    return sorted(map(read, sorted(Path(__file__).parent.glob("*.toml"))), key=lambda each: -len(each.recognise))
