"""Differences, slopes, integrals, polynomials and look-ups in sorted tables."""

import numpy as np
from references import REFERENCES, Array
from table import FLOATS, INEXACT, REALS, Number, Table, array, gy

NAN, INF = np.nan, np.inf


def gradient(
    f: Array, *spacings: Array, spacing: Array | None = None, axis: Array | None = None, edgeOrder: int = 1
) -> Array:
    if spacing is not None:
        is_one_for_each = np.ndim(spacing) == 1 and np.size(f.shape if axis is None else axis) > 1
        spacings = tuple(spacing) if is_one_for_each else (spacing,)
    return np.gradient(f, *spacings, axis=axis, edge_order=edgeOrder)


def interp(x: Array, xp: Array, fp: Array, **options: Array) -> Array:
    """NumPy's always gives double precision."""
    return np.asarray(np.interp(x, xp, fp, **options), np.result_type(x, xp, fp, 1.0))


REFERENCES.update(
    {name: getattr(np, name) for name in ("diff", "trapezoid", "polyval", "searchsorted")},
    gradient=gradient,
    interp=interp,
)


def ascending(t: Table, dtype: str, count: int) -> Array:
    """Uneven, with no two close together."""
    return np.asarray(np.arange(count) - count / 2 + t.sample("float64", count, low=0.1, high=0.4), dtype)


def add_differences(t: Table) -> None:
    t.begin("differences")
    for dtype in ("bool", "int32", "uint32", *INEXACT):
        t.exact(gy.diff(t.sample(dtype, 2, 3)))
    x = t.sample("float64", 4, 2)
    for n in (0, 2, 4, 6):
        t.exact(gy.diff(x, n=n, axis=0))
    t.exact(gy.diff(x, prepend=t.sample("float64"), append=t.sample("float64", 4, 2)))
    t.exact(gy.diff(t.sample("int32", 3), prepend=0))
    t.exact(gy.diff(t.sample("float32", 0), prepend=1, append=0.5), dtype="float32")
    t.error(gy.diff(x, n=-1), "value", "-1")
    t.error(gy.diff(x, n=10**6), "limit", "1024")
    t.error(gy.diff(x, prepend=t.sample("float64", 4)), "shape", "float64[4, 2] and float64[4]")
    t.error(gy.diff(t.sample("float64")), "shape", "float64[]")


def add_slopes(t: Table) -> None:
    t.begin("slopes")
    for order in (1, 2):
        for dtype in (*FLOATS, "complex128", "int32"):
            t.near(gy.gradient(t.sample(dtype, 5), edgeOrder=order))
        for dtype in FLOATS:
            t.near(gy.gradient(t.sample(dtype, 4, 3), ascending(t, dtype, 4), 0.5, edgeOrder=order))
        t.near(gy.gradient(t.sample("float64", order + 1), ascending(t, "float64", order + 1), edgeOrder=order))
    f = t.sample("float64", 2, 3, 2)
    t.near(gy.gradient(f, Number(0.25)))
    t.near(gy.gradient(f, spacing=2, axis=[2, 0]))
    t.near(gy.gradient(f, spacing=array([1, 0.5, 2])))
    t.near(gy.gradient(f, spacing=ascending(t, "float64", 3), axis=1))
    t.near(gy.gradient(t.sample("float32", 3), array([1e9, 1e9 + 1, 1e9 + 3])), edge=True)
    t.near(gy.gradient(t.sample("float64", 3), array([4, 2, 1], "uint32")))
    t.near(gy.gradient(t.sample("float64", 0, 3), axis=1))
    t.error(gy.gradient(f, edgeOrder=2), "shape", "axis 0 of float64[2, 3, 2]", "3 entries")
    t.error(gy.gradient(f, edgeOrder=3), "value", "1 or 2")
    t.error(gy.gradient(f, 1, 2), "value", "3 axes", "got 2")
    t.error(gy.gradient(f, 1, spacing=1), "value", "twice")
    t.error(gy.gradient(f, spacing=array([1, 2])), "shape", "float64[2]")
    t.error(gy.gradient(f, array([1, 2]), axis=1), "shape", "float64[2]", "axis 1")


def add_integrals(t: Table) -> None:
    t.begin("integrals")
    for dtype in (*INEXACT, "int32"):
        t.near(gy.trapezoid(t.sample(dtype, 2, 4, low=0)))
    for dtype in FLOATS:
        t.near(gy.trapezoid(t.sample(dtype, 4, 2, low=0), x=ascending(t, dtype, 4), axis=0))
    y = t.sample("float64", 2, 3, low=0)
    t.near(gy.trapezoid(y, dx=Number(0.1), axis=0))
    t.near(gy.trapezoid(y, x=t.sample("float64", 2, 3)))
    for size in (0, 1):
        t.exact(gy.trapezoid(t.sample("float64", 2, size)))
    t.error(gy.trapezoid(y, x=t.sample("float64", 2)), "shape", "float64[2]", "float64[2, 3]")
    t.error(gy.trapezoid(y, x=t.sample("float64", 3), dx=1), "value", "not both")


