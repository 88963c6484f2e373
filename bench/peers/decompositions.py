"""One matrix in NumPy, and many small ones in JAX. Both read the lower triangle alone."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from numpy import ndarray
from peer import Call, serve

jax.config.update("jax_enable_x64", True)

IN_NUMPY: dict[str, Callable[[ndarray], ndarray]] = {
    "qr": lambda a: np.linalg.qr(a)[0],
    "eigh": lambda a: np.abs(np.linalg.eigh(a)[1]),
    "svd": lambda a: np.abs(np.linalg.svd(a, full_matrices=False)[0]),
}


def in_numpy(op: str, a: str) -> Call:
    return partial(IN_NUMPY[op], np.load(a))


def eigh_in_jax(a: str) -> Call:
    matrices = jnp.asarray(np.load(a))
    run = jax.jit(lambda x: jnp.abs(jnp.linalg.eigh(x, symmetrize_input=False)[1]))
    return lambda: run(matrices).block_until_ready()


workloads: dict[str, Callable[..., Call]] = {
    f"{op}, {size}²": partial(in_numpy, op) for op in IN_NUMPY for size in (100, 500)
}
workloads |= {
    f"eigh, 10,000 of {size}², {dtype}": eigh_in_jax for size in range(3, 9) for dtype in ("float32", "float64")
}
serve(workloads)
