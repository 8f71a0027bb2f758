"""The reduction of a proximity matrix to a few columns, which all matrix methods share.

Small problems go to LAPACK and large ones to subspace iteration. Either way each vector's largest
entry is positive, and columns that the matrix cannot supply are zero.
"""

import numpy as np
from scipy import sparse

from nrlflow.graph.dataset import Size
from nrlflow.proximity.products import Matrix, column_lengths, over_rows, times
from nrlflow.proximity.subspace import NEGLIGIBLE, Operator, block_width, iterate

NOISE = 1e-6  # a shorter row of unit-length columns is rounding error
SPARSE_SHARE = 0.01  # a dense matrix with fewer non-zeros, as of many small components, is made sparse


def eigenpairs(operator: Operator, size: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` algebraically largest eigenvalues of a symmetric operator, and their unit vectors."""
    if _is_small(size, count):
        values, vectors = _leading(operator(np.eye(size, dtype=np.float32)), count)
    else:
        values, vectors = iterate(operator, size, count)
    return _tidy(values, vectors, count)


def svd(matrix: Matrix, count: int, products: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest singular values and their left vectors.

    `products` limits the multiplications by matrix matrixᵀ, as a randomised SVD does.
    """
    if isinstance(matrix, np.ndarray) and np.count_nonzero(matrix) < SPARSE_SHARE * matrix.size:
        matrix = sparse.csr_array(matrix)
    transposed = matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide, tall = (transposed, matrix) if is_tall else (matrix, transposed)
    size = wide.shape[0]
    if _is_small(size, count):
        squares, vectors = _leading(_gram(tall), count)
    else:
        squares, vectors = iterate(lambda block: times(wide, times(tall, block)), size, count, 0, products)
    rank = np.count_nonzero(squares > NEGLIGIBLE * squares.max(initial=0))
    values, vectors = np.sqrt(squares[:rank]), vectors[:, :rank]
    return _tidy(values, times(matrix, vectors / values) if is_tall else vectors, count)


def left_factor(matrix: Matrix, count: int, products: int | None = None) -> np.ndarray:
    """U Σ^½."""
    values, vectors = svd(matrix, count, products)
    vectors *= np.sqrt(values)
    return vectors


def classifier_scale(vectors: np.ndarray) -> np.ndarray:
    """Multiply by one constant, so that the mean squared length of a row is 1.

    The entries of unit eigenvectors are so small that a classifier's usual penalty would flatten them.
    """
    total = np.linalg.norm(column_lengths(vectors))
    return vectors * np.float32(np.sqrt(len(vectors)) / total) if total else vectors


def working_memory(size: Size, count: int) -> float:
    """Bytes that reducing a sparse matrix of the graph's size takes."""
    width = block_width(count)
    return 6 * 4 * size.nodes * width + 60 * size.arcs + 40 * min(size.nodes, 4 * width) ** 2


def _is_small(size: int, count: int) -> bool:
    return size <= 4 * block_width(count)


def _gram(tall: Matrix) -> np.ndarray:
    """tallᵀ tall in float64, since squaring would halve the digits of float32."""

    def of_rows(rows: slice) -> np.ndarray:
        piece = tall[rows].astype(np.float64)
        product = piece.T @ piece
        return product if isinstance(product, np.ndarray) else product.toarray()

    return np.sum(over_rows(of_rows, tall.shape[0]), axis=0)


def _leading(symmetric: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(symmetric.astype(np.float64))
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _tidy(values: np.ndarray, vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    signs = np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1).astype(np.float32)
    tidy = np.zeros((len(vectors), count), np.float32)
    np.multiply(vectors, signs, out=tidy[:, : len(values)])
    # Scaling rows to length 1 would turn these into full-sized noise.
    tidy[np.einsum("ij,ij->i", tidy, tidy) < NOISE**2] = 0
    return np.pad(values, (0, count - len(values))).astype(np.float32), tidy
