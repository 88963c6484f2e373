"""Statistics: spreads, ranks, histograms, running products and softmax."""

from fractions import Fraction

import jax
import numpy as np
import scipy.special
from large import noise
from references import REFERENCES, Array, over_axes
from table import FLOATS, INEXACT, Table, array, gy

NAN, INF = np.nan, np.inf
METHODS = (
    "linear",
    "lower",
    "higher",
    "midpoint",
    "nearest",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
)


def quantile(x: Array, q: Array, axis: int | list[int] | None = None, **options: Array) -> Array:
    """`q` does not raise the precision."""
    result = np.asarray(np.quantile(x, q, tuple(axis) if isinstance(axis, list) else axis, **options))
    return result.astype(x.dtype) if x.dtype.kind == "f" else result


def histogram(x: Array, **options: Array) -> tuple[Array, Array]:
    """A range is two plain numbers, and a density keeps the precision of the edges."""
    ends = {"range": options["range"].tolist()} if "range" in options else {}
    counts, edges = np.histogram(x, **(options | ends))
    return counts.astype(edges.dtype) if options.get("density") else counts, edges


REFERENCES.update(
    var=over_axes(np.var),
    std=over_axes(np.std),
    softmax=over_axes(scipy.special.softmax),
    logSoftmax=over_axes(scipy.special.log_softmax),
    cov=lambda x, **options: np.cov(x, dtype=np.result_type(x, 1.0), **options),
    cumprod=np.cumprod,
    quantile=quantile,
    histogram=histogram,
    bincount=lambda x, **options: np.asarray(jax.numpy.bincount(x, **options)),
    topK=lambda x, k, axis=-1: [np.asarray(part) for part in jax.lax.top_k(x, int(k), axis=axis)],
)


def exact_spread(x: Array, root: bool) -> Array:
    """In rational arithmetic, scaled so that a variance out of range still has a root."""
    scale = Fraction(float(np.max(np.abs(x))))
    entries = [Fraction(float(entry)) / scale for entry in x]
    mean = sum(entries) / len(entries)
    variance = sum((entry - mean) ** 2 for entry in entries) / len(entries)
    return array(float(variance) ** 0.5 * float(scale) if root else float(variance * scale**2), x.dtype.name)


def add_spreads(t: Table) -> None:
    t.begin("spreads")
    for op, root in ((gy.var, False), (gy.std, True)):
        for dtype in (*INEXACT, "int32", "bool"):
            t.close(op(t.sample(dtype, 2, 5), axis=1, ddof=1))
        x = t.sample("float64", 2, 3, 2)
        t.close(op(x))
        t.close(op(x, axis=[0, 2], keepdims=True, correction=0.5))
        t.close(op(t.sample("float64", 0, 3), axis=1))
        t.close(op(t.sample("float64", 0, 2), axis=0), edge=True)
        t.close(op(t.sample("float64", 2), ddof=3), edge=True)
        t.close(op(array([[1, NAN], [1, INF], [3, 3]]), axis=1), edge=True)
        for dtype in FLOATS:
            limits = np.finfo(dtype)
            for entries in (
                1 + limits.eps * array([0, 1, 1, 3, 1, 0, 1]),
                array([0.1] * 7),
                array([1, -1, 1, 0]) * (limits.max if root else np.sqrt(limits.max)),
                array([1, 3, 8]) * (limits.tiny if root else np.sqrt(limits.tiny)),
            ):
                t.close(op(entries.astype(dtype)), like=exact_spread(entries.astype(dtype), root), edge=True)
        t.error(op(x, ddof=1, correction=1), "value", "ddof and correction")
        t.error(op(x, axis=3), "shape", "float64[2, 3, 2]")

    for dtype in (*INEXACT, "int32"):
        t.near(gy.cov(t.sample(dtype, 3, 4)))
    x, y = t.sample("float64", 2, 4), t.sample("float64", 4)
    counts, trust = array([1, 0, 3, 2], "int32"), t.sample("float64", 4, low=1, high=2)
    t.near(gy.cov(y))
    t.near(gy.cov(x, y=y, bias=True))
    t.near(gy.cov(t.sample("float64", 4, 2), y=y, rowvar=False, ddof=2))
    t.near(gy.cov(x, fweights=counts))
    t.near(gy.cov(x, aweights=trust))
    t.near(gy.cov(t.sample("complex128", 2, 4), fweights=counts, aweights=trust))
    t.near(gy.cov(t.sample("float64", 0, 3)))
    t.near(gy.cov(array([[1e7, 1e7 + 1, 1e7 + 1], [1, 2, 4]], "float32")), edge=True)
    t.close(gy.cov(t.sample("float64", 2, 1)), edge=True)
    t.error(gy.cov(t.sample("float64", 2, 2, 2)), "shape", "float64[2, 2, 2]")
    t.error(gy.cov(x, y=t.sample("float64", 3)), "shape", "float64[2, 4] and float64[3]")
    t.error(gy.cov(x, aweights=t.sample("float64", 2)), "shape", "aweights", "float64[2]")
    t.error(gy.cov(x, fweights=array([1, 1, 0.5, 1])), "value", "fweights", "0.5")
    t.error(gy.cov(x, aweights=array([1, 1, -2, 1])), "value", "aweights", "-2")


