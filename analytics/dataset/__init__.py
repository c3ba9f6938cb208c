"""Reads an export, or a data set of tensors. Nothing here needs Neo4j or Java, or runs code from a file.

Features and weights are memory-mapped. Edges are held in narrower integers than on disk, which halves their memory.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.dataset.given import GivenFeatures
from analytics.dataset.manifest import FORMAT_VERSION, MANIFEST, LabelledTask, Manifest
from analytics.dataset.tensors import has_file, read_tensor
from analytics.features.encoding import NO_TEXT
from analytics.features.names import OWN
from analytics.features.own import embedding_width
from analytics.features.profile import PROPERTIES
from analytics.features.style import style_features
from cypher.errors import FlocklensError, Remedy, unknown_task
from cypher.project import check_version
from cypher.schema import COUNTED, RELATION_NAMES, relation_names
from cypher.serialise import from_json
from ingest import tensors as published

if TYPE_CHECKING:
    from torch_geometric.data import Data, HeteroData

    from analytics.evaluation.splits import Ratio

ENCODER = "text_encoder.parquet"
STYLE_FILE = "style.parquet"
REEXPORT = Remedy(("analytics", "export", "FOLDER"), "to make an export")


@dataclass(frozen=True)
class Task:
    name: str
    classes: list[str]
    y: np.ndarray  # -1 is unlabelled
    groups: np.ndarray  # each row's group number; an account without a group has one to itself
    given_split: np.ndarray  # train, val, test, support or ""

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.y >= 0)

    def only(self, *rows: np.ndarray) -> "Task":
        """The task with all other labels hidden, so that no model can see them."""
        return replace(self, y=np.where(np.isin(np.arange(len(self.y)), np.concatenate(rows)), self.y, -1))


@dataclass(frozen=True)
class Dataset:
    folder: Path
    manifest: Manifest
    users: pd.DataFrame
    x: np.ndarray
    extra: np.ndarray  # the columns of extra.pt, followed by the style features
    relations: tuple[str, ...]  # the name of each value of `edge_type`
    edge_index: np.ndarray  # int32
    edge_type: np.ndarray  # int8
    edge_weight: np.ndarray
    targets: pd.DataFrame  # whom each row mentions, retweets and so on, also outside the rows
    labels: dict[str, np.ndarray] = field(default_factory=dict)  # by task, where they are not read from the folder
    cache: dict[str, Any] = field(default_factory=dict, repr=False)  # computed from the posts; copies share it

    def __len__(self) -> int:
        return len(self.x)

    @property
    def ids(self) -> np.ndarray:
        return np.array(self.users["id"].tolist(), str)

    @property
    def text(self) -> np.ndarray:
        """The columns of `x` between the properties and the user's own features."""
        return self.x[:, len(PROPERTIES) : self.x.shape[1] - len(self.manifest.own_features)]

    @property
    def own(self) -> np.ndarray:
        return self.x[:, self.x.shape[1] - len(self.manifest.own_features) :]

    @property
    def embedding(self) -> np.ndarray:
        """The user's own features that are long vectors."""
        return self.own[:, : embedding_width(self.manifest.own_features)]

    @cached_property
    def degrees(self) -> dict[str, np.ndarray]:
        """Each row's number of edges, as `<relation>_out` and `<relation>_in`."""
        return {
            f"{name}_{way}": np.bincount(end[self.edge_type == number], minlength=len(self))
            for way, end in zip(("out", "in"), self.edge_index, strict=True)
            for number, name in enumerate(self.relations)
        }

    def relations_with_edges(self) -> list[str]:
        return [name for number, name in enumerate(self.relations) if (self.edge_type == number).any()]

    def named_features(self) -> dict[str, np.ndarray]:
        """The properties, the extra features and the own ones outside embeddings, as views of their columns."""
        first = self.embedding.shape[1]
        names = (
            *PROPERTIES,
            *self.manifest.extra_features,
            *(OWN + name for name in self.manifest.own_features[first:]),
        )
        return dict(zip(names, (*self.x.T[: len(PROPERTIES)], *self.extra.T, *self.own.T[first:]), strict=True))

    def with_edges(self, kept: np.ndarray) -> "Dataset":
        if kept.dtype == bool and kept.all():
            return self
        index, types, weight = self.edge_index[:, kept], self.edge_type[kept], self.edge_weight[kept]
        return replace(self, edge_index=index, edge_type=types, edge_weight=weight)

    def with_relations(self, chosen: Sequence[str] | None = None) -> "Dataset":
        """Keep these relations, by name or number, renumbered from 0 in this order. None keeps all that have data."""
        if chosen is None:
            with_data = {*self.relations_with_edges(), *self.targets["kind"].unique()}
            chosen = [name for name in self.relations if name in with_data]
        names = relation_names(chosen, list(dict.fromkeys([*RELATION_NAMES, *self.manifest.relations])))
        if tuple(names) == self.relations and self.targets["kind"].isin(names).all():
            return self
        numbers = np.array([names.index(name) if name in names else -1 for name in self.relations], np.int8)
        types = numbers[self.edge_type]
        targets = self.targets[self.targets["kind"].isin(names)]
        return replace(self, relations=tuple(names), edge_type=types, targets=targets).with_edges(types >= 0)

    def task(self, name: str) -> Task:
        tasks = self.manifest.tasks
        if name not in tasks:
            raise unknown_task(name, list(tasks))
        classes = tasks[name].classes
        y = self.labels[name] if self.labels else _tensor(self.folder, f"labels_{name}.pt", np.int64).ravel()
        if len(y) != len(self) or not np.all((y >= -1) & (y < len(classes))):
            raise _broken(self.folder, f"labels_{name}.pt does not fit the accounts or the classes")
        nothing = pd.Series(None, self.users.index, "string")
        groups, named = pd.factorize(self.users.get(f"group_{name}", nothing))
        groups = np.where(groups < 0, len(named) + np.arange(len(self)), groups)
        return Task(name, classes, y, groups, self.users.get(f"split_{name}", nothing).fillna("").to_numpy(str))


