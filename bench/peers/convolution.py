"""Resampling and smoothing in SciPy, into buffers that it has already, and a convolutional layer in JAX."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from peer import Call, serve
from scipy import ndimage, signal


def resample(x: str) -> Call:
    return partial(signal.resample_poly, np.load(x), 160, 441)


def smooth(x: str) -> Call:
    image = np.load(x)
    return partial(ndimage.gaussian_filter, image, 2, output=np.empty_like(image))


def convolve(x: str, kernel: str) -> Call:
    image = np.load(x)
    return partial(ndimage.convolve, image, np.load(kernel), output=np.empty_like(image), mode="constant")


def layer(x: Array, w: Array) -> tuple[Array]:
    """With the channels last, which is XLA's faster layout."""
    return (lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")),)


@dataclass
class ChannelsLast:
    """An image and perhaps weights. They are put in Gyre's layout only to be compared, which is not timed."""

    arrays: tuple[Array, ...]

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        orders = ((0, 3, 1, 2), (3, 2, 0, 1))
        return np.concatenate(
            [np.transpose(each, order).ravel() for each, order in zip(self.arrays, orders, strict=False)]
        )


def in_jax(function: Callable[[Array, Array], tuple[Array, ...]], x: str, w: str) -> Call:
    image, weights = jnp.asarray(np.load(x).transpose(0, 2, 3, 1)), jnp.asarray(np.load(w).transpose(2, 3, 1, 0))
    run = jax.jit(function)
    return lambda: ChannelsLast(jax.block_until_ready(run(image, weights)))


serve(
    {
        "resample": resample,
        "smooth": smooth,
        "convolve": convolve,
        "layer": partial(in_jax, layer),
        "layer-gradient": partial(in_jax, jax.grad(lambda x, w: jnp.sum(layer(x, w)[0] ** 2), (0, 1))),
    }
)
