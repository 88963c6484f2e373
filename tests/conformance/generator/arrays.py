"""Creation, reductions, shapes and indexing."""

from math import inf, nan
from typing import Any

import numpy as np
from table import ALL, FLOATS, INEXACT, NUMBERS, REALS, Call, Number, Table, array, gy

REDUCTIONS = {
    **dict.fromkeys("sum prod mean any all norm".split(), ALL),
    **dict.fromkeys("min max argmin argmax".split(), ("bool", *REALS)),
    **dict.fromkeys("logsumexp median".split(), NUMBERS),
}


def index(values: Any) -> Any:
    return array(values, "int32")


def add_creation(t: Table) -> None:
    t.begin("creation")
    for dtype in ALL:
        t.exact(gy.zeros([2, 1], dtype=dtype))
        t.exact(gy.ones(2, dtype=dtype))
        t.exact(gy.full([2], 3, dtype=dtype))
        t.exact(gy.full([2, 2], t.sample(dtype, 2)))
        t.exact(gy.zerosLike(t.sample(dtype, 2)))
        t.exact(gy.onesLike(t.sample("float32", 1, 2), dtype=dtype))
        t.exact(gy.eye(2, dtype=dtype))
    x = t.sample("float32", 3, 2)
    for shape in ([], [0, 3], [gy.dim(x, 1), gy.add(gy.dim(x, 0), 1)]):
        t.exact(gy.ones(shape))
    t.exact(gy.full([2], 1), dtype="float64")
    t.exact(gy.onesLike(t.sample("float64", 2)))
    for k in (-1, 1, 5):
        t.exact(gy.eye(2, 3, k=k))
    t.exact(gy.eye(gy.dim(x, 0)))
    for bounds in ([4], [0], [-2], [2, 7], [7, 2, -2], [0, 1, 0.25], [0.1, 1, 0.3], [2.5], [gy.dim(x, 0)]):
        t.exact(gy.arange(*bounds))
    t.exact(gy.arange(0, gy.dim(x, 0), 0.5))
    t.exact(gy.arange(3, dtype="float32"))
    t.exact(gy.arange(-(2**31), 2**31, 2**30))
    for count in (0, 1, 2, 7, gy.dim(x, 0)):
        t.exact(gy.linspace(-1, 0.7, count))
        t.exact(gy.linspace(0.1, 2, count, endpoint=False))
    t.exact(gy.linspace(-5, 5, 4, dtype="int32"))
    for dtype in INEXACT:
        t.near(gy.linspace(t.sample(dtype, 2), t.sample(dtype), 4))
    t.error(gy.zeros([2, -1]), "shape", "-1")
    t.error(gy.zeros([2**20, 2**20]), "limit")
    t.error(gy.zeros([1] * 9), "shape", "8")
    t.error(gy.full([2], t.sample("float32", 3)), "shape", "float32[3]", "[2]")
    t.error(gy.arange(0, 1, 0), "value", "step")
    t.error(gy.arange(1e15), "limit")
    t.error(gy.arange(2**31, 2**31 + 2), "value", "int32")
    t.error(gy.linspace(0, 1, -1), "value", "-1")


