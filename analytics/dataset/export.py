"""Writes the graph as a folder of tensors, in MGTAB's layout.

The project keeps its last export. New labels rewrite only the label files; new data makes it afresh.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from analytics import lists
from analytics.dataset import ENCODER, read_manifest
from analytics.dataset.manifest import MANIFEST, LabelledTask, Manifest, Sizes
from analytics.features import profile
from analytics.features.extra import extra_features
from analytics.features.text import make_encoder
from analytics.snapshot import fetch
from cypher import labels
from cypher.errors import FlocklensError, TooLittleData
from cypher.graph import Graph
from cypher.output.progress import say
from cypher.project import Project
from cypher.project.files import visible, writing, writing_into
from cypher.projection import ensure_projected
from cypher.results import ledger
from cypher.results.models import TextEncoding
from cypher.results.records import ProjectionReport
from cypher.schema import COUNTED, RELATIONS, SHARED, Relation
from cypher.serialise import to_json


@dataclass(frozen=True)
class ExportOptions:
    text: str = "lsa"
    preset: str | None = None
    accounts: str | None = None  # the path of a list to keep to

    @classmethod
    def of(
        cls, text: str | None = None, preset: str | None = None, accounts: str | Path | None = None
    ) -> "ExportOptions":
        """The preset `mgtab` means the seven relations, MGTAB's scaler limits and, unless `text` is given, LaBSE."""
        if preset not in (None, "mgtab"):
            raise FlocklensError(f"There is no preset {preset!r}. The only one is mgtab.")
        text = text or ("labse" if preset else "lsa")
        return cls(
            str(Path(text).resolve()) if "/" in text and Path(text).is_dir() else text,
            preset,
            str(Path(accounts).resolve()) if accounts else None,
        )

    @property
    def sources(self) -> list[str]:
        """What an export with these options is made from, labels apart."""
        return ["data", "period", "bounds", *([f"list:{self.accounts}"] if self.accounts else [])]


def export(graph: Graph, out: str | Path, options: ExportOptions | None = None) -> Manifest:
    """Write the export into the folder `out`, projecting first if need be, and return its manifest."""
    out = Path(out)
    replaced = _earlier_export(out)
    with exported(graph, options or ExportOptions()) as folder, writing_into(out, MANIFEST, replaced) as staging:
        graph.project.note_copy("export", out)
        for path in folder.iterdir():
            shutil.copyfile(path, staging / path.name)
    return read_manifest(out)


def _earlier_export(out: Path) -> list[Path]:
    """The files in `out` that a new export replaces. Nobody else's files are ever among them."""
    if out.is_file():
        raise FlocklensError(f"{out} is a file. Name a folder for the export.")
    if not visible(out):
        return []
    try:
        listed = read_manifest(out).files
    except (OSError, ValueError, KeyError, TypeError):
        raise FlocklensError(
            f"{out} holds files that are not a Flocklens export. Name a new or empty folder."
        ) from None
    return [path for path in out.iterdir() if path.name in listed]


@contextmanager
def exported(graph: Graph, options: ExportOptions) -> Iterator[Path]:
    """An up-to-date export in a folder of its own, which later writes to the project leave alone."""
    project = graph.project
    with project.scratch() as scratch:
        folder = scratch / "export"
        with project.lock():
            projection = ensure_projected(graph)
            key = hashlib.sha256(repr((options, ledger.sources(graph, *options.sources))).encode()).hexdigest()
            kept = project.path / "cache" / "export" / key
            if reusable := kept.exists():
                shutil.copytree(kept, folder)
            else:
                folder.mkdir()
                manifest = _write_graph(graph, folder, options, projection)
        if not reusable:
            _write_manifest(folder, _write_features(project, folder, options, manifest))
            with project.lock():
                shutil.rmtree(kept.parent, ignore_errors=True)
                with writing(kept) as staged:
                    shutil.copytree(folder, staged)
        _write_labels(project, folder)
        yield folder


def _write_graph(graph: Graph, folder: Path, options: ExportOptions, projection: ProjectionReport) -> Manifest:
    ids = fetch.row_ids(graph, projection.settings.period)
    if not ids:
        raise TooLittleData("The graph has no accounts to export. Begin with `ingest load PATH`.")
    listed = lists.read(options.accounts) if options.accounts else pd.DataFrame()
    if options.accounts:
        ids = _among(ids, listed.index, options.accounts)
    users = fetch.profiles(graph, ids)
    if "domain" in listed:
        users["domain"] = users["id"].map(listed["domain"][listed["domain"] != ""]).fillna(users["domain"]).astype(str)
    users.to_parquet(folder / "users.parquet", index=False)
    relations = RELATIONS[:7] if options.preset else RELATIONS
    counts = _write_edges(graph, ids, relations, folder)
    posts = fetch.write_posts(graph, ids, folder / "posts.parquet", projection.settings.period)
    return Manifest(
        projection=projection,
        relations=list(counts),
        counts=Sizes(len(ids), posts, counts),
        edges_left_out={
            r.name: projection.edges[r.name] * (2 if r in SHARED else 1) - counts[r.name] for r in relations
        },
        features=[],
        extra_features=[],
        scaler={},
        text=TextEncoding(None, 0),
    )


