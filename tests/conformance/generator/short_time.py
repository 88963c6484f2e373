"""Windows, short-time and power spectra, the analytic signal, and mel filters."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft
import scipy.signal
from references import REFERENCES, Array, scipy_window
from table import COMPLEXES, FLOATS, INEXACT, Call, Number, Table, array, gy


def in_scipys_words(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function with Gyre's names for its options, and its way to name a window."""

    def call(*args: object, **options: object) -> object:
        named = {re.sub("(?<=.)[A-Z]", lambda match: "_" + match[0].lower(), key): options[key] for key in options}
        return function(*args, **named | ({"window": scipy_window(named["window"])} if "window" in named else {}))

    return call


def mel_filterbank(options: dict[str, Any]) -> Array:
    """Triangles whose corners are evenly spaced in mels, one at a time."""
    rate, count = float(options["rate"]), options.get("nMels", 128)

    def to_mel(hertz: float) -> float:
        if options.get("htk"):
            return float(2595 * np.log10(1 + hertz / 700))
        return hertz * 3 / 200 if hertz < 1000 else float(15 + 27 * np.log(hertz / 1000) / np.log(6.4))

    def to_hertz(mel: float) -> float:
        if options.get("htk"):
            return float(700 * (10 ** (mel / 2595) - 1))
        return mel * 200 / 3 if mel < 15 else float(1000 * 6.4 ** ((mel - 15) / 27))

    ends = to_mel(float(options.get("fMin", 0))), to_mel(float(options.get("fMax", rate / 2)))
    corners = [to_hertz(mel) for mel in np.linspace(*ends, count + 2)]
    frequencies = np.fft.rfftfreq(options["nFft"], 1 / rate)
    rows = []
    for first in range(count):
        height = 1 if options.get("norm") == "none" else 2 / (corners[first + 2] - corners[first])
        rows.append(np.interp(frequencies, corners[first : first + 3], [0, height, 0]))
    return np.array(rows, options.get("dtype", "float64"))


def power_to_db(power: Array, ref: float = 1, amin: float = 1e-10, topDb: float | str = 80) -> Array:
    power = np.abs(power) if np.iscomplexobj(power) else power
    level: Array = 10 * np.log10(np.maximum(power, amin) / max(abs(ref), amin))
    return level if topDb == "none" else np.maximum(level, level.max() - topDb)


def welch(x: Array, **options: object) -> tuple[Array, Array]:
    frequencies, power = in_scipys_words(scipy.signal.welch)(x, **options)
    return frequencies.astype(power.dtype), power


REFERENCES.update(
    hfft=np.fft.hfft,
    ihfft=np.fft.ihfft,
    dst=scipy.fft.dst,
    idst=scipy.fft.idst,
    hilbert=lambda x, **options: scipy.signal.hilbert(x, options.get("N", options.get("n")), options.get("axis", -1)),
    detrend=scipy.signal.detrend,
    unwrap=np.unwrap,
    welch=welch,
    melFilterbank=lambda **options: mel_filterbank(options),
    powerToDb=power_to_db,
)


def add_windows(t: Table) -> None:
    t.begin("windows")
    for name in ("bartlett", "blackmanharris", "tukey", ["kaiser", 8.6], ["tukey", 0.7], ["gaussian", 1.5]):
        t.near(gy.window(name, 8))
        t.near(gy.window(name, 7, periodic=False, dtype="float32"))
    for name in ("boxcar", ["tukey", 0], ["tukey", 3], ["kaiser", 0]):
        t.near(gy.window(name, 5))
    t.near(gy.window(["kaiser", 300], 9, periodic=False), 64)
    t.near(gy.window(["kaiser", 4], 1))
    for kind in ("kaiser", "tukey", "gaussian"):
        t.near(gy.window([kind, Number(0.83)], 6))
    t.error(gy.window("kaiser", 8), "value", "needs a number")
    t.error(gy.window(["hann", 2], 8), "value", "takes no number")
    t.error(gy.window(["kaiser", t.sample("float64", 2)], 8), "shape", "float64[2]")


