"""Writes the graph as a folder of tensors, in MGTAB's layout.

The project caches an export's parts for each revision of the graph: one for each text encoder, and one for the rest.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analytics import lists
from analytics.dataset import ENCODER, STYLE_FILE, read_manifest
from analytics.dataset import full as full_graph
from analytics.dataset.given import GivenFeatures, as_published
from analytics.dataset.manifest import MANIFEST, LabelledTask, Manifest, Sizes
from analytics.dataset.tensors import name_in_export, read_tensor, save_for_torch, write_tensor
from analytics.features import profile
from analytics.features.encoding import NO_TEXT, TextEncoding
from analytics.features.extra import extra_features
from analytics.features.style import style_features
from analytics.features.text import make_encoder
from analytics.snapshot import Snapshot, taken
from analytics.snapshot.cache import Cache, link
from cypher import labels
from cypher.errors import FlocklensError, Remedy, TooLittleData
from cypher.graph import Graph
from cypher.labels import origins
from cypher.project import Project
from cypher.project.files import visible, write_private, writing
from cypher.project.outputs import writing_output
from cypher.projection import ensure_projected
from cypher.results import ledger
from cypher.results.records import ProjectionReport
from cypher.results.scope import Scope
from cypher.schema import Relation, stored_names
from cypher.serialise import to_json
from ingest.store import given

_GIVEN = "given.npy"  # the columns of features.pt that users gave, until the others are made


@dataclass(frozen=True)
class ExportOptions:
    text: str = "lsa"
    preset: str | None = None
    scope: Scope | None = None  # the accounts to export

    @classmethod
    def of(cls, text: str | None = None, preset: str | None = None, scope: Scope | None = None) -> "ExportOptions":
        """The preset `mgtab` means the seven relations, MGTAB's scaler limits and, unless `text` is given, LaBSE."""
        if preset not in (None, "mgtab"):
            raise FlocklensError(f"There is no preset {preset!r}. The only one is mgtab.")
        text = text or ("labse" if preset else "lsa")
        return cls(
            str(Path(text).resolve()) if Path(text).name != text and Path(text).is_dir() else text,
            preset,
            scope,
        )

    @property
    def sources(self) -> list[str]:
        """The ledger's names for everything that such an export depends on, apart from labels and its scope."""
        return ["data", "features", "period", "bounds"]


def export(graph: Graph, out: str | Path, options: ExportOptions | None = None, full: bool = False) -> Manifest:
    """Write the export into the folder `out`, projecting first if need be, and return its manifest."""
    out, sources = Path(out), ledger.sources(graph, "data")
    earlier = _earlier_export(out)
    with (
        exported(graph, options or ExportOptions(), full=full) as folder,
        ledger.unless_erased(graph, sources),
        writing_output(out, MANIFEST, "export", earlier) as staging,
    ):
        graph.project.note_copy("export", out)
        for path in folder.iterdir():
            target = staging / name_in_export(path.name)
            (shutil.copyfile if target.name == path.name else save_for_torch)(path, target)
    return read_manifest(out)


def _earlier_export(out: Path) -> list[str]:
    """The names of the files in `out` that a new export replaces."""
    if out.is_file():
        raise FlocklensError(f"{out} is a file. Name a folder for the export.")
    try:
        return read_manifest(out).files if visible(out) else []
    except (OSError, ValueError, KeyError, TypeError):
        raise FlocklensError(f"{out} is not a Flocklens export. Name a new or empty folder.") from None


@contextmanager
def exported(graph: Graph, options: ExportOptions, needs_text: bool = True, full: bool = False) -> Iterator[Path]:
    """An up-to-date export in a temporary folder, which later writes to the project do not change.

    Without `needs_text`, it has text features only if they are cached. Its files are hard links: never edit one.
    `full` adds the tweets, hashtags and URLs.
    """
    project = graph.project
    with project.scratch() as scratch:
        with project.lock():  # one state of the graph is read; the slow text encoding needs no lock
            projection, cache = ensure_projected(graph), Cache(graph)
            key = (options.preset, options.scope and options.scope.members, ledger.sources(graph, *options.sources))
            folder = cache.provide(scratch / "export", "export", key, partial(_write_graph, graph, options, projection))
            if full:
                cache.provide(scratch / "full", "full", key, partial(_write_full_graph, graph, options, folder))
        manifest = read_manifest(folder)
        text = options.text if needs_text or cache.has("features", (key, options.text)) else "none"
        if (folder / _GIVEN).exists() and not manifest.counts.posts:
            text = "none"  # or the given features would follow a vector of zeros
        encode = partial(_write_features, folder, text, project.path / "cache")
        link(cache.provide(scratch / "features", "features", (key, text), encode), folder)
        (folder / _GIVEN).unlink(missing_ok=True)
        if full:
            encode = partial(_write_full_features, folder, scratch / "full", text, project.path / "cache")
            features = cache.provide(scratch / "full features", "node_features", (key, text), encode)
            manifest = replace(manifest, full=full_graph.add_to_export(scratch / "full", features, folder))
        width = read_tensor(folder / "features.pt").shape[1] - len(profile.PROPERTIES) - len(manifest.own_features)
        _write_labels(
            project, folder, manifest.with_text(TextEncoding(text, width) if manifest.text == NO_TEXT else None)
        )
        yield folder


