"""The programs of inference.mjs, in JAX."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.linalg import solve_triangular

Pair = tuple[Array, Array]
Triple = tuple[Array, Array, Array]


def particle_filter(returns: Array, shocks: Array, offsets: Array) -> Array:
    n = 1000
    even = jnp.full(n, 1 / n)

    def trip(state: Pair, row: Triple) -> tuple[Pair, Array]:
        seen, shock, offset = row
        moved = 0.95 * state[0] + 0.4 * shock
        scores = state[1] * jnp.exp(-0.5 * (moved + seen**2 * jnp.exp(-moved)))
        shares = scores / scores.sum()

        def resample() -> Pair:
            return moved[jnp.searchsorted(shares.cumsum(), (jnp.arange(n) + offset) / n)], even

        return lax.cond(shares @ shares > 1.5 / n, resample, lambda: (moved, shares)), shares @ moved

    return lax.scan(trip, (jnp.zeros(n), even), (returns, shocks, offsets))[1]


def gaussian_mixture(points: Array) -> Array:
    def log_density(share: Array, mean: Array, covariance: Array) -> Array:
        root = jnp.linalg.cholesky(covariance)
        white = solve_triangular(root, (points - mean).T, lower=True)
        return -0.5 * (white**2).sum(axis=0) - jnp.log(jnp.diag(root)).sum() + jnp.log(share)

    def fit(weights: Array) -> Triple:
        total = weights.sum()
        mean = weights @ points / total
        centred = points - mean
        return total / 1500, mean, (centred.T * weights) @ centred / total + 1e-6 * jnp.eye(3)

    def trip(_: Array, model: Triple) -> Triple:
        shares, means, covariances = jax.vmap(fit)(jax.nn.softmax(jax.vmap(log_density)(*model), axis=0))
        return shares, means, covariances

    return lax.fori_loop(0, 40, trip, (jnp.full(5, 0.2), points[:5], jnp.broadcast_to(jnp.eye(3), (5, 3, 3))))[1]


def levinson(sound: Array) -> Array:
    size, order = 400, 18
    lags = jnp.arange(order + 1)
    # With `jnp.hamming` the whole program is many times slower.
    taper = np.hamming(size)

    def predictor(first: Array) -> Array:
        frame = lax.dynamic_slice(sound, (first,), (size,)) * taper
        correlation = jnp.stack([frame[lag:] @ frame[: size - lag] for lag in range(order + 1)])

        def raise_order(m: Array, state: Pair) -> Pair:
            def mirror(x: Array) -> Array:
                return jnp.where(lags <= m, x[m - lags], 0)

            a, error = state
            reflection = -(a @ mirror(correlation)) / error
            return a + reflection * mirror(a), error * (1 - reflection**2)

        return lax.fori_loop(1, order + 1, raise_order, ((lags == 0).astype(jnp.float32), correlation[0]))[0]

    return jax.vmap(predictor)(jnp.arange(0, sound.size - size + 1, 160))


def attention_descent(start: Array, sequences: Array) -> Array:
    tokens = (sequences - sequences.mean(axis=2, keepdims=True)) / sequences.std(axis=2, keepdims=True)
    given, wanted = tokens[:, :-1], tokens[:, 1:]

    def loss(weights: Array) -> Array:
        query, key, value = ((given @ matrix).reshape(4, 37, 3, 8) for matrix in weights[:3])
        mixed = jax.nn.dot_product_attention(query, key, value, is_causal=True).reshape(4, 37, 24)
        return ((mixed @ weights[3] - wanted) ** 2).mean()

    return lax.fori_loop(0, 30, lambda _, weights: weights - 0.3 * jax.grad(loss)(weights), start)