def add_reductions(t: Table) -> None:
    for op, dtypes in REDUCTIONS.items():
        t.begin(op)

        def reduce(x: Any, op: str = op, **options: Any) -> Call:
            return Call(op, (x,), options)

        several = [] if op.startswith("arg") else [[0, 2], [-1, 1], []]
        for dtype in dtypes:
            t.near(reduce(t.sample(dtype, 2, 5), axis=1))
        for axis in [0, -2, *several]:
            t.near(reduce(t.sample("float64", 2, 3, 2), axis=axis))
        # A lone result has no larger one beside it to measure cancellation against.
        t.near(reduce(t.sample("float64", 2, 3, low=0)))
        t.near(reduce(t.sample("float64", 2, 3, low=0), keepdims=True))
        t.near(reduce(t.sample("float64", 2, 1, 2), axis=1, keepdims=True))
        t.near(reduce(t.sample("float64")))
        t.near(reduce(t.sample("float32", 0, 3), axis=1))
        rows = array([[1, nan, 3, nan], [inf, 1, 2, 2], [-inf, -inf, -inf, -inf], [2, 5, 5, 2]], "float32")
        t.close(reduce(rows, axis=1), edge=True)
        if op in ("min", "max", "argmin", "argmax"):
            t.error(reduce(t.sample("float32", 2, 0), axis=1), "shape", "float32[2, 0]")
            t.error(reduce(t.sample("complex64", 2)), "type", "complex64[2]")
        else:
            t.close(reduce(t.sample("float32", 2, 0), axis=1))
        t.error(reduce(t.sample("float32", 2), axis=1), "shape", "axis 1", "float32[2]")
    t.error(gy.sum(t.sample("float32", 2, 2), axis=[1, -1]), "value", "repeated")
    t.close(gy.logsumexp(array([[1000, 1000], [-1000, -1001]], "float32"), axis=1))
    t.near(gy.prod(array([[2, 0, 3, 5, 7], [0, 4, 0, 1, 2]]), axis=1))
    t.close(gy.mean(array([2**31 - 1] * 3, "int32")))


def add_scans_and_sorts(t: Table) -> None:
    t.begin("order")
    for op in ("cumsum", "sort", "argsort"):
        for dtype in ALL:
            t.near(Call(op, (t.sample(dtype, 2, 4),), {}))
        for axis in (0, 1, -1):
            t.near(Call(op, (t.sample("float64", 3, 2, 2),), {"axis": axis}))
        t.exact(Call(op, (array([3, nan, -inf, 1, 3, inf, 1]),), {}), edge=True)
        t.exact(Call(op, (t.sample("float32", 2, 0),), {"axis": 1}))
        t.error(Call(op, (t.sample("float32", 2),), {"axis": -2}), "shape", "float32[2]")


def add_views(t: Table) -> None:
    t.begin("views")
    for dtype in ALL:
        t.exact(gy.reshape(gy.transpose(t.sample(dtype, 2, 3)), [-1]))
        t.exact(gy.broadcastTo(gy.flip(t.sample(dtype, 2, 1)), [2, 2, 2]))
    x = t.sample("float64", 2, 3, 2)
    for shape in ([12], [3, -1], [1, 2, 6, 1], [gy.dim(x, 1), -1]):
        t.exact(gy.reshape(x, shape))
    # Some of these can stay views and some cannot.
    wide = t.sample("float64", 4, 6)
    strided = [gy.transpose(wide), gy.flip(wide), gy.flip(wide, 0), gy.broadcastTo(t.sample("float64", 6), [4, 6])]
    for view in strided:
        for shape in ([2, 2, 6], [3, 2, 2, 2], [8, 3]):
            t.exact(gy.neg(gy.reshape(view, shape)))
    t.exact(gy.reshape(gy.slice(wide, None, None, axis=1, step=2), [2, 6]))
    t.exact(gy.reshape(gy.slice(wide, 0, 3, axis=1), [2, 6]))
    t.exact(gy.reshape(t.sample("float32", 0, 3), [-1, 6]))
    for axes in ([1, 2, 0], [-1, 0, 1], [0, 1, 2]):
        t.exact(gy.transpose(x, axes))
    for axis in (0, -1, [0, 2], [-1, 0]):
        t.exact(gy.expandDims(x, axis))
        t.exact(gy.flip(x, axis))
    thin = t.sample("float64", 1, 3, 1)
    t.exact(gy.squeeze(thin), fixed=True)
    t.exact(gy.squeeze(thin, -1))
    t.exact(gy.broadcastTo(thin, [2, 1, 3, 2]))
    t.exact(gy.broadcastTo(thin, [0, 3, 1]))
    t.exact(gy.dim(x, -2))
    line = t.sample("float64", 7)
    for start, stop in ((1, 5), (-3, None), (None, -2), (5, 1), (-20, 20), (20, -20), (None, None), (3, 3)):
        for step in (1, 3, -1, -2):
            t.exact(gy.slice(line, start, stop, step=step))
    t.exact(gy.slice(x, 1, gy.dim(x, 1), axis=-2))
    t.error(gy.reshape(x, [5, -1]), "shape", "float64[2, 3, 2]", "[5, -1]")
    t.error(gy.reshape(x, [-1, -1]), "shape", "-1")
    t.error(gy.reshape(t.sample("float32", 0), [0, -1]), "shape", "-1")
    t.error(gy.transpose(x, [0, 1]), "shape", "3 axes")
    t.error(gy.transpose(x, [0, 1, 1]), "value", "repeated")
    t.error(gy.broadcastTo(x, [2, 3, 4]), "shape", "float64[2, 3, 2]", "[2, 3, 4]")
    t.error(gy.expandDims(x, 4), "shape", "axis 4")
    t.error(gy.squeeze(x, 1), "shape", "axis 1")
    t.error(gy.slice(line, 0, 1, step=0), "value", "step")
    t.error(gy.dim(x, 3), "shape", "axis 3")


