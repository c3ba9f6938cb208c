"""The six networks made of PyG's own layers, as their papers write them. They are the reference for our fast networks.

Each has the same parameter names as the fast network, so one's `state_dict` loads into the other.
"""

import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv, MessagePassing, RGCNConv, TransformerConv, conv
from torch_geometric.utils import softmax

from analytics.models.gnn import layers, networks


def prepare(edges):
    index = torch.stack([torch.from_numpy(edges.source), torch.from_numpy(edges.target)]).to(edges.device)
    kind = torch.from_numpy(edges.type).to(edges.device)
    return index, kind, [index[:, kind == number] for number in range(edges.relations)]


class Gcn(GCNConv):
    def forward(self, x_source, x_target, graph):
        return super().forward(x_source, graph[0])[: len(x_target)]


class Gat(GATConv):
    def forward(self, x_source, x_target, graph):
        return super().forward((x_source, x_target), graph[0])


class Rgcn(RGCNConv):
    def forward(self, x_source, x_target, graph):
        return super().forward((x_source, x_target), graph[0], graph[1])


class Hgt(conv.HGTConv):
    def __init__(self, width, relations):
        super().__init__(width, width, (["user"], [("user", f"r{number}", "user") for number in range(relations)]))

    def forward(self, x_source, x_target, graph):
        return super().forward({"user": x_source}, dict(zip(self.edge_types, graph[2], strict=True)))["user"][
            : len(x_target)
        ]


class SimpleHgn(MessagePassing):
    def __init__(self, width, relations):
        super().__init__(aggr="add")
        fast = layers.SimpleHgn(width, relations)
        self.beta = fast.beta
        for name, module in fast.named_children():
            self.add_module(name, module)

    def forward(self, x_source, x_target, graph, earlier=None):
        size = (len(x_source), len(x_target))
        found = self.propagate(graph[0], x=(x_source, x_target), kind=graph[1], earlier=earlier, size=size)
        return functional.elu(found + self.residual(x_target)), self.alpha.detach()

    def message(self, x_i, x_j, kind, earlier, index, size_i):
        values = self.map(x_j)
        joined = torch.cat([self.map(x_i), values, self.relation_map(self.relation(kind))], dim=1)
        self.alpha = softmax(functional.leaky_relu(self.attention(joined), 0.2), index, num_nodes=size_i)
        if earlier is not None:
            self.alpha = (1 - self.beta) * self.alpha + self.beta * earlier
        return values * self.alpha


class Rgt(layers.Rgt):
    def __init__(self, width, relations, rate):
        super().__init__(width, relations, rate)
        self.transformers = nn.ModuleList(
            TransformerConv(width, width, 4, concat=False, dropout=rate) for _ in range(relations)
        )

    def forward(self, x_source, x_target, graph):
        views = []
        for transformer, index in zip(self.transformers, graph[2], strict=True):
            found = transformer((x_source, x_target), index)
            gate = self.gate(torch.cat([found, x_target], dim=1)).sigmoid()
            views.append(found.tanh() * gate + x_target * (1 - gate))
        views = torch.stack(views, dim=1)
        return sum((head(views).mean(0).softmax(0) * views).sum(1) for head in self.semantic) / len(self.semantic)


LAYERS = {
    "gcn": lambda width, relations: Gcn(width, width),
    "gat": lambda width, relations: Gat(width, width // 8, heads=8),
    "hgt": Hgt,
    "shgn": SimpleHgn,
    "botrgcn": lambda width, relations: Rgcn(width, width, relations),
    "rgt": lambda width, relations: Rgt(width, relations, networks.DROPOUT),
}


def network(name, *arguments):
    """The network `name`, with plain layers in place of the fast ones and all else the same."""

    class Plain(networks.NETWORKS[name]):
        def graph_layers(self, width, relations):
            return LAYERS[name](width, relations), LAYERS[name](width, relations)

        def prepare(self, edges):
            return prepare(edges)

    return Plain(*arguments)
