"""The user's own features, as the last columns of `features.pt`. They are never scaled, and a missing one is 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.features.names import OWN, is_built_in
from ingest import feature_names


@dataclass(frozen=True)
class OwnColumns:
    """The columns of embeddings come first."""

    names: list[str]
    values: np.ndarray
    missing: pd.DataFrame  # a flag for each separate feature, and one for each embedding


def embedding_width(names: Sequence[str]) -> int:
    return len(names) - len(feature_names.separate(names))


def own_columns(names: Sequence[str], values: np.ndarray) -> OwnColumns:
    """`values` has NaN for what is missing. A name that one of Flocklens's features has gets the ending `_own`."""
    names = [f"{name}_own" if is_built_in(name) else name.replace(":", "_") for name in names]
    subjects = pd.Series(feature_names.subjects(names), dtype=object)
    order = np.argsort(~subjects.duplicated(keep=False).to_numpy(), kind="stable")
    missing = {f"missing_{OWN}{name}": np.isnan(values[:, at]) for at, name in subjects.drop_duplicates().items()}
    flags = pd.DataFrame(missing, range(len(values)), dtype=np.float32)
    return OwnColumns([names[at] for at in order], np.nan_to_num(values[:, order], copy=False), flags)
