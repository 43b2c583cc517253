"""The inverse that ridge regression needs, in the memory of one matrix."""

import numpy as np
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_array

from course_utils.pipeline.batches import in_threads
from course_utils.pipeline.kernels import product

BLOCK = 256


def ridge_inverse(matrix: csr_array, penalty: float) -> np.ndarray:
    """The inverse of `matrix.T @ matrix + penalty * I`, in single precision."""
    by_column, size = matrix.T.tocsr(), matrix.shape[1]
    gram = np.empty((size, size), np.float32)

    def fill(start: int) -> None:
        gram[start : start + BLOCK] = product(by_column[start : start + BLOCK], matrix)

    in_threads(fill, range(0, size, BLOCK), "Counting pairs")
    gram.flat[:: size + 1] += penalty
    # LAPACK works in place on columns, and the transpose of a symmetric matrix is the same one.
    factor, failed = spotrf(gram.T, overwrite_a=True, clean=False)
    if failed:
        raise ValueError(f"a penalty of {penalty:g} is too small for these data: raise it")
    inverse = spotri(factor, overwrite_c=True)[0].T
    for start in range(0, size, BLOCK):  # Only the lower triangle was written.
        rows = slice(start, start + BLOCK)
        inverse[rows, rows] = np.tril(inverse[rows, rows]) + np.tril(inverse[rows, rows], -1).T
        inverse[:start, rows] = inverse[rows, :start].T
    return inverse
