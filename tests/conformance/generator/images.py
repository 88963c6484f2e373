"""Rank filters and `mapCoordinates`, as `scipy.ndimage` computes them, and `jax.image`'s `resize`."""

from collections.abc import Callable

import jax
import numpy as np
from references import REFERENCES, Array
from scipy import ndimage
from table import FLOATS, Table, array, gy

MODES = ("constant", "nearest", "reflect", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap")
RANK_FILTERS = {
    "medianFilter": ndimage.median_filter,
    "minimumFilter": ndimage.minimum_filter,
    "maximumFilter": ndimage.maximum_filter,
}


def letting_nan_win(function: Callable[..., Array]) -> Callable[..., Array]:
    """What SciPy gives for a window that holds NaN depends on the order of its comparisons."""

    def apply(x: Array, size: int | list[int], **options: object) -> Array:
        result = function(np.where(np.isnan(x), np.zeros_like(x), x), size, **options)
        is_spoilt = ndimage.maximum_filter(np.isnan(x), size, **(options | {"cval": 0}))
        return np.where(is_spoilt, np.nan, result) if is_spoilt.any() else result

    return apply


def map_coordinates(x: Array, coordinates: Array, order: int = 1, **options: object) -> Array:
    """SciPy wants at least one axis of points."""
    points = coordinates.reshape(len(coordinates), -1)
    return np.asarray(ndimage.map_coordinates(x, points, order=order, **options)).reshape(coordinates.shape[1:])


def resize(x: Array, shape: list[int], method: str = "linear", antialias: bool = True) -> Array:
    entries = x if method == "nearest" or np.issubdtype(x.dtype, np.inexact) else x.astype("float64")
    return np.asarray(jax.image.resize(entries, shape, method, antialias))


REFERENCES.update({name: letting_nan_win(function) for name, function in RANK_FILTERS.items()})
REFERENCES.update(mapCoordinates=map_coordinates, resize=resize)


def add_rank_filters(t: Table) -> None:
    t.begin("rank filters")
    for turn, name in enumerate(RANK_FILTERS):
        op = getattr(gy, name)
        for dtype in FLOATS:
            t.exact(op(t.sample(dtype, 3, 4), 3))
        for place, mode in enumerate(MODES):
            if name == "medianFilter" or place % 2 == turn - 1:
                t.exact(op(t.sample(FLOATS[place % 2], 3, 4), size=[2, 5], mode=mode, cval=0.25))
        t.exact(op(t.sample("float64", 7), size=4, origin=-2))
        t.exact(op(t.sample("float32", 3, 2, 3), size=[3, 2], axes=[0, -1], origin=[1, 0]))
        t.exact(op(t.sample("float64", 3), size=11, mode=MODES[turn + 1], origin=4))
        t.exact(op(t.sample(("int32", "uint32", "bool")[turn], 3, 5), size=3, mode="constant", cval=1.75))
        t.exact(op(array([1, -np.inf, 2, np.nan, 5, 4, np.inf, np.inf], "float32"), size=3), edge=True)
        t.error(op(t.sample("complex64", 3), size=3), "type", "complex64[3]")
    t.exact(gy.medianFilter(t.sample("bool", 9), size=3))
    t.exact(gy.medianFilter(t.sample("float32", 4, 2), size=3, axes=0, mode="constant"))
    t.exact(gy.medianFilter(t.sample("float64", 2, 3), size=1))
    t.exact(gy.medianFilter(t.sample("float32", 0, 3), size=3))
    t.exact(gy.medianFilter(t.sample("float64", 3, 3), size=[23, 25], mode="wrap"))
    t.exact(gy.maximumFilter(t.sample("float32", 2, 3), size=1000, mode="nearest"))
    x = t.sample("float32", 2, 3)
    t.error(gy.medianFilter(x), "value", "size")
    t.error(gy.medianFilter(x, size=0), "value", "size", "0")
    t.error(gy.medianFilter(x, size=[3, 3, 3]), "value", "size", "has 3")
    t.error(gy.medianFilter(x, size=3, origin=2), "value", "origin of 2")
    t.error(gy.medianFilter(x, size=3, mode="edge"), "value", "edge")
    t.error(gy.medianFilter(t.sample("float32", 1, 1, 1), size=150), "limit", "[150, 150, 150]")
    t.error(gy.medianFilter(x, size=5000), "limit", "[5000, 5000]")
    t.error(gy.minimumFilter(t.sample("uint32", 3), size=3, mode="constant", cval=-1), "value", "-1", "uint32[3]")


def add_map_coordinates(t: Table) -> None:
    t.begin("mapCoordinates")
    halves = np.arange(-7, 10.5, 0.5)[None]
    for place, mode in enumerate(MODES):
        dtype, other = FLOATS[place % 2], FLOATS[1 - place % 2]
        points = t.sample(dtype, 2, 6, low=-1, high=3) if place == 0 else t.sample(dtype, 2, 6, low=-5, high=8)
        t.near(gy.mapCoordinates(t.sample(dtype, 3, 4), points, mode=mode, cval=0.5))
        line = array([1, 2, 4, 8], other)
        for order in (0, 1):
            t.exact(gy.mapCoordinates(line, array(halves, other), order=order, mode=mode, cval=-16), edge=True)
        far = array([[0, 0.25, -3, 0, 0], [1e9 + 1.25, -1e9 - 1.25, 2, np.nan, 1]])
        t.exact(gy.mapCoordinates(array([[1, 2, 4, 8]], dtype), far, mode=mode, cval=-16), edge=True)
    for dtype in FLOATS:
        t.near(gy.mapCoordinates(t.sample(dtype, 2, 3, 2), t.sample(dtype, 3, 2, 2, low=0, high=1)))
        t.exact(gy.mapCoordinates(t.sample(dtype, 3, 3), t.sample(dtype, 2, 4, low=-1, high=3), order=0))
    t.near(gy.mapCoordinates(t.sample("complex128", 4), t.sample("float64", 1, 5, low=-1, high=4), cval=2))
    points = t.sample("float64", 2, 5, low=-1, high=3)
    t.near(gy.mapCoordinates(t.sample("float64", 2, 3), points, mode="grid-constant", cval=t.sample("float64")))
    t.near(gy.mapCoordinates(t.sample("float64", 3, 3), array([0.3, 1.6], "float32")))
    t.exact(gy.mapCoordinates(t.sample("float32", 3, 3), array([[0, 2, 3], [2, 1, 0]], "int32")))
    t.exact(gy.mapCoordinates(array([1, 2, -5], "int32"), array([[0.5, 0.25, 1.5, 7]]), cval=2.6), edge=True)
    t.exact(gy.mapCoordinates(t.sample("uint32", 4), array([[0.4, 2.7, 5]]), order=0, cval=3), edge=True)
    t.exact(gy.mapCoordinates(array([1, 1, 0], "bool"), array([[0, 0.25, 1.25, 2, 3]])), edge=True)
    t.exact(gy.mapCoordinates(array([1, 2]), array([[np.inf, -np.inf, 1e300]]), cval=7), edge=True)
    t.exact(gy.mapCoordinates(t.sample("float32", 3), t.sample("float32", 1, 0)))
    x = t.sample("float32", 2, 3)
    t.error(gy.mapCoordinates(x, t.sample("float32", 3, 2)), "shape", "float32[2, 3]", "float32[3, 2]")
    t.error(gy.mapCoordinates(x, t.sample("float32", 2, 2), order=3), "value", "order", "3")
    t.error(gy.mapCoordinates(x, t.sample("complex64", 2, 2)), "type", "complex64[2, 2]")
    t.error(gy.mapCoordinates(t.sample("float32", 0), array([[0]]), mode="wrap"), "shape", "float32[0]")


def add_resize(t: Table) -> None:
    t.begin("resize")
    for method in ("linear", "cubic"):
        for dtype in FLOATS:
            t.near(gy.resize(t.sample(dtype, 7, 2), [3, 5], method=method))
        t.near(gy.resize(t.sample("float64", 11), [4], method=method, antialias=False))
        t.near(gy.resize(t.sample("float32", 1, 5), [3, 1], method=method))
    t.near(gy.resize(t.sample("float32", 2, 2, 3), [3, 4, 3]))
    t.near(gy.resize(t.sample("float64", 3, 8), [2, 8], method="bicubic"))
    t.near(gy.resize(t.sample("complex128", 2, 3), [2, 5], method="bilinear"))
    t.near(gy.resize(t.sample("int32", 4), [6]))
    t.exact(gy.resize(t.sample("float32", 2, 3), [2, 3]))
    t.exact(gy.resize(t.sample("float32", 2, 3), [0, 5]))
    for dtype in ("bool", "int32", *FLOATS):
        t.exact(gy.resize(t.sample(dtype, 6, 3), [4, 7], method="nearest"))
    x = t.sample("float32", 2, 3)
    t.error(gy.resize(x, [4]), "shape", "[4]", "float32[2, 3]")
    t.error(gy.resize(x, [4, -1]), "shape", "-1")
    t.error(gy.resize(x, [4, 4], method="lanczos3"), "value", "lanczos3")
    t.error(gy.resize(t.sample("float32", 0), [4]), "shape", "float32[0]")


TOPICS = (add_rank_filters, add_map_coordinates, add_resize)
