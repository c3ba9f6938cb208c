"""The page Stories."""

from dashboard import parts
from dashboard.context import Context


def show(context: Context) -> None:
    parts.heading("Stories")


def pushed_by(context: Context, key: str, value: str | int) -> None:
    """A card of the stories that an `account`, `cluster` or `ring` pushed."""
