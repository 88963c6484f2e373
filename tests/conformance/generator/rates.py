"""FIR design and changes of rate."""

from typing import Any

import scipy.signal
from references import REFERENCES
from short_time import in_scipys_words
from table import FLOATS, INEXACT, Number, Table, array, gy

REFERENCES.update(
    firwin=in_scipys_words(scipy.signal.firwin),
    upfirdn=scipy.signal.upfirdn,
    resamplePoly=in_scipys_words(scipy.signal.resample_poly),
    resample=in_scipys_words(scipy.signal.resample),
)


def add_fir_design(t: Table) -> None:
    t.begin("firwin")
    t.near(gy.firwin(8, Number(0.3)))
    t.near(gy.firwin(1, 0.3))
    t.near(gy.firwin(7, array([0.25, 0.5], "float32")), dtype="float32")
    t.near(gy.firwin(9, Number(1200), fs=8000, passZero=False, window=["kaiser", 4]))
    t.near(gy.firwin(8, array([0.2, 0.45]), passZero="bandpass", window="blackman"))
    t.near(gy.firwin(9, array([0.2, 0.45, 0.8]), passZero=False, scale=False))
    for width in (0.1, 0.45, 0.9):
        t.near(gy.firwin(9, 0.4, width=width), 16)
    t.error(gy.firwin(8, 0.3, passZero="highpass"), "value", "odd")
    t.error(gy.firwin(9, 0.3, passZero="bandstop"), "shape", "two cutoffs")
    t.error(gy.firwin(9, 1.5), "value", "1.5")
    t.error(gy.firwin(9, array([0.5, 0.25])), "value", "rise", "0.25")


def add_polyphase(t: Table) -> None:
    t.begin("upfirdn")
    for dtype in INEXACT:
        t.near(gy.upfirdn(t.sample(dtype, 5), t.sample(dtype, 2, 6), 3, 2))
    for taps, length, up, down in ((3, 5, 1, 1), (2, 4, 5, 1), (4, 11, 1, 3), (7, 1, 4, 6), (1, 3, 2, 7)):
        t.near(gy.upfirdn(t.sample("float64", taps), t.sample("float64", length), up, down))
    for mode in ("edge", "symmetric", "reflect", "wrap", "line"):
        t.near(gy.upfirdn(t.sample("float64", 6), t.sample("float64", 4, 2), 2, 3, axis=0, mode=mode))
    t.near(gy.upfirdn(t.sample("float64", 4), t.sample("float64", 4), 2, cval=Number(0.7)))
    t.near(gy.upfirdn(t.sample("float64", 3), t.sample("float32", 4), down=2), dtype="float32")
    t.near(gy.upfirdn(t.sample("complex128", 3), t.sample("int32", 4)))
    line = t.sample("float32", 4)
    t.error(gy.upfirdn(t.sample("float32", 0), line), "shape", "float32[0]")
    t.error(gy.upfirdn(line, line, 0), "value", "up")
    t.error(gy.upfirdn(line, line, 1, 2**21), "limit", "down")

    t.begin("resamplePoly")
    for dtype in INEXACT:
        t.near(gy.resamplePoly(t.sample(dtype, 7, 2), 2, 3), 16)
    for up, down in ((4, 2), (1, 4), (3, 3), (160, 441)):
        t.near(gy.resamplePoly(t.sample("float64", 9), up, down), 16)
    for padtype in ("edge", "line", "mean", "median", "minimum", "maximum"):
        t.near(gy.resamplePoly(t.sample("float64", 2, 5), 3, 2, axis=1, padtype=padtype), 32)
    windows: list[Any] = ["hann", ["kaiser", 9], t.sample("float64", 6)]
    for window in windows:
        t.near(gy.resamplePoly(t.sample("float64", 5), 3, 2, window=window), 16)
    t.exact(gy.resamplePoly(t.sample("float32", 0), 3, 2), like=array([], "float32"))
    t.error(gy.resamplePoly(line, 0, 2), "value", "up")
    t.error(gy.resamplePoly(line, 2**21, 3), "limit", "lowest terms")
    t.error(gy.resamplePoly(line, 2, 3, padtype="edge", cval=1), "value", "cval")


def add_fourier_resampling(t: Table) -> None:
    t.begin("resample")
    for dtype in ("float64", "complex128"):
        for length, count in ((6, 9), (5, 8), (7, 4), (6, 3), (4, 4)):
            t.near(gy.resample(t.sample(dtype, length), count))
        t.near(gy.resample(t.sample(dtype, 2, 7), 4, axis=1, window="hamming"))
        t.near(gy.resample(t.sample(dtype, 4), 6, window=t.sample("float64", 4)))
    for dtype in FLOATS:
        t.near(gy.resample(t.sample(dtype, 4, 2), 5))
    t.near(gy.resample(t.sample("complex64", 4), 6, domain="freq"))
    t.error(gy.resample(t.sample("float32", 0), 3), "shape", "float32[0]")
    t.error(gy.resample(t.sample("float32", 4), 3, window=t.sample("float32", 3)), "shape", "float32[3]")


TOPICS = (add_fir_design, add_polyphase, add_fourier_resampling)