def add_quantiles(t: Table) -> None:
    t.begin("quantiles")
    steps = np.arange(17) / 16
    for method in METHODS:
        t.near(gy.quantile(t.sample("float64", 6), array([0.03, 0.27, 0.62, 0.93]), method=method))
        # These fall on entries, and halfway between them.
        for size in (4, 5):
            t.near(gy.quantile(np.arange(size, dtype="int32") ** 2, steps, method=method), edge=True)
    for dtype in FLOATS:
        x = t.sample(dtype, 2, 5, 2)
        t.near(gy.quantile(x, 0.3))
        t.near(gy.quantile(x, t.sample(dtype, 2, low=0, high=1), axis=1))
        t.near(gy.quantile(x, array([0.2, 0.9]), axis=[0, 2], keepdims=True), edge=dtype == "float32")
    x = t.sample("float64", 3, 2)
    for q in (0, 0.5, 1):
        t.exact(gy.quantile(x, q, axis=0))
    t.exact(gy.quantile(t.sample("float64", 1), array([0.4])))
    t.near(gy.quantile(x, array([[0.1], [0.7]]), axis=-1))
    t.exact(gy.quantile(x, array([]), axis=0))
    t.exact(gy.quantile(t.sample("float64", 0), 0.5), like=array(NAN), edge=True)
    t.exact(gy.quantile(array([[1, NAN], [1, 3]]), 0, axis=1), edge=True)
    t.exact(gy.quantile(array([1, 2, INF]), array([0, 0.5, 0.75, 1])), like=array([1, 2, INF, INF]), edge=True)
    t.exact(gy.quantile(array([-1.5e308, 1.5e308]), 0.5), like=array(0), edge=True)
    t.error(gy.quantile(x, 50), "value", "from 0 to 1", "50")
    t.error(gy.quantile(x, array([0.5, NAN])), "value", "NaN")
    t.error(gy.quantile(x, 0.5, method="cubic"), "value", "'cubic'", "'linear'")
    t.error(gy.quantile(t.sample("complex64", 2), 0.5), "type", "complex64[2]")


