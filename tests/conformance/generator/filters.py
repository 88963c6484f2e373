"""Linear filters, their responses and their design, against `scipy.signal` and the Audio EQ Cookbook."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from references import REFERENCES, Array
from scipy import signal
from table import COMPLEXES, FLOATS, INEXACT, Number, Table, array, gy

BANDS: dict[str, Any] = {"lowpass": 0.3, "highpass": 0.4, "bandpass": [0.2, 0.55], "bandstop": [0.15, 0.6]}
BIQUADS = ("lowpass", "highpass", "bandpass", "lowshelf", "highshelf", "peaking", "notch", "allpass")


def in_precision_of(like: ArrayLike, x: ArrayLike) -> Array:
    """SciPy widens single precision where Gyre keeps it."""
    if np.asarray(like).dtype.name not in ("float32", "complex64"):
        return np.asarray(x)
    return np.asarray(x, "complex64" if np.iscomplexobj(x) else "float32")


def normalised(sos: Array) -> Array:
    rows = np.atleast_2d(sos)
    rows = rows / rows[:, 3:4]
    rows[:, 3] = 1
    return np.asarray(rows)


def run_filter(
    function: Callable[..., Any], coefficients: list[Array], x: Array, **options: object
) -> Array | list[Array]:
    if "zi" not in options:
        return in_precision_of(x, function(*coefficients, x, **options))
    y, zf = function(*coefficients, x, **options)
    return [in_precision_of(x, y), zf]


def padding(padtype: str = "odd", **options: object) -> dict[str, object]:
    return options | {"padtype": None if padtype == "none" else padtype}


def response(function: Callable[..., Any], *coefficients: ArrayLike, **options: object) -> list[Array]:
    return [in_precision_of(coefficients[0], each) for each in function(*coefficients, **options)]


def designed(function: Callable[..., Any]) -> Callable[..., Any]:
    def design(*parameters: ArrayLike, **options: object) -> Array | list[Array]:
        results = function(*parameters, **options)
        like = next((each for each in parameters if isinstance(each, np.ndarray)), 0.0)
        if isinstance(results, tuple):
            return [in_precision_of(like, each) for each in results]
        return in_precision_of(like, results)

    return design


def cookbook(
    kind: str, frequency: Array | float, q: Array | float = 0.5**0.5, fs: Array | float = 2, **options: Array | float
) -> Array:
    """The Cookbook's formulas for the coefficients. Gyre starts from its analogue prototypes instead."""
    w, big = 2 * np.pi * frequency / fs, 10 ** (options.get("gainDb", 0) / 40)
    c, alpha = np.cos(w), np.sin(w) / (2 * q)
    usual = [1 + alpha, -2 * c, 1 - alpha]

    def shelf(side: int) -> list[Any]:
        up, down, slope = big + 1, big - 1, 2 * big**0.5 * alpha
        above, below = up - side * down * c, up + side * down * c
        b = [big * (above + slope), 2 * big * (side * down - up * c), big * (above - slope)]
        return [*b, below + slope, -2 * (side * down + up * c), below - slope]

    rows = {
        "lowpass": [(1 - c) / 2, 1 - c, (1 - c) / 2, *usual],
        "highpass": [(1 + c) / 2, -1 - c, (1 + c) / 2, *usual],
        "bandpass": [alpha, 0, -alpha, *usual],
        "notch": [1, -2 * c, 1, *usual],
        "allpass": [*usual[::-1], *usual],
        "peaking": [1 + alpha * big, -2 * c, 1 - alpha * big, 1 + alpha / big, -2 * c, 1 - alpha / big],
        "lowshelf": shelf(1),
        "highshelf": shelf(-1),
    }
    row = np.stack(np.broadcast_arrays(*rows[kind], big)[:6], -1)
    return in_precision_of(frequency, row / row[..., 3:4])


REFERENCES.update(
    lfilter=lambda b, a, x, **options: run_filter(signal.lfilter, [b, a], x, **options),
    sosfilt=lambda sos, x, **options: run_filter(signal.sosfilt, [normalised(sos)], x, **options),
    lfilterZi=signal.lfilter_zi,
    sosfiltZi=lambda sos: signal.sosfilt_zi(normalised(sos)),
    filtfilt=lambda b, a, x, **options: run_filter(signal.filtfilt, [b, a], x, **padding(**options)),
    sosfiltfilt=lambda sos, x, **options: run_filter(signal.sosfiltfilt, [normalised(sos)], x, **padding(**options)),
    freqz=lambda *polynomials, **options: response(signal.freqz, *polynomials, **options),
    sosfreqz=lambda sos, **options: response(signal.freqz_sos, normalised(sos), **options),
    butter=designed(signal.butter),
    cheby1=designed(signal.cheby1),
    iirnotch=designed(signal.iirnotch),
    biquad=cookbook,
)


