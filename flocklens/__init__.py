"""Flocklens as a library. `flocklens.open` gives a project, and everything else is a method of that.

import flocklens

with flocklens.open("case", create=True) as project:
    project.load("exports/")
    project.clusters().to_frame()
"""

from importlib.metadata import version
from typing import Any

from cypher.errors import FlocklensError, Stopped, TooLittleData
from flocklens.base import DataWarning
from flocklens.project import Project, open

__all__ = ["DataWarning", "FlocklensError", "Project", "Stopped", "TooLittleData", "open"]
__version__ = version("flocklens")


def __getattr__(name: str) -> Any:
    """`flocklens.NeighborLoader` is imported on first use, since PyTorch takes seconds to load."""
    if name != "NeighborLoader":
        raise AttributeError(f"module 'flocklens' has no attribute {name!r}")
    from analytics.models.gnn.loader import NeighborLoader

    return NeighborLoader
