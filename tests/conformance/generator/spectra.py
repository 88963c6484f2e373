"""Fourier and cosine transforms, frames, windows and convolution."""

from typing import Any

from table import COMPLEXES, FLOATS, INEXACT, NUMBERS, Call, Number, Table, gy

NORMS = ("backward", "ortho", "forward")
FAMILIES = {"fft": COMPLEXES, "ifft": COMPLEXES, "rfft": FLOATS, "irfft": COMPLEXES}


def add_lines(t: Table) -> None:
    for op, (single, double) in FAMILIES.items():
        t.begin(op)

        def transform(x: Any, op: str = op, **options: Any) -> Call:
            return Call(op, (x,), options)

        # The random spectra have imaginary parts at DC and Nyquist, which irfft must ignore.
        for dtype in (single, double):
            for length in (2, 3, 8, 15, 17):
                t.near(transform(t.sample(dtype, length)))
            for n in (1, 2, 4, 5, 6, 9, 12, 13):
                t.near(transform(t.sample(dtype, 6), n=n))
        for norm in NORMS:
            t.near(transform(t.sample(double, 2, 4), n=5, norm=norm))
        for axis in (0, -2):
            t.near(transform(t.sample(double, 3, 4, 2), axis=axis))
        for dtype in ("bool", "int32", "float32", "float64"):
            t.near(transform(t.sample(dtype, 4)), dtype="float64" if (op, dtype) == ("irfft", "bool") else None)
        t.near(transform(t.sample(single, 0, 4)))
        t.near(transform(t.sample(single, 3, 1), n=1))
        x = t.sample(double, 5)
        t.near(transform(x, n=gy.mul(gy.dim(x, 0), 2)))
        # The input must still be there afterwards.
        t.near(gy.concat([transform(gy.neg(x)), gy.neg(x)]))
        t.error(transform(t.sample(single, 2, 0)), "shape", "[2, 0]")
        t.error(transform(t.sample(single)), "shape", "rank")
        t.error(transform(x, n=0), "value", "n must be at least 1")
        t.error(transform(x, axis=1), "shape", "axis 1")
        t.error(transform(x, norm="unit"), "value", "'unit'", "'ortho'")
    t.near(gy.fft(t.sample("complex64", 0), n=3))
    t.error(gy.irfft(t.sample("complex64", 1)), "shape", "complex64[1]")
    t.error(gy.rfft(t.sample("complex64", 4)), "type", "complex64[4]")


def add_planes(t: Table) -> None:
    for name, (single, double) in FAMILIES.items():
        plane, general = name + "2", name + "n"
        t.begin(general)
        for dtype in (single, double):
            t.near(Call(plane, (t.sample(dtype, 2, 3, 3),), {}))
            t.near(Call(general, (t.sample(dtype, 2, 3, 3),), {}))
        t.near(Call(plane, (t.sample(double, 3, 4),), {"s": [4, 3], "norm": "ortho"}))
        t.near(Call(plane, (t.sample(double, 3, 2, 2),), {"axes": [2, 0], "norm": "forward"}))
        for options in (
            {"axes": [1]},
            {"axes": [-1, 0], "s": [2, 5]},
            {"axes": [1, 0], "s": [-1, -1]},
            {"s": [4]},
            {"axes": [0, 0]},
            {"axes": [1, 0, -1], "s": [4, 2, 3], "norm": "ortho"},
        ):
            t.near(Call(general, (t.sample(double, 3, 4),), options))
        t.near(Call(plane, (t.sample(single, 0, 2, 2),), {}))
        t.error(Call(plane, (t.sample(single, 4),), {}), "shape", "axis -2")
        t.error(Call(general, (t.sample(single, 2, 2),), {"s": [2], "axes": [0, 1]}), "value", "2 axes")
        t.error(Call(general, (t.sample(single, 2, 2),), {"s": [2, 0]}), "value", "at least 1")
    t.exact(gy.fftn(t.sample("float32", 2), axes=[]))


def add_helpers(t: Table) -> None:
    t.begin("helpers")
    x = t.sample("float64", 3, 4)
    for op in ("fftfreq", "rfftfreq"):
        for n in (1, 4, 5, gy.dim(x, 0)):
            t.exact(Call(op, (n,), {}))
        t.exact(Call(op, (6,), {"d": 0.01, "dtype": "float32"}))
        t.exact(Call(op, (7,), {"d": Number(0.3)}))
        t.error(Call(op, (0,), {}), "value", "at least 1")
        t.error(Call(op, (4,), {"d": 0}), "value", "d cannot be 0")
    for op in ("fftshift", "ifftshift"):
        for options in ({}, {"axes": 0}, {"axes": [-1]}, {"axes": [0, 0]}):
            t.exact(Call(op, (x,), options))
        t.exact(Call(op, (t.sample("complex64", 5),), {}))
        t.exact(Call(op, (t.sample("int32", 0),), {}))


def add_cosine_transforms(t: Table) -> None:
    for op in ("dct", "idct"):
        t.begin(op)
        for kind in (1, 2, 3, 4):
            for length in (1, 2, 3, 6, 7)[kind == 1 :]:
                t.near(Call(op, (t.sample("float64", length),), {"type": kind}))
            for norm in NORMS[1:]:
                t.near(Call(op, (t.sample("float64", 4, 2),), {"type": kind, "norm": norm, "axis": 0}))
            t.near(Call(op, (t.sample("float32", 2, 4),), {"type": kind, "n": 5}))
        for dtype in ("int32", *COMPLEXES):
            t.near(Call(op, (t.sample(dtype, 5),), {}))
        t.near(Call(op, (t.sample("float32", 0, 4),), {}))
        t.error(Call(op, (t.sample("float32", 1),), {"type": 1}), "shape", "float32[1]")
        t.error(Call(op, (t.sample("float32", 4),), {"type": 5}), "value", "5")


