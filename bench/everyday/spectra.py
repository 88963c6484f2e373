"""The programs of spectra.mjs, in JAX."""

import jax.numpy as jnp
from jax import Array, lax
from jax.numpy.fft import irfft, rfft


def burgers(start: Array) -> Array:
    waves = jnp.arange(65.0)
    decay = jnp.exp(-0.05 * 0.001 * waves**2)

    def trip(_: Array, spectrum: Array) -> Array:
        return (spectrum - 0.001j * waves * rfft(irfft(spectrum) ** 2 / 2)) * decay

    return irfft(lax.fori_loop(0, 2000, trip, rfft(start)))


def block_convolver(blocks: Array, taps: Array) -> Array:
    response = rfft(taps, 256)

    def trip(tail: Array, block: Array) -> tuple[Array, Array]:
        sound = irfft(rfft(block, 256) * response)
        return sound[128:], sound[:128] + tail

    return lax.scan(trip, jnp.zeros_like(taps), blocks)[1]
