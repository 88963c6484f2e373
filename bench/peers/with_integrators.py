"""The workloads of bench/workloads/solvers.mjs, by JAX's `odeint` and by SciPy's, which is LSODA."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.experimental import ode
from numpy.typing import NDArray
from peer import Call, serve
from scipy import integrate, optimize

jax.config.update("jax_enable_x64", True)

TOLERANCE = 1.4e-8
START = (10.0, 5.0)


def lotka_volterra(rates: Array, times: Array) -> Array:
    def slope(y: Array, _: Array, rates: Array) -> Array:
        return jnp.stack([y[0] * (rates[0] - rates[1] * y[1]), y[1] * (rates[3] * y[0] - rates[2])])

    ys: Array = ode.odeint(slope, jnp.array(START), times, rates, rtol=TOLERANCE, atol=TOLERANCE)
    return ys


def batch(rates: Array, times: Array) -> Array:
    return jax.vmap(lotka_volterra, in_axes=(0, None))(rates, times)


def gradient(rates: Array, times: Array, observed: Array) -> Array:
    result: Array = jax.grad(lambda own: jnp.square(lotka_volterra(own, times) - observed).sum())(rates)
    return result


def with_jax(function: Callable[..., Array], **paths: str) -> Call:
    arguments = {name: jnp.asarray(np.load(path)) for name, path in paths.items()}
    run = jax.jit(function)
    return lambda: run(**arguments).block_until_ready()


def fit(rates: NDArray[np.float64], times: NDArray[np.float64], observed: NDArray[np.float64]) -> object:
    # Arithmetic on Python's floats is quicker than on NumPy's.
    def slope(y: NDArray[np.float64], _: float, a: float, b: float, c: float, d: float) -> tuple[float, float]:
        prey, predators = y.tolist()
        return prey * (a - b * predators), predators * (d * prey - c)

    def residuals(own: NDArray[np.float64]) -> object:
        ys = integrate.odeint(slope, START, times, tuple(own.tolist()), rtol=TOLERANCE, atol=TOLERANCE)
        return (ys - observed).ravel()

    return optimize.least_squares(residuals, rates, method="lm").x


def robertson(rates: NDArray[np.float64], times: NDArray[np.float64]) -> object:
    a, b, c = rates.tolist()

    def slope(state: NDArray[np.float64], _: float) -> tuple[float, float, float]:
        x, y, z = state.tolist()
        slow, fast = a * x - c * y * z, b * y * y
        return -slow, slow - fast, fast

    return integrate.odeint(slope, (1.0, 0.0, 0.0), times, rtol=1e-6, atol=1e-10)


def with_scipy(function: Callable[..., object], **paths: str) -> Call:
    return partial(function, **{name: np.load(path) for name, path in paths.items()})


serve(
    {
        "1,000 ODEs by vmap": partial(with_jax, batch),
        "gradient of one ODE": partial(with_jax, gradient),
        "leastSquares through an ODE": partial(with_scipy, fit),
        "Robertson's stiff ODE": partial(with_scipy, robertson),
    }
)