def add_short_time_options(t: Table) -> None:
    t.begin("stft options")
    for real, spectral in zip(FLOATS, COMPLEXES, strict=True):
        t.near(gy.stft(t.sample(real, 11), nFft=8, winLength=5, hop=3, window=["kaiser", 3]))
        t.near(gy.stft(t.sample(spectral, 2, 7), nFft=4, hop=2, onesided=False))
        t.near(gy.istft(t.sample(spectral, 4, 5), winLength=6, hop=2, window="hamming"), 16)
        t.near(gy.istft(t.sample(spectral, 4, 5), hop=2, onesided=False), 16)
    for mode in ("constant", "edge", "symmetric", "wrap"):
        t.near(gy.stft(t.sample("float64", 7), nFft=6, hop=3, padMode=mode))
    line = t.sample("float64", 9)
    t.near(gy.stft(line, winLength=8))
    t.near(gy.stft(line, nFft=6, hop=4, winLength=3, window=t.sample("float64", 3)))
    framing = {"nFft": 8, "winLength": 6, "hop": 2, "onesided": False}
    z = t.sample("complex128", 9)
    t.near(gy.istft(gy.stft(z, padMode="constant", **framing), length=9, **framing), like=z)
    t.near(gy.istft(gy.stft(line, winLength=7), winLength=7, length=9), like=line)
    t.error(gy.stft(line, nFft=4, winLength=5), "value", "winLength is 5")
    t.error(gy.stft(line, nFft=4, padMode="mean"), "value", "'mean'")
    t.error(gy.istft(t.sample("complex64", 2, 3), nFft=4, onesided=False), "shape", "4 bins")


def add_hermitian_and_sine_transforms(t: Table) -> None:
    t.begin("hfft")
    for real, spectral in zip(FLOATS, COMPLEXES, strict=True):
        t.near(gy.hfft(t.sample(spectral, 2, 4)))
        t.near(gy.ihfft(t.sample(real, 2, 5)))
    for norm in ("ortho", "forward"):
        t.near(gy.hfft(t.sample("complex128", 4, 2), n=5, axis=0, norm=norm))
        t.near(gy.ihfft(t.sample("float64", 4, 2), n=6, axis=0, norm=norm))
    t.error(gy.ihfft(t.sample("complex64", 4)), "type", "complex64[4]")
    for op in ("dst", "idst"):
        for kind, dtype in zip((1, 2, 3, 4), INEXACT, strict=True):
            t.near(Call(op, (t.sample(dtype, 5),), {"type": kind}))
            t.near(Call(op, (t.sample("float64", 4, 2),), {"type": kind, "axis": 0, "norm": "ortho"}))
        t.near(Call(op, (t.sample("float64", 1),), {"type": 1, "norm": "forward"}))
        t.near(Call(op, (t.sample("float32", 3),), {"n": 6}))
        t.error(Call(op, (t.sample("float32", 4),), {"type": 5}), "value", "5")


