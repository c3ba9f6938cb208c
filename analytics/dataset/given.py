"""The features and edges that users bring as numbers. An export holds them as they were given."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.dataset.manifest import Manifest
from analytics.features.encoding import TextEncoding
from analytics.features.own import own_columns
from analytics.features.profile import MGTAB_SCALER, PROPERTIES
from ingest import feature_names

Edges = tuple[np.ndarray, np.ndarray]  # of one relation: the index, 2 x E, and the weights
LABSE_WIDTH = 768


@dataclass(frozen=True)
class GivenFeatures:
    """Columns for `features.pt`: MGTAB's published ones, if they stand for the properties and text; then own ones."""

    values: np.ndarray
    mgtab_width: int
    own_names: list[str]
    missing: pd.DataFrame  # further columns for `extra.pt`

    @classmethod
    def of(cls, names: list[str], values: np.ndarray, stands_alone: bool) -> "GivenFeatures":
        """`stands_alone` says that there are no profiles or posts, from which the properties and text would come."""
        mgtabs = feature_names.of_mgtab(len(names))
        width = next((at for at, name in enumerate(names) if name != mgtabs[at]), len(names))
        width = width if stands_alone and width >= len(PROPERTIES) else 0
        own = own_columns(names[width:], values[:, width:])
        whole = np.hstack([np.nan_to_num(values[:, :width]), own.values]) if width else own.values
        return cls(whole, width, own.names, own.missing)

    def described(self, manifest: Manifest) -> Manifest:
        """`manifest` with these columns. MGTAB's take the place of the scaled properties, the text and the extras."""
        extra = [*([] if self.mgtab_width else manifest.extra_features), *self.missing.columns]
        manifest = replace(manifest, own_features=self.own_names, extra_features=extra)
        if not self.mgtab_width:
            return manifest
        text = self.mgtab_width - len(PROPERTIES)
        return replace(manifest, scaler=MGTAB_SCALER, text=TextEncoding("labse" if text == LABSE_WIDTH else None, text))


def as_published(edges: dict[str, Edges], published: pd.DataFrame) -> dict[str, Edges]:
    """`edges` with the exact edges of a data set of tensors, for each relation to which nothing else has been added.

    The graph holds each pair once and has no self-loops, and one relationship is both a friend and a follower.
    """
    found = dict(edges)
    for name, (index, weight) in edges.items() if len(published) else ():
        own = published[published["relation"] == name]
        if _as_stored(name, published).equals(_by_pair(index[0], index[1], weight, "sum")):
            found[name] = own[["source", "target"]].to_numpy().T, own["weight"].to_numpy(np.float32)
    return found


def _as_stored(name: str, published: pd.DataFrame) -> pd.Series:
    """The edges of a relation that an export would take from a graph of the `published` edges alone."""
    mirror = {"friend": "follower", "follower": "friend", "url": "url", "hashtag": "hashtag"}.get(name)
    forwards, backwards = (published[published["relation"] == each] for each in (name, mirror))
    both = pd.concat([forwards, backwards.rename(columns={"source": "target", "target": "source"})])
    weight = np.ones(len(both)) if mirror not in (name, None) else both["weight"].to_numpy()
    return _by_pair(both["source"].to_numpy(), both["target"].to_numpy(), weight, "max" if mirror else "sum")


def _by_pair(source: np.ndarray, target: np.ndarray, weight: np.ndarray, how: str) -> pd.Series:
    pairs = pd.Series(weight, (source.astype(np.int64) << 32) + target, float)[source != target]
    weights = pairs.groupby(level=0).agg(how).astype(np.float32)
    return weights[weights > 0]
