"""Linear systems in SciPy and JAX. LAPACK is called with no checks, on matrices that are already in its order."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import cho_solve
from peer import Call, serve
from scipy.linalg import get_lapack_funcs

jax.config.update("jax_enable_x64", True)


def compiled(function: Callable[..., Array]) -> Callable[..., Call]:
    def prepare(**paths: str) -> Call:
        arguments = {name: jnp.asarray(np.load(path)) for name, path in paths.items()}
        run = jax.jit(function)
        return lambda: run(**arguments).block_until_ready()

    return prepare


def lapack(routine: str, **options: bool) -> Callable[..., Call]:
    def prepare(a: str) -> Call:
        matrix = np.asfortranarray(np.load(a))
        factor = get_lapack_funcs(routine, (matrix,))
        return lambda: factor(matrix, **options)[0]

    return prepare


def gaussian_process(misfit: Callable[[Array, Array], Array]) -> Callable[..., Call]:
    def likelihood(logs: Array, x: Array, y: Array) -> Array:
        height, width, variance = jnp.exp(logs)
        kernel = jnp.exp(-0.5 * ((x[:, None] - x) / width) ** 2) * height + variance * jnp.eye(x.size, dtype=x.dtype)
        factor = jnp.linalg.cholesky(kernel, symmetrize_input=False)
        return -0.5 * misfit(factor, y) - jnp.log(jnp.diagonal(factor)).sum()

    return compiled(lambda logs, x, y: jax.grad(likelihood)(logs, x, y))


class ByFirstWord(dict[str, Callable[..., Call]]):
    """The rest of a workload's name only describes its inputs."""

    def __missing__(self, name: str) -> Callable[..., Call]:
        return dict(self)[name.split()[0]]


serve(
    ByFirstWord(
        {
            "luFactor": lapack("getrf"),
            "cholesky": lapack("potrf", lower=True),
            "solve": compiled(jnp.linalg.solve),
            "inv": compiled(jnp.linalg.inv),
            "det": compiled(jnp.linalg.det),
            "process-choSolve": gaussian_process(lambda factor, y: y @ cho_solve((factor, True), y)),
            "process-solve": gaussian_process(lambda factor, y: jnp.sum(jnp.linalg.solve(factor, y) ** 2)),
        }
    )
)