def _write_graph(graph: Graph, options: ExportOptions, projection: ProjectionReport, folder: Path) -> None:
    """Write everything but features.pt and the labels."""
    folder.mkdir()
    with taken(graph, "posts", *stored_names(projection.edges), scope=options.scope) as snapshot:
        if not len(snapshot.rows):
            raise TooLittleData("The graph has no accounts to export.", remedy=Remedy(("ingest", "load", "PATH")))
        rows = _in_order(snapshot, given.tensor_ids(graph.project))
        listed = lists.read(snapshot.members) if snapshot.members else pd.DataFrame()
        users = snapshot.profiles(rows, list(profile.COLUMNS))
        relations = snapshot.relations[:7] if options.preset else snapshot.relations
        counts, inside = _write_edges(
            snapshot, rows, relations, given.tensor_edges(graph.project, snapshot.ids[rows]), folder
        )
        posts = snapshot.write_posts(snapshot.rows, folder / "posts.parquet")
    if "domain" in listed:
        domains = users["id"].map(listed["domain"][listed["domain"] != ""]).astype(str)
        users["domain"] = domains.fillna(users["domain"].astype(str))
    users.to_parquet(folder / "users.parquet", index=False)
    unscaled = profile.properties(users)
    extra = extra_features(users, unscaled, folder / "posts.parquet")
    style_features(folder / "posts.parquet", len(users)).to_parquet(folder / STYLE_FILE, index=False)
    manifest = Manifest(
        projection=projection,
        relations=list(counts),
        definitions={each.name: each.query for each in relations if each.query} or None,
        counts=Sizes(len(rows), posts, counts),
        edges_left_out={
            r.name: projection.edges[r.name] * (1 if r.directed else 2) - inside[r.name] for r in relations
        },
        features=list(profile.PROPERTIES),
        extra_features=list(extra.columns),
        scaler=profile.MGTAB_SCALER if options.preset else profile.fit_scaler(unscaled),
        text=NO_TEXT,
    )
    own = given.features(graph.project, pd.Index(users["id"]))
    if own.names:
        columns = GivenFeatures.of(own.names, own.values, stands_alone=not posts and not users["has_profile"].any())
        manifest = columns.described(manifest)
        extra = pd.concat([extra, columns.missing], axis=1)[manifest.extra_features]
        write_tensor(folder / _GIVEN, columns.values, np.float32)
    write_tensor(folder / "extra.pt", extra.to_numpy(), np.float32)
    write_private(folder / MANIFEST, json.dumps(to_json(manifest)))


def _in_order(snapshot: Snapshot, tensor_ids: list[str]) -> np.ndarray:
    """The rows by id. Those of a data set of tensors keep their order, unless the project also has posts."""
    if not tensor_ids or snapshot.profiles(snapshot.rows, ["posts"])["posts"].any():
        return snapshot.rows
    places = pd.Index(tensor_ids).get_indexer(snapshot.ids[snapshot.rows])
    return snapshot.rows[np.argsort(np.where(places < 0, len(tensor_ids), places), kind="stable")]


def _write_features(export: Path, text: str, embeddings: Path, folder: Path) -> None:
    folder.mkdir()
    users, encoder = pd.read_parquet(export / "users.parquet"), make_encoder(text, embeddings)
    vectors = encoder.fit(export / "posts.parquet", len(users))
    encoder.save(folder / ENCODER)
    manifest = read_manifest(export)
    blocks = [profile.scale(profile.properties(users), manifest.scaler), vectors] if manifest.text == NO_TEXT else []
    blocks += [np.load(export / _GIVEN, mmap_mode="r")] if (export / _GIVEN).exists() else []
    write_tensor(folder / "features.pt", np.hstack(blocks, dtype=np.float32), np.float32)


