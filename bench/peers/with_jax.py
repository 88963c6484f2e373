"""The workloads in JAX. Each is one compiled function with a fixed trip count, and its inputs are already JAX's."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from peer import Call, serve

# Only the scalar loops ask for double precision.
jax.config.update("jax_enable_x64", True)

FRAME, HOP = 1024, 256


def compiled(function: Callable[..., Array]) -> Callable[..., Call]:
    """Paths become arrays and floats become arguments; whole numbers are compiled in."""

    def prepare(**settings: str | float) -> Call:
        fixed = {name: value for name, value in settings.items() if isinstance(value, int)}
        arguments = {
            name: jnp.asarray(np.load(value) if isinstance(value, str) else value)
            for name, value in settings.items()
            if name not in fixed
        }
        run = jax.jit(partial(function, **fixed))
        return lambda: run(**arguments).block_until_ready()

    return prepare


def scalar(start: Array, trips: int) -> Array:
    return lax.fori_loop(0, trips, lambda _, x: x * 3.7 * (1 - x), start)


def resonator(signal: Array) -> Array:
    def step(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], Array]:
        y = x - state[1] * 0.9 + state[0] * 1.8
        return (y, state[0]), y

    return lax.scan(step, (jnp.float64(0), jnp.float64(0)), signal)[1]


def power(z: Array) -> Array:
    return z.real**2 + z.imag**2


def split_step(pulse: Array, drift: Array, gain: Array, trips: int) -> Array:
    def trip(_: Array, u: Array) -> Array:
        angle = gain * power(u)
        return jnp.fft.ifft(jnp.fft.fft(u * lax.complex(jnp.cos(angle), jnp.sin(angle))) * drift)

    return lax.fori_loop(0, trips, trip, pulse)


def split_step_gradient(pulse: Array, drift: Array, gain: Array, trips: int) -> Array:
    # JAX's gradient by a complex number is the conjugate of Gyre's.
    return jax.grad(lambda first: jnp.sum(power(split_step(first, drift, gain, trips)) ** 2))(pulse).conj()


def mandelbrot(points: Array, limit: int) -> Array:
    def escape(real: Array, imaginary: Array) -> Array:
        return lax.while_loop(
            lambda s: (s[0] * s[0] + s[1] * s[1] <= 4) & (s[2] < limit),
            lambda s: (s[0] * s[0] - s[1] * s[1] + real, 2 * s[0] * s[1] + imaginary, s[2] + 1),
            (jnp.float32(0), jnp.float32(0), jnp.int32(0)),
        )[2]

    return jax.vmap(escape)(points.real, points.imag)


def griffin_lim(magnitudes: Array, guess: Array, trips: int) -> Array:
    frames, overlap = magnitudes.shape[0], FRAME // HOP
    window = np.hanning(FRAME + 1)[:-1].astype(np.float32)

    # Shifted rows of one hop each are much faster in XLA than a gather and a scatter.
    def frame(signal: Array) -> Array:
        rows = jnp.pad(signal, FRAME // 2, mode="reflect")[: (frames + overlap - 1) * HOP].reshape(-1, HOP)
        return jnp.concatenate([rows[part : part + frames] for part in range(overlap)], axis=1)

    def overlap_add(pieces: Array) -> Array:
        parts = jnp.split(pieces, overlap, axis=1)
        rows = sum(jnp.pad(part, ((at, overlap - 1 - at), (0, 0))) for at, part in enumerate(parts))
        return rows.reshape(-1)[FRAME // 2 : FRAME // 2 + guess.size]

    weights = 1 / overlap_add(jnp.broadcast_to(window**2, (frames, FRAME)))

    def trip(_: Array, signal: Array) -> Array:
        spectrum = jnp.fft.rfft(frame(signal) * window)
        fitted = spectrum * (magnitudes / (jnp.sqrt(power(spectrum)) + 1e-8))
        return overlap_add(jnp.fft.irfft(fitted) * window) * weights

    return lax.fori_loop(0, trips, trip, guess)


def richardson_lucy(observed: Array, blur: Array, trips: int) -> Array:
    response = jnp.fft.rfft2(blur / blur.sum())
    flipped = response.conj()

    def convolve(x: Array, by: Array) -> Array:
        return jnp.fft.irfft2(jnp.fft.rfft2(x) * by, x.shape)

    return lax.fori_loop(0, trips, lambda _, x: x * convolve(observed / convolve(x, response), flipped), observed)


def gradient_of_reads(read: Callable[[Array, Array], Array]) -> Callable[..., Call]:
    def loss(table: Array, places: Array) -> Array:
        return jnp.sum(jax.vmap(lambda place: jnp.sum(read(table, place) ** 2))(places))

    return compiled(lambda table, places: jax.grad(loss)(table, places))


def patch(size: int) -> Callable[[Array, Array], Array]:
    return lambda image, corner: lax.dynamic_slice(image, (corner[0], corner[1]), (size, size))


def wave(stiffness: Array, source: Array, unroll: int = 2) -> Array:
    """Two trips at a time spare XLA a copy of each field, but make the gradient slower."""
    size = len(stiffness)

    def trip(state: tuple[Array, Array], push: Array) -> tuple[tuple[Array, Array], None]:
        u, before = state
        centre = u[1:-1, 1:-1]
        pull = stiffness[1:-1, 1:-1] * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - centre * 4)
        after = before.at[1:-1, 1:-1].set(centre * 2 - before[1:-1, 1:-1] + pull)
        return (after.at[size // 2, size // 4].add(push), u), None

    return lax.scan(trip, (stiffness - 0.25, stiffness - 0.25), source, unroll=unroll)[0][0]


def wave_gradient(stiffness: Array, source: Array) -> Array:
    return jnp.asarray(jax.grad(lambda given: jnp.sum(wave(given, source, unroll=1) ** 2))(stiffness))


serve(
    {
        **{f"wave, {size}²": compiled(wave) for size in (100, 512)},
        **{f"gradient of wave, {size}²": compiled(wave_gradient) for size in (100, 512)},
        "scalar": compiled(scalar),
        "resonator": compiled(resonator),
        "split-step": compiled(split_step),
        "split-step, large angles": compiled(split_step),
        "split-step gradient": compiled(split_step_gradient),
        "mandelbrot": compiled(mandelbrot),
        "Griffin-Lim": compiled(griffin_lim),
        "Richardson-Lucy": compiled(richardson_lucy),
        "entries of a table": gradient_of_reads(lambda table, i: table[i]),
        # Under vmap, JAX's `cond` would copy the table for each lane.
        "entries of a table, in a branch": gradient_of_reads(lambda table, i: jnp.where(i % 3 == 0, 0, table[i])),
        "rows of a table": gradient_of_reads(lambda table, i: table[i]),
        "slices of a sound": gradient_of_reads(lambda sound, i: lax.dynamic_slice(sound, (i,), (1024,))),
        "small patches": gradient_of_reads(patch(8)),
        "large patches": gradient_of_reads(patch(32)),
    }
)
