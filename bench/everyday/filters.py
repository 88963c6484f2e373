"""The programs of filters.mjs, in JAX."""

import jax
import jax.numpy as jnp
from jax import Array, lax

Pair = tuple[Array, Array]


def lms_filter(signal: Array, wanted: Array) -> Array:
    def trip(weights: Array, row: Pair) -> Pair:
        i, target = row
        recent = lax.dynamic_slice(signal, (i,), (64,))
        error = target - weights @ recent
        return weights + recent * (0.005 * error), error

    return lax.scan(trip, jnp.zeros(64), (jnp.arange(20_000), wanted))[1]


def filter_bank(signal: Array, pitches: Array) -> Array:
    def band(pitch: Array) -> Array:
        feedback = 1.9 * jnp.cos(pitch)

        def trip(state: Pair, x: Array) -> tuple[Pair, Array]:
            y = 0.05 * x + state[0]
            return (feedback * y + state[1], -0.05 * x - 0.9025 * y), y

        return lax.scan(trip, (jnp.zeros(()), jnp.zeros(())), signal)[1]

    return jax.vmap(band)(pitches).sum(axis=0)


def plucked_string(pluck: Array) -> Array:
    def trip(ring: Array, i: Array) -> Pair:
        y = ring[i % 218]
        return ring.at[i % 218].set(0.498 * (y + ring[(i + 1) % 218])), y

    return lax.scan(trip, pluck, jnp.arange(48_000))[1]


def all_pole(excitation: Array, weights: Array) -> Array:
    def trip(past: Array, x: Array) -> Pair:
        y = x - weights @ past
        return jnp.concatenate([y[None], past[:-1]]), y

    return lax.scan(trip, jnp.zeros_like(weights), excitation)[1]


def compressor(signal: Array) -> Array:
    def trip(envelope: Array, x: Array) -> Pair:
        level = jnp.abs(x)
        envelope += (level - envelope) * jnp.where(level > envelope, 0.1, 0.002)
        excess = jnp.maximum(20 * jnp.log10(envelope + 1e-6) + 18, 0)
        return envelope, x * 10 ** (excess * (-0.75 / 20))

    return lax.scan(trip, jnp.zeros(()), signal)[1]


def phase_lock(signal: Array) -> Array:
    def trip(state: Pair, x: Array) -> tuple[Pair, Array]:
        phase, pitch = state
        error = x * jnp.cos(phase)
        pitch += 0.002 * error
        return ((phase + pitch + 0.1 * error) % (2 * jnp.pi), pitch), pitch

    return lax.scan(trip, (jnp.zeros(()), jnp.array(0.3)), signal)[1]
