"""Solve (G + diag(l2)) x = b on a changing active set: the inner step of the solvers."""

from collections.abc import Callable

import numpy as np

from ..fits import Array, Indices
from .gram import Gram, SparseGram, WideGram

# Makes singular systems solvable. Steps are taken from the true gradient, so it does not bias the solution.
DAMPING = 1e-12
BLOCK_SIZE = 48
Solver = Callable[[Array], Array]


class UpdatedInverse:
    """The inverse of G on `members`, factorised as RᵀR so that an update costs k² instead of k³.

    Updating the factor R loses half as many digits as updating the inverse itself would.
    """

    def __init__(self, gram: Gram, damping: float = DAMPING) -> None:
        self.gram, self.damping = gram, damping
        self._buffer = np.zeros((BLOCK_SIZE, BLOCK_SIZE))
        self._ordering: tuple[Indices, bytes, Indices, Indices] | None = None
        self.clear()

    def clear(self) -> None:
        self.members: Indices = np.empty(0, dtype=np.intp)
        self._factor = self._buffer[:0, :0]  # a column per member; removals leave redundant rows

    def solve(self, b: Array) -> Array:
        """Solve for a vector, or rows of them, in the order of `members`."""
        return (b @ self._factor.T) @ self._factor

    def add(self, features: Indices, min_residual_variance: float = -np.inf) -> bool:
        """Append `features`. Return False, adding nothing, for one with less than `min_residual_variance`."""
        if len(self._factor) > 1.5 * len(self.members) + BLOCK_SIZE:
            self.rebuild()
        (height, k), m = self._factor.shape, len(features)
        members = np.concatenate([self.members, features])
        products = self.gram.get_block(members, features)
        explained = self._factor @ products[:k]
        schur_complement = products[k:] - explained.T @ explained
        if m == 1 and schur_complement[0, 0] < min_residual_variance:
            return False
        corner = _compute_inverse_factor(schur_complement, self.damping)
        if height + m > len(self._buffer):
            capacity = 2 * (height + m)
            self._buffer = np.zeros((capacity, capacity))
            self._buffer[:height, :k] = self._factor
        self._buffer[:height, k : k + m] = 0
        self._buffer[height : height + m, :k] = -(corner @ explained.T) @ self._factor
        self._buffer[height : height + m, k : k + m] = corner
        self.members, self._factor = members, self._buffer[: height + m, : k + m]
        return True

    def remove(self, positions: Indices) -> None:
        """Remove the members at `positions`, and move the last members into those positions."""
        root, k = self._factor, len(self.members) - len(positions)
        removed_columns = root[:, positions]
        basis = (
            removed_columns / np.linalg.norm(removed_columns)
            if len(positions) == 1
            else np.linalg.qr(removed_columns).Q
        )
        root -= np.dot(basis, basis.T @ root)
        is_retained = np.ones(len(self.members), dtype=bool)
        is_retained[positions] = False
        vacated, relocated = positions[positions < k], k + np.flatnonzero(is_retained[k:])
        members = self.members.copy()
        root[:, vacated], members[vacated] = root[:, relocated], members[relocated]
        self.members, self._factor = members[:k], root[:, :k]

    def extend(self, features: Indices) -> None:
        for start in range(0, len(features), BLOCK_SIZE):
            self.add(features[start : start + BLOCK_SIZE])

    def rebuild(self) -> None:
        """Refactorise, to discard redundant rows and accumulated rounding error."""
        members = self.members
        self.clear()
        self.extend(members)

    def create_solver(self, features: Indices) -> Solver:
        """Set the members to `features`, which are ascending, and return a solver in that order."""
        if (
            not self._ordering
            or self._ordering[0] is not self.members
            or self._ordering[1] != features.tobytes()
        ):
            self._set_members(features)
            positions = features.searchsorted(self.members)
            self._ordering = self.members, features.tobytes(), positions, positions.argsort()
        _, _, positions, inverse_order = self._ordering
        return lambda b: self.solve(b[positions])[inverse_order]

    def _set_members(self, features: Indices) -> None:
        positions = features.searchsorted(self.members)
        is_retained = features.take(positions, mode="clip") == self.members
        if not is_retained.all():
            self.remove(np.flatnonzero(~is_retained))
        is_new = np.ones(len(features), dtype=bool)
        is_new[positions[is_retained]] = False
        self.extend(features[is_new])


def _compute_inverse_factor(matrix: Array, damping: float) -> Array:
    """Return R with RᵀR = (matrix + damping·I)⁻¹. Rounding can make `matrix` slightly indefinite."""
    if len(matrix) == 1:
        return np.asarray(1 / np.sqrt(np.maximum(matrix, 0) + damping))
    try:
        return np.asarray(np.linalg.inv(np.linalg.cholesky(matrix + damping * np.eye(len(matrix)))))
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(matrix)
        return np.asarray((vectors / np.sqrt(np.maximum(values, 0) + damping)).T)


def solve_system(gram: Gram, features: Indices, l2: Array, b: Array) -> Array:
    """Solve (G + diag(`l2`)) x = `b` on `features` without updates, because `l2` changes with λ."""
    k, diagonal = len(features), l2 + DAMPING
    if isinstance(gram, SparseGram) and k > 200 and l2.min() > 1e-6:
        return solve_conjugate_gradients(
            gram.select_features(features).multiply, diagonal, b, lambda r: r / (1 + diagonal), 4
        )
    if isinstance(gram, WideGram) and k > 1.2 * gram.columns.shape[1] and l2.min() > 1e-8:
        # Woodbury's identity replaces the k × k system with an n × n one.
        root = np.sqrt(diagonal)
        A = gram.columns[features] / root[:, None]
        n = A.shape[1]
        kernel = A.T @ A
        kernel.flat[:: n + 1] += n
        return np.asarray((b / root - A @ np.linalg.solve(kernel, (b / root) @ A)) / root)
    H = gram.get_block(features, features)
    H.flat[:: k + 1] += diagonal
    if k > 6 * BLOCK_SIZE and l2.min() > 1e-8:  # positive definite, and large enough for Cholesky to pay
        return _solve_cholesky(np.asarray(np.linalg.cholesky(H), np.float64), b)
    return np.asarray(np.linalg.solve(H, b), dtype=np.float64)


def _solve_cholesky(L: Array, b: Array) -> Array:
    """Solve LLᵀx = b a block at a time, as NumPy has no triangular solver."""
    x = b.copy()
    parts = [slice(start, start + BLOCK_SIZE) for start in range(0, len(b), BLOCK_SIZE)]
    for part in parts:
        x[part] = np.linalg.solve(L[part, part], x[part] - L[part, : part.start] @ x[: part.start])
    for part in reversed(parts):
        x[part] = np.linalg.solve(L[part, part].T, x[part])
        x[: part.start] -= x[part] @ L[part, : part.start]
    return x


def solve_conjugate_gradients(
    multiply: Solver, diagonal: Array, b: Array, precondition: Solver, digits: int
) -> Array:
    """Solve (G + diag(`diagonal`)) x = `b` to `digits` digits by preconditioned conjugate gradients."""
    x, residual, direction = np.zeros_like(b), b.copy(), np.zeros_like(b)
    previous, tolerance = np.inf, 0.01**digits * (b @ precondition(b))
    for _ in range(2 * len(b)):
        scaled = precondition(residual)
        size = float(residual @ scaled)
        if size <= tolerance:
            break
        direction = scaled + size / previous * direction
        image = multiply(direction) + diagonal * direction
        length = size / (direction @ image)
        x += length * direction
        residual -= length * image
        previous = size
    return x
