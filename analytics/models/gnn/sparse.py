"""Sparse products over a fixed set of edges. To save memory, no tensor here has the shape edges x features."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

warnings.filterwarnings("ignore", message="Sparse (CSR tensor support is in beta|invariant checks are implicitly)")


@dataclass(frozen=True)
class Edges:
    """Typed edges from one set of nodes to another. For a whole graph, both are all its nodes."""

    source: np.ndarray
    target: np.ndarray
    type: np.ndarray
    weight: np.ndarray
    sources: int
    targets: int
    relations: int
    device: torch.device

    def where(self, kept: np.ndarray) -> "Edges":
        source, target, kind, weight = (array[kept] for array in (self.source, self.target, self.type, self.weight))
        return replace(self, source=source, target=target, type=kind, weight=weight)

    def with_self_loops(self) -> "Edges":
        """One loop on each target, which must be the first nodes among the sources. Types and weights are dropped."""
        other, loops = self.where(self.source != self.target), np.arange(self.targets)
        source, target = np.concatenate([other.source, loops]), np.concatenate([other.target, loops])
        return replace(self, source=source, target=target, type=0 * source, weight=np.ones(len(source)), relations=1)


class _Rows(NamedTuple):
    """The pattern of a CSR matrix."""

    starts: Tensor
    columns: Tensor

    def times(self, values: Tensor, x: Tensor) -> Tensor:
        # On a CPU this kernel is five to nine times faster than torch's CSR product. The inputs are detached, so that
        # it saves nothing for a backward pass of its own.
        return functional.embedding_bag(
            self.columns,
            x.detach().contiguous(),
            self.starts,
            mode="sum",
            per_sample_weights=values.detach().contiguous(),
            include_last_offset=True,
        )


class _Lookup:
    """`values[places]` for fixed places. They are held as rows, since torch runs a gather's rows in parallel."""

    ROWS = 64

    def __init__(self, places: Tensor) -> None:
        self._count = len(places)
        self._rows = functional.pad(places.long(), (0, -self._count % self.ROWS)).view(self.ROWS, -1)

    def __call__(self, values: Tensor) -> Tensor:
        return values.expand(self.ROWS, -1).gather(1, self._rows).flatten()[: self._count]


class Block:
    """`edges` as a targets-by-sources matrix and its transpose, both built once.

    A vector of values for the edges is in the order of `source`, `target` and `type`, which are sorted by target.
    """

    def __init__(self, edges: Edges, weight: np.ndarray | None = None) -> None:
        self.shape, self._device = (edges.targets, edges.sources), edges.device
        keys = edges.target * edges.sources + edges.source
        order = np.argsort(keys, kind="stable")
        self._edges, keys = edges.where(order), keys[order]
        # Edges between the same two nodes share an entry of the matrix.
        first = np.diff(keys, prepend=-1) > 0
        self._entry = None if first.all() else self._tensor(np.cumsum(first) - 1)
        rows, columns = np.divmod(keys[first], edges.sources)
        self._matrix = self._pattern(rows, columns, edges.targets)
        if weight is not None:
            self._weight = self._by_entry(self._tensor(weight[order], np.float32))

    # Only a backward pass needs the transpose.

    @cached_property
    def _transposed(self) -> _Lookup:
        return _Lookup(torch.argsort(self._matrix.columns, stable=True))

    @cached_property
    def _transpose(self) -> _Rows:
        ends = (self._matrix.columns, torch.repeat_interleave(self._matrix.starts.diff()))
        rows, columns = (self._transposed(end).cpu().numpy() for end in ends)
        return self._pattern(rows, columns, self.shape[1])

    @cached_property
    def _transposed_weight(self) -> Tensor:
        return self._transposed(self._weight)

    def _tensor(self, array: np.ndarray, dtype: type = np.int32) -> Tensor:
        return torch.from_numpy(array.astype(dtype)).to(self._device)

    def _pattern(self, rows: np.ndarray, columns: np.ndarray, height: int) -> _Rows:
        return _Rows(self._tensor(np.searchsorted(rows, np.arange(height + 1))), self._tensor(columns))

    @cached_property
    def source(self) -> Tensor:
        return self._tensor(self._edges.source)

    @cached_property
    def target(self) -> Tensor:
        return self._tensor(self._edges.target)

    @cached_property
    def type(self) -> Tensor:
        return self._tensor(self._edges.type)

    @cached_property
    def _at_sources(self) -> _Lookup:
        return _Lookup(self._matrix.columns)

    @cached_property
    def _at_targets(self) -> _Lookup:
        return _Lookup(torch.repeat_interleave(self._matrix.starts.diff()))

    @cached_property
    def _at_edges_targets(self) -> _Lookup:
        return _Lookup(self.target)

    @cached_property
    def _edge_starts(self) -> Tensor:
        return self._tensor(np.searchsorted(self._edges.target, np.arange(self.shape[0] + 1)))

    def _by_entry(self, values: Tensor) -> Tensor:
        if self._entry is None:
            return values
        return values.new_zeros(len(self._matrix.columns)).index_add(0, self._entry, values)

    def _over_targets(self, values: Tensor, reduction: str) -> Tensor:
        """For each edge, the sum or the maximum of `values` over the edges that share its target."""
        return self._at_edges_targets(torch.segment_reduce(values, reduction, offsets=self._edge_starts, unsafe=True))

    def _entry_dots(self, at_targets: Tensor, at_sources: Tensor) -> Tensor:
        zeros = at_targets.new_zeros(len(self._matrix.columns))
        if not len(zeros):
            return zeros
        pattern = torch.sparse_csr_tensor(*self._matrix, zeros, self.shape, check_invariants=False)
        return torch.sparse.sampled_addmm(pattern, at_targets.contiguous(), at_sources.contiguous().T, beta=0).values()

    def sum(self, x: Tensor, weight: Tensor | None = None) -> Tensor:
        """For each target, the sum of its sources' rows of `x`, times `weight` or else the block's fixed weights."""
        return _FixedSum.apply(x, self) if weight is None else _WeightedSum.apply(x, self._by_entry(weight), self)

    def dots(self, at_targets: Tensor, at_sources: Tensor) -> Tensor:
        """For each edge, the dot product of its target's row and its source's."""
        values = _Dots.apply(at_targets, at_sources, self)
        return values if self._entry is None else values.index_select(0, self._entry)

    def softmax(self, scores: Tensor) -> Tensor:
        """Softmax over the edges of each target."""
        return _Softmax.apply(scores, self) if len(scores) else scores

    def attend(self, x: Tensor, at_sources: Tensor, at_targets: Tensor, slope: float) -> Tensor:
        """For each target and head, the mean of its sources' `x` by softmax(LeakyReLU(at_sources + at_targets)).

        `x` is sources x heads x width, and the other two are nodes x heads. An edge counts as often as its fixed
        weight says, and every target must have one.
        """
        # LeakyReLU keeps order, so a target's greatest score is that of its greatest source.
        greatest = functional.embedding_bag(
            self._matrix.columns, at_sources.detach(), self._matrix.starts, mode="max", include_last_offset=True
        )
        greatest = functional.leaky_relu(greatest + at_targets.detach(), slope)
        heads = zip(x.unbind(1), *(each.T.contiguous() for each in (at_sources, at_targets, greatest)), strict=True)
        return torch.cat([_Attention.apply(*head, slope, self) for head in heads], dim=1)


