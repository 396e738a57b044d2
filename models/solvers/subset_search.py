"""The least-RSS subset of each size, by branch and bound, vectorised over nodes.

A node is a subset in which some features are *free*: its descendants may still drop them. Branching takes
the free feature whose removal raises RSS most, and either drops it or fixes it in the subset.

A node stores a row per free feature of a matrix W, where WWᵀ is the inverse of the subset's G. Dropping
a feature projects the other rows orthogonally to its row. That loses half as many digits as updating the
inverse would, so a damped singular G needs no special case.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import UnavailableError
from ..fits import Array, Indices
from .linear_systems import DAMPING

TIE_TOLERANCE = 1e-11  # as a fraction of the total sum of squares
BATCH_SIZE = 512  # nodes; their arrays fit in the CPU cache
BEAM_WIDTH = 6  # nodes of each size
MAX_NODE_COUNT = 5_000_000


class _Nodes(NamedTuple):
    """Nodes at one depth, which have equally many free features. Each array has a row per node."""

    factors: Array  # W, of shape (n_nodes, n_free, n_features)
    free_bits: NDArray[np.int64]  # 1 << feature, of shape (n_nodes, n_free)
    masks: NDArray[np.int64]  # the subset, as a bit mask
    sizes: Indices
    rss: Array  # as a fraction of the total sum of squares

    def select(self, indices: Indices | slice) -> "_Nodes":
        return _Nodes._make(values[indices] for values in self)


class SubsetSearch:
    """The search on one normalised least-squares problem.

    Parameters
    ----------
    gram : ndarray of shape (n_features, n_features)
        The features' correlation matrix G, which may be singular.
    correlations : ndarray of shape (n_features,)
        Their correlations with the target.
    max_size : int
        The largest subset to find, at most n_features.

    Attributes
    ----------
    node_count : int
        The number of nodes evaluated so far.
    """

    def __init__(self, gram: Array, correlations: Array, max_size: int) -> None:
        count, (values, vectors) = len(gram), np.linalg.eigh(gram)
        factor = vectors / np.sqrt(np.maximum(values, 0) + DAMPING)
        self._target = correlations @ factor  # W times this is the least-squares weights
        bits, rss = 1 << np.arange(count, dtype=np.int64), 1 - self._target @ self._target
        self._root = _Nodes(factor[None], bits[None], bits.sum()[None], np.array([count]), np.array([rss]))
        # No node can improve on −∞, so sizes 0, `count` and those above `max_size` are never searched.
        self._best_rss, self._best_masks = np.full(count + 1, -np.inf), np.zeros(count + 1, np.int64)
        self._best_rss[1 : min(max_size + 1, count)], self._best_masks[count] = np.inf, bits.sum()
        self._max_size, self.node_count = max_size, 0

    def find_subsets(self) -> list[Indices]:
        """Return the ascending feature indices of the best subset of each size, from 0 to `max_size`."""
        nodes = self._root
        while nodes.free_bits.size:  # a beam search, whose subsets let the exact search prune from the start
            nodes = self._branch(nodes)
            order = np.lexsort((nodes.rss, nodes.sizes))
            ranks = np.arange(len(order)) - nodes.sizes[order].searchsorted(nodes.sizes[order])
            nodes = nodes.select(order[ranks < BEAM_WIDTH])
        stack = [self._root]
        while stack:
            nodes = stack.pop()
            if len(nodes.rss) > 1.5 * BATCH_SIZE:
                stack += [nodes.select(slice(BATCH_SIZE, None)), nodes.select(slice(BATCH_SIZE))]
            elif nodes.free_bits.size:
                stack.append(self._branch(nodes))
            if self.node_count > MAX_NODE_COUNT:
                raise UnavailableError(
                    f"The exact subset search exceeded {MAX_NODE_COUNT:,} nodes, because the rows are too "
                    "few or many subsets have nearly equal RSS. Use forward_stepwise, or fewer features."
                )
        bits = self._root.free_bits[0]
        return [np.flatnonzero(mask & bits) for mask in self._best_masks[: self._max_size + 1]]

    def _branch(self, nodes: _Nodes) -> _Nodes:
        """Record the best subsets that drop one feature, and return the children of the unpruned nodes."""
        node_count, free_count, width = nodes.factors.shape
        self.node_count += node_count
        inverse = nodes.factors @ nodes.factors.transpose(0, 2, 1)
        variances = np.einsum("nii->ni", inverse)
        weights = (nodes.factors.reshape(-1, width) @ self._target).reshape(node_count, free_count)
        costs = weights**2 / variances  # the rise in RSS from dropping each free feature
        self._record(nodes, costs)

        incumbents = self._best_rss[nodes.sizes[:, None] - np.arange(1, free_count + 1)]
        slack = incumbents - TIE_TOLERANCE - nodes.rss[:, None]
        is_open = np.sort(costs) < slack  # dropping t features costs at least the t-th smallest cost
        is_open[:, 0] = False  # just recorded
        unpruned = np.flatnonzero(is_open.any(axis=1))
        bounds = _compute_cost_bounds(inverse[unpruned], (weights / variances)[unpruned], costs[unpruned])
        is_open[unpruned] &= bounds < slack[unpruned]
        fixing = np.flatnonzero(is_open[:, :-1].any(axis=1))
        dropping = np.flatnonzero((is_open & (costs.max(axis=1)[:, None] < slack)).any(axis=1))

        parents = np.concatenate([fixing, dropping])
        pivots = costs.argmax(axis=1)[parents]
        others = np.arange(free_count - 1) + (np.arange(free_count - 1) >= pivots[:, None])
        rows = parents[:, None] * free_count + others
        children = _Nodes(
            nodes.factors.reshape(-1, width).take(rows, axis=0),
            nodes.free_bits.take(rows),
            nodes.masks[parents],
            nodes.sizes[parents],
            nodes.rss[parents],
        )
        dropped = slice(len(fixing), None)
        pivot = dropping, pivots[dropped]
        projections = np.take_along_axis(inverse[pivot], others[dropped], axis=1) / variances[pivot][:, None]
        children.factors[dropped] -= np.einsum("ni,nj->nij", projections, nodes.factors[pivot])
        children.masks[dropped] -= nodes.free_bits[pivot]
        children.sizes[dropped] -= 1
        children.rss[dropped] += costs[pivot]
        return children

    def _record(self, nodes: _Nodes, costs: Array) -> None:
        rss, sizes = nodes.rss + costs.min(axis=1), nodes.sizes - 1
        improving = np.flatnonzero(rss < self._best_rss[sizes] - TIE_TOLERANCE)
        for node in improving[np.argsort(rss[improving], kind="stable")]:
            if rss[node] < self._best_rss[sizes[node]]:
                self._best_rss[sizes[node]] = rss[node]
                self._best_masks[sizes[node]] = (
                    nodes.masks[node] - nodes.free_bits[node, costs[node].argmin()]
                )


def _compute_cost_bounds(inverse: Array, ratios: Array, costs: Array) -> Array:
    """Return a lower bound on the rise in RSS from dropping 1, 2, … free features of each node.

    With H = `inverse` and u = `ratios` = weights / diag(H), dropping a set S costs at least the sum over j
    in S of 2a·costs[j] − a²·Σ u[j]H[j, i]u[i], with i in S, for any a. Each inner sum is bounded by its
    largest terms, and the outer sum by its smallest (the Gilmore–Lawler bound).
    """
    terms = inverse * ratios[:, :, None] * -ratios[:, None, :]
    np.einsum("nii->ni", terms)[:] = -np.inf  # the diagonal is in every inner sum, so it sorts first
    terms.sort()
    terms[:, :, 0] = -costs
    triangle = np.tri(costs.shape[1])
    sums = triangle @ terms.transpose(0, 2, 1)  # by node, set size and feature
    totals = costs.sum(axis=1, keepdims=True) + 1e-300
    a = totals / np.maximum(-sums.sum(axis=2), totals / 4)  # optimal for a typical set
    sums += (2 / a)[:, :, None] * costs[:, None, :]
    sums.sort()
    return np.asarray(a**2 * np.einsum("ntj,tj->nt", sums, triangle))