def read_manifest(folder: Path) -> Manifest:
    found = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    check_version(f"The export {folder}", found["format_version"], FORMAT_VERSION)
    return from_json(Manifest, found)


def read_export(folder: str | Path) -> Dataset:
    data = _read_without_style(Path(folder))
    stored, posts = data.folder / STYLE_FILE, data.folder / "posts.parquet"
    if not posts.exists():  # a data set of tensors
        return data
    try:
        style = pd.read_parquet(stored) if stored.exists() else style_features(posts, len(data))  # older exports
        extra = np.hstack([data.extra, np.asarray_chkfinite(style, np.float32)])
    except (ValueError, KeyError, IndexError) as error:
        raise _broken(data.folder, f"{STYLE_FILE} or {posts.name} can't be read ({error!r:.100})") from error
    names = [*data.manifest.extra_features, *style.columns]
    return replace(data, extra=extra, manifest=replace(data.manifest, extra_features=names))


def _read_without_style(folder: Path) -> Dataset:
    files = {path.name: path for path in folder.glob("*.pt") if published.belongs(path.name)}
    if not (folder / MANIFEST).exists():
        if not published.layout_of(files):
            cause = f"{folder} is not an export, nor a data set of tensors: it has no features.pt."
            raise FlocklensError(cause, remedy=REEXPORT)
        if (folder / "users.parquet").exists():
            raise _broken(folder, f"{MANIFEST} is missing")
        return _read_published(folder, files)
    try:
        manifest = read_manifest(folder)
        if missing := [name for name in manifest.files if not has_file(folder / name)]:
            raise _broken(folder, f"{missing[0]} is missing")
        x = _tensor(folder, "features.pt", np.float32)
        if x.ndim != 2 or x.shape[1] < len(PROPERTIES):
            raise _broken(folder, f"features.pt is not a table of at least {len(PROPERTIES)} columns")
        data = Dataset(
            folder,
            manifest,
            pd.read_parquet(folder / "users.parquet"),
            x,
            _tensor(folder, "extra.pt", np.float32),
            tuple(manifest.relations),
            _indices(folder, "edge_index.pt", np.int32, len(x), "accounts that are not there"),
            _indices(folder, "edge_type.pt", np.int8, len(manifest.relations), "unknown relations").ravel(),
            _tensor(folder, "edge_weight.pt", np.float32).ravel(),
            _read_targets(folder / "targets.parquet"),
        )
        pa.default_memory_pool().release_unused()
        _check(data)
        return data
    except (ValueError, KeyError, TypeError) as error:
        raise _broken(folder, f"{MANIFEST} or a Parquet file can't be read ({error!r:.100})") from error


