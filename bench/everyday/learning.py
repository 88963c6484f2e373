"""The programs of learning.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.nn import logsumexp

Pair = tuple[Array, Array]


def logistic_descent(data: Array, labels: Array) -> Array:
    def loss(weights: Array) -> Array:
        scores = data @ weights
        return (jnp.log1p(jnp.exp(scores)) - labels * scores).mean()

    return lax.fori_loop(0, 300, lambda _, w: w - 0.1 * jax.grad(loss)(w), jnp.zeros(25))


def softmax_descent(batches: Array, labels: Array) -> Array:
    def loss(weights: Array, batch: Array, classes: Array) -> Array:
        scores = batch @ weights
        chosen = jnp.where(classes[:, None] == jnp.arange(10), scores, 0).sum(axis=1)
        return (logsumexp(scores, axis=1) - chosen).mean()

    def trip(state: Pair, row: Pair) -> tuple[Pair, None]:
        momentum = 0.9 * state[1] + jax.grad(loss)(state[0], *row)
        return (state[0] - 0.02 * momentum, momentum), None

    zeros = jnp.zeros((20, 10))
    return lax.scan(trip, (zeros, zeros), (batches, labels))[0][0]


def rnn_gradient(weights: Array, series: Array) -> Array:
    def loss(w: Array) -> Array:
        def trip(state: Array, x: Array) -> Pair:
            state = jnp.tanh(state @ w + x)
            return state, state

        return (lax.scan(trip, jnp.zeros((16, 64)), series)[1] ** 2).mean()

    return jax.grad(loss)(weights)