def add_largest(t: Table) -> None:
    t.begin("largest")
    for dtype in (*FLOATS, "int32", "uint32", "bool"):
        t.exact(gy.topK(t.sample(dtype, 2, 5), 3))
    x = t.sample("float64", 4, 2)
    for k in (0, 1, 4, gy.dim(x, 1)):
        t.exact(gy.topK(x, k, axis=0))
    t.exact(gy.topK(t.sample("float64", 0, 3), 2))
    t.exact(gy.topK(t.sample("float64", 35), 2))
    t.exact(gy.topK(array([1, NAN, -INF, INF, 1, NAN]), 5), edge=True)
    t.exact(gy.topK(array([-(2**31), 2**31 - 1, 0, -(2**31)], "int32"), 4))
    # Long rows are searched by blocks, which ties and the entries after the last block must survive.
    for levels, k in ((3, 5), (300, 2), (300, 20), (10**6, 7)):
        t.exact(gy.topK(gy.floor(gy.mul(noise("float32", 2, 5003), levels)), k))
    t.exact(gy.topK(gy.arange(1001), 3))
    t.exact(
        gy.topK(gy.update(gy.arange(200, dtype="float32"), array([90, 7], "int32"), array(NAN, "float32")), 3),
        edge=True,
    )
    t.error(gy.topK(x, 3), "shape", "k is 3", "float64[4, 2]")
    t.error(gy.topK(x, -1), "value", "-1")
    t.error(gy.topK(t.sample("complex64", 2), 1), "type", "complex64[2]")


def add_histograms(t: Table) -> None:
    """Some edges are sorted in the program, since the checks of `vmap` reorder the inputs of other lanes."""
    t.begin("histograms")
    for dtype in FLOATS:
        x = t.sample(dtype, 2, 4)
        t.exact(gy.histogram(x))
        t.near(gy.histogram(x, bins=3, range=array([-1, 1.5], dtype), weights=t.sample(dtype, 2, 4)))
        t.near(gy.histogram(x, bins=array([-1.5, 0, 0.25, 3], dtype), density=True))
        # Each edge, and its neighbours on both sides.
        edges = np.linspace(0.1, 0.8, 8).astype(dtype)
        near = np.concatenate([edges, np.nextafter(edges, -INF), np.nextafter(edges, INF)[::2]])
        t.exact(gy.histogram(near, bins=7, range=gy.sort(array([0.1, 0.8]))), edge=True)
        t.exact(gy.histogram(near, bins=gy.sort(edges)), edge=True)
        t.exact(gy.histogram(gy.div(gy.arange(-300, 701, dtype=dtype), 1000), bins=50))
    x = t.sample("float64", 6)
    t.exact(gy.histogram(t.sample("int32", 8), bins=4))
    t.exact(
        gy.histogram(t.sample("int32", 8), bins=gy.sort(array([-9, 0, 0, 4], "int32")), weights=t.sample("int32", 8))
    )
    t.near(gy.histogram(x, bins=2, weights=t.sample("complex128", 6)))
    t.near(gy.histogram(x, bins=2, weights=t.sample("float64", 6, low=1), density=True))
    t.exact(gy.histogram(t.sample("float64", 0), bins=2))
    t.exact(gy.histogram(array([3, 3]), bins=2), edge=True)
    special = array([NAN, INF, -INF, 0.5])
    t.exact(gy.histogram(special, bins=2, range=gy.sort(array([0, 1])), weights=special), edge=True)
    t.exact(gy.histogram(special, bins=gy.sort(array([-INF, 0, INF]))), edge=True)
    t.error(gy.histogram(special), "value", "finite", "NaN")
    t.error(gy.histogram(x, range=array([1, 0.25])), "value", "ascending", "0.25")
    t.error(gy.histogram(x, range=array([0, 1, 2])), "shape", "float64[3]")
    t.error(gy.histogram(array([1, 1 + 2**-22], "float32")), "value", "too many bins")
    t.error(gy.histogram(x, bins=0), "value", "at least 1")
    t.error(gy.histogram(x, bins=2.5), "value", "2.5")
    t.error(gy.histogram(x, bins=array([0, 2, 1])), "value", "ascend")
    t.error(gy.histogram(x, bins=array([0])), "shape", "float64[1]")
    t.error(gy.histogram(x, bins=array([0, 1]), range=array([0, 1])), "value", "range")
    t.error(gy.histogram(x, weights=t.sample("float64", 5)), "shape", "float64[5]", "float64[6]")
    t.error(gy.histogram(t.sample("complex64", 2)), "type", "complex64[2]")

    bins = array([1, -2, 3, 1, 7, 0], "int32")
    for length in (4, 9, 0, gy.dim(bins, 0)):
        t.exact(gy.bincount(bins, length=length), like=np.zeros(0, "int32") if length == 0 else None)
    for dtype in (*INEXACT, "int32"):
        t.close(gy.bincount(bins, length=4, weights=t.sample(dtype, 6)))
    t.exact(gy.bincount(array([2**32 - 1, 1], "uint32"), length=2), like=array([0, 1], "int32"))
    t.exact(gy.bincount(array([1, 1, 0]), length=2), like=array([1, 2], "int32"), edge=True)
    t.exact(gy.bincount(array([], "int32"), length=2))
    large = array([2**24, 1, 1, 1, 1], "float32")
    t.exact(gy.bincount(np.zeros(5, "int32"), length=1, weights=large), like=large[:1] + 4, edge=True)
    t.error(gy.bincount(bins, length=4, weights=np.full(6, 2**30, "int32")), "value", "does not fit int32")
    t.error(gy.bincount(bins), "value", "length must be given")
    t.error(gy.bincount(array([0.5]), length=1), "value", "0.5")
    t.error(gy.bincount(t.sample("int32", 2, 2), length=1), "shape", "int32[2, 2]")


