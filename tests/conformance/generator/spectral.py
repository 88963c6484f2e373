"""QR, eigenvalues, singular values and least squares."""

from typing import Literal

import numpy as np
from references import REFERENCES, Array
from table import COMPLEXES, INEXACT, Table, array, gy

PIVOT_BIAS = 64
SHAPES = ((3, 3), (4, 2), (2, 4))


def adjoint(x: Array) -> Array:
    return np.conj(np.swapaxes(x, -1, -2))


def phases(vectors: Array) -> Array:
    """What makes the pivot of each column real and positive. NumPy leaves that phase to LAPACK."""
    if vectors.size == 0:
        return np.ones((), vectors.dtype)
    scores = np.abs(vectors) / (PIVOT_BIAS + np.arange(vectors.shape[-2])[:, None])
    pivots = np.take_along_axis(vectors, scores.argmax(axis=-2, keepdims=True), axis=-2)
    return np.asarray(np.conj(pivots) / np.abs(pivots))


def eigh(a: Array, **options: Literal["L", "U"]) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(a, *options.values())
    return values, vectors * phases(vectors)


def svd(a: Array, **options: bool) -> tuple[Array, Array, Array]:
    """The columns that complete a basis are those of a complete QR."""
    if a.shape[-2] < a.shape[-1]:
        v, values, uh = svd(adjoint(a), **options)
        return adjoint(uh), values, adjoint(v)
    u, values, vh = np.linalg.svd(a, full_matrices=False)
    turn = phases(adjoint(vh))
    rest = np.linalg.qr(a, "complete")[0][..., a.shape[-1] :] if options.get("fullMatrices") else u[..., :0]
    return np.concatenate([u * turn, rest], axis=-1), values, adjoint(adjoint(vh) * turn)


