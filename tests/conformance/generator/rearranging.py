"""Ops that repeat, cut up or reorder entries, and diagonals."""

import numpy as np
from references import REFERENCES
from table import Table, array, gy

NAN, INF = np.nan, np.inf
SOME_TYPES = ("bool", "int32", "float32", "complex128")

REFERENCES.update(
    {
        name: getattr(np, name)
        for name in ("tile", "repeat", "split", "moveaxis", "swapaxes", "ravel", "diag", "diagonal", "tril", "triu")
    },
    meshgrid=lambda xs, **options: np.meshgrid(*xs, **options),
    takeAlongAxis=lambda x, indices, axis=-1: np.take_along_axis(x, indices.astype(int), axis),
    unravelIndex=np.unravel_index,
)


def add_copies(t: Table) -> None:
    t.begin("copies")
    for dtype in SOME_TYPES:
        x = t.sample(dtype, 2, 3)
        t.exact(gy.tile(x, [2, 2]))
        t.exact(gy.repeat(x, 2, axis=1))
        t.exact(gy.repeat(x, [2, 0, 1], axis=-1))
        t.exact(gy.meshgrid([t.sample(dtype, 2), t.sample("float32", 3)]))
    x, empty = t.sample("float64", 2, 3), t.sample("float64", 0, 2)
    for reps in (2, [2, 1, 2], [0, 2], [], gy.dim(x, 0)):
        t.exact(gy.tile(x, reps))
    t.exact(gy.tile(t.sample("float64"), 3))
    t.exact(gy.tile(empty, [2, 2]))
    t.exact(gy.ravel(gy.tile(gy.reshape(x, [2, *[1] * 6, 3]), [2, *[1] * 6, 2])))
    for repeats in (0, 3, [2], [0, 0, 1, 3, 0, 0], [0] * 6):
        t.exact(gy.repeat(x, repeats))
    t.exact(gy.repeat(x, [gy.dim(x, 1), 1], axis=0))
    t.exact(gy.repeat(empty, 2, axis=1))
    t.exact(gy.repeat(t.sample("float64"), 2))
    vectors = [t.sample("float64", size) for size in (2, 3, 2)]
    for indexing in ("xy", "ij"):
        t.exact(gy.meshgrid(vectors, indexing=indexing))
    t.exact(gy.meshgrid(vectors, sparse=True))
    t.exact(gy.meshgrid([x]))
    t.exact(gy.meshgrid([t.sample("float64", 0), t.sample("float64")]))
    t.error(gy.tile(x, [-1]), "value", "-1")
    t.error(gy.tile(x, [1] * 9), "shape", "at most 8 axes")
    t.error(gy.tile(x, [10**6, 10**6]), "limit")
    t.error(gy.repeat(x, [1, 2], axis=1), "shape", "float64[2, 3]", "got 2")
    t.error(gy.repeat(x, -1), "value", "-1")
    t.error(gy.repeat(x, [2**31, 2**31], axis=0), "limit")
    t.error(gy.meshgrid([x], indexing="yx"), "value", "'yx'")
    t.error(gy.meshgrid([x] * 9), "shape", "9 vectors")


def add_axes(t: Table) -> None:
    t.begin("axes")
    for dtype in (*SOME_TYPES, "float64"):
        x = t.sample(dtype, 2, 1, 4)
        t.exact(gy.split(x, 2, axis=-1))
        t.exact(gy.moveaxis(x, 0, -1))
        t.exact(gy.swapaxes(x, 0, 2))
        t.exact(gy.ravel(x))
    x = t.sample("float64", 5, 2)
    for parts in (1, 5, [], [2], [1, -1], [3, 1, 9]):
        t.exact(gy.split(x, parts))
    t.exact(gy.split(x, [gy.dim(x, 1)]))
    t.exact(gy.split(t.sample("float64", 0), 3))
    t.exact(gy.moveaxis(t.sample("float64", 2, 3, 1, 2), [0, -1], [2, 0]))
    t.exact(gy.swapaxes(x, -1, 1))
    t.exact(gy.ravel(t.sample("float64")))
    t.error(gy.split(x, 2), "shape", "float64[5, 2]", "2 equal parts")
    t.error(gy.split(x, 0), "value", "at least 1")
    t.error(gy.split(t.sample("float64", 0), 10**9), "limit", "65536")
    t.error(gy.moveaxis(x, [0, 1], 0), "value", "source has 2")
    t.error(gy.moveaxis(x, [0, 0], [0, 1]), "value", "repeated")
    t.error(gy.swapaxes(x, 0, 2), "shape", "axis 2", "float64[5, 2]")


