"""Serves the everyday programs to `PythonPeer`. Each is one compiled function, and its inputs are already JAX's."""

from collections.abc import Callable

import jax
import numpy as np
from peer import Call, serve
from twins import TWINS, is_double

# Handing a call to another thread gains nothing on one core.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def compiled(program: Callable[..., jax.Array]) -> Callable[..., Call]:
    def prepare(**paths: str) -> Call:
        arrays = {name: np.load(path) for name, path in paths.items()}
        needs_x64 = is_double(arrays)
        with jax.enable_x64(needs_x64):
            inputs = jax.block_until_ready(jax.device_put(arrays))
        run = jax.jit(program)

        def call() -> object:
            with jax.enable_x64(needs_x64):
                return run(**inputs).block_until_ready()

        return call

    return prepare


# What JAX does once in a process is no part of any program's first call.
jax.jit(lambda x: jax.lax.fori_loop(0, 2, lambda _, y: y + 1, x))(0.0).block_until_ready()

serve({name: compiled(program) for name, program in TWINS.items()})
