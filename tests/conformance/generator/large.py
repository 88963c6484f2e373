"""Work that is large enough for threads, blocking and rounding errors that add up.

To keep the file small, the programs make their own noise and give only a sample of each result.
"""

from collections.abc import Callable
from typing import Any

from table import FLOATS, Call, Table, array, gy

Program = Callable[[Call], Call]


def noise(dtype: str, *shape: int) -> Call:
    return gy.sub(gy.random_uniform(gy.random_key(sum(shape)), list(shape), dtype=dtype), 0.5)


def add_sampled(t: Table, program: Program, shape: tuple[int, ...], step: int, epsilons: float = 12) -> None:
    """Every `step`th entry of the result, in both precisions."""

    def sampled(x: Call) -> Call:
        return gy.slice(gy.reshape(program(x), [-1]), None, None, step=step)

    for dtype in FLOATS:
        x = noise(dtype, *shape)
        t.near(sampled(x), epsilons, like=sampled(gy.astype(x, "float64")), single=dtype == "float32")


def corner(x: Call) -> Call:
    return gy.slice(gy.slice(x, 0, 9), 0, 40, axis=1)


def applying(op: str, **options: Any) -> Program:
    return lambda x: Call(op, (x,), options)


def add_long_transforms(t: Table) -> None:
    """Single-precision twiddles or chirps would show at these lengths."""
    for length in (1009, 44_100, 65_536, 65_537):
        for op in ("fft", "rfft", "irfft"):
            add_sampled(t, applying(op, n=length), (length,), length // 15)


def add_batched_transforms(t: Table) -> None:
    for op, axis in (("ifft", 0), ("rfft", 1), ("dct", 1)):
        add_sampled(t, applying(op, axis=axis), (360, 256), 4999)
    add_sampled(t, applying("fftn"), (30, 64, 49), 4999)
    add_sampled(t, applying("stft", nFft=512), (30_000,), 4999)
    add_sampled(t, lambda x: gy.istft(gy.stft(x, nFft=400, hop=160), nFft=400, hop=160), (2, 30_000), 4999)
    for mode in ("full", "same", "valid"):
        add_sampled(t, lambda x, mode=mode: gy.fftconvolve(x, corner(x), mode=mode), (250, 130), 1999)


def add_long_sums(t: Table) -> None:
    """A plain running sum would lose three digits."""
    for dtype in ("float32", "complex64"):
        tenth = array(0.1, dtype)
        for shape, axis in (([2**20 + 3], 0), ([300_001, 3], 0), ([3, 300_001], 1)):
            t.close(gy.sum(gy.full(shape, tenth), axis=axis), 8)
    for op in ("sum", "mean", "norm", "logsumexp"):
        add_sampled(t, lambda x, op=op: Call(op, (gy.add(x, 1),), {}), (200_003,), 1)
    add_sampled(t, lambda x: gy.dot(x, x), (200_003,), 1)
    for axis in (0, 1):
        add_sampled(t, lambda x, axis=axis: gy.sum(gy.square(x), axis=axis), (700, 300), 61, 24)
    tenths = gy.full([2**20], array(0.1, "float32"))
    t.close(gy.slice(gy.cumsum(tenths), None, None, step=-(2**17)))


def add_array_work(t: Table) -> None:
    add_sampled(t, lambda x: gy.mul(gy.cis(x), gy.tanh(gy.transpose(x))), (401, 401), 9973)
    add_sampled(t, lambda x: gy.matmul(x, gy.transpose(x)), (190, 301), 1999)
    add_sampled(t, lambda x: gy.matmul(gy.complex(x, gy.flip(x)), x), (70, 21, 21), 1999)
    add_sampled(t, lambda x: gy.solve(gy.add(x, gy.mul(gy.equal(gy.eye(90), 1), 30.5)), x), (4, 90, 90), 1999)
    add_sampled(t, lambda x: gy.roll(gy.pad(x, [[3, 70], [0, 9]], mode="reflect"), 77, axis=1), (400, 300), 9973)
    for op in ("sort", "median", "max"):
        add_sampled(t, applying(op, axis=0), (301, 200), 2999 if op == "sort" else 17)


TOPICS = (add_long_transforms, add_batched_transforms, add_long_sums, add_array_work)
