"""The programs of tables.mjs, in JAX."""

import jax.numpy as jnp
from jax import Array, lax

Pair = tuple[Array, Array]


def time_warp(a: Array, b: Array) -> Array:
    def next_row(above: Array, x: Array) -> tuple[Array, None]:
        def cell(left: Array, column: tuple[Array, Array, Array]) -> Pair:
            y, diagonal, up = column
            cost = jnp.abs(x - y) + jnp.minimum(left, jnp.minimum(diagonal, up))
            return cost, cost

        row = lax.scan(cell, jnp.array(jnp.inf), (b, above[:-1], above[1:]))[1]
        return jnp.concatenate([jnp.full(1, jnp.inf), row]), None

    return lax.scan(next_row, jnp.full(401, jnp.inf, jnp.float32).at[0].set(0), a)[0][1:]


def edit_distance(a: Array, b: Array) -> Array:
    def next_row(i: Array, above: Array) -> Array:
        def cell(j: Array, row: Array) -> Array:
            replace = above[j] + (a[i] != b[j])
            return row.at[j + 1].set(jnp.minimum(replace, jnp.minimum(above[j + 1], row[j]) + 1))

        return lax.fori_loop(0, 500, cell, above.at[0].set(i + 1))

    return lax.fori_loop(0, 500, next_row, jnp.arange(501))


def viterbi(moves: Array, emissions: Array, symbols: Array) -> Array:
    def forward(scores: Array, symbol: Array) -> Pair:
        options = scores[:, None] + moves
        return options.max(axis=0) + emissions[symbol], options.argmax(axis=0)

    scores, origins = lax.scan(forward, jnp.zeros(16), symbols)
    return lax.scan(lambda state, row: (row[state], state), scores.argmax(), origins, reverse=True)[1]


def knapsack(weights: Array, values: Array) -> Array:
    sizes = jnp.arange(5001)

    def trip(best: Array, item: Pair) -> tuple[Array, None]:
        weight, value = item
        packed = best[jnp.maximum(sizes - weight, 0)] + value
        return jnp.where(sizes >= weight, jnp.maximum(best, packed), best), None

    return lax.scan(trip, jnp.zeros_like(sizes), (weights, values))[0]


def shortest_paths(lengths: Array) -> Array:
    return lax.fori_loop(0, 200, lambda via, d: jnp.minimum(d, d[:, via][:, None] + d[via]), lengths)


def option_tree(prices: Array) -> Array:
    def trip(_: Array, state: Pair) -> Pair:
        earlier, values = state[0] * 1.005, state[1]
        return earlier, jnp.maximum(0.49874 * values + 0.50124 * jnp.roll(values, -1), 105 - earlier)

    return lax.fori_loop(0, 2000, trip, (prices, jnp.maximum(105 - prices, 0)))[1][:1]
