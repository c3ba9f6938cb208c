"""The page Sides."""

from dashboard import parts
from dashboard.context import Context


def show(context: Context) -> None:
    parts.heading("Sides")