def add_running_products(t: Table) -> None:
    t.begin("running products")
    for dtype in INEXACT:
        t.near(gy.cumprod(t.sample(dtype, 2, 3), axis=1))
        t.near(gy.cumprod(t.sample(dtype, 9, low=0.5, high=1.5)))
        t.near(gy.cumprod(t.sample(dtype, 9, 2, low=0.5, high=1.5), axis=0))
    for dtype in ("bool", "int32", "uint32"):
        t.exact(gy.cumprod(t.sample(dtype, 3)))
        t.exact(gy.cumprod(t.sample(dtype, 3, 3)))
    t.close(gy.cumprod(array([[2, 0, 3, 0.5], [0, 2, 0, 3]]), axis=1))
    t.close(gy.cumprod(array([2, 1.5, -1, 0, 3, 0.5, 0, 1, 2, -1])))
    t.exact(gy.cumprod(t.sample("float64", 0, 9), axis=1))
    t.exact(gy.cumprod(t.sample("float64")))
    # Runs that do not begin at the start would overflow.
    t.exact(gy.slice(gy.cumprod(gy.arange(1000, dtype="float64")), -2))
    t.exact(gy.cumprod(array([-0.0, 1, 1, 1, 1, 1, 1, -1, INF, 1])), edge=True)
    t.error(gy.cumprod(np.arange(1, 14, dtype="int32")), "value", "does not fit int32", "6227020800")
    t.error(gy.cumprod(t.sample("float64", 2), axis=1), "shape", "float64[2]")


def add_softmax(t: Table) -> None:
    t.begin("softmax")
    for op in (gy.softmax, gy.logSoftmax):
        for dtype in (*FLOATS, "int32"):
            t.near(op(t.sample(dtype, 2, 3), axis=-1))
        t.near(op(t.sample("complex128", 3, low=-1, high=1)))
        x = t.sample("float64", 2, 2, 2)
        t.near(op(x))
        t.near(op(x, axis=[0, 2]))
        t.near(op(array([1, 1, -1])))
        t.exact(op(t.sample("float64", 2, 0), axis=1), like=np.zeros((2, 0)))
        rows = [[1000, 999], [-1000, -1001], [0, -INF], [-INF, -INF], [INF, 0], [NAN, 0]]
        for dtype in FLOATS:
            t.close(op(array(rows, dtype), axis=1), edge=True)
        t.error(op(x, axis=3), "shape", "float64[2, 2, 2]")
    t.close(gy.logSoftmax(array([0, -50])), like=array([-np.exp(-50.0), -50]), edge=True)


TOPICS = (add_spreads, add_quantiles, add_largest, add_histograms, add_running_products, add_softmax)