def denominator(t: Table, dtype: str, length: int) -> Array:
    """Its first entry outweighs the others, which makes the filter stable."""
    a = t.sample(dtype, length, low=-0.3, high=0.3)
    a[0] += 1.5
    return a


def sections(t: Table, dtype: str, count: int) -> Array:
    return np.stack([np.concatenate([t.sample(dtype, 3), denominator(t, dtype, 3)]) for _ in range(count)])


def add_lfilter(t: Table) -> None:
    t.begin("lfilter")
    for dtype in INEXACT:
        b, a = t.sample(dtype, 3), denominator(t, dtype, 3)
        t.near(gy.lfilter(b, a, t.sample(dtype, 2, 5), zi=t.sample(dtype, 2, 2)))
        t.near(gy.lfilter(t.sample(dtype, 4), denominator(t, dtype, 1), t.sample(dtype, 6), zi=t.sample(dtype, 3)))
    for dtype in FLOATS:
        t.near(gy.lfilter(t.sample(dtype, 2), denominator(t, dtype, 4), t.sample(dtype, 6)))
        t.near(gy.lfilter(t.sample(dtype, 1), denominator(t, dtype, 2), t.sample(dtype, 4, 2), axis=0))
    b, a, x = t.sample("float64", 4), denominator(t, "float64", 2), t.sample("float64", 2, 3, 2)
    t.near(gy.lfilter(b, a, x, axis=1, zi=t.sample("float64", 2, 3, 2)))
    t.near(gy.lfilter(b, a, t.sample("float64", 2, 1), zi=t.sample("float64", 1, 3)))
    t.near(gy.lfilter(t.sample("float64", 6), 1, t.sample("float64", 2, 2), zi=t.sample("float64", 2, 5)))
    t.near(gy.lfilter(t.sample("float64", 1), denominator(t, "float64", 1), t.sample("float64", 3)))
    t.near(gy.lfilter(b, a, t.sample("complex128", 4), zi=t.sample("float64", 3)))
    t.near(gy.lfilter(t.sample("complex128", 2), a, t.sample("float64", 4)))
    t.near(gy.lfilter(b, a, t.sample("int32", 4)))
    t.near(gy.lfilter(b, a, t.sample("bool", 4)))
    # Coefficients never widen the signal.
    t.near(gy.lfilter(b, a, t.sample("float32", 5)))
    t.near(gy.lfilter(b[:2].copy(), a, t.sample("complex64", 5)))
    zi, empty = t.sample("float64", 3), t.sample("float64", 0)
    t.exact(gy.lfilter(b, a, empty, zi=zi), like=[empty, zi])
    t.exact(gy.lfilter(b, a, t.sample("float64", 0, 4)), like=np.zeros((0, 4)))
    t.exact(gy.lfilter(array([1, 2]), array([1]), array([1, np.nan, 1, 1, np.inf, 1, 1])), edge=True)
    t.exact(gy.lfilter(array([1, 2, np.inf]), array([1]), array([1, 2, 3])), edge=True)
    t.error(gy.lfilter(b, array([0, 1]), x), "value", "first coefficient")
    t.error(gy.lfilter(x, a, x), "shape", "float64[2, 3, 2]")
    t.error(gy.lfilter(b, empty, x), "shape", "at least one entry")
    t.error(gy.lfilter(b, a, array(1)), "shape", "rank 1")
    t.error(gy.lfilter(b, a, x, zi=zi), "shape", "[2, 3, 3]", "float64[3]")
    t.error(gy.lfilter(b, a, t.sample("float64", 4), zi=t.sample("float64", 1)), "shape", "zi must")