def eig(a: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eig(a)
    dtype = np.result_type(values, np.complex64)
    return values.astype(dtype), (vectors * phases(vectors)).astype(dtype)


def truncated_lstsq(a: Array, b: Array, rcond: float) -> Array:
    """For a high cutoff, the normal equations lose nothing, while LAPACK's SVD is off by up to 60 epsilons."""
    squares, vectors = np.linalg.eigh(adjoint(a) @ a)
    kept = squares > rcond**2 * squares.max()
    return np.asarray(vectors[:, kept] / squares[kept] @ adjoint(a @ vectors[:, kept]) @ b)


def lstsq(a: Array, b: Array, rcond: float | None = None) -> Array:
    if rcond is not None and rcond > 0.5:
        return truncated_lstsq(a, b, rcond)
    signature = "(m,n),(m)->(n)" if b.ndim == 1 else "(m,n),(m,k)->(n,k)"
    return np.asarray(np.vectorize(lambda x, y: np.linalg.lstsq(x, y, rcond)[0], signature=signature)(a, b))


REFERENCES.update(
    # Adding zero drops the signs that LAPACK happens to give zeros.
    qr=lambda a, mode="reduced": [factor + 0 for factor in np.linalg.qr(a, mode)],
    eigh=eigh,
    eigvalsh=lambda a, **options: np.linalg.eigvalsh(a, *options.values()),
    svd=svd,
    svdvals=np.linalg.svdvals,
    eig=eig,
    eigvals=lambda a: eig(a)[0],
    lstsq=lstsq,
    pinv=np.linalg.pinv,
)


def orthonormal(t: Table, dtype: str, *shape: int) -> Array:
    return np.asarray(np.linalg.qr(t.sample("complex128" if dtype in COMPLEXES else "float64", *shape))[0])


def separated(t: Table, dtype: str, *shape: int) -> Array:
    """Its singular values are 1, 1.5, 2 and so on, so its vectors are well determined."""
    *batch, rows, columns = shape
    size = min(rows, columns)
    left, right = (orthonormal(t, dtype, *batch, length, size) for length in (rows, columns))
    return np.asarray(np.round(left * (1 + np.arange(size) / 2) @ adjoint(right), 3), dtype)


def graded(t: Table, dtype: str, *shape: int) -> Array:
    """Its eigenvalues are far apart, and so are those of either triangle."""
    return np.asarray(t.sample(dtype, *shape, low=-0.6, high=0.6) + np.diag(2 * np.arange(shape[-1]) - 3), dtype)


def add_qr(t: Table) -> None:
    t.begin("qr")
    for dtype in INEXACT:
        for shape in SHAPES:
            t.near(gy.qr(separated(t, dtype, *shape)), 16)
        t.near(gy.qr(separated(t, dtype, 2, 4, 2), mode="complete"), 16)
    t.near(gy.qr(separated(t, "float64", 2, 3), mode="complete"), 16)
    t.near(gy.qr(separated(t, "complex128", 2, 1, 3, 1), mode="reduced"))
    t.near(gy.qr(array([[1, 2], [3, 4]], "int32")))
    t.close(gy.qr(array([[2, 1], [0, -3], [0, 0]]), mode="complete"), edge=True)
    t.close(gy.qr(np.zeros((2, 2))), edge=True)
    for scale in (1e300, 1e-300):
        t.near(gy.qr(separated(t, "float64", 3, 2) * scale), edge=True)
    for shape in ((0, 3), (3, 0), (0, 0)):
        t.exact(gy.qr(np.zeros(shape, "float32")))
        t.exact(gy.qr(np.zeros((2, *shape)), mode="complete"))
    t.exact(gy.qr(np.zeros((0, 3, 2))))
    t.error(gy.qr(t.sample("float32", 3)), "shape", "float32[3]")
    t.error(gy.qr(t.sample("float32", 2, 2), mode="raw"), "value", "'raw'", "'complete'")


def add_eigh(t: Table) -> None:
    t.begin("eigh")
    for dtype in INEXACT:
        t.near(gy.eigh(graded(t, dtype, 3, 3)), 16)
        t.near(gy.eigh(graded(t, dtype, 2, 2, 2), UPLO="U"), 16)
        t.near(gy.eigvalsh(graded(t, dtype, 2, 3, 3)), 16)
    t.near(gy.eigh(graded(t, "float64", 9, 9)), 32)
    t.near(gy.eigh(graded(t, "complex128", 1, 1)))
    t.near(gy.eigvalsh(graded(t, "complex128", 3, 3), uplo="U"), 16)
    t.near(gy.eigvalsh(array([[True, False], [True, True]], "bool")))
    # The entries of these vectors tie in size.
    t.near(gy.eigh(array([[2, 1], [1, 2]])))
    t.near(gy.eigh(array([[2, np.nan], [1, 3]])), edge=True)
    t.exact(gy.eigh(np.eye(3)), edge=True)
    for scale in (1e300, 1e-300):
        t.near(gy.eigh(graded(t, "float64", 3, 3) * scale), 16, edge=True)
    t.exact(gy.eigh(np.zeros((2, 0, 0), "complex64")))
    t.exact(gy.eigvalsh(np.zeros((0, 2, 2))))
    t.error(gy.eigh(t.sample("float32", 2, 3)), "shape", "square", "float32[2, 3]")
    t.error(gy.eigvalsh(t.sample("float32", 2, 2), UPLO="X"), "value", "UPLO", "'X'")
    t.error(gy.eigh(t.sample("float32", 2, 2), UPLO="L", uplo="U"), "value", "only one")


def add_svd(t: Table) -> None:
    t.begin("svd")
    for dtype in INEXACT:
        for shape in SHAPES:
            t.near(gy.svd(separated(t, dtype, *shape)), 32)
        t.near(gy.svd(separated(t, dtype, 2, 4, 2), fullMatrices=True), 32)
        t.near(gy.svdvals(separated(t, dtype, 2, 2, 3)), 16)
    t.near(gy.svd(separated(t, "complex128", 1, 3), fullMatrices=True), 16)
    t.near(gy.svd(separated(t, "float64", 4, 3)), 32)
    t.near(gy.svdvals(array([[1, 2, 3], [2, 4, 6]], "int32")))
    t.exact(gy.svdvals(np.zeros((2, 3))), edge=True)
    for scale in (1e300, 1e-300):
        t.near(gy.svd(separated(t, "float64", 3, 2) * scale), 32, edge=True)
    for shape in ((0, 3), (3, 0)):
        t.exact(gy.svd(np.zeros(shape, "float32")))
        t.exact(gy.svd(np.zeros(shape), fullMatrices=True))
    t.exact(gy.svdvals(np.zeros((0, 3, 2), "complex64")))
    t.error(gy.svd(t.sample("float32", 3)), "shape", "float32[3]")


def add_eig(t: Table) -> None:
    """The order of eigenvalues is compared only where NumPy's follows from the matrix."""
    t.begin("eig")
    for dtype in INEXACT:
        t.near(gy.eig(np.triu(graded(t, dtype, 2, 3, 3))), 16, edge=True)
        t.near(gy.sort(gy.real(gy.eigvals(graded(t, dtype, 2, 4, 4)))), 32)
        t.near(gy.sort(gy.imag(gy.eig(graded(t, dtype, 3, 3) + np.diag(array([3, -3], dtype), 1))[0])), 32, edge=True)
    spiral = array([[1, -2], [3, 0.5]])
    t.near(gy.eig(spiral), edge=True)
    t.near(gy.eig(spiral)[0])
    t.near(gy.eigvals(spiral))
    t.near(gy.eigvals(spiral.astype("float32")))
    t.near(gy.eigvals(graded(t, "complex128", 1, 1)))
    t.near(gy.sort(gy.imag(gy.eig(graded(t, "complex128", 3, 3) * 1j)[0])), 32)
    t.near(gy.eig(array([[1, 2], [3, 4]], "int32"))[0])
    t.near(gy.sort(gy.real(gy.eigvals(np.roll(np.eye(4), 1, 0)))), 16, edge=True)
    t.exact(gy.eigvals(array([[2, 0, 0], [1, 2, 0], [0, 1, 2]])), edge=True)
    t.exact(gy.eig(np.zeros((0, 0), "float32")))
    t.exact(gy.eigvals(np.zeros((0, 2, 2))))
    t.error(gy.eig(t.sample("float32", 2, 3)), "shape", "square", "float32[2, 3]")
    t.error(gy.eigvals(t.sample("float32", 2)), "shape", "square", "float32[2]")


def add_least_squares(t: Table) -> None:
    t.begin("least squares")
    for dtype in INEXACT:
        for rows, columns in SHAPES:
            t.near(gy.pinv(separated(t, dtype, rows, columns)), 16)
            t.near(gy.lstsq(separated(t, dtype, rows, columns), t.sample(dtype, rows)), 16)
    for dtype in ("float64", "complex128"):
        # Equal singular values; a cutoff between two values; and a rank that stays low as the inputs vary.
        t.near(gy.pinv(np.eye(3, 2, dtype=dtype), rtol=1e-3))
        t.near(gy.lstsq(np.eye(2, 3, dtype=dtype), t.sample(dtype, 2, 2)))
        t.near(gy.pinv(separated(t, dtype, 2, 3, 4), rcond=0.6), 32)
        t.near(gy.lstsq(separated(t, dtype, 4, 3), t.sample(dtype, 4), rcond=0.6), 32)
        low_rank = gy.matmul(separated(t, dtype, 4, 2), separated(t, dtype, 2, 3))
        t.near(gy.pinv(low_rank), 32)
        t.near(gy.lstsq(low_rank, t.sample(dtype, 4)), 32)
    t.near(gy.lstsq(separated(t, "float64", 2, 1, 3, 2), t.sample("float64", 2, 3, 1)), 16)
    t.near(gy.lstsq(separated(t, "float32", 2, 3, 2), t.sample("complex64", 3)), 16)
    t.near(gy.lstsq(array([[1, 0], [1, 1], [1, 2]], "int32"), array([1, 2, 4], "int32"), rcond=-1), 16)
    # Its rank is 1 but for rounding to single precision.
    rounded = np.outer([0.1, 0.7, 1.3], [0.3, 1.1]).astype("float32")
    t.near(gy.pinv(rounded), like=gy.pinv(rounded, rcond=1e-6), edge=True)
    t.exact(gy.pinv(np.zeros((2, 3))), edge=True)
    t.near(gy.lstsq(separated(t, "float64", 3, 2) * 1e-200, t.sample("float64", 3) * 1e-200), 16, edge=True)
    t.exact(gy.pinv(np.zeros((2, 0, 3), "float32")))
    t.exact(gy.lstsq(np.zeros((0, 2)), np.zeros(0)))
    t.exact(gy.lstsq(np.zeros((2, 0)), np.ones((2, 3))))
    t.error(gy.pinv(t.sample("float32", 3)), "shape", "float32[3]")
    t.error(gy.pinv(t.sample("float32", 2, 2), rcond=0.1, rtol=0.1), "value", "only one")
    t.error(gy.lstsq(t.sample("float32", 3, 2), t.sample("float32", 2)), "shape", "float32[3, 2] and float32[2]")
    t.error(gy.lstsq(t.sample("float32", 2, 1, 1), t.sample("float32", 3, 1, 1)), "shape", "batch axes")


TOPICS = (add_qr, add_eigh, add_svd, add_eig, add_least_squares)