def _among(ids: list[str], listed: pd.Index, path: str) -> list[str]:
    kept = sorted(listed.intersection(ids))
    if not kept:
        raise FlocklensError(f"No id in {path} is that of a collected account.")
    if len(kept) < len(listed):
        say(
            f"{len(listed) - len(kept):,} ids in {path}, such as {listed.difference(ids)[0]}, are no collected account."
        )
    return kept


def _write_edges(graph: Graph, ids: list[str], relations: Sequence[Relation], folder: Path) -> dict[str, int]:
    """Write the edges' tensors and the targets, and return how many edges each relation has."""
    edges: dict[Relation, tuple[np.ndarray, np.ndarray]] = {}
    targets: dict[Relation, pd.DataFrame] = {}
    for name, stored in fetch.relationships(graph, ids, sorted({relation.stored_as for relation in RELATIONS})):
        edges |= {relation: _edges(stored, relation) for relation in relations if relation.stored_as == name}
        targets |= {relation: stored.assign(kind=relation.name) for relation in COUNTED if relation.stored_as == name}
    _write_targets(graph, pd.concat([targets.pop(relation) for relation in COUNTED]), folder)
    indices, weights = zip(*(edges[relation] for relation in relations), strict=True)
    counts = [len(weight) for weight in weights]
    _save(folder / "edge_index.pt", np.concatenate(indices, axis=1, dtype=np.int64), np.int64)
    _save(folder / "edge_weight.pt", np.concatenate(weights), np.float32)
    _save(folder / "edge_type.pt", np.repeat(np.arange(len(relations)), counts), np.int64)
    return {relation.name: count for relation, count in zip(relations, counts, strict=True)}


def _write_targets(graph: Graph, targets: pd.DataFrame, folder: Path) -> None:
    numbers, ids = pd.factorize(targets["target"])
    names = ids.map(fetch.screen_names(graph, ids.tolist())).astype("string").array[numbers]
    targets = targets.astype({"row": int}).assign(screen_name=names, count=targets["weight"].astype(int))
    targets[["row", "kind", "target", "screen_name", "count"]].to_parquet(folder / "targets.parquet", index=False)


def _edges(stored: pd.DataFrame, relation: Relation) -> tuple[np.ndarray, np.ndarray]:
    index = np.stack([stored["row"], stored["column"]])
    inside = (index[1] >= 0) & (index[0] != index[1])
    index, weight = index[:, inside], stored["weight"].to_numpy(np.float32)[inside]
    if relation.name == "follower":
        return index[::-1], weight
    if relation in SHARED:
        return np.concatenate([index, index[::-1]], axis=1), np.tile(weight, 2)
    return index, weight


def _write_features(project: Project, folder: Path, options: ExportOptions, manifest: Manifest) -> Manifest:
    users = pd.read_parquet(folder / "users.parquet")
    unscaled = profile.properties(users)
    scaler = profile.MGTAB_SCALER if options.preset else profile.fit_scaler(unscaled)
    encoder = make_encoder(options.text, project.path / "cache")
    vectors = encoder.fit(folder / "posts.parquet", len(users))
    encoder.save(folder / ENCODER)
    _save(folder / "features.pt", np.hstack([profile.scale(unscaled, scaler), vectors]), np.float32)
    extra = extra_features(users, unscaled, folder / "posts.parquet")
    _save(folder / "extra.pt", extra.to_numpy(), np.float32)
    return replace(
        manifest,
        features=[*profile.PROPERTIES, *(f"text_{number}" for number in range(vectors.shape[1]))],
        extra_features=list(extra.columns),
        scaler=scaler,
        text=TextEncoding(options.text, vectors.shape[1]),
    )


def _write_labels(project: Project, folder: Path) -> None:
    users, tasks = pd.read_parquet(folder / "users.parquet"), {}
    for task in labels.labelled_tasks(project):
        standing = labels.read(project, task, "training")
        agreed = users["id"].map(standing.agreed())
        classes = labels.classes(task, agreed.dropna())
        numbers = pd.Index(classes).get_indexer(agreed)
        _save(folder / f"labels_{task}.pt", numbers, np.int64)
        users[f"group_{task}"] = users["id"].map(standing.groups).astype("string")
        users[f"split_{task}"] = users["id"].map(standing.splits).astype("string")
        tasks[task] = LabelledTask(classes, int((numbers >= 0).sum()))
    users.to_parquet(folder / "users.parquet", index=False)
    files = sorted(path.name for path in folder.iterdir())
    _write_manifest(folder, replace(read_manifest(folder), tasks=tasks, files=files))


def _save(path: Path, array: np.ndarray, dtype: type) -> None:
    with path.open("wb") as file:  # through Python, so that a full disk is an OSError
        torch.save(torch.from_numpy(np.require(array, dtype, ["C", "W"])), file)


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(json.dumps(to_json(manifest), indent=1), encoding="utf-8")
