"""Parses cells that hold JSON or a printed Python value. Nothing in them is ever run."""

import ast
import warnings
from contextlib import suppress
from datetime import datetime
from typing import Any

import orjson

MAX_LITERAL = 200_000  # characters
_NO_LITERAL = (ValueError, SyntaxError, TypeError, OverflowError, MemoryError, RecursionError)


def parsed(cell: str) -> Any:
    """The value in a cell, or None if the cell is neither JSON nor a Python literal."""
    with suppress(ValueError):
        return orjson.loads(cell)
    if len(cell) <= MAX_LITERAL:
        with suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):  # it warns of odd escapes
            return _value(ast.parse(cell.strip(), mode="eval").body)
    return None


def _value(node: ast.expr | None) -> Any:
    """Like `ast.literal_eval`, but one `datetime(...)` or `nan` does not fail the whole cell."""
    match node:
        case ast.Constant(value=str() as text):
            return text if text.isascii() else text.encode(errors="replace").decode()
        case ast.Constant(value=int() | float() as number):
            return number if abs(number) < 1e30 else None
        case ast.Dict():
            return {str(_value(key)): _value(value) for key, value in zip(node.keys, node.values, strict=True)}
        case ast.List() | ast.Tuple() | ast.Set():
            return [_value(each) for each in node.elts]
        case ast.Call(func=ast.Attribute(attr="datetime") | ast.Name(id="datetime")):
            return datetime(*map(_value, node.args[:6])).isoformat()
        case ast.Call(args=[ast.Constant() as only]):  # such as Timestamp('...') and np.int64(1)
            return _value(only)
    return None


def at_path(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        if type(value) is str and value.startswith("{"):
            value = parsed(value)
        value = value.get(key) if type(value) is dict else None
    return value
