"""Records to JSON values, and back."""

from dataclasses import field, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def optional() -> Any:
    """A field that JSON leaves out while it is None."""
    return field(default=None, metadata={"optional": True})


def to_json(value: Any) -> Any:
    if is_dataclass(value):
        pairs = ((each, getattr(value, each.name)) for each in fields(value))
        return {each.name: to_json(item) for each, item in pairs if item is not None or "optional" not in each.metadata}
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    return list(map(to_json, value)) if isinstance(value, list | tuple) else value


def from_json(kind: type[T], value: Any) -> T:
    """Build a `kind` from JSON. Keys that it lacks are ignored, and a value that does not fit raises ValueError."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(error) from error
