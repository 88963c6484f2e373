"""The programs of indexing.mjs, in JAX."""

import jax.numpy as jnp
from jax import Array, lax

Pair = tuple[Array, Array]


def histogram(blocks: Array) -> Array:
    def trip(counts: Array, block: Array) -> tuple[Array, None]:
        bins = jnp.clip(jnp.floor(block * 32) + 128, 0, 255).astype(jnp.int32)
        return counts.at[bins].add(1), None

    return lax.scan(trip, jnp.zeros(256, jnp.int32), blocks)[0]


def page_rank(sources: Array, targets: Array) -> Array:
    zeros = jnp.zeros(2000)
    links = jnp.maximum(zeros.at[sources].add(1), 1)
    return lax.fori_loop(
        0, 100, lambda _, ranks: 0.85 * zeros.at[targets].add((ranks / links)[sources]) + 0.15, zeros + 1
    )


def particle_in_cell(places: Array, speeds: Array) -> Array:
    def trip(_: Array, state: Pair) -> Pair:
        x, v = state
        share = x - jnp.floor(x)
        left = jnp.floor(x).astype(jnp.int32) % 64
        right = (left + 1) % 64
        charge = jnp.zeros(64).at[left].add(1 - share).at[right].add(share)
        summed = jnp.cumsum(charge / 128 - 1)
        field = summed - summed.mean()
        v += 0.1 * (field[left] * (1 - share) + field[right] * share)
        return x + 0.1 * v, v

    return lax.fori_loop(0, 50, trip, (places, speeds))[1]


def tracers(east: Array, north: Array, start: Array) -> Array:
    def blend(a: Array, b: Array, share: Array) -> Array:
        return a + (b - a) * share

    def trip(_: Array, state: Pair) -> Pair:
        x, y = state
        column, row = jnp.floor(x).astype(jnp.int32), jnp.floor(y).astype(jnp.int32)

        def read(grid: Array) -> Array:
            def along(down: int) -> Array:
                first = (row + down) % 64 * 64
                return blend(grid[first + column % 64], grid[first + (column + 1) % 64], x - column)

            return blend(along(0), along(1), y - row)

        return x + 0.2 * read(east), y + 0.2 * read(north)

    return jnp.stack(lax.fori_loop(0, 100, trip, (start[0], start[1])))


def binary_search(table: Array, queries: Array) -> Array:
    return jnp.searchsorted(table, queries)