def add_diagonals(t: Table) -> None:
    t.begin("diagonals")
    for dtype in SOME_TYPES:
        t.exact(gy.diag(t.sample(dtype, 3)))
        t.exact(gy.diagonal(t.sample(dtype, 2, 3, 2)))
        t.exact(gy.tril(t.sample(dtype, 2, 2, 3)))
        t.exact(gy.triu(t.sample(dtype, 3, 2)))
    x = t.sample("float64", 3, 4)
    for k in (-5, -1, 0, 2, 10**10):
        for op in (gy.diag, gy.tril, gy.triu):
            t.exact(op(x, k=k), like=op(x, k=min(k, 9)))
    for size, k in ((2, 1), (2, -2), (1, 0), (0, 0), (0, 2)):
        t.exact(gy.diag(t.sample("float64", size), k=k))
    t.exact(gy.diag(t.sample("float64", 6, 6)))
    stack = t.sample("float64", 3, 2, 4)
    for offset, axis1, axis2 in ((1, 0, 2), (1, 2, 0), (-1, -1, -2), (0, 1, 2)):
        t.exact(gy.diagonal(stack, offset=offset, axis1=axis1, axis2=axis2))
    t.exact(gy.diagonal(t.sample("float64", 0, 2, 3)))
    t.exact(gy.tril(t.sample("float64", 3)))
    t.exact(gy.triu(t.sample("float64", 0, 2)))
    spoiled = array([[1, NAN], [INF, 2]])
    for op in (gy.diag, gy.diagonal, gy.tril, gy.triu):
        t.exact(op(spoiled), edge=True)
    t.exact(gy.diag(array([NAN, INF])), edge=True)
    t.error(gy.diag(stack), "shape", "float64[3, 2, 4]")
    t.error(gy.diag(t.sample("float64", 2), k=10**6), "limit")
    t.error(gy.diagonal(t.sample("float64", 2)), "shape", "float64[2]")
    t.error(gy.diagonal(x, axis1=1, axis2=-1), "value", "repeated")
    t.error(gy.tril(t.sample("float64")), "shape", "float64[]")


def add_look_ups(t: Table) -> None:
    t.begin("look-ups")
    for dtype in SOME_TYPES:
        t.exact(gy.takeAlongAxis(t.sample(dtype, 2, 3), array([[2, 0], [-1, -1]], "int32")))
    x = t.sample("float64", 2, 3, 2)
    for axis, shape in ((0, (3, 3, 2)), (1, (2, 4, 2)), (1, (1, 2, 1)), (2, (2, 1, 3)), (1, (2, 0, 2))):
        t.exact(gy.takeAlongAxis(x, t.sample("int32", *shape) % 4 - 2, axis=axis))
    t.exact(gy.takeAlongAxis(t.sample("float64", 1, 3, 1), array([[[0, 2]], [[1, -3]]], "int32"), axis=1))
    t.exact(gy.takeAlongAxis(x, gy.argsort(x, axis=1), axis=1))
    t.exact(gy.takeAlongAxis(t.sample("float64", 3), array([2, 0])), edge=True)
    t.error(gy.takeAlongAxis(x, array([[[3]]], "int32"), axis=1), "value", "index 3", "axis 1 of float64[2, 3, 2]")
    t.error(gy.takeAlongAxis(x, array([[[-3]]], "int32"), axis=0), "value", "index -3")
    t.error(gy.takeAlongAxis(t.sample("float64", 0), array([0], "int32")), "value", "index 0")
    t.error(gy.takeAlongAxis(x, array([0], "int32")), "shape", "int32[1]", "float64[2, 3, 2]")
    t.error(gy.takeAlongAxis(x, np.zeros((3, 3, 1), "int32")), "shape", "int32[3, 3, 1]")
    t.error(gy.takeAlongAxis(x, array([[[1]]], "bool")), "type", "bool[1, 1, 1]")

    t.exact(gy.unravelIndex(array([[0, 23], [7, 12]], "int32"), [2, 3, 4]))
    t.exact(gy.unravelIndex(array(4, "uint32"), 5))
    t.exact(gy.unravelIndex(array([], "int32"), [0, 2]))
    t.exact(gy.unravelIndex(array(2**31 - 1, "int32"), [2**16, 2**15]))
    t.exact(gy.unravelIndex(gy.argmax(x), [gy.dim(x, 0), 6]))
    t.error(gy.unravelIndex(array([1, 6], "int32"), [2, 3]), "value", "index 6", "[2, 3]")
    t.error(gy.unravelIndex(array(-1, "int32"), [2, 3]), "value", "index -1")
    t.error(gy.unravelIndex(array(0.5), [2]), "value", "0.5")


def add_borders(t: Table) -> None:
    t.begin("borders")
    x = t.sample("float64", 2, 3)
    for shape in ((2,), (2, 2), (2, 1), (1,)):
        t.exact(gy.pad(x, [[1, 2], [2, 1]], constantValues=t.sample("float64", *shape)))
    for dtype in SOME_TYPES:
        t.exact(gy.pad(t.sample(dtype, 2), [2, 1], constantValues=t.sample(dtype, 2)))
    t.exact(gy.pad(t.sample("float32", 0), 1, constantValues=array([1, 2])), edge=True)
    t.error(gy.pad(x, 1, constantValues=t.sample("float64", 3)), "shape", "float64[3]", "float64[2, 3]")


TOPICS = (add_copies, add_axes, add_diagonals, add_look_ups, add_borders)
