"""Filters in SciPy, and their gradient by JAX's `scan`. All are in single precision."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from peer import Call, serve
from scipy import signal

BLOCK = 128
State = tuple[Array, Array]


def whole(sos: str, x: str) -> Call:
    return partial(signal.sosfilt, np.load(sos), np.load(x))


def in_blocks(sos: str, x: str) -> Call:
    sections, blocks = np.load(sos), np.load(x).reshape(-1, BLOCK)
    output = np.empty_like(blocks)

    def call() -> object:
        state = np.zeros((len(sections), 2), blocks.dtype)
        for index, block in enumerate(blocks):
            output[index], state = signal.sosfilt(sections, block, zi=state)
        return output.ravel()

    return call


def fir(taps: str, x: str) -> Call:
    return partial(signal.lfilter, np.load(taps), np.ones(1, "float32"), np.load(x))


def advance(row: list[Array], state: State, sample: Array) -> tuple[State, Array]:
    b0, b1, b2, _, a1, a2 = row
    y = b0 * sample + state[0]
    return (b1 * sample + state[1] - a1 * y, b2 * sample - a2 * y), y


def energy(sos: Array, x: Array) -> Array:
    """A scan for each section, unrolled twice, is the quickest form. XLA runs a larger body op by op."""
    for row in sos / sos[:, 3:4]:
        zero = jnp.zeros((), x.dtype)
        x = lax.scan(partial(advance, list(row)), (zero, zero), x, unroll=2)[1]
    return jnp.sum(x**2)


def gradient(sos: str, x: str) -> Call:
    run, arguments = jax.jit(jax.grad(energy)), (jnp.asarray(np.load(sos)), jnp.asarray(np.load(x)))
    return lambda: run(*arguments).block_until_ready()


serve(
    {
        "sosfilt, order 8, one channel": whole,
        "sosfilt, order 8, sixteen channels": whole,
        "gradient of sosfilt by its coefficients": gradient,
        f"sosfilt, order 8, in blocks of {BLOCK}": in_blocks,
        "sosfilt, order 8, an impulse and silence": whole,
        "lfilter, 512 taps": fir,
    }
)
