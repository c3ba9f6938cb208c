"""Readers of the X personal archive, and of other platforms than X and Bluesky."""

from typing import Any

READERS: tuple[Any, ...] = ()
TABLE_FORMATS: tuple[Any, ...] = ()