class _FixedSum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, block: Block) -> Tensor:
        context.block = block
        return block._matrix.times(block._weight, x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.block._transpose.times(context.block._transposed_weight, gradient), None


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, block: Block) -> Tensor:
        context.block = block
        context.save_for_backward(x, weight)
        return block._matrix.times(weight, x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (x, weight), block, gradient = context.saved_tensors, context.block, gradient.contiguous()
        return block._transpose.times(block._transposed(weight), gradient), block._entry_dots(gradient, x), None


class _Dots(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, at_targets: Tensor, at_sources: Tensor, block: Block) -> Tensor:
        context.block = block
        context.save_for_backward(at_targets, at_sources)
        return block._entry_dots(at_targets, at_sources).clone()  # not a view of a sparse tensor

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (at_targets, at_sources), block = context.saved_tensors, context.block
        transposed = block._transposed(gradient)
        return block._matrix.times(gradient, at_sources), block._transpose.times(transposed, at_targets), None


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, scores: Tensor, block: Block) -> Tensor:
        shares = (scores - block._over_targets(scores, "max")).exp_()
        shares /= block._over_targets(shares, "sum")
        context.block = block
        context.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (shares,) = context.saved_tensors
        product = gradient * shares
        return product.addcmul_(shares, context.block._over_targets(product, "sum"), value=-1), None


class _Attention(torch.autograd.Function):
    """One head of `Block.attend`. Every sum over edges, the softmax's and the gradients' too, is a sparse product."""

    @staticmethod
    def forward(
        context: Any, x: Tensor, at_sources: Tensor, at_targets: Tensor, greatest: Tensor, slope: float, block: Block
    ) -> Tensor:
        scores = functional.leaky_relu_(block._at_sources(at_sources).add_(block._at_targets(at_targets)), slope)
        weight = block._at_targets(-greatest).add_(scores).exp_().mul_(block._weight)
        x = functional.pad(x, (0, 1), value=1)  # the product then holds the softmax's divisor
        sums = block._matrix.times(weight, x)
        means = sums[:, :-1] / sums[:, -1:]
        context.block, context.slope = block, slope
        context.save_for_backward(x, weight.copysign_(scores), means, sums[:, -1:])  # the sign gives LeakyReLU's slope
        return means

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x, signed, means, divisors), block = context.saved_tensors, context.block
        # The gradient of an edge's score is its weight, times LeakyReLU's slope there, times pull[target] . x[source].
        pull = torch.cat([gradient, -(gradient * means).sum(1, keepdim=True)], dim=1) / divisors
        transposed = block._transposed(signed)
        of_x = block._transpose.times(transposed.abs(), pull[:, :-1])
        of_sources = x * block._transpose.times(functional.leaky_relu_(transposed, -context.slope), pull)
        of_targets = pull * block._matrix.times(functional.leaky_relu(signed, -context.slope), x)
        return of_x, of_sources.sum(1), of_targets.sum(1), None, None, None
