"""Writes the graph as a folder of tensors, in MGTAB's layout.

The project keeps its last export. New labels rewrite only the label files; new data makes it afresh.
"""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from analytics import lists
from analytics.dataset import ENCODER, FORMAT_VERSION, MANIFEST
from analytics.features import profile
from analytics.features.extra import extra_features
from analytics.features.text import make_encoder
from analytics.snapshot import fetch
from cypher import labels
from cypher.errors import FlocklensError
from cypher.graph import Graph
from cypher.output.progress import say
from cypher.project import Project
from cypher.projection import ensure_projected
from cypher.schema import COUNTED, RELATIONS, SHARED, Relation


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


def export(graph: Graph, out: str | Path, options: ExportOptions | None = None) -> dict[str, Any]:
    """Write the export into the folder `out`, projecting first if need be, and return its manifest."""
    out = Path(out)
    replaced = _earlier_export(out)
    with graph.project.scratch() as scratch:
        folder = snapshot(graph, options or ExportOptions(), scratch)
        out.mkdir(parents=True, exist_ok=True)
        graph.project.note_copy("export", out)
        for path in replaced:
            path.unlink()
        # The manifest goes first, so that an interrupted copy is known for an export that lacks files.
        for path in sorted(folder.iterdir(), key=lambda path: path.name != MANIFEST):
            shutil.copyfile(path, out / path.name)
    return json.loads((out / MANIFEST).read_text(encoding="utf-8"))


def _earlier_export(out: Path) -> list[Path]:
    """The files in `out` that a new export replaces. Nobody else's files are ever among them."""
    if out.is_file():
        raise FlocklensError(f"{out} is a file. Name a folder for the export.")
    if not out.exists() or all(path.name.startswith(".") for path in out.iterdir()):
        return []
    try:
        manifest = json.loads((out / MANIFEST).read_text(encoding="utf-8"))
        listed, _ = manifest["files"], manifest["projection"]
    except (OSError, ValueError, KeyError, TypeError):
        raise FlocklensError(
            f"{out} holds files that are not a Flocklens export. Name a new or empty folder."
        ) from None
    return [path for path in out.iterdir() if path.name in listed]


def snapshot(graph: Graph, options: ExportOptions, scratch: Path) -> Path:
    """An up-to-date export inside `scratch`, which later writes to the project leave alone."""
    project, folder = graph.project, scratch / "export"
    kept = project.path / "cache" / "export"
    # The lock is held while the graph is read, so that the export is of one state of it; not while text is encoded.
    with project.lock():
        projection = ensure_projected(graph)
        key = asdict(options) | {"data": graph.revision(), "projection": projection["settings"]}
        key["format"] = FORMAT_VERSION
        key["list"] = options.accounts and hashlib.sha256(Path(options.accounts).read_bytes()).hexdigest()
        reusable = project.get("export") == key and kept.exists()
        if reusable:
            shutil.copytree(kept, folder)
        else:
            folder.mkdir()
            manifest = {"format_version": FORMAT_VERSION, "projection": projection}
            manifest |= _write_graph(graph, folder, options)
    if not reusable:
        _write_json(folder / MANIFEST, manifest | _write_features(project, folder, options))
        with project.lock():
            project.put("export", None)
            shutil.rmtree(kept, ignore_errors=True)
            shutil.copytree(folder, kept)
            project.put("export", key)
    _write_labels(project, folder)
    return folder


def _write_graph(graph: Graph, folder: Path, options: ExportOptions) -> dict[str, Any]:
    ids = fetch.row_ids(graph)
    if not ids:
        raise FlocklensError("The graph has no accounts to export. Begin with `ingest load PATH`.")
    listed = lists.read(options.accounts) if options.accounts else pd.DataFrame()
    if options.accounts:
        ids = _among(ids, listed.index, options.accounts)
    users = fetch.profiles(graph, ids)
    if "domain" in listed:
        users["domain"] = users["id"].map(listed["domain"][listed["domain"] != ""]).fillna(users["domain"]).astype(str)
    users.to_parquet(folder / "users.parquet", index=False)
    relations = RELATIONS[:7] if options.preset else RELATIONS
    counts = _write_edges(graph, ids, relations, folder)
    posts = fetch.write_posts(graph, ids, folder / "posts.parquet")
    in_graph = graph.project.get("projection")["report"]["edges"]
    return {
        "relations": list(counts),
        "counts": {"accounts": len(ids), "posts": posts, "edges": counts},
        # One end of each of these is an account that is no row.
        "edges_left_out": {r.name: in_graph[r.name] * (2 if r in SHARED else 1) - counts[r.name] for r in relations},
    }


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


def _write_features(project: Project, folder: Path, options: ExportOptions) -> dict[str, Any]:
    users = pd.read_parquet(folder / "users.parquet")
    unscaled = profile.properties(users)
    scaler = profile.MGTAB_SCALER if options.preset else profile.fit_scaler(unscaled)
    encoder = make_encoder(options.text, project.path / "cache")
    vectors = encoder.fit(folder / "posts.parquet", len(users))
    encoder.save(folder / ENCODER)
    _save(folder / "features.pt", np.hstack([profile.scale(unscaled, scaler), vectors]), np.float32)
    extra = extra_features(users, unscaled, folder / "posts.parquet")
    _save(folder / "extra.pt", extra.to_numpy(), np.float32)
    return {
        "features": [*profile.PROPERTIES, *(f"text_{number}" for number in range(vectors.shape[1]))],
        "extra_features": list(extra.columns),
        "scaler": scaler,
        "text": {"encoder": options.text, "width": vectors.shape[1]},
    }


def _write_labels(project: Project, folder: Path) -> None:
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    users = pd.read_parquet(folder / "users.parquet")
    manifest["tasks"] = {}
    for task in labels.labelled_tasks(project):
        standing = labels.read(project, task, "training")
        agreed = users["id"].map(standing.agreed())
        classes = labels.classes(task, agreed.dropna())
        numbers = pd.Index(classes).get_indexer(agreed)
        _save(folder / f"labels_{task}.pt", numbers, np.int64)
        users[f"group_{task}"] = users["id"].map(standing.groups).astype("string")
        users[f"split_{task}"] = users["id"].map(standing.splits).astype("string")
        manifest["tasks"][task] = {"classes": classes, "labelled": int((numbers >= 0).sum())}
    users.to_parquet(folder / "users.parquet", index=False)
    _write_json(folder / MANIFEST, manifest | {"files": sorted(path.name for path in folder.iterdir())})


def _save(path: Path, array: np.ndarray, dtype: type) -> None:
    with path.open("wb") as file:  # through Python, so that a full disk is an OSError
        torch.save(torch.from_numpy(np.require(array, dtype, ["C", "W"])), file)


def _write_json(path: Path, value: dict[str, Any]) -> None:
    path.write_text(json.dumps(value, indent=1), encoding="utf-8")
