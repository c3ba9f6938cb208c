"""Graph layers that apply their linear maps per node and pass messages by sparse products.

Each has `prepare(edges)`, which builds its matrices once, and `forward(x_source, x_target, prepared)`. A layer that PyG
also has inherits PyG's parameters, and the tests compare its outputs and gradients with PyG's.
"""

from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv, HGTConv, RGCNConv, TransformerConv

from analytics.models.gnn.dense import dropout
from analytics.models.gnn.sparse import Block, Edges


class Gcn(GCNConv):
    """Kipf and Welling, 2017: x_i' = sum over j and i itself of W x_j / sqrt(d_i d_j). Relations are not told apart."""

    @staticmethod
    def prepare(edges: Edges, degree: np.ndarray | None = None) -> Block:
        """For a subgraph, `degree` is each source's in-degree in the whole graph, counting its self-loop."""
        edges = edges.with_self_loops()
        degree = np.bincount(edges.target, minlength=edges.sources).clip(1) if degree is None else degree
        # Sampled edges are scaled up to make up for the edges that were left out.
        present = np.bincount(edges.target, minlength=edges.targets)
        stands_for = ((degree[: edges.targets] - 1) / np.maximum(present - 1, 1))[edges.target]
        scale = np.where(edges.source == edges.target, 1, stands_for)
        return Block(edges, scale / np.sqrt(degree[edges.source].astype(np.float64) * degree[edges.target]))

    def forward(self, x_source: Tensor, x_target: Tensor, block: Block) -> Tensor:
        return functional.linear(block.sum(x_source), self.lin.weight, self.bias)


class Rgcn(RGCNConv):
    """Schlichtkrull et al., 2018: x_i' = W_0 x_i + sum over relations r of W_r mean(x_j for j -> i in r).

    One sparse product gives all the means, so memory is targets x relations x width.
    """

    @staticmethod
    def prepare(edges: Edges, weighted: bool = False) -> Block:
        slot = edges.target * edges.relations + edges.type
        weight = np.log1p(np.maximum(edges.weight, 1e-3)) if weighted else np.ones(len(slot))
        slots = replace(edges, target=slot, targets=edges.targets * edges.relations)
        return Block(slots, weight / np.bincount(slot, weight)[slot])

    def forward(self, x_source: Tensor, x_target: Tensor, block: Block) -> Tensor:
        means = block.sum(x_source).view(len(x_target), -1)
        return torch.addmm(self.bias, x_target, self.root).addmm_(means, self.weight.flatten(0, 1))


class Gat(GATConv):
    """Veličković et al., 2018: each head weighs W x_j by softmax over j of LeakyReLU(a . W x_i + b . W x_j).

    Memory is one number for each edge and head. Relations are not told apart.
    """

    @staticmethod
    def prepare(edges: Edges) -> Block:
        edges = edges.with_self_loops()
        return Block(edges, edges.weight)

    def forward(self, x_source: Tensor, x_target: Tensor, block: Block) -> Tensor:
        weights = self.lin.weight.view(self.heads, self.out_channels, -1)
        of_source = x_source @ torch.einsum("hc,hcd->dh", self.att_src[0], weights)
        of_target = x_target @ torch.einsum("hc,hcd->dh", self.att_dst[0], weights)
        values = self.lin(x_source).view(-1, self.heads, self.out_channels)
        return block.attend(values, of_source, of_target, self.negative_slope) + self.bias