def add_joins(t: Table) -> None:
    t.begin("joins")
    for dtype in ALL:
        t.exact(gy.concat([t.sample(dtype, 2, 1), t.sample(dtype, 2, 0), t.sample(dtype, 2, 2)], axis=-1))
        t.exact(gy.stack([t.sample(dtype, 2), t.sample(dtype, 2)], axis=1))
        t.exact(gy.pad(t.sample(dtype, 2), [1, 2]))
        t.exact(gy.roll(t.sample(dtype, 4), 1))
    x = t.sample("float64", 2, 3)
    t.exact(gy.concat([x, t.sample("float32", 1, 3), x]))
    t.exact(gy.concat([x]))
    t.exact(gy.stack([t.sample("float64"), 2, t.sample("float64")]))
    for mode in ("constant", "edge", "reflect", "symmetric", "wrap"):
        t.exact(gy.pad(x, [[1, 0], [2, 1]], mode=mode))
        t.exact(gy.pad(t.sample("float64", 3), [7, 8], mode=mode))
        t.exact(gy.pad(t.sample("float64", 3), 3, mode=mode))
        t.exact(gy.pad(t.sample("float64", 1), 2, mode=mode))
    t.exact(gy.pad(t.sample("float64", 0), 1))
    t.exact(gy.pad(x, 1, constantValues=t.sample("float64")))
    t.exact(gy.pad(t.sample("int32", 2), 1, constantValues=7))
    for shift in (0, -1, 8, 10**10 + 1, index(2), index(-7), gy.dim(x, 0)):
        t.exact(gy.roll(x, shift))
        t.exact(gy.roll(x, shift, axis=1))
    t.exact(gy.roll(x, index([1, -1]), axis=[0, 1]))
    t.exact(gy.roll(x, 1, axis=[1, 1]))
    t.exact(gy.roll(x, index([1, 3]), axis=1))
    t.error(gy.roll(x, index([1, 2, 3]), axis=[0, 1]), "shape", "int32[3]")
    t.exact(gy.roll(t.sample("float64", 0), index(1)))
    t.error(gy.concat([x, t.sample("float32", 2, 2)]), "shape", "float64[2, 3] and float32[2, 2]")
    t.error(gy.stack([x, t.sample("float32", 3)]), "shape", "float64[2, 3] and float32[3]")
    t.error(gy.pad(x, -1), "value", "-1")
    t.error(gy.pad(x, [1, 2, 3]), "shape", "float64[2, 3]")
    t.error(gy.pad(x, 1, mode="mirror"), "value", "'mirror'", "'reflect'")
    t.error(gy.pad(t.sample("float64", 0), 1, mode="reflect"), "shape", "float64[0]")
    t.error(gy.roll(x, 0.5), "value", "0.5")