def add_sosfilt(t: Table) -> None:
    t.begin("sosfilt")
    for dtype in INEXACT:
        t.near(gy.sosfilt(sections(t, dtype, 2), t.sample(dtype, 5), zi=t.sample(dtype, 2, 2)))
    for dtype in FLOATS:
        t.near(gy.sosfilt(sections(t, dtype, 3), t.sample(dtype, 2, 4)))
        t.near(gy.sosfilt(sections(t, dtype, 2), t.sample(dtype, 3, 3), axis=0, zi=t.sample(dtype, 2, 2, 3)))
    sos, x = sections(t, "float64", 2), t.sample("float64", 4)
    t.near(gy.sosfilt(sections(t, "float64", 5), x), 16)
    t.near(gy.sosfilt(sections(t, "float64", 1)[0], x))
    t.near(gy.sosfilt(sos, t.sample("float64", 2, 1, 2), axis=-2, zi=t.sample("float64", 2, 2, 2, 2)))
    t.near(gy.sosfilt(sos, t.sample("complex128", 2, 3)))
    t.near(gy.sosfilt(sos, t.sample("float32", 5)))
    zi, empty = t.sample("float64", 2, 2), t.sample("float64", 0)
    t.exact(gy.sosfilt(sos, empty, zi=zi), like=[empty, zi])
    t.error(gy.sosfilt(t.sample("float64", 2, 5), x), "shape", "float64[2, 5]")
    t.error(gy.sosfilt(t.sample("float64", 0, 6), x), "shape", "float64[0, 6]")
    t.error(gy.sosfilt(sos, x, zi=t.sample("float64", 1, 2)), "shape", "[2, 2]", "float64[1, 2]")
    t.error(gy.sosfilt(gy.ones([1025, 6]), x), "limit", "1025", "1024")


def add_steady_states(t: Table) -> None:
    t.begin("steady states")
    for dtype in (*FLOATS, "complex128"):
        t.near(gy.lfilterZi(t.sample(dtype, 3), denominator(t, dtype, 4)))
        t.near(gy.sosfiltZi(sections(t, dtype, 3)), 16)
    t.near(gy.lfilterZi(t.sample("float64", 4), denominator(t, "float64", 1)))
    t.near(gy.sosfiltZi(gy.butter(3, Number(0.2), btype="high", output="sos")), 16)
    # The denominators sum to about 100 epsilons.
    t.near(gy.sosfiltZi(gy.astype(gy.butter(4, 0.001, output="sos"), "float32")))
    t.error(gy.lfilterZi(array([1]), array([1, -1])), "value", "pole at 1")


def add_filtfilt(t: Table) -> None:
    t.begin("filtfilt")
    for dtype in (*FLOATS, "complex128"):
        t.near(gy.filtfilt(t.sample(dtype, 2), denominator(t, dtype, 2), t.sample(dtype, 7)), 16)
        t.near(gy.sosfiltfilt(sections(t, dtype, 1), t.sample(dtype, 10)), 16)
    b, a, sos = t.sample("float64", 3), denominator(t, "float64", 2), sections(t, "float64", 2)
    for padtype in ("even", "constant", "none"):
        t.near(gy.filtfilt(b, a, t.sample("float64", 4, 2), axis=0, padtype=padtype, padlen=3), 16)
    t.near(gy.filtfilt(b, 1, t.sample("float64", 3), padlen=0), 16)
    t.near(gy.sosfiltfilt(sos, t.sample("float64", 2, 3), padlen=2), 32)
    t.near(gy.sosfiltfilt(sos, t.sample("complex64", 3), padtype="even", padlen=1), 32)
    # An odd order has a shorter default padding.
    odd = gy.butter(3, 0.1, output="sos")
    for length, padtype in ((13, "odd"), (17, "even"), (14, "constant")):
        t.near(gy.sosfiltfilt(odd, t.sample("float64", length), padtype=padtype), 64)
    t.error(gy.sosfiltfilt(odd, t.sample("float64", 12)), "shape", "12 samples", "which is 12")
    t.error(gy.sosfiltfilt(odd, t.sample("float64", 0)), "shape", "0 samples")
    t.error(gy.filtfilt(b, a, t.sample("float64", 9)), "shape", "9 samples", "which is 9")
    t.error(gy.filtfilt(b, a, t.sample("float64", 9), padlen=-1), "value", "padlen")
    t.error(gy.filtfilt(b, a, t.sample("float64", 9), padtype="zero"), "value", "'zero'")


def add_responses(t: Table) -> None:
    t.begin("freqz")
    for dtype in (*FLOATS, COMPLEXES[1]):
        t.near(gy.freqz(t.sample(dtype, 3), denominator(t, dtype, 2), worN=4), 16)
        t.near(gy.sosfreqz(sections(t, dtype, 2), worN=3, whole=True, fs=10), 32)
    b, a, sos = t.sample("float64", 3), denominator(t, "float64", 3), sections(t, "float64", 2)
    t.near(gy.freqz(b, a, worN=t.sample("float64", 3), fs=Number(8)), 16)
    t.near(gy.sosfreqz(sos, worN=t.sample("float64", 3)), 16)
    t.near(gy.freqz(t.sample("float64", 33), worN=3), 32)
    t.near(gy.freqz(t.sample("float32", 33), worN=35, whole=True), 32)
    t.exact(gy.freqz(b, a, worN=0), like=[np.zeros(0), np.zeros(0, complex)])
    t.error(gy.freqz(b, a, worN=-1), "value", "worN")
    t.error(gy.freqz(b, a, fs=0), "value", "fs must be above 0")
    t.error(gy.sosfreqz(b), "shape", "float64[3]")


