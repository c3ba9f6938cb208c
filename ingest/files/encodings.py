"""Refuses text that is not in the encoding that it is read with. Flocklens never decodes by a guess."""

import re
from contextlib import suppress

from cypher.errors import Option
from ingest.fields import values
from ingest.records import Damaged

# Those in which people save tables. Each is the widest of its family, so that it also reads the rest of a file.
_WINDOWS_PAGES = (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 874, 932, 949)
COMMON = (*(f"cp{page}" for page in _WINDOWS_PAGES), "gb18030", "big5", "koi8-r", "mac_roman")
MAX_BAD_SHARE = 0.05  # of lines; up to this many, the bad records are rejected and the rest load
_UNDECODED = re.compile("[\udc80-\udcff]")
_BINARY = re.compile("[\0-\x08]")


def check(start: str, encoding: str | None) -> None:
    """Raise `Damaged` if much of a file's `start` did not decode, and name an encoding that has decoded it."""
    if not _UNDECODED.search(start) or _BINARY.search(start[:1024]):
        return
    lines = start.split("\n")[:-1] or [start]
    foreign = [line for line in lines if not line.isascii()]
    bad = [line for line in foreign if not values.decodes(line)]
    is_one_stray_line = len(bad) == 1 and len(lines) > 2
    if is_one_stray_line or len(bad) <= max(len(foreign) / 2, MAX_BAD_SHARE * len(lines)):
        return
    import chardet  # slow to import

    cause = f"its text is not {encoding or 'UTF-8'}"
    with suppress(UnicodeError):
        raw = "\n".join(bad).encode(encoding or "utf-8", "surrogateescape")
        is_mixed = len(bad) < (1 - MAX_BAD_SHARE) * len(foreign)  # then any one encoding would garble a part
        if not is_mixed and (name := chardet.detect(raw, include_encodings=COMMON, compat_names=False)["encoding"]):
            word = max(re.findall(r"\w{0,11}[^\0-\x7f]\w{0,11}", raw.decode(name))[:20], key=len)[:16]
            raise Damaged(
                1, f"{cause}. Read as {name}, it has “{word}”; if that looks right, give ", Option("encoding", name)
            )
    raise Damaged(
        1, f"{cause}, nor all in another common encoding; save it as UTF-8, or name its own with ", Option("encoding")
    )