def _read_published(folder: Path, files: dict[str, Path]) -> Dataset:
    """A data set of tensors, with the features that it would have in an export after `ingest load`."""
    try:
        found = published.read(files)
    except published.BadTensors as error:
        raise FlocklensError(f"The data set {folder} is broken: {error}. Download it again.") from error
    given = GivenFeatures.of(found.feature_names, np.hstack(list(found.blocks.values())), stands_alone=True)
    no_properties = np.zeros((len(found), 0 if given.mgtab_width else len(PROPERTIES)), np.float32)
    tasks = {task: LabelledTask(found.classes(task)) for task in found.labels}
    plain = Manifest(
        relations=list(found.relations), features=[], extra_features=[], scaler={}, text=NO_TEXT, tasks=tasks
    )
    users = pd.DataFrame({"id": map(str, range(len(found)))} | {f"split_{task}": found.splits for task in tasks})
    x, edges = np.hstack([no_properties, given.values]), (found.edge_index, found.edge_type, found.edge_weight)
    manifest, extra = given.described(plain).with_text(), given.missing.to_numpy(np.float32)
    data = Dataset(folder, manifest, users, x, extra, found.relations, *edges, pd.DataFrame(), found.labels)
    return replace(data, targets=_targets_from_edges(data))


def _read_targets(path: Path) -> pd.DataFrame:
    """Ids and names are read as categories, so that each is held in memory once."""
    targets = pd.read_parquet(path, read_dictionary=["kind", "target", "screen_name"])
    in_order = targets["target"].cat.categories.sort_values()
    targets["target"] = targets["target"].cat.reorder_categories(in_order)
    return targets.astype({"row": np.int32, "count": np.int32})


def _targets_from_edges(data: Dataset) -> pd.DataFrame:
    counted = [at for at, name in enumerate(data.relations) if name in {relation.name for relation in COUNTED}]
    data = data.with_edges(np.isin(data.edge_type, counted))
    kinds = pd.Categorical.from_codes(data.edge_type, list(data.relations))
    targets = pd.Categorical.from_codes(data.edge_index[1], data.users["id"])
    return pd.DataFrame({"row": data.edge_index[0], "kind": kinds, "target": targets, "count": np.int8(1)})


def _check(data: Dataset) -> None:
    manifest, edges = data.manifest, len(data.edge_type)
    if not len(data) == len(data.users) == len(data.extra):
        raise _broken(data.folder, "the files disagree on the number of accounts")
    if (len(manifest.features), len(manifest.extra_features)) != (data.x.shape[1], data.extra.shape[-1]):
        raise _broken(data.folder, "the manifest and the tensors disagree on the number of features")
    if data.edge_index.shape != (2, edges) or len(data.edge_weight) != edges:
        raise _broken(data.folder, "the edge files disagree on the number of edges")
    if not all(np.isfinite(part).all() for part in (data.x, data.extra, data.edge_weight)):
        raise _broken(data.folder, "some values are not finite")


def _indices(folder: Path, name: str, dtype: type, bound: int, out_of_range: str) -> np.ndarray:
    numbers = _tensor(folder, name, np.int64)
    if numbers.size and not 0 <= numbers.min() <= numbers.max() < bound:
        raise _broken(folder, f"{name} names {out_of_range}")
    return numbers.astype(dtype)


def _tensor(folder: Path, name: str, dtype: type) -> np.ndarray:
    if not has_file(folder / name):
        raise _broken(folder, f"{name} is missing")
    try:
        return read_tensor(folder / name).astype(dtype, copy=False)
    except Exception as error:  # a damaged file fails in many ways
        raise _broken(folder, f"{name} is damaged, or is not a plain tensor") from error


def read_full_tensor(folder: Path, name: str, dtype: type, shape: tuple[int, ...]) -> np.ndarray:
    """One of the tensors that `--full` adds."""
    if (tensor := _tensor(folder, name, dtype)).shape != shape:
        raise _broken(folder, f"{name} does not have the shape that the other files imply")
    return tensor


def _broken(folder: Path, fault: str) -> FlocklensError:
    return FlocklensError(f"The export {folder} is broken: {fault}. Copy it again, or replace it.", remedy=REEXPORT)


def load_data(folder: str | Path, task: str | None = None, split: "Ratio | None" = None, seed: int = 0) -> "Data":
    """An export as one PyG graph, with ids and names. Each task's labels are `y_<task>`.

    Those of `task` are also `y`, with the masks that `benchmark` uses for the same `split` and `seed`.
    """
    from analytics.evaluation.pyg import as_data

    return as_data(_read_without_style(Path(folder)), task, split, seed)


def load_hetero_data(
    folder: str | Path, task: str | None = None, split: "Ratio | None" = None, seed: int = 0
) -> "HeteroData":
    """Like `load_data`, with a type of edge for each relation. A full export also has tweets, hashtags and URLs."""
    from analytics.evaluation.pyg import as_hetero_data

    return as_hetero_data(_read_without_style(Path(folder)), task, split, seed)
