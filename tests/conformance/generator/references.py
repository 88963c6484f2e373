"""Each public op and loop, under its own name and settings, as NumPy, SciPy or JAX computes it."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import scipy.fft
import scipy.signal
import scipy.special
from jax.extend.random import threefry_2x32
from numpy.typing import NDArray

jax.config.update("jax_enable_x64", True)

Array = NDArray[Any]

SAME_NAME = """zeros ones linspace eye add pow mod square sqrt abs sign minimum maximum floor ceil round exp expm1 log
log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh real imag conj angle equal less greater where argmin
argmax cumsum sort reshape transpose concat stack matmul dot vdot full arange""".split()
RENAMED = {
    "zerosLike": np.zeros_like,
    "onesLike": np.ones_like,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "floorDiv": np.floor_divide,
    # NumPy's loses small real parts of complex numbers.
    "log1p": lambda x: scipy.special.log1p(x) if np.iscomplexobj(x) else np.log1p(x),
    "notEqual": np.not_equal,
    "lessEqual": np.less_equal,
    "greaterEqual": np.greater_equal,
    "logicalAnd": np.logical_and,
    "logicalOr": np.logical_or,
    "logicalNot": np.logical_not,
    "isNaN": np.isnan,
    "isFinite": np.isfinite,
    "broadcastTo": np.broadcast_to,
    "expandDims": np.expand_dims,
    "solve": np.linalg.solve,
    "cholesky": np.linalg.cholesky,
    "fftconvolve": scipy.signal.fftconvolve,
    "dct": scipy.fft.dct,
    "idct": scipy.fft.idct,
    "stopGradient": np.asarray,
}
TRANSFORMS = "fft ifft rfft irfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn fftshift ifftshift".split()
OVER_AXES = {name: getattr(np, name) for name in "sum prod mean min max any all median squeeze flip".split()} | {
    "logsumexp": scipy.special.logsumexp,
    "norm": np.linalg.vector_norm,
}


def over_axes(function: Callable[..., Array]) -> Callable[..., Array]:
    def apply(x: Array, axis: Any = None, **options: Any) -> Array:
        return function(x, axis=tuple(axis) if isinstance(axis, list) else axis, **options)

    return apply


def make_complex(real: Array, imag: Array) -> Array:
    result = np.empty(np.broadcast(real, imag).shape, np.result_type(real, imag, 1j))
    result.real, result.imag = real, imag
    return result


def along(x: Array, axis: int, index: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * (axis % x.ndim), index)


def take(x: Array, indices: Any, axis: int = 0, mode: Any = "raise") -> Array:
    """NumPy wraps by subtracting the length again and again, so large indices are reduced first."""
    whole = np.asarray(indices, int)
    return np.asarray(np.take(x, whole % x.shape[axis] if mode == "wrap" else whole, axis, mode=mode))


def span(x: Array, start: Any, size: Any, axis: int) -> tuple[Any, ...]:
    parts = [slice(None)] * (axis % x.ndim)
    for each, count in zip(np.atleast_1d(start), np.atleast_1d(size), strict=True):
        first = int(each) + (x.shape[len(parts)] if each < 0 else 0)
        parts.append(slice(first, first + count))
    return tuple(parts)


def update_slice(x: Array, start: Any, value: Array, axis: int = 0) -> Array:
    first = axis % x.ndim - (x.ndim - value.ndim)
    return assigned(x, span(x, start, value.shape[first : first + np.size(start)], axis), value)


def assigned(x: Array, index: tuple[Any, ...], value: Array) -> Array:
    result = x.copy()
    result[index] = value
    return result


def scatter_add(x: Array, indices: Array, values: Array, axis: int = 0) -> Array:
    result = x.copy()
    np.add.at(result, along(x, axis, np.asarray(indices, int)), values)
    return result


def pad(x: Array, widths: Any, mode: Any = "constant", **options: Any) -> Array:
    return np.pad(x, widths, mode, **({"constant_values": options["constantValues"]} if options else {}))


def scipy_window(given: Any) -> Any:
    """SciPy takes a name and a number as a tuple."""
    return (given[0], float(given[1])) if isinstance(given, list) else given


def window(name: Any, n: int, periodic: bool = True, dtype: str = "float64") -> Array:
    return scipy.signal.get_window(scipy_window(name), n, fftbins=periodic).astype(dtype) if n > 0 else np.zeros(0, dtype)


def frame(x: Array, size: int, hop: int) -> Array:
    return np.lib.stride_tricks.sliding_window_view(x, size, axis=-1)[..., ::hop, :]


def overlap_add(frames: Array, hop: int) -> Array:
    count, size = frames.shape[-2:]
    result = np.zeros((*frames.shape[:-2], (count - 1) * hop + size if count > 0 else 0), frames.dtype)
    for index in range(count):
        result[..., index * hop : index * hop + size] += frames[..., index, :]
    return result


def framing(x: Array, options: dict[str, Any], default_size: int) -> tuple[Array, int, int]:
    """The window, the hop and the padding at each end."""
    taper = options.get("window", "hann")
    if isinstance(taper, str | list):
        taper = window(taper, options.get("winLength", options.get("nFft", default_size)))
    hop = options.get("hop", max(len(taper) // 4, 1))
    spare = options.get("nFft", default_size or len(taper)) - len(taper) if "winLength" in options else 0
    taper = np.pad(taper, (spare // 2, spare - spare // 2))
    margin = len(taper) // 2 if options.get("center", True) else 0
    return taper.astype(np.result_type(x.real, 1.0)), hop, margin


def stft(x: Array, **options: Any) -> Array:
    taper, hop, margin = framing(x, options, 0)
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(margin, margin)], options.get("padMode", "reflect"))
    return (np.fft.rfft if options.get("onesided", True) else np.fft.fft)(frame(padded, len(taper), hop) * taper)


def istft(x: Array, **options: Any) -> Array:
    onesided = options.get("onesided", True)
    taper, hop, margin = framing(x, options, 2 * (x.shape[-1] - 1) if onesided else x.shape[-1])
    total = overlap_add((np.fft.irfft if onesided else np.fft.ifft)(x, len(taper)) * taper, hop)
    envelope = overlap_add(np.broadcast_to(taper**2, (x.shape[-2], len(taper))), hop)
    length = options.get("length", total.shape[-1] - 2 * margin)
    kept = (total / np.where(envelope > 1e-20, envelope, 1))[..., margin : margin + length]
    return np.pad(kept, [(0, 0)] * (kept.ndim - 1) + [(0, length - kept.shape[-1])])


def block(key: Array, high: int, low: int) -> int:
    first, second = threefry_2x32((key[0], key[1]), np.array([high, low], "uint32"))
    return int(first) << 32 | int(second)


def normal(key: Array, shape: Any = (), dtype: str = "float64") -> Array:
    """Box-Muller on JAX's Threefry blocks. JAX's own normal numbers come from the inverse error function."""
    indices = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    first, second = (np.vectorize(lambda i, s=stream: block(key, s, i), "L")(indices) for stream in (0, 1))
    if dtype == "float32":
        tail, turn = ((first >> 32) + 0.5) / 2**32, (first % 2**32) / 2**32
    else:
        tail, turn = 1 - (first >> 12) / 2**52, (second >> 12) / 2**52
    return np.asarray(np.sqrt(-2 * np.log(tail)) * np.cos(2 * np.pi * turn), dtype)


def uniform(key: Array, shape: Any = (), dtype: str = "float64") -> Array:
    return np.asarray(jax.random.uniform(key, tuple(np.atleast_1d(shape).astype(int)), dtype))


def randint(key: Array, shape: Any, low: Array, high: Array) -> Array:
    return (low + np.floor(uniform(key, shape) * (np.asarray(high, float) - low))).astype("int32")


def while_loop(cond: Callable[..., Any], body: Callable[..., Any], state: list[Array]) -> list[Array]:
    while cond(state):
        state = body(state)
    return state


def for_loop(count: Any, body: Callable[..., Any], state: list[Array]) -> list[Array]:
    for index in range(int(count)):
        state = body(np.int32(index), state)
    return state


def scan(body: Callable[..., Any], state: list[Array], xs: list[Array], reverse: bool = False) -> list[Any]:
    step = -1 if reverse else 1
    rows = []
    for x in list(zip(*xs, strict=True))[::step]:
        state, row = body(state, x)
        rows.append(row)
    return [state, [np.stack(column) for column in zip(*rows[::step], strict=True)]]


REFERENCES: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in SAME_NAME},
    **{name: getattr(np.fft, name) for name in TRANSFORMS},
    **{name: over_axes(function) for name, function in OVER_AXES.items()},
    **RENAMED,
    "clip": lambda x, low=None, high=None: np.clip(x, low, high),
    "complex": make_complex,
    "cis": lambda x: np.exp(1j * x),
    "argsort": lambda x, axis=-1: np.argsort(x, axis, stable=True),
    "pad": pad,
    "roll": lambda x, shift, axis=None: np.roll(x, np.asarray(shift, int), axis),
    "astype": lambda x, dtype: np.asarray(x).astype(dtype),
    "dim": lambda x, axis: np.int32(x.shape[axis]),
    "slice": lambda x, start=None, stop=None, axis=0, step=1: x[along(x, axis, slice(start, stop, step))],
    "take": take,
    "dynamicSlice": lambda x, start, size, axis=0: x[span(x, start, size, axis)],
    "update": lambda x, index, value, axis=0: assigned(x, along(x, axis, np.asarray(index, int)), value),
    "updateSlice": update_slice,
    "scatterAdd": scatter_add,
    "random.key": lambda seed: np.asarray(jax.random.PRNGKey(int(seed))),
    "random.split": lambda key, n=2: np.asarray(jax.random.split(key, n)),
    "random.foldIn": lambda key, i: np.asarray(jax.random.fold_in(key, int(i) % 2**32)),
    "random.uniform": uniform,
    "random.normal": normal,
    "random.randint": randint,
    "fftfreq": lambda n, d=1.0, dtype="float64": np.fft.fftfreq(int(n), d).astype(dtype),
    "rfftfreq": lambda n, d=1.0, dtype="float64": np.fft.rfftfreq(int(n), d).astype(dtype),
    "window": window,
    "frame": frame,
    "overlapAdd": overlap_add,
    "stft": stft,
    "istft": istft,
    "whileLoop": while_loop,
    "forLoop": for_loop,
    "scan": scan,
    "switchCase": lambda index, branches: branches[int(np.clip(index, 0, len(branches) - 1))](),
    "cond": lambda pred, then, otherwise: then() if pred else otherwise(),
}
