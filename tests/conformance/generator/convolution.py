"""Convolution of signals, the layers of networks, and smoothing."""

from typing import Any

import jax
import numpy as np
import scipy.ndimage
import scipy.signal
from references import REFERENCES, Array
from table import FLOATS, INEXACT, Call, Number, Table, array, gy


def conv(x: Array, w: Array, options: dict[str, Any]) -> Array:
    """JAX's, whose usual layout is PyTorch's."""
    axes = w.ndim - 2
    stride, dilation = (np.broadcast_to(options.get(name, 1), axes).tolist() for name in ("stride", "dilation"))
    padding = options.get("padding", 0)
    pairs = padding.upper() if isinstance(padding, str) else [(int(n), int(n)) for n in np.broadcast_to(padding, axes)]
    dtype = np.result_type(x, w)
    batch = x.reshape(-1, *x.shape[-axes - 1 :]).astype(dtype)
    with jax.enable_x64(True):
        y = jax.lax.conv_general_dilated(
            batch, w.astype(dtype), stride, pairs, rhs_dilation=dilation, feature_group_count=options.get("groups", 1)
        )
        result = np.asarray(y) + np.reshape(options.get("bias", np.zeros(1, dtype)), (-1,) + (1,) * axes)
    return np.asarray(result if x.ndim == w.ndim else result[0])


def gaussian_filter(x: Array, sigma: object, **options: object) -> Array:
    return np.asarray(scipy.ndimage.gaussian_filter(x * 1.0, np.asarray(sigma).tolist(), **options))


REFERENCES.update(
    convolve=scipy.signal.convolve,
    correlate=scipy.signal.correlate,
    conv=lambda x, w, **options: conv(x, w, options),
    gaussianFilter=gaussian_filter,
    uniformFilter=scipy.ndimage.uniform_filter,
)


def add_signal_convolutions(t: Table) -> None:
    for op in ("convolve", "correlate"):
        t.begin(op)

        def of(first: Array, second: Array, op: str = op, **options: object) -> Call:
            return Call(op, (first, second), options)

        for dtype in INEXACT:
            t.near(of(t.sample(dtype, 5), t.sample(dtype, 3)))
        for mode in ("full", "same", "valid"):
            t.near(of(t.sample("float64", 2), t.sample("float64", 5), mode=mode))
            t.near(of(t.sample("float64", 4, 3), t.sample("float64", 2, 2), mode=mode))
        t.near(of(t.sample("float64", 3, 2), t.sample("complex128", 2, 4), mode="same", method="fft"))
        t.near(of(t.sample("float64", 10), t.sample("float64", 9), mode="valid"))
        t.exact(of(t.sample("int32", 4), t.sample("int32", 3)))
        t.error(of(t.sample("float32", 3, 2), t.sample("float32", 2)), "shape", "float32[3, 2] and float32[2]")

    t.begin("convolve, other forms")
    t.near(gy.convolve(t.sample("float64", 2, 1, 3), t.sample("float64", 2, 1, 2)))
    t.near(gy.convolve(t.sample("float32", 3, 1), t.sample("float64", 1, 2)))
    t.near(gy.convolve(t.sample("float64"), t.sample("float64")))
    t.exact(gy.convolve(t.sample("float32", 0), t.sample("float32", 2)), like=array([], "float32"))
    t.exact(gy.convolve(array([1, 2, np.nan, 4, 5, np.inf, 1]), array([1, -1])), edge=True)
    t.exact(gy.convolve(array([np.nan, *range(9)]), np.ones(9), mode="valid"), edge=True)
    for dtype in ("bool", "uint32"):
        t.exact(gy.convolve(t.sample(dtype, 5), t.sample(dtype, 2)))
    t.exact(gy.convolve(t.sample("int32", 3, 2), t.sample("int32", 2, 2), method="fft"))
    large = array([2**30, -(2**30) + 1, 2**30], "int32")
    t.error(gy.convolve(large, array([3], "int32")), "value", "does not fit int32")
    t.error(gy.convolve(t.sample("float32", 2, 4), t.sample("float32", 3, 1), mode="valid"), "shape", "every axis")
    t.error(gy.convolve(t.sample("float32", 3), t.sample("float32", 2), method="fast"), "value", "'fast'")