class Hgt(HGTConv):
    """Hu et al., 2020, for one type of node and one head. Keys and values pass through a map for each relation, and one
    softmax runs over all of a target's edges. Memory is sources x relations x width.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__(width, width, (["user"], [("user", f"r{number}", "user") for number in range(relations)]))

    @staticmethod
    def prepare(edges: Edges) -> Block:
        # Relation by relation, so that each one's keys stay together in the cache.
        return Block(
            replace(edges, source=edges.type * edges.sources + edges.source, sources=edges.relations * edges.sources)
        )

    def forward(self, x_source: Tensor, x_target: Tensor, block: Block) -> Tensor:
        maps = self.kqv_lin.lins["user"]
        keys, queries, values = map(
            functional.linear, (x_source, x_target, x_source), maps.weight.chunk(3), maps.bias.chunk(3)
        )
        priors = torch.stack([self.p_rel["__".join(kind)] for kind in self.edge_types]) / sqrt(self.out_channels)
        keys = torch.cat([keys @ weight for weight in self.k_rel.weight * priors])
        values = torch.cat([values @ weight for weight in self.v_rel.weight])
        found = block.sum(values, block.softmax(block.dots(queries, keys)))
        return torch.lerp(x_target, self.out_lin.lins["user"](functional.gelu(found)), self.skip["user"].sigmoid())


class SimpleHgn(nn.Module):
    """Lv et al., 2021: attention that also sees the relation, mixed with the previous layer's, and a residual.

    alpha_ij = softmax over j of LeakyReLU(a . [W x_i, W x_j, W_r e_r]). The dot product splits into a number for each
    node and relation, so nothing is mapped per edge.
    """

    def __init__(self, width: int, relations: int, beta: float = 0.05, relation_width: int = 100) -> None:
        super().__init__()
        self.beta = beta
        self.map = nn.Linear(width, width, bias=False)
        self.residual = nn.Linear(width, width, bias=False)
        self.relation = nn.Embedding(relations, relation_width)
        self.relation_map = nn.Linear(relation_width, width, bias=False)
        self.attention = nn.Linear(3 * width, 1, bias=False)

    prepare = Block

    def forward(
        self, x_source: Tensor, x_target: Tensor, block: Block, earlier: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Also returns the attention, which the next layer over the same block takes as `earlier`."""
        for_target, for_source, for_relation = self.attention.weight.view(3, -1)
        values = self.map(x_source)
        scores = (values @ for_source).index_select(0, block.source)
        scores += (x_target @ (for_target @ self.map.weight)).index_select(0, block.target)
        scores += (self.relation_map(self.relation.weight) @ for_relation).index_select(0, block.type)
        attention = block.softmax(functional.leaky_relu_(scores, 0.2))
        if earlier is not None:
            attention = torch.lerp(attention, earlier, self.beta)
        return functional.elu(block.sum(values, attention) + self.residual(x_target)), attention.detach()


class Transformer(TransformerConv):
    """Shi et al., 2021, with the heads averaged: x_i' = W_0 x_i + sum over j of softmax(q_i . k_j / sqrt(d)) v_j."""

    def __init__(self, width: int, heads: int, rate: float) -> None:
        super().__init__(width, width, heads, concat=False, dropout=rate)

    prepare = Block

    def forward(self, x_source: Tensor, x_target: Tensor, block: Block) -> Tensor:
        out = self.lin_skip(x_target)
        of_query, of_value = self.lin_query, self.lin_value
        parts = (of_query.weight, of_query.bias, self.lin_key.weight, of_value.weight, of_value.bias)
        for query, query_bias, key, value, value_bias in zip(*(part.chunk(self.heads) for part in parts), strict=True):
            # q . (K x + b) = (K'q) . x + q . b, and the softmax ignores the last term. So no keys are computed.
            key = key / sqrt(self.out_channels)
            scores = block.dots(torch.addmm(query_bias @ key, x_target, query.T @ key), x_source)
            values = functional.linear(x_source, value / self.heads, value_bias / self.heads)
            out = out + block.sum(values, dropout(block.softmax(scores), self.dropout, self.training))
        return out


class Rgt(nn.Module):
    """Feng et al., 2022: a gated graph transformer for each relation, then attention over the relations.

    The weight of a relation is one number for all targets, from the mean of their scores.
    """

    def __init__(self, width: int, relations: int, rate: float, heads: int = 4, semantic_heads: int = 4) -> None:
        super().__init__()
        self.transformers = nn.ModuleList(Transformer(width, heads, rate) for _ in range(relations))
        self.gate = nn.Linear(2 * width, width)
        self.semantic: Any = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))
            for _ in range(semantic_heads)
        )

    @staticmethod
    def prepare(edges: Edges) -> list[Block]:
        return [Block(edges.where(edges.type == number)) for number in range(edges.relations)]

    def forward(self, x_source: Tensor, x_target: Tensor, blocks: list[Block]) -> Tensor:
        of_found, of_self = self.gate.weight.chunk(2, dim=1)
        own_share = functional.linear(x_target, of_self, self.gate.bias)
        views = []
        for transformer, block in zip(self.transformers, blocks, strict=True):
            found = transformer(x_source, x_target, block)
            views.append(torch.lerp(x_target, found.tanh(), torch.addmm(own_share, found, of_found.T).sigmoid_()))
        # The last map is linear, so it can follow the mean.
        scores = [[score(hidden(view).tanh_().mean(0)) for view in views] for hidden, _, score in self.semantic]
        weights = torch.stack([torch.cat(row).softmax(0) for row in scores]).mean(0)
        return sum((view * weight for view, weight in zip(views[1:], weights[1:], strict=True)), views[0] * weights[0])
