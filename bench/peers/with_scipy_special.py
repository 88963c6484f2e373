"""SciPy's special functions, each writing into a buffer that it has already."""

from collections.abc import Callable
from functools import partial

import numpy as np
from peer import Call, serve
from scipy import special

SAME_NAME = ["erf", "erfc", "erfinv", "ndtr", "ndtri", "digamma", "xlogy", "i0", "i1", "i0e", "i1e", "j0", "j1"]
FUNCTIONS = {name: getattr(special, name) for name in SAME_NAME} | {"lgamma": special.gammaln}


def prepare(function: Callable[..., object], **paths: str) -> Call:
    operands = [np.load(paths[name]) for name in sorted(paths)]
    return partial(function, *operands, out=np.empty_like(operands[0]))


serve(
    {
        f"{name}, {dtype}": partial(prepare, function)
        for name, function in FUNCTIONS.items()
        for dtype in ("float32", "float64")
    }
)
