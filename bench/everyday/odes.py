"""The programs of odes.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax

Pair = tuple[Array, Array]
Progress = tuple[Array, Array, Array]


def lorenz_gradient(start: Array) -> Array:
    dt = 2e-4

    def slope(u: Array) -> Array:
        x, y, z = u
        return jnp.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])

    def trip(_: Array, u: Array) -> Array:
        k1 = slope(u)
        k2 = slope(u + dt / 2 * k1)
        k3 = slope(u + dt / 2 * k2)
        k4 = slope(u + dt * k3)
        return u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)

    return jax.grad(lambda u: (lax.fori_loop(0, 10_000, trip, u) ** 2).sum())(start)


def pendulums(angles: Array) -> Array:
    def pull(angle: Array, speed: Array) -> Array:
        return -9.8 * jnp.sin(angle) - 0.1 * speed

    def trip(_: Array, state: Pair) -> Pair:
        angle, speed = state
        halfway = speed + 0.005 * pull(angle, speed)
        return angle + 0.01 * halfway, speed + 0.01 * pull(angle + 0.005 * speed, halfway)

    return jax.vmap(lambda angle: lax.fori_loop(0, 400, trip, (angle, jnp.zeros(())))[0])(angles)


def van_der_pol(dampings: Array) -> Array:
    def solve(damping: Array) -> Array:
        def slope(u: Array) -> Array:
            x, v = u
            return jnp.stack([v, damping * (1 - x**2) * v - x])

        def trip(state: Progress) -> Progress:
            time, step, u = state
            h = jnp.minimum(step, 10 - time)
            k1 = slope(u)
            k2 = slope(u + 0.5 * h * k1)
            k3 = slope(u + 0.75 * h * k2)
            after = u + h / 9 * (2 * k1 + 3 * k2 + 4 * k3)
            error = jnp.abs(-5 * k1 + 6 * k2 + 8 * k3 - 9 * slope(after)).max() * h / 72e-6
            step = h * jnp.clip(0.9 * error ** (-1 / 3), 0.2, 5)
            return jnp.where(error <= 1, time + h, time), step, jnp.where(error <= 1, after, u)

        start = (jnp.zeros(()), jnp.array(0.01), jnp.array([2.0, 0.0]))
        return lax.while_loop(lambda state: state[0] < 10, trip, start)[2]

    return jax.vmap(solve)(dampings)


def epidemics(rates: Array, observed: Array) -> Array:
    def loss(pair: Array) -> Array:
        contact, recovery = pair

        def trip(state: Pair, _: None) -> tuple[Pair, Array]:
            well, ill = state
            caught = contact * well * ill
            return (well - 0.05 * caught, ill + 0.05 * (caught - recovery * ill)), ill

        course = lax.scan(trip, (jnp.array(0.99), jnp.array(0.01)), length=2000)[1]
        return ((course - observed) ** 2).mean()

    return jax.vmap(jax.grad(loss))(rates)