def add_analysis(t: Table) -> None:
    t.begin("hilbert")
    for dtype, length in zip(FLOATS, (6, 7), strict=True):
        t.near(gy.hilbert(t.sample(dtype, 2, length)))
    t.near(gy.hilbert(t.sample("float64", 5, 2), N=8, axis=0))
    t.near(gy.hilbert(t.sample("int32", 5), n=1))
    t.error(gy.hilbert(t.sample("complex64", 4)), "type", "complex64[4]")
    t.error(gy.hilbert(t.sample("float32", 0)), "value", "length")

    t.begin("detrend")
    for dtype in ("int32", *INEXACT):
        t.near(gy.detrend(t.sample(dtype, 2, 6)), 16)
    t.near(gy.detrend(t.sample("float64", 5, 2), axis=0), 16)
    t.near(gy.detrend(t.sample("float32", 5), type="constant"))
    t.exact(gy.detrend(t.sample("float64", 2, 1)), like=np.zeros((2, 1)))
    t.error(gy.detrend(t.sample("float32", 5), type="cubic"), "value", "'cubic'")

    t.begin("unwrap")
    for dtype in FLOATS:
        t.near(gy.unwrap(t.sample(dtype, 2, 7, low=-9, high=9)))
    t.near(gy.unwrap(t.sample("float64", 6, 2), axis=0, period=Number(1.1303)))
    t.near(gy.unwrap(t.sample("float64", 9), period=1.0007, discont=1.5001))
    t.exact(gy.unwrap(array([0, 2, 4, 2, 0, 7, 1, -5], "int32"), period=4))
    t.exact(gy.unwrap(array([0, 0.5, 0, 1.5, -1]), period=1), edge=True)
    for length in (0, 1):
        t.exact(gy.unwrap(t.sample("float32", length)))
    t.error(gy.unwrap(t.sample("float32", 3), period=0), "value", "period")


def add_power_spectra(t: Table) -> None:
    t.begin("welch")
    for dtype in INEXACT:
        t.near(gy.welch(t.sample(dtype, 2, 14), nperseg=6, fs=8), 16)
    settings: list[dict[str, Any]] = [
        {},
        {"nperseg": 5, "noverlap": 1, "nfft": 7, "detrend": "linear", "scaling": "spectrum"},
        {"nperseg": 4, "detrend": False, "returnOnesided": False, "window": ["tukey", 0.6]},
        {"nperseg": 4, "average": "median", "window": "hamming", "fs": Number(3)},
        {"window": t.sample("float64", 5, low=0.5), "noverlap": 0},
    ]
    for options in settings:
        t.near(gy.welch(t.sample("float64", 13), **options), 16)
    t.near(gy.welch(t.sample("float64", 9, 2), nperseg=4, axis=0), 16)
    line = t.sample("float32", 8)
    t.error(gy.welch(line, nperseg=4, noverlap=4), "value", "noverlap is 4")
    t.error(gy.welch(line, nperseg=4, nfft=3), "value", "nfft")
    t.error(gy.welch(line, window=t.sample("float32", 9)), "shape", "float32[8]")
    t.error(gy.welch(t.sample("float32", 0)), "shape", "float32[0]")


def add_mels(t: Table) -> None:
    t.begin("mel")
    t.near(gy.melFilterbank(rate=8000, nFft=16, nMels=4), 32)
    t.near(gy.melFilterbank(rate=8000, nFft=15, nMels=3, htk=True, norm="none", dtype="float32"))
    t.near(gy.melFilterbank(rate=4000, nFft=12, nMels=2, fMin=Number(130), fMax=Number(1900)), 32)
    t.error(gy.melFilterbank(nFft=16), "value", "rate")
    t.error(gy.melFilterbank(rate=8000, nFft=16, fMin=5000), "value", "fMin", "5000")
    for dtype in FLOATS:
        t.near(gy.powerToDb(t.sample(dtype, 2, 4, low=0.01)))
        t.near(gy.powerToDb(t.sample(dtype, 6, low=0.01), ref=Number(0.3), topDb=4))
    t.near(gy.powerToDb(t.sample("complex128", 3)))
    t.near(gy.powerToDb(array([0, 1e-7, 1e5], "float32")), edge=True)
    t.near(gy.powerToDb(array([0, -1, 1e5]), topDb="none", amin=1e-20), edge=True)
    t.error(gy.powerToDb(t.sample("float32", 2), amin=0), "value", "amin")
    t.error(gy.powerToDb(t.sample("float32", 2), topDb=-1), "value", "topDb")


TOPICS = (
    add_windows,
    add_short_time_options,
    add_hermitian_and_sine_transforms,
    add_analysis,
    add_power_spectra,
    add_mels,
)