def add_layers(t: Table) -> None:
    t.begin("conv")
    for dtype in INEXACT:
        t.near(gy.conv(t.sample(dtype, 2, 2, 4), t.sample(dtype, 3, 2, 2), padding=1))
    forms: list[tuple[tuple[int, ...], tuple[int, ...], dict[str, Any]]] = [
        ((1, 7), (5, 1, 2), {"stride": 3}),
        ((1, 4, 5), (2, 2, 2), {"groups": 2, "dilation": 2, "stride": 2, "padding": 2}),
        ((1, 2, 3, 4), (2, 2, 2, 2), {"padding": "same"}),
        ((2, 4, 5), (2, 1, 2, 2), {"groups": 2, "stride": [2, 1], "dilation": [1, 3], "padding": [1, 0]}),
        ((2, 3, 2, 2), (2, 3, 1, 1), {"padding": "valid", "bias": t.sample("float64", 2)}),
        ((1, 1, 3, 2, 3), (2, 1, 2, 2, 2), {"stride": [1, 1, 2], "padding": [0, 0, 1]}),
    ]
    for first, second, options in forms:
        t.near(gy.conv(t.sample("float64", *first), t.sample("float64", *second), **options))
    x, w = t.sample("float32", 1, 2, 4), t.sample("float32", 3, 2, 3)
    t.exact(gy.conv(t.sample("float32", 0, 2, 4), w), like=np.zeros((0, 3, 2), "float32"))
    t.error(gy.conv(x, t.sample("float32", 3, 3, 2)), "shape", "3 channels", "float32[1, 2, 4]")
    t.error(gy.conv(x, t.sample("float32", 3, 1, 2), groups=2), "shape", "2 groups")
    t.error(gy.conv(x, w, dilation=2), "shape", "must fit")
    t.error(gy.conv(x, t.sample("float32", 2, 3)), "shape", "float32[2, 3]")
    t.error(gy.conv(x, w, padding="same", stride=2), "value", "stride")
    t.error(gy.conv(x, w, stride=[1, 1]), "value", "stride")


def add_smoothing(t: Table) -> None:
    t.begin("gaussianFilter")
    for dtype in ("int32", *INEXACT):
        t.near(gy.gaussianFilter(t.sample(dtype, 3, 4), 0.6))
    for mode in ("constant", "nearest", "mirror", "wrap"):
        t.near(gy.gaussianFilter(t.sample("float64", 4), 1.3, mode=mode))
    t.near(gy.gaussianFilter(t.sample("float64", 3, 4), [0.5, 0.9], mode="constant", cval=1.5, truncate=2))
    t.near(gy.gaussianFilter(t.sample("float64", 4, 3, 2), [1, 0.7, 0], order=[1, 2, 0]), 16)
    t.near(gy.gaussianFilter(t.sample("float64", 2, 5), Number(0.8), radius=2, axes=[1], order=3), 16)
    t.near(gy.gaussianFilter(t.sample("float64", 3, 3), array([0.8, 1.1]), radius=[1, 2]))
    t.exact(gy.gaussianFilter(t.sample("float32", 0, 2), 1))
    image = t.sample("float32", 3, 3)
    t.error(gy.gaussianFilter(image, -1), "value", "sigma", "-1")
    t.error(gy.gaussianFilter(image, [1, 1, 1]), "value", "2 filtered axes")
    t.error(gy.gaussianFilter(image, 1e9), "limit", "radius")
    t.error(gy.gaussianFilter(image, 1, mode="edge"), "value", "'edge'")

    t.begin("uniformFilter")
    for dtype in FLOATS:
        t.near(gy.uniformFilter(t.sample(dtype, 4, 3)))
    t.near(gy.uniformFilter(t.sample("float64", 4, 3), size=[2, 4], origin=[-1, 1], mode="grid-wrap"))
    t.near(gy.uniformFilter(t.sample("complex128", 2, 5), 4, axes=[-1], mode="constant", cval=2))
    t.near(gy.uniformFilter(t.sample("float64", 5), 131, mode="nearest"), 32)
    t.near(gy.uniformFilter(t.sample("float64", 2), 9, mode="constant", cval=2, origin=3))
    t.near(gy.uniformFilter(t.sample("float64", 45), 131, mode="mirror"), 32)
    t.near(gy.uniformFilter(t.sample("float64", 4, 2), [3, 1], origin=-1))
    t.error(gy.uniformFilter(image, 0), "value", "size")
    t.error(gy.uniformFilter(image, 3, origin=2), "value", "origin")


TOPICS = (add_signal_convolutions, add_layers, add_smoothing)
