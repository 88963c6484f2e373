"""Linear systems: triangles, LU, inverses, determinants, the exponential and tridiagonal matrices."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg
from algebra import dominant
from references import REFERENCES, Array
from table import FLOATS, INEXACT, Call, Table, array, gy

DOUBLES = ("float64", "complex128")


def by_solver(solver: Callable[..., Array], a: Array, b: Array, *others: Array) -> Array:
    """Gives a solver of one system the shapes of `numpy.linalg.solve`. `others` have a vector for each matrix."""
    signature = "(n,n),(n,k)" + ",(n)" * len(others) + "->(n,k)"
    each = np.vectorize(solver, signature=signature, otypes=[np.result_type(a, b)])
    return np.asarray(each(a, b[:, None], *others)[..., 0] if b.ndim == 1 else each(a, b, *others))


def solve_triangular(a: Array, b: Array, **options: bool | str) -> Array:
    settings = {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key): options[key] for key in options}
    return by_solver(lambda m, y: scipy.linalg.solve_triangular(m, y, check_finite=False, **settings), a, b)


def lu_solve(factors: list[Array], b: Array, trans: str = "N") -> Array:
    code = "NTC".index(trans)
    return by_solver(lambda lu, y, pivots: scipy.linalg.lu_solve((lu, pivots), y, code), factors[0], b, factors[1])


def tridiagonal_solve(dl: Array, d: Array, du: Array, b: Array) -> Array:
    """By the dense matrix."""
    offsets = np.arange(d.shape[-1]) - np.arange(d.shape[-1])[:, None]
    a = sum(np.where(offsets == k, diagonal[..., None], 0) for k, diagonal in ((-1, dl), (0, d), (1, du)))
    if b.ndim <= max(dl.ndim, d.ndim, du.ndim):
        return np.asarray(np.linalg.solve(a, b[..., None])[..., 0])
    return np.asarray(np.linalg.solve(a, b))


REFERENCES.update(
    solveTriangular=solve_triangular,
    choSolve=lambda factor, b: by_solver(lambda m, y: scipy.linalg.cho_solve((m, True), y), factor, b),
    luFactor=scipy.linalg.lu_factor,
    luSolve=lu_solve,
    inv=np.linalg.inv,
    det=np.linalg.det,
    slogdet=np.linalg.slogdet,
    expm=scipy.linalg.expm,
    tridiagonalSolve=tridiagonal_solve,
)


def shuffled(t: Table, dtype: str, *shape: int) -> Array:
    """Well conditioned, with pivots that are off the diagonal and far from a tie."""
    x = t.sample(dtype, *shape, low=-0.5, high=0.5) + 3 * np.eye(*shape[-2:], dtype=dtype)
    return np.roll(x, 1, axis=-2)


def add_triangles(t: Table) -> None:
    t.begin("triangles")
    for dtype in INEXACT:
        t.near(gy.solveTriangular(dominant(t, dtype, 3, 3), t.sample(dtype, 3)))
        t.near(gy.solveTriangular(dominant(t, dtype, 2, 3, 3), t.sample(dtype, 3, 2), lower=True, trans="C"))
        t.near(gy.choSolve(dominant(t, dtype, 3, 3), t.sample(dtype, 2, 3, 2)))
    for lower, trans, unit in ((True, "N", True), (False, "T", False), (False, "C", True), (True, "T", True)):
        for dtype in DOUBLES:
            a, b = dominant(t, dtype, 3, 3), t.sample(dtype, 3, 2)
            t.near(gy.solveTriangular(a, b, lower=lower, trans=trans, unitDiagonal=unit))
    t.near(gy.choSolve(gy.cholesky(dominant(t, "float64", 2, 3, 3)), t.sample("complex128", 3)))
    t.near(gy.solveTriangular(array([[2, 1], [np.nan, 4]]), array([1, 2])), edge=True)
    for op in ("solveTriangular", "choSolve"):
        nothing = t.sample("float32", 0, 2)
        t.exact(Call(op, (t.sample("float32", 0, 0), nothing), {}), like=nothing)
        t.error(Call(op, (t.sample("float32", 2, 3), t.sample("float32", 2)), {}), "shape", "float32[2, 3]")
        t.error(Call(op, (t.sample("float32", 2, 2), t.sample("float32", 3)), {}), "shape", "[2, 2] and float32[3]")
    t.error(gy.solveTriangular(t.sample("float32", 2, 2), t.sample("float32", 2), trans="H"), "value", "'H'")


def add_lu(t: Table) -> None:
    t.begin("lu")
    for dtype in INEXACT:
        t.near(gy.luFactor(shuffled(t, dtype, 2, 3, 3)))
        t.near(gy.luSolve(factors_of(shuffled(t, dtype, 3, 3)), t.sample(dtype, 3)))
        t.near(gy.inv(shuffled(t, dtype, 2, 3, 3)))
    for dtype in DOUBLES:
        for shape in ((4, 2), (2, 4), (1, 1)):
            t.near(gy.luFactor(shuffled(t, dtype, *shape)))
        for trans in "NTC":
            pivots = array([[2, 2, 2], [1, 2, 2]], "int32")
            t.near(gy.luSolve([dominant(t, dtype, 3, 3), pivots], t.sample(dtype, 3, 2), trans=trans))
        # Past this size, `solve` keeps its factors for its derivatives.
        t.near(gy.solve(shuffled(t, dtype, 9, 9), t.sample(dtype, 9)))
    t.near(gy.inv(shuffled(t, "float32", 9, 9)))
    # LAPACK compares the sums of the parts' sizes, and not the moduli.
    t.near(gy.luFactor(array([[1.5, 1], [1 + 1j, 2]], "complex128")))
    t.exact(gy.luFactor(array([[0, 1, 2], [0, 2, 4], [0, 4, 8]])), edge=True)
    t.near(gy.inv(array([[2, 1], [1, 3]], "int32")), edge=True, fixed=True)
    t.exact(gy.luFactor(t.sample("float32", 2, 0, 0)), like=[t.sample("float32", 2, 0, 0), np.zeros((2, 0), "int32")])
    t.exact(gy.luFactor(t.sample("float32", 2, 0)), like=[t.sample("float32", 2, 0), np.zeros(0, "int32")])
    t.exact(gy.inv(t.sample("float32", 0, 0)))
    t.exact(gy.any(gy.isFinite(gy.inv(array([[1, 2], [2, 4]])))), like=array(False, "bool"), edge=True)
    lu, b = t.sample("float32", 2, 2), t.sample("float32", 2)
    t.exact(gy.luSolve([lu, array([0, 1], "int32")], t.sample("float32", 2, 0)), like=t.sample("float32", 2, 0))
    for pivot in (2, -1):
        t.error(gy.luSolve([lu, array([pivot, 1], "int32")], b), "value", "less than 2", f"is {pivot}")
    t.error(gy.luSolve([lu, array([0.5, 1])], b), "value", "0.5")
    t.error(gy.luSolve([lu, array([0, 1, 2], "int32")], b), "shape", "float32[2, 2] and int32[3]")
    t.error(gy.luSolve([lu], b), "value", "[lu, pivots]")
    t.error(gy.luFactor(b), "shape", "float32[2]")
    t.error(gy.inv(t.sample("float32", 2, 3)), "shape", "float32[2, 3]")


def factors_of(a: Array) -> list[Any]:
    factors = gy.luFactor(a)
    return [factors[0], factors[1]]


def add_determinants(t: Table) -> None:
    t.begin("determinants")
    for op in ("det", "slogdet"):
        for dtype in INEXACT:
            for shape in ((2, 3, 3), (5, 5)):
                t.near(Call(op, (shuffled(t, dtype, *shape) / 2,), {}), 16)
        for size in (1, 2, 4):
            t.near(Call(op, (shuffled(t, "float64", size, size),), {}), 16)
        t.near(Call(op, (array([[1, 2], [3, 4]], "int32"),), {}), edge=True, fixed=True)
        t.exact(Call(op, (t.sample("float32", 2, 0, 0),), {}))
        t.exact(Call(op, (t.sample("complex64", 0, 2, 2),), {}))
        t.exact(Call(op, (array([[1, 2], [2, 4]]),), {}), edge=True)
        t.error(Call(op, (t.sample("float32", 2, 3),), {}), "shape", "float32[2, 3]")
    nan = array(np.nan)
    for matrix in ([[0, np.nan], [0, 1]], [[0, 1], [np.nan, 1]]):
        t.exact(gy.det(array(matrix)), like=nan, edge=True)
        t.exact(gy.slogdet(array(matrix)), like=[nan, nan], edge=True)
    # A singular matrix's determinant is as smooth as any other's.
    for dtype in DOUBLES:
        singular = array([[[1, 2, 3], [2, 4, 6], [1, 0, 1]], [[0, 1, 0], [0, 0, 1], [0, 0, 0]]], dtype)
        t.exact(gy.det(singular), like=np.zeros(2, dtype))
    # The product is in range, though that of the first pivots is not.
    for dtype, exponent in zip(FLOATS, (100, 900), strict=True):
        for signed in (exponent, -exponent):
            wide = np.diag(np.ldexp(array([1, -1, 1, 1], dtype), [signed, signed, -signed, -signed]))
            t.close(gy.det(wide), 64, like=array(-1, dtype), edge=True)


def add_exponentials(t: Table) -> None:
    t.begin("exponentials")
    for dtype in INEXACT:
        t.near(gy.expm(t.sample(dtype, 3, 3)), 32)
        # Each matrix is squared as often as it needs.
        t.near(gy.expm(t.sample(dtype, 2, 2, 2) * array([0.01, 1], dtype)[:, None, None]), 32)
    t.exact(gy.expm(np.zeros((2, 2))))
    t.near(gy.expm(array([[0, 1], [0, 0]], "int32")), edge=True, fixed=True)
    # A huge entry must not cost the others their digits.
    t.close(gy.expm(array([[1, 1e17], [0, -1]])), 16, like=array([[np.e, 1e17 * np.sinh(1)], [0, 1 / np.e]]), edge=True)
    t.close(gy.expm(array([[-1e300, 0], [1e300, -2]])), 16, like=array([[0, 0], [np.exp(-2)] * 2]), edge=True)
    t.close(gy.expm(array([[-50]])), 128, edge=True)
    for special in (np.nan, np.inf):
        t.exact(gy.expm(array([[1, special], [0, 1]])), like=np.full((2, 2), np.nan), edge=True)
    t.exact(gy.expm(t.sample("float32", 2, 0, 0)), like=t.sample("float32", 2, 0, 0))
    t.error(gy.expm(t.sample("float32", 2, 3)), "shape", "float32[2, 3]")


def add_tridiagonals(t: Table) -> None:
    t.begin("tridiagonals")

    def diagonals(dtype: str, *shape: int) -> list[Array]:
        return [t.sample(dtype, *shape, low=-0.5, high=0.5) + shift for shift in (0, 3, 0)]

    for dtype in INEXACT:
        t.near(gy.tridiagonalSolve(*diagonals(dtype, 4), t.sample(dtype, 4)))
        t.near(gy.tridiagonalSolve(*diagonals(dtype, 2, 3), t.sample(dtype, 2, 3, 2)))
    for size in (1, 2):
        t.near(gy.tridiagonalSolve(*diagonals("float64", size), t.sample("float64", 2, size, 1)))
    below, middle, above = diagonals("float64", 2, 3)
    t.near(gy.tridiagonalSolve(below[0], middle, above[0], t.sample("float64", 2, 3)))
    # Only pivoting gets past a diagonal of zeros.
    t.near(gy.tridiagonalSolve(array([0, 2, 1, 3]), np.zeros(4), array([1, 1, 2, 0]), t.sample("float64", 4, 2)))
    t.near(gy.tridiagonalSolve(array([np.nan, 1]), array([2, 3]), array([1, np.nan]), array([1, 2])), edge=True)
    t.exact(gy.tridiagonalSolve(*diagonals("float32", 0), t.sample("float32", 0, 2)))
    t.error(gy.tridiagonalSolve(*diagonals("float32", 3), t.sample("float32", 2)), "shape", "float32[2]", "3 and 2")
    t.error(gy.tridiagonalSolve(*diagonals("float32", 2, 3), t.sample("float32", 3, 3)), "shape", "float32[3, 3]")


TOPICS = (add_triangles, add_lu, add_determinants, add_exponentials, add_tridiagonals)