def add_frames(t: Table) -> None:
    t.begin("frames")
    for name in ("hann", "hamming", "blackman", "rect"):
        for n in (0, 1, 2, 7):
            t.near(gy.window(name, n))
        t.near(gy.window(name, 8, periodic=False, dtype="float32"))
    t.error(gy.window("welch", 8), "value", "'welch'", "'hann'")
    for dtype in NUMBERS:
        t.exact(gy.frame(t.sample(dtype, 2, 6), size=3, hop=2))
        t.near(gy.overlapAdd(t.sample(dtype, 2, 2, 3), hop=2))
    for size, hop in ((2, 3), (7, 1), (1, 1), (3, 3)):
        t.exact(gy.frame(t.sample("float64", 7), size=size, hop=hop))
        t.near(gy.overlapAdd(t.sample("float64", 3, size), hop=hop))
    t.exact(gy.overlapAdd(t.sample("float32", 0, 4), hop=2))
    t.error(gy.frame(t.sample("float32", 3), size=4, hop=1), "shape", "float32[3]", "4")
    t.error(gy.frame(t.sample("float32", 3), size=2, hop=0), "value", "hop")
    t.error(gy.overlapAdd(t.sample("float32", 3), hop=1), "shape", "float32[3]")


def add_short_time_transforms(t: Table) -> None:
    t.begin("stft")
    settings: list[dict[str, Any]] = [
        {"nFft": 8},
        {"nFft": 7, "hop": 3, "window": "hamming"},
        {"nFft": 6, "hop": 2, "window": "blackman", "center": False},
        {"nFft": 4, "hop": 4, "window": "rect", "center": False},
        {"hop": 2, "window": t.sample("float64", 5, low=0.5)},
    ]
    for real, spectral in zip(FLOATS, COMPLEXES, strict=True):
        for options in settings:
            bins = options.get("nFft", 5) // 2 + 1
            t.near(gy.stft(t.sample(real, 11), **options))
            t.near(gy.istft(t.sample(spectral, 4, bins), **options), 16)
        for length in (1, 2, 4):
            t.near(gy.stft(t.sample(real, length), nFft=8, hop=3))
        for length in (0, 5, 20):
            t.near(gy.istft(t.sample(spectral, 3, 3), hop=2, length=length))
        # The round trip holds at the edges, for a batch, and for lengths that the hop does not divide.
        for shape in ((2, 13), (3,), (2, 1, 8)):
            x = t.sample(real, *shape)
            t.near(gy.istft(gy.stft(x, nFft=8), nFft=8, length=gy.dim(x, -1)), like=x)
    t.near(gy.stft(t.sample("int32", 6), nFft=4, hop=2))
    t.near(gy.stft(t.sample("float32", 0, 9), nFft=4))
    line = t.sample("float32", 6)
    t.error(gy.stft(line, nFft=8, center=False), "shape", "float32[6]", "8")
    t.error(gy.stft(t.sample("float32", 0), nFft=4), "shape", "float32[0]")
    t.error(gy.stft(line, nFft=4, hop=0), "value", "hop")
    t.error(gy.stft(line, hop=2), "value", "nFft")
    t.error(gy.stft(line, nFft=4, window=t.sample("float32", 3)), "shape", "float32[3]")
    t.error(gy.stft(t.sample("complex64", 6), nFft=4), "type", "complex64[6]")
    t.error(gy.istft(t.sample("complex64", 2, 4), nFft=8), "shape", "complex64[2, 4]", "5 bins")


def add_convolutions(t: Table) -> None:
    t.begin("fftconvolve")
    for mode in ("full", "same", "valid"):
        for dtype in INEXACT:
            t.near(gy.fftconvolve(t.sample(dtype, 6), t.sample(dtype, 3), mode=mode))
        for first, second in (((2,), (5,)), ((1,), (4,)), ((30,), (4,)), ((3, 4), (2, 2)), ((3, 1), (2, 4))):
            t.near(gy.fftconvolve(t.sample("float64", *first), t.sample("float64", *second), mode=mode))
        # On both sides of the lengths at which the transform must double, or its end would wrap round.
        for first, second in (((6,), (4,)), ((7,), (3,)), ((7,), (4,)), ((8,), (3,)), ((9,), (2,)), ((3,), (9,))):
            t.near(gy.fftconvolve(t.sample("float64", *first), t.sample("float64", *second), mode=mode))
        t.near(gy.fftconvolve(t.sample("float64", 2, 5), t.sample("complex128", 1, 2), mode=mode, axes=-1))
        t.near(gy.fftconvolve(t.sample("float64", 4, 2), t.sample("float64", 3, 2), mode=mode, axes=[0]))
    t.near(gy.fftconvolve(t.sample("int32", 3), t.sample("int32", 2)))
    t.near(gy.fftconvolve(t.sample("float64"), t.sample("float64")))
    t.near(gy.fftconvolve(t.sample("float64", 0), t.sample("float64", 2)))
    tall, wide = t.sample("float32", 3, 2), t.sample("float32", 2, 3)
    t.error(gy.fftconvolve(tall, t.sample("float32", 2)), "shape", "float32[3, 2] and float32[2]")
    t.error(gy.fftconvolve(tall, wide, mode="valid"), "shape", "float32[3, 2] and float32[2, 3]")
    t.error(gy.fftconvolve(tall, wide, axes=1), "shape", "axis 0")
    t.error(gy.fftconvolve(tall, wide, mode="wrap"), "value", "'wrap'")


TOPICS = (
    add_lines,
    add_planes,
    add_helpers,
    add_cosine_transforms,
    add_frames,
    add_short_time_transforms,
    add_convolutions,
)
