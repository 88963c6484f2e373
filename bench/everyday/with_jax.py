"""Serves the everyday programs to `PythonPeer`. Each is one compiled function, and its inputs are already JAX's."""

import inspect
from collections.abc import Callable

import algebra
import filters
import imaging
import indexing
import inference
import jax
import learning
import numpy as np
import odes
import physics
import reductions
import samplers
import spectra
import stencils
import tables
from peer import Call, serve

TOPICS = (
    stencils,
    filters,
    tables,
    indexing,
    algebra,
    reductions,
    learning,
    odes,
    samplers,
    spectra,
    physics,
    imaging,
    inference,
)

# Handing a call to another thread gains nothing on one core.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def compiled(program: Callable[..., jax.Array]) -> Callable[..., Call]:
    def prepare(**paths: str) -> Call:
        arrays = {name: np.load(path) for name, path in paths.items()}
        # 64-bit mode widens indices too, so only programs in double precision have it.
        is_double = any(array.dtype == np.float64 for array in arrays.values())
        with jax.enable_x64(is_double):
            inputs = jax.block_until_ready(jax.device_put(arrays))
        run = jax.jit(program)

        def call() -> object:
            with jax.enable_x64(is_double):
                return run(**inputs).block_until_ready()

        return call

    return prepare


# What JAX does once in a process is no part of any program's first call.
jax.jit(lambda x: jax.lax.fori_loop(0, 2, lambda _, y: y + 1, x))(0.0).block_until_ready()

serve(
    {
        name.replace("_", "-"): compiled(program)
        for topic in TOPICS
        for name, program in inspect.getmembers(topic, inspect.isfunction)
        if program.__module__ == topic.__name__
    }
)
