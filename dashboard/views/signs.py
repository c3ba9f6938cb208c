"""The page Signs."""

from dashboard import parts
from dashboard.context import Context


def show(context: Context) -> None:
    parts.heading("Signs")


def of_account(context: Context, account: str) -> None:
    """A card of its signs, with their evidence."""
