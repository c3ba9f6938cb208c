"""The .cypher files, and the named queries among them."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "queries"


@cache
def statement(name: str, **swaps: str) -> str:
    """The text of `queries/<name>.cypher`.

    Cypher plans well only for literal labels and types. So a file that serves several is written, ready to run, for
    one of them, and `swaps` names the words to exchange: `statement("relations/clear", MENTIONED="REPLIED")`.
    """
    text = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    return re.sub(r"\w+", lambda word: swaps.get(word[0], word[0]), text)


@dataclass(frozen=True)
class NamedQuery:
    """A file in `queries/library`: a comment that describes it, a `// $name = default` line a parameter, the query."""

    name: str
    description: str
    parameters: dict[str, Any]  # None where there is no default
    text: str


def library() -> dict[str, NamedQuery]:
    queries = {}
    for path in sorted((FOLDER / "library").glob("*.cypher")):
        text = statement(f"library/{path.stem}")
        declared = re.findall(r"^// \$(\w+)(?: = (.+))?$", text, re.MULTILINE)
        parameters = {name: json.loads(default) if default else None for name, default in declared}
        queries[path.stem] = NamedQuery(path.stem, text.partition("\n")[0].removeprefix("// "), parameters, text)
    return queries
