"""The programs of samplers.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax, random

Pair = tuple[Array, Array]


def monte_carlo(key: Array, start: Array) -> Array:
    def trip(i: Array, prices: Array) -> Array:
        return prices * jnp.exp(0.0125 * random.normal(random.fold_in(key, i), (4096,)) + 0.0002)

    return lax.fori_loop(0, 250, trip, start)


def metropolis(keys: Array, starts: Array) -> Array:
    def energy(x: Array) -> Array:
        return 2 * (x**2 - 1) ** 2

    def chain(key: Array, start: Array) -> Array:
        def trip(i: Array, state: Pair) -> Pair:
            x, total = state
            move, luck = random.uniform(random.fold_in(key, i), (2,))
            proposal = x + (2 * move - 1)
            x = jnp.where(luck < jnp.exp(energy(x) - energy(proposal)), proposal, x)
            return x, total + x**2

        return lax.fori_loop(0, 600, trip, (start, jnp.zeros(())))[1] / 600

    return jax.vmap(chain)(keys, starts)


def hamiltonian(keys: Array, stiffness: Array) -> Array:
    def potential(x: Array) -> Array:
        return (stiffness * x**2 / 2 + x**4 / 4).sum()

    def energy(x: Array, p: Array) -> Array:
        return potential(x) + (p**2).sum() / 2

    def leap(_: Array, state: Pair) -> Pair:
        halfway = state[0] + 0.05 * state[1]
        p = state[1] - 0.1 * jax.grad(potential)(halfway)
        return halfway + 0.05 * p, p

    def trip(x: Array, key: Array) -> Pair:
        for_push, for_luck = random.split(key)
        push = random.normal(for_push, (8,))
        y, p = lax.fori_loop(0, 10, leap, (x, push))
        x = jnp.where(random.uniform(for_luck) < jnp.exp(energy(x, push) - energy(y, p)), y, x)
        return x, x

    def chain(key: Array) -> Array:
        return (lax.scan(trip, jnp.zeros(8), random.split(key, 200))[1] ** 2).mean(axis=0)

    return jax.vmap(chain)(keys)


def ising(key: Array, start: Array) -> Array:
    colours = (jnp.arange(64)[:, None] + jnp.arange(64)) % 2

    def trip(spins: Array, i: Array) -> Pair:
        around = jnp.roll(spins, 1, 0) + jnp.roll(spins, -1, 0) + jnp.roll(spins, 1, 1) + jnp.roll(spins, -1, 1)
        luck = random.uniform(random.fold_in(key, i), (64, 64))
        spins = jnp.where((colours == i % 2) & (luck < jnp.exp(-spins * around)), -spins, spins)
        return spins, spins.mean()

    return lax.scan(trip, start, jnp.arange(200))[1]
