"""MGTAB's six networks (appendix A.4): an input map, two graph layers and two fully connected ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from analytics.features.profile import NUMERIC, PROPERTIES
from analytics.models.gnn import layers
from analytics.models.gnn.dense import dropout
from analytics.models.gnn.sparse import Edges

WIDTH = 128
DROPOUT = 0.3
SHORTCUT_GAIN = 20  # the shortcut learns this much faster, or the layers would overfit before it had learnt anything


class Shortcut(nn.Module):
    """A linear map from some input columns straight to the logits, as in Wide & Deep (Cheng et al., 2016)."""

    def __init__(self, columns: Sequence[int], classes: int) -> None:
        super().__init__()
        self.columns = list(columns)
        self.weight = nn.Parameter(torch.zeros(classes, len(columns)))

    def forward(self, x: Tensor) -> Tensor:
        return SHORTCUT_GAIN * functional.linear(x[:, self.columns], self.weight)


class Network(nn.Module):
    """In a subgraph, the target nodes are the first rows of the source nodes."""

    reads_embedded = False  # whether the second layer needs the embedded input

    def __init__(
        self, features: int, relations: int, classes: int, width: int = WIDTH, shortcut_columns: Sequence[int] = ()
    ) -> None:
        super().__init__()
        self.classes = classes
        self.shortcut = Shortcut(shortcut_columns, classes) if shortcut_columns else None
        self.embed = self.input_map(features, width)
        self.first, self.second = self.graph_layers(width, relations)
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(inplace=True), nn.Linear(width, classes))

    def input_map(self, features: int, width: int) -> nn.Module:
        return nn.Linear(features, width)

    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        raise NotImplementedError

    def directed(self, edges: Edges) -> Edges:
        """The edges that messages pass along."""
        return edges

    def prepare(self, edges: Edges) -> Any:
        return self.prepare_part(self.directed(edges), None)

    def prepare_part(self, edges: Edges, degree: np.ndarray | None) -> Any:
        """`degree` is how many edges end at each source in the whole graph."""
        return self.first.prepare(edges)

    def activate(self, x: Tensor) -> Tensor:
        return dropout(functional.relu(x), DROPOUT, self.training)

    def embedded(self, x: Tensor) -> Tensor:
        return self.activate(self.embed(x))

    def hidden(self, x: Tensor, targets: int, prepared: Any) -> Tensor:
        return self.activate(self.first(x, _first(x, targets), prepared))

    def output(self, x: Tensor, targets: int, prepared: Any, embedded: Tensor | None) -> Tensor:
        return self.head(functional.relu(self.second(x, _first(x, targets), prepared)))

    def forward(self, x: Tensor, prepared: Any, part: tuple[Any, int, int] | None = None) -> Tensor:
        """For a sampled batch, `part` has the second layer's edges, and how many sources and targets those have."""
        logits = self.propagate(x, prepared, part)
        return logits + self.shortcut(_first(x, len(logits))) if self.shortcut else logits

    def propagate(self, x: Tensor, prepared: Any, part: tuple[Any, int, int] | None) -> Tensor:
        second, sources, targets = part or (prepared, len(x), len(x))
        x = self.embedded(x)
        return self.output(self.hidden(x, sources, prepared), targets, second, _first(x, sources))


def _first(x: Tensor, rows: int) -> Tensor:
    """The first rows. Slicing is skipped if that is all of them, since it costs the backward pass a copy."""
    return x if rows == len(x) else x[:rows]


class GcnNetwork(Network):
    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return layers.Gcn(width, width), layers.Gcn(width, width)

    def prepare_part(self, edges: Edges, degree: np.ndarray | None) -> Any:
        return layers.Gcn.prepare(edges, None if degree is None else degree + 1)


class GatNetwork(Network):
    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return layers.Gat(width, width // 8, heads=8), layers.Gat(width, width // 8, heads=8)


class HgtNetwork(Network):
    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return layers.Hgt(width, relations), layers.Hgt(width, relations)


class RgtNetwork(Network):
    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return layers.Rgt(width, relations, DROPOUT), layers.Rgt(width, relations, DROPOUT)


class ShgnNetwork(Network):
    reads_embedded = True

    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return layers.SimpleHgn(width, relations), layers.SimpleHgn(width, relations)

    def hidden(self, x: Tensor, targets: int, prepared: Any) -> Tensor:
        return dropout(self.first(x, _first(x, targets), prepared)[0], DROPOUT, self.training)

    def output(self, x: Tensor, targets: int, prepared: Any, embedded: Tensor | None) -> Tensor:
        assert embedded is not None
        with torch.no_grad():  # the first layer's attention, over this layer's edges
            earlier = self.first(embedded, embedded[:targets], prepared)[1]
        return self.head(functional.normalize(self.second(x, _first(x, targets), prepared, earlier)[0]))

    def propagate(self, x: Tensor, prepared: Any, part: tuple[Any, int, int] | None) -> Tensor:
        if part:
            return super().propagate(x, prepared, part)
        x = self.embedded(x)
        x, attention = self.first(x, x, prepared)
        x = dropout(x, DROPOUT, self.training)
        return self.head(functional.normalize(self.second(x, x, prepared, attention)[0]))


class _ByKind(nn.Module):
    """BotRGCN's input: numbers, flags and text each pass through a map of their own before they are mixed."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.numeric = [at for at, name in enumerate(PROPERTIES) if name in NUMERIC]
        self.flags = [at for at, name in enumerate(PROPERTIES) if name not in NUMERIC]
        text = features - len(PROPERTIES)
        share = width // 8 if text else width // 2
        self.from_numeric = nn.Linear(len(self.numeric), share)
        self.from_flags = nn.Linear(len(self.flags), share)
        self.from_text = nn.Linear(text, width - 2 * share) if text else None
        self.mix = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.from_numeric(x[:, self.numeric]), self.from_flags(x[:, self.flags])]
        if self.from_text:
            parts.append(self.from_text(x[:, len(PROPERTIES) :]))
        return self.mix(functional.relu_(torch.cat(parts, dim=1)))


class BotRgcnNetwork(Network):
    """Feng et al., 2021."""

    def input_map(self, features: int, width: int) -> nn.Module:
        return _ByKind(features, width)

    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return layers.Rgcn(width, width, relations), layers.Rgcn(width, width, relations)


class PmiGcnNetwork(BotRgcnNetwork):
    """Our variant of BotRGCN: each relation in both directions, and means weighted by log(1 + count or PMI)."""

    def graph_layers(self, width: int, relations: int) -> tuple[Any, Any]:
        return super().graph_layers(width, 2 * relations)

    def directed(self, edges: Edges) -> Edges:
        return replace(
            edges,
            source=np.concatenate([edges.source, edges.target]),
            target=np.concatenate([edges.target, edges.source]),
            type=np.concatenate([edges.type, edges.type + edges.relations]),
            weight=np.tile(edges.weight, 2),
            relations=2 * edges.relations,
        )

    def prepare_part(self, edges: Edges, degree: np.ndarray | None) -> Any:
        return layers.Rgcn.prepare(edges, weighted=True)


NETWORKS: dict[str, type[Network]] = {
    "gcn": GcnNetwork,
    "gat": GatNetwork,
    "hgt": HgtNetwork,
    "shgn": ShgnNetwork,
    "botrgcn": BotRgcnNetwork,
    "rgt": RgtNetwork,
    "pmigcn": PmiGcnNetwork,
}