def add_designs(t: Table) -> None:
    t.begin("designs")
    for btype, cutoff in BANDS.items():
        t.near(gy.butter(3, array(cutoff), btype=btype, output="sos"), 16)
        t.near(gy.butter(2, array(cutoff), btype=btype), 16)
        t.near(gy.butter(3, array(cutoff), btype=btype, output="zpk"), 16)
        t.near(gy.cheby1(4, array(1.5), array(cutoff), btype=btype, output="sos"), 32)
        t.near(gy.butter(2, array(cutoff, "float32"), btype=btype, output="sos"), 16)
    # Each pairs its poles with zeros in another way.
    for order, cutoff, btype in ((5, 0.2, "low"), (5, 0.8, "low"), (5, 0.2, "hp"), (1, 0.7, "h")):
        t.near(gy.butter(order, cutoff, btype=btype, output="sos"), 16)
    for order, band in ((3, [0.05, 0.9]), (3, [0.1, 0.2]), (4, [0.7, 0.9]), (1, [0.1, 0.8])):
        t.near(gy.butter(order, array(band), btype="band", output="sos"), 16)
    t.near(gy.butter(3, Number(1000), fs=Number(8000)), 16)
    t.near(gy.butter(0, 0.5, output="sos"))
    t.near(gy.cheby1(3, array(0.5), array([0.2, 0.5]), btype="stop"), 32)
    t.near(gy.cheby1(2, array(2, "float32"), array(0.3, "float32"), output="zpk"), 16)
    t.near(gy.cheby1(3, 1, 0.25), 16)
    t.error(gy.butter(2, 1), "value", "between 0 and fs / 2 = 1", "but is 1")
    t.error(gy.butter(2, array(5000), fs=8000), "value", "4000", "5000")
    t.error(gy.butter(2, array(np.nan)), "value", "NaN")
    t.error(gy.butter(2, array([0.5, 0.2]), btype="band"), "value", "above the first")
    t.error(gy.butter(2, 0.5, btype="bs"), "shape", "bandstop", "two cutoffs")
    t.error(gy.butter(2, array([0.2, 0.5])), "shape", "one cutoff", "float64[2]")
    t.error(gy.butter(-1, 0.5), "value", "order")
    t.error(gy.butter(257, 0.5), "limit", "256")
    t.error(gy.butter(2, 0.5, output="ss"), "value", "'ss'")
    t.error(gy.cheby1(2, 0, 0.5), "value", "rp must be above 0")


def add_biquads(t: Table) -> None:
    t.begin("biquads")
    for kind in BIQUADS:
        t.near(gy.biquad(kind, frequency=array(0.3), q=array(1.3), gainDb=array(-4.5)))
        frequencies = t.sample("float32", 2, low=0.5, high=3)
        t.near(gy.biquad(kind, frequency=frequencies, gainDb=3, fs=8))
    t.near(gy.biquad("peaking", frequency=1000, q=array([[1], [2]]), gainDb=array([3, -6]), fs=48000))
    t.near(gy.biquad("lowpass", frequency=0.25, gainDb=array([1, 2])))
    t.error(gy.biquad("bell", frequency=0.5), "value", "'bell'")
    t.error(gy.biquad("notch", frequency=array([100, 30000]), fs=48000), "value", "24000", "30000")
    t.error(gy.biquad("notch", frequency=0.5, q=array(-1)), "value", "q must be above 0")
    t.error(gy.biquad("notch", frequency=array([0.1, 0.2]), q=array([1, 2, 3])), "shape", "broadcast")
    for dtype in FLOATS:
        t.near(gy.iirnotch(array(0.3, dtype), array(5, dtype)))
    t.near(gy.iirnotch(60, 30, fs=1000))
    t.error(gy.iirnotch(600, 30, fs=1000), "value", "w0", "600")


TOPICS = (add_lfilter, add_sosfilt, add_steady_states, add_filtfilt, add_responses, add_designs, add_biquads)