def add_indexing(t: Table) -> None:
    t.begin("indexing")
    for dtype in ALL:
        x = t.sample(dtype, 4, 2)
        t.exact(gy.take(x, index([3, 0, 3])))
        t.exact(gy.dynamicSlice(x, index(2), 2))
        t.exact(gy.update(x, index(2), t.sample(dtype, 2)))
        t.exact(gy.updateSlice(x, index(2), t.sample(dtype, 2, 2)))
        t.exact(gy.scatterAdd(x, index([1, 3, 1]), t.sample(dtype, 3, 2)))
    x = t.sample("float64", 2, 4, 2)
    for at in (index(-1), index([[0, 3], [-2, 0]]), array([2, 1], "uint32"), index([]), 2, -4):
        shape = (2, *np.shape(at), 2)
        t.exact(gy.take(x, at, axis=1))
        t.exact(gy.update(x, at, t.sample("float64", *shape), axis=1))
        t.exact(gy.scatterAdd(x, at, t.sample("float64", *shape), axis=-2))
    for start in (index(1), index(-3), 0):
        t.exact(gy.dynamicSlice(x, start, 3, axis=1))
        t.exact(gy.updateSlice(x, start, t.sample("float64", 2, 3, 2), axis=1))
    t.exact(gy.take(x, array([1.0, 0.0]), axis=-1), edge=True)
    t.exact(gy.take(x, Number(1)), edge=True)
    t.exact(gy.take(gy.mul(gy.arange(5000), t.sample("float64")), 4321))
    t.exact(gy.slice(gy.take(gy.mul(gy.reshape(gy.arange(6000), [-1, 3]), t.sample("float64")), -2, axis=1), -3))
    t.exact(gy.dynamicSlice(x, index(1), 0))
    t.exact(gy.update(x, index(1), 5))
    t.exact(gy.update(t.sample("int32", 3), index(1), 5))
    t.exact(gy.update(t.sample("float32", 3), index(1), t.sample("float64")))
    t.exact(gy.scatterAdd(t.sample("float64", 3), index([0, 0, 2]), t.sample("float64")))
    for dtype in FLOATS:
        t.exact(gy.scatterAdd(gy.zeros(3, dtype=dtype), index([2, 2, 0]), 1))

    line = t.sample("float32", 4)
    for bad in (index(4), index(-5), 4):
        t.error(gy.take(line, bad), "value", "4")
        t.error(gy.update(line, bad, 0), "value", "4")
        t.error(gy.scatterAdd(line, bad, 1), "value", "4")
    t.error(gy.take(t.sample("float32", 0), index(0)), "value")
    # An index is checked even where it selects no elements.
    hollow = t.sample("float32", 2, 0)
    t.exact(gy.take(hollow, index([1, -2])))
    t.exact(gy.dynamicSlice(line, index(4), 0))
    t.error(gy.take(hollow, index([1, -3])), "value", "float32[2, 0]")
    t.error(gy.update(hollow, index(0), 1, axis=1), "value", "float32[2, 0]")
    t.error(gy.scatterAdd(hollow, index(2), 1), "value", "float32[2, 0]")
    t.error(gy.dynamicSlice(line, index(5), 0), "value", "float32[4]")
    t.error(gy.take(line, array([0, 1.5])), "value", "1.5")
    t.error(gy.take(line, array([2**32 - 1], "uint32")), "value", "4294967295")
    t.error(gy.take(line, t.sample("bool", 4)), "type", "bool[4]")
    t.error(gy.dynamicSlice(line, index(3), 2), "value", "3")
    t.error(gy.dynamicSlice(line, index(0), 5), "shape", "float32[4]")
    t.error(gy.dynamicSlice(line, index([[0]]), 1), "shape", "int32[1, 1]")
    t.error(gy.updateSlice(line, index(3), t.sample("float32", 2)), "value", "3")
    t.error(gy.update(line, index(0), t.sample("float32", 2)), "shape", "float32[2]", "float32[4]")
    t.error(gy.updateSlice(line, index(0), t.sample("int32", 5)), "shape", "int32[5]", "float32[4]")
    t.error(gy.update(line, index(0), t.sample("complex64")), "type", "imaginary", "complex64[]", "float32[4]")
    t.error(gy.update(t.sample("int32", 2), index(0), 0.5), "value", "0.5")


TOPICS = (add_creation, add_reductions, add_scans_and_sorts, add_views, add_joins, add_indexing)
