"""The programs of algebra.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax

Pair = tuple[Array, Array]


def kalman(motion: Array, sensor: Array, readings: Array) -> Array:
    def trip(state: Pair, reading: Array) -> tuple[Pair, Array]:
        x = motion @ state[0]
        p = motion @ state[1] @ motion.T + 0.01 * jnp.eye(4)
        seen = sensor @ p
        gain = jnp.linalg.solve(seen @ sensor.T + 0.25 * jnp.eye(2), seen).T
        x += gain @ (reading - sensor @ x)
        return (x, p - gain @ seen), x

    return lax.scan(trip, (jnp.zeros(4), jnp.eye(4)), readings)[1]


def matrix_factors(data: Array, left: Array, right: Array) -> Array:
    def trip(_: Array, state: Pair) -> Pair:
        w, h = state
        h = h * (w.T @ data) / (w.T @ w @ h + 1e-9)
        return w * (data @ h.T) / (w @ (h @ h.T) + 1e-9), h

    return lax.fori_loop(0, 20, trip, (left, right))[0]


def curve_fits(times: Array, curves: Array) -> Array:
    def fit(curve: Array) -> Array:
        def trip(_: Array, guess: Array) -> Array:
            a, b, c = guess
            decay = jnp.exp(-b * times)
            slopes = jnp.stack([decay, -a * times * decay, jnp.ones_like(times)])
            return guess + jnp.linalg.solve(slopes @ slopes.T, slopes @ (curve - (a * decay + c)))

        return lax.fori_loop(0, 12, trip, jnp.array([1.5, 1, 0]))

    return jax.vmap(fit)(curves)


def power_iteration(matrix: Array, start: Array) -> Array:
    def trip(_: Array, x: Array) -> Array:
        y = matrix @ x
        return y / jnp.linalg.norm(y)

    return lax.fori_loop(0, 1000, trip, start)
