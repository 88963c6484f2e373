"""`scipy.ndimage`'s rank filters and warps, each writing into a buffer that it has already."""

from collections.abc import Callable
from functools import partial

import numpy as np
from peer import Call, serve
from scipy import ndimage


def rank_filter(function: Callable[..., object], size: int, x: str) -> Call:
    entries = np.load(x)
    return partial(function, entries, size, output=np.empty_like(entries))


def warp(x: str, coordinates: str) -> Call:
    image = np.load(x)
    return partial(ndimage.map_coordinates, image, np.load(coordinates), output=np.empty_like(image), order=1)


serve(
    {
        "small median": partial(rank_filter, ndimage.median_filter, 5),
        "large median": partial(rank_filter, ndimage.median_filter, 31),
        "long median": partial(rank_filter, ndimage.median_filter, 1001),
        "maximum": partial(rank_filter, ndimage.maximum_filter, 15),
        "warp": warp,
    }
)
