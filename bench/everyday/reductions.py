"""The programs of reductions.mjs, in JAX."""

import jax.numpy as jnp
from jax import Array, lax
from jax.nn import logsumexp

Pair = tuple[Array, Array]
Search = tuple[Array, Array, Array, Array]


def n_body(places: Array, masses: Array) -> Array:
    def trip(_: Array, state: Pair) -> Pair:
        x, v = state
        apart = x[None] - x[:, None]
        squared = (apart**2).sum(axis=2) + 0.01
        pulls = masses / (squared * jnp.sqrt(squared))
        v += 0.01 * (apart * pulls[:, :, None]).sum(axis=1)
        return x + 0.01 * v, v

    return lax.fori_loop(0, 20, trip, (places, jnp.zeros_like(places)))[1]


def conjugate_gradients(series: Array) -> Array:
    def trip(state: Search) -> Search:
        x, r, p, size = state
        image = 2.001 * p - jnp.roll(p, 1) - jnp.roll(p, -1)
        step = size / (p @ image)
        r -= step * image
        after = r @ r
        return x + step * p, r, r + after / size * p, after

    start = (jnp.zeros_like(series), series, series, series @ series)
    return lax.while_loop(lambda state: state[3] > 1e-16, trip, start)[0]


def k_means(points: Array) -> Array:
    def trip(_: Array, centres: Array) -> Array:
        labels = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        counts = jnp.zeros(8, jnp.int32).at[labels].add(1)
        return jnp.zeros_like(centres).at[labels].add(points) / jnp.maximum(counts, 1)[:, None]

    return lax.fori_loop(0, 30, trip, points[:8])


def sinkhorn(affinity: Array) -> Array:
    def trip(_: Array, columns: Array) -> Array:
        rows = -logsumexp(affinity + columns, axis=1, keepdims=True)
        return -logsumexp(affinity + rows, axis=0)

    return lax.fori_loop(0, 50, trip, jnp.zeros(100))


def hidden_markov(moves: Array, emissions: Array, symbols: Array) -> Array:
    def trip(scores: Array, symbol: Array) -> tuple[Array, None]:
        return logsumexp(scores[:, None] + moves, axis=0) + emissions[symbol], None

    return lax.scan(trip, jnp.zeros(10), symbols)[0]