def add_polynomials(t: Table) -> None:
    t.begin("polynomials")
    for dtype in (*INEXACT, "int32"):
        t.near(gy.polyval(t.sample(dtype, 4), t.sample(dtype, 2, 2)))
    x = t.sample("float64", 3, low=-1, high=1)
    for size in (0, 1):
        t.exact(gy.polyval(t.sample("float64", size), x))
    t.near(gy.polyval(t.sample("complex128", 3), x))
    t.near(gy.polyval(t.sample("float64", 3, 2, 1), x))
    t.near(gy.polyval(t.sample("float32", 3), 0.5), dtype="float32")
    t.near(gy.polyval(gy.tile(t.sample("float64", 3), 50), x))
    t.exact(gy.polyval(x, t.sample("float64", 0)))
    t.error(gy.polyval(t.sample("float64"), x), "shape", "float64[]")
    t.error(gy.polyval(t.sample("float64", 2, 2), x), "shape", "float64[2, 2]", "float64[3]")


def add_searches(t: Table) -> None:
    t.begin("searches")
    for side in ("left", "right"):
        for dtype in (*REALS, "bool"):
            t.exact(gy.searchsorted(np.sort(t.sample(dtype, 6)), t.sample(dtype, 2, 3), side=side))
        for size in (0, 1, 2, 3, 8, 13):
            t.exact(gy.searchsorted(np.arange(size, dtype="int32") // 2, np.arange(-1, 8, dtype="int32"), side=side))
        special = array([-INF, -0.0, 0, 1, INF, INF, NAN, NAN])
        t.exact(gy.searchsorted(special, special, side=side), edge=True)
        # Many values in a long table, which is read once if it is even. Some lie on entries, and some outside.
        values = gy.concat([gy.div(gy.arange(-300, 900, dtype="float32"), 10), array([NAN, INF, -INF], "float32")])
        even = gy.mul(gy.arange(40, dtype="float32"), 0.7)
        for entries in (even, gy.square(even), gy.floor(even)):
            counts = gy.bincount(gy.searchsorted(entries, values, side=side), length=41)
            t.exact(counts, edge=True)
    table = array([1, 2, 4], "int32")
    for value in (2.5, 10**10, Number(2), array([], "int32")):
        t.exact(gy.searchsorted(table, value))
    t.error(gy.searchsorted(t.sample("float64", 2, 2), 0), "shape", "float64[2, 2]")
    t.error(gy.searchsorted(table, 0, side="middle"), "value", "'middle'")
    t.error(gy.searchsorted(table, t.sample("complex64")), "type", "complex64[]")


def add_interpolation(t: Table) -> None:
    t.begin("interpolation")
    for dtype in FLOATS:
        x, xp, fp = array([[-4, -1.2], [0.7, 3]], dtype), ascending(t, dtype, 6), t.sample(dtype, 6)
        t.near(gy.interp(x, xp, fp))
        t.near(gy.interp(x, xp, fp, left=t.sample(dtype), right=7))
        t.near(gy.interp(x, array([2.25, -2, 0.5], dtype), fp[:3], period=2.75), 16)
    t.near(gy.interp(x, xp, t.sample("complex128", 6)))
    t.near(gy.interp(x, xp, fp, period=array(-7.5)), 16)
    t.near(gy.interp(Number(0.5), array([0, 2, 3], "int32"), array([5, 1, 2], "int32")))
    for size in (1, 2):
        t.near(gy.interp(x, xp[2 : 2 + size], fp[:size], right=9))
    many, grid = gy.add(gy.linspace(-1, 41, 1100), t.sample("float64")), gy.arange(40, dtype="float64")
    t.near(gy.slice(gy.interp(many, grid, gy.tile(t.sample("float64", 4), 10)), None, None, step=97))
    t.exact(gy.interp(t.sample("float64", 0), xp, fp))
    t.exact(gy.interp(xp, xp, fp), edge=True)
    t.exact(gy.interp(array([0, 1, 1.5, 2]), array([0, 0, 1, 1, 2, 2]), np.arange(6.0)), edge=True)
    t.exact(gy.interp(array([NAN, INF, -INF]), xp, fp), edge=True)
    t.exact(gy.interp(np.arange(11) / 2, np.arange(6.0), array([1, INF, INF, 2, NAN, 3])), edge=True)
    t.exact(gy.interp(array([-5, 0.5, 5]), array([-INF, 0, 1, INF]), array([1, 2, 3, 4])), edge=True)
    t.error(gy.interp(x, xp, fp[:2]), "shape", "float64[6] and float64[2]")
    t.error(gy.interp(x, xp[:0], fp[:0]), "shape", "not empty")
    t.error(gy.interp(x, xp, fp, period=0), "value", "period")
    t.error(gy.interp(x, xp, fp, period=1, left=0), "value", "period")
    t.error(gy.interp(x, xp, fp, left=fp), "shape", "left", "float64[6]")
    t.error(gy.interp(t.sample("complex128"), xp, fp), "type", "complex128[]")


TOPICS = (add_differences, add_slopes, add_integrals, add_polynomials, add_searches, add_interpolation)