def _write_full_graph(graph: Graph, options: ExportOptions, export: Path, folder: Path) -> None:
    names = read_manifest(export).relations
    with taken(graph, *full_graph.TABLES, *stored_names(names), scope=options.scope) as snapshot:
        rows = snapshot.ids.get_indexer(pd.read_parquet(export / "users.parquet", columns=["id"])["id"])
        everyone, relations = np.arange(len(snapshot.ids)), [each for each in snapshot.relations if each.name in names]
        edges = {each.name: _edges(snapshot.edges(each.stored_as, everyone), each) for each in relations}
        full_graph.write_graph(snapshot, rows, edges, folder)


def _write_full_features(export: Path, nodes: Path, text: str, embeddings: Path, folder: Path) -> None:
    encoder = make_encoder(text, embeddings)
    encoder.load(export / ENCODER)
    full_graph.write_features(nodes, encoder, folder)


def _write_edges(
    snapshot: Snapshot, rows: np.ndarray, relations: Sequence[Relation], published: pd.DataFrame, folder: Path
) -> tuple[dict[str, int], dict[str, int]]:
    """Write the edges' tensors and the targets. Counts each relation's edges in them, and in the graph among rows."""
    _write_targets(snapshot, rows, relations, folder)
    stored = {each.name: _edges(snapshot.edges(each.stored_as, rows), each) for each in relations}
    indices, weights = zip(*as_published(stored, published).values(), strict=True)
    counts = [len(weight) for weight in weights]
    write_tensor(folder / "edge_index.pt", np.concatenate(indices, axis=1, dtype=np.int64), np.int64)
    write_tensor(folder / "edge_weight.pt", np.concatenate(weights), np.float32)
    write_tensor(folder / "edge_type.pt", np.repeat(np.arange(len(relations)), counts), np.int64)
    return dict(zip(stored, counts, strict=True)), {name: len(weight) for name, (_, weight) in stored.items()}


def _write_targets(snapshot: Snapshot, rows: np.ndarray, relations: Sequence[Relation], folder: Path) -> None:
    """A weight becomes a count by rounding up. The retweets' targets are written even if their edges are not."""
    counted = [each for each in snapshot.relations if each.made_from or each in relations]
    counted = [each for each in counted if each.is_projected and each.directed]
    found = pd.concat([snapshot.edges(each.stored_as, rows).assign(kind=each.name) for each in counted])
    named = snapshot.profiles(found["target"].to_numpy(), ["id", "screen_name"])
    columns = {"target": named["id"].array, "screen_name": named["screen_name"].astype("string").array}
    found = found.astype({"row": int}).assign(**columns, count=np.ceil(found["weight"].clip(1, 1e9)).astype(int))
    found[["row", "kind", "target", "screen_name", "count"]].to_parquet(folder / "targets.parquet", index=False)


def _edges(stored: pd.DataFrame, relation: Relation) -> tuple[np.ndarray, np.ndarray]:
    index = np.stack([stored["row"], stored["column"]])
    inside = (index[1] >= 0) & (index[0] != index[1])
    index, weight = index[:, inside], stored["weight"].to_numpy(np.float32)[inside]
    if relation.name == "follower":
        return index[::-1], weight
    if not relation.directed:
        return np.concatenate([index, index[::-1]], axis=1), np.tile(weight, 2)
    return index, weight


def _write_labels(project: Project, folder: Path, manifest: Manifest) -> None:
    users, tasks = pd.read_parquet(folder / "users.parquet"), {}
    for task in labels.labelled_tasks(project):
        votes = labels.read(project, task, "training")
        agreed = users["id"].map(votes.agreed())
        classes = labels.classes(task, agreed.dropna())
        numbers = pd.Index(classes).get_indexer(agreed)
        write_tensor(folder / f"labels_{task}.pt", numbers, np.int64)
        users[f"group_{task}"] = users["id"].map(votes.groups).astype("string")
        users[f"split_{task}"] = users["id"].map(votes.splits).astype("string")
        users[f"queued_{task}"] = users["id"].isin(origins.queued(project, task)) & (numbers >= 0)
        tasks[task] = LabelledTask(classes, int((numbers >= 0).sum()))
    with writing(folder / "users.parquet") as staged:
        users.to_parquet(staged, index=False)
    files = sorted(name_in_export(path.name) for path in folder.iterdir())
    write_private(folder / MANIFEST, json.dumps(to_json(replace(manifest, tasks=tasks, files=files)), indent=1))
