"""The programs of stencils.mjs, in JAX."""

import jax.numpy as jnp
from jax import Array, lax

Pair = tuple[Array, Array]


def gray_scott(u: Array, v: Array) -> Array:
    def laplacian(z: Array) -> Array:
        return jnp.roll(z, 1, 0) + jnp.roll(z, -1, 0) + jnp.roll(z, 1, 1) + jnp.roll(z, -1, 1) - 4 * z

    def trip(_: Array, state: Pair) -> Pair:
        u, v = state
        reaction = u * v * v
        return u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u), v + 0.08 * laplacian(v) + reaction - 0.095 * v

    return lax.fori_loop(0, 100, trip, (u, v))[1]


def heat_rod(start: Array) -> Array:
    def trip(_: Array, u: Array) -> Array:
        return jnp.concatenate([u[:1], u[1:-1] + 0.25 * (u[:-2] - 2 * u[1:-1] + u[2:]), u[-1:]])

    return lax.fori_loop(0, 5000, trip, start)


def wave_box(start: Array) -> Array:
    def trip(_: Array, state: Pair) -> Pair:
        u, before = state
        padded = jnp.pad(u, 1)

        def at(z: int, y: int, x: int) -> Array:
            return padded[z : z + 40, y : y + 40, x : x + 40]

        around = at(0, 1, 1) + at(2, 1, 1) + at(1, 0, 1) + at(1, 2, 1) + at(1, 1, 0) + at(1, 1, 2)
        return 2 * u - before + 0.2 * (around - 6 * u), u

    return lax.fori_loop(0, 60, trip, (start, start))[0]


def life(start: Array) -> Array:
    def threes(z: Array, axis: int) -> Array:
        return z + jnp.roll(z, 1, axis) + jnp.roll(z, -1, axis)

    def trip(_: Array, cells: Array) -> Array:
        neighbours = threes(threes(cells, 0), 1) - cells
        return ((neighbours == 3) | ((neighbours == 2) & (cells == 1))).astype(jnp.int32)

    return lax.fori_loop(0, 200, trip, start)


def jacobi(source: Array) -> Array:
    def trip(state: Pair) -> Pair:
        u = state[0]
        after = jnp.pad((u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] + source) / 4, 1)
        return after, jnp.abs(after - u).max()

    return lax.while_loop(lambda state: state[1] > 0.01, trip, (jnp.zeros((50, 50)), jnp.ones(())))[0]


def shallow_water(depth: Array) -> Array:
    def trip(_: Array, state: Pair) -> Pair:
        h, q = (jnp.pad(z, 1, mode="edge") for z in state)
        speed = q / h
        ratio = 0.45 / (jnp.abs(speed) + jnp.sqrt(9.8 * h)).max()

        def advance(z: Array, flux: Array) -> Array:
            return 0.5 * (z[2:] + z[:-2]) - ratio * (flux[2:] - flux[:-2])

        return advance(h, q), advance(q, q * speed + 4.9 * h**2)

    return lax.fori_loop(0, 800, trip, (depth, jnp.zeros_like(depth)))[1]
