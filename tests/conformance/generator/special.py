"""Special functions, the elementwise functions that need care at their edges, closeness, and bits."""

from collections.abc import Callable
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np
import scipy.special
from elementwise import call, extremes, grid, specials
from references import REFERENCES, Array
from table import ALL, COMPLEXES, FLOATS, INEXACT, INTEGERS, Number, Table, array, gy


def ndtr(x: Array) -> Array:
    """SciPy's rounds x / sqrt(2) before it squares that, which costs digits in the tail."""
    tail = scipy.special.erfcx(-x * 0.5**0.5) / 2 * np.exp(-x * x / 2)
    return np.where(x < -1, tail, scipy.special.ndtr(x))


def bessel_j(index: int, near: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """SciPy's j0 and j1 round x - pi/4. From a million on, three terms of Hankel's series are exact."""

    def apply(x: Array) -> Array:
        size, mu = np.abs(x.astype("float64")), 4 * index**2
        series = 1 + 1j * (mu - 1) / 8 / size - (mu - 1) * (mu - 9) / 128 / size / size
        turn = (1 - 1j) * (-1j) ** index / np.sqrt(np.pi) / np.sqrt(size)
        envelope = np.where(size > 1e6, series * turn, scipy.special.hankel1e(index, size))
        far = (envelope * np.exp(1j * size)).real * np.sign(x) ** index
        return np.where(size > 5, far, near(x)).astype(near(x).dtype)

    return apply


def bessel_i(scaled: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """SciPy's i0 and i1 overflow where exp(x) does, a little before they have to."""
    return lambda x: scaled(x) * np.exp(np.abs(x) / 2) * np.exp(np.abs(x) / 2)


def sinc(x: Array) -> Array:
    """NumPy's rounds pi x, so it is not 0 at whole numbers, and is noise at huge ones."""
    if np.iscomplexobj(x):
        return np.sinc(x)
    whole = np.round(x * 1.0)
    return np.where(x == 0, 1, np.sinc(x - whole) * ((x - whole) / x) * (-1) ** (whole % 2) + 0)


def isclose(a: Array, b: Array, **options: float) -> Array:
    return np.isclose(a, b, equal_nan=bool(options.pop("equalNan", False)), **options)


SAME_IN_SCIPY = ["erf", "erfc", "erfinv", "ndtri", "digamma", "xlogy", "i0e", "i1e"]
REFERENCES.update(
    {name: getattr(scipy.special, name) for name in SAME_IN_SCIPY},
    ndtr=ndtr,
    lgamma=scipy.special.gammaln,
    i0=bessel_i(scipy.special.i0e),
    i1=bessel_i(scipy.special.i1e),
    j0=bessel_j(0, scipy.special.j0),
    j1=bessel_j(1, scipy.special.j1),
    sinc=sinc,
    hypot=np.hypot,
    logaddexp=np.logaddexp,
    copysign=np.copysign,
    nanToNum=np.nan_to_num,
    isclose=isclose,
    allclose=lambda a, b, **options: np.all(isclose(a, b, **options)),
    bitwiseAnd=np.bitwise_and,
    bitwiseOr=np.bitwise_or,
    bitwiseXor=np.bitwise_xor,
    bitwiseNot=np.invert,
    leftShift=np.left_shift,
    rightShift=np.right_shift,
)


class Special(NamedTuple):
    """An interval with no pole, and points in each piece of the formula that are clear of zeros.

    The far points are short, so that SciPy squares them exactly.
    """

    low: float
    high: float
    far: list[float]
    is_odd: bool = False


NEAR_ONE = [1 - 2.0**-bits for bits in (3, 10, 24, 40, 53)]
BESSEL_I = [1e-30, 0.01, 3.5, -7.75, 8.5, 21, -50, 88.5, 91.5, 92, 400, 709.5, -713.5, 714.5]
SPECIAL = {
    "erf": Special(-2, 2, [1e-38, 1e-300, 0.999, 1.001, -2.5, 3.75, 5.5], is_odd=True),
    "erfc": Special(-2, 2, [-5.5, -0.5, 1e-9, 3.25, 6, 9.25, 9.75, 10.25, 17.5, 26.5]),
    "erfinv": Special(-0.9, 0.9, [1e-38, -1e-9, 0.3, -0.99, *NEAR_ONE], is_odd=True),
    "ndtr": Special(-3, 3, [-38.25, -37.5, -25, -14, -13.5, -12.75, -6.5, -1e-9, 4, 8]),
    "ndtri": Special(0.05, 0.95, [5e-324, 1e-300, 1e-100, 2.0**-149, 1e-38, 1e-12, 0.01, 0.499, 0.5, *NEAR_ONE]),
    "lgamma": Special(
        2.5, 12, [1e-300, 1e-40, -1e-9, 0.3, 0.7, 1.5, 2, 7.9, 8.1, 1e36, 1e305, -0.7, -12.25, -1e6 - 0.5]
    ),
    "digamma": Special(2, 12, [1e-300, 1e-38, -1e-9, 0.3, 1.25, 1.5, 7.9, 8.1, 1e36, 1e305, -0.9, -12.25, -1e6 - 0.5]),
    "i0": Special(-6, 6, BESSEL_I),
    "i1": Special(-6, 6, BESSEL_I, is_odd=True),
    "i0e": Special(-30, 30, [*BESSEL_I, 8e3, 1e4, 2e8, 1e9]),
    "i1e": Special(-30, 30, [*BESSEL_I, 8e3, 1e4, 2e8, 1e9], is_odd=True),
    "j0": Special(-1.5, 1.5, [1e-9, 3.5, -7, 10, 29, 1000, 7e5, 3e7, -1e15, 1e30, 1e300]),
    "j1": Special(-3, 3, [1e-30, 5.5, -8.5, 30, 1002, 1e6 + 2, 1e9, -1e16, 1e31, 1e300], is_odd=True),
}


def add_special_functions(t: Table) -> None:
    for op, (low, high, far, is_odd) in SPECIAL.items():
        t.begin(op)
        for dtype in FLOATS:
            t.close(call(op, t.sample(dtype, 2, 3, low=low, high=high)))
            with np.errstate(over="ignore"):
                t.close(call(op, array(far, dtype)), edge=True)
            largest = np.finfo(dtype).max
            ends = array([0.0, 1, -1, -2, inf, -inf, nan, largest, -largest], dtype)
            # SciPy loses the sign of zero in some odd functions.
            t.close(call(op, ends if is_odd else np.append(ends, -ends[0])), edge=True)
            if is_odd:
                t.exact(call(op, array(-0.0, dtype)), like=array(-0.0, dtype), edge=True)
        t.close(call(op, array([0, 1], "int32")))
        t.exact(call(op, t.sample("float32", 0, 3)))
        t.error(call(op, t.sample("complex64", 2)), "type", "complex64[2]")
    t.begin("between zeros and poles")
    for dtype in FLOATS:
        for op in ("j0", "j1", "sinc"):
            t.near(call(op, t.sample(dtype, 8, low=-12, high=12)))
        for op in ("lgamma", "digamma"):
            t.near(call(op, t.sample(dtype, 6, low=0.2, high=0.8) + np.arange(-4, 2, dtype=dtype)))
        # Each derivative has a formula of its own next to 0.
        for op in ("i0", "i1", "j0", "j1", "sinc"):
            t.close(call(op, array([0, 0.001, -0.3], dtype)))


def add_sinc(t: Table) -> None:
    t.begin("sinc")
    for dtype in FLOATS:
        t.close(gy.sinc(np.append(extremes(dtype), array([1e6 + 0.25, -7.5, 3.001], dtype))), edge=True)
    for dtype in COMPLEXES:
        t.near(gy.sinc(t.sample(dtype, 2, 3, low=-1, high=1)))
        t.close(gy.sinc(array([0, 1e-20j, 0.1 - 0.05j], dtype)))
    t.exact(gy.sinc(array([0, 1, -3], "int32")))
    t.exact(gy.sinc(t.sample("float32", 0, 3)))


def add_pairs(t: Table) -> None:
    for op in ("hypot", "logaddexp", "copysign", "xlogy"):
        t.begin(op)
        for dtype in FLOATS:
            low = 0.1 if op in ("logaddexp", "xlogy") else -2
            t.close(call(op, t.sample(dtype, 2, 1, 3, low=low), t.sample(dtype, 2, 1, low=low)))
            values = specials(dtype)
            t.close(call(op, values[:, None], values), edge=True)
            huge = float(np.finfo(dtype).max)
            first, second = [huge / 2, 3e-40, -1000, -80, 1e30], [huge / 2, 4e-40, -1001, 0, 1]
            t.close(call(op, array(first, dtype), array(second, dtype)), edge=True)
        t.close(call(op, t.sample("float32", 3, low=0.1), 3))
        t.close(call(op, array([0, 3], "int32"), array([2, 4], "uint32")))
        t.exact(call(op, t.sample("float32", 0, 1), t.sample("float64", 3)))
        t.error(call(op, t.sample("float32", 2), t.sample("int32", 3)), "shape", "float32[2] and int32[3]")
        if op != "xlogy":
            t.error(call(op, t.sample("complex64", 2), t.sample("int32")), "type", "complex64[2] and int32[]")
    t.close(gy.logaddexp(array([1.5, -3]), array([1.5, -3])))
    t.close(gy.xlogy(array([0, 0, 2]), array([0.5, 3, 1])))
    for dtype in COMPLEXES:
        t.close(gy.xlogy(t.sample(dtype, 3), t.sample(dtype, 2, 1)))
        t.close(gy.xlogy(array([0, 0, 1j], dtype), array([0, -1, -1], dtype)), edge=True)


def add_replacements(t: Table) -> None:
    t.begin("nanToNum")
    for dtype in ALL:
        t.exact(gy.nanToNum(t.sample(dtype, 2, 3)))
    for dtype in INEXACT:
        values = specials(dtype) if dtype in FLOATS else grid(dtype, [nan, inf, 1], [-inf, nan, -0.0])
        t.exact(gy.nanToNum(values), edge=True)
        t.exact(gy.nanToNum(values, nan=-1.5, posinf=7, neginf=0), edge=True)
    t.exact(gy.nanToNum(array([nan, inf, 2], "float32"), nan=array(inf), posinf=array([1, 2, 3])), edge=True)
    t.exact(gy.nanToNum(t.sample("float32", 0, 3)))
    t.error(gy.nanToNum(t.sample("float32", 2), nan=t.sample("float32", 3)), "shape", "nan", "[3]")
    t.error(gy.nanToNum(t.sample("float32", 2), posinf=t.sample("complex64")), "type", "complex64[]")


def add_closeness(t: Table) -> None:
    t.begin("isclose")
    for dtype in INEXACT:
        a, b = array([1, 1, 0, 0, 1e5, 9], dtype), array([1.000005, 1.00002, 5e-9, 2e-8, 1e5 + 0.5, 10], dtype)
        options: dict[str, Any]
        for options in ({}, {"rtol": 0.105, "atol": 0}):
            t.exact(gy.isclose(a, b, **options))
            t.exact(gy.allclose(a, b, **options))
        t.exact(gy.isclose(b, a, rtol=0.105))
        t.exact(gy.allclose(a, b, atol=array([[2], [1.5]])))
        values = specials(dtype)[1::2] if dtype in COMPLEXES else specials(dtype)[4:]
        t.exact(gy.isclose(values[:, None], values), edge=True)
        t.exact(gy.isclose(values[:, None], values, equalNan=True, rtol=1), edge=True)
    t.exact(gy.isclose(array([1 + 1j, 1 + 1j], "complex64"), array([1 + 1.000001j, 1 - 1j], "complex64")))
    t.exact(gy.isclose(array([0, 2**32 - 1, 5], "uint32"), array([1, 2**32 - 2, 5], "uint32")))
    t.exact(gy.isclose(t.sample("bool", 4), 1))
    t.exact(gy.allclose(array([nan, 1]), array([nan, 1]), equalNan=True), edge=True)
    for op in ("isclose", "allclose"):
        t.exact(call(op, t.sample("float32", 0, 1), t.sample("float64", 3)))
        t.error(call(op, t.sample("float32", 2), t.sample("int32", 3)), "shape", "float32[2] and int32[3]")


def add_bits(t: Table) -> None:
    t.begin("bits")
    for op in ("bitwiseAnd", "bitwiseOr", "bitwiseXor"):
        for dtype in INTEGERS:
            t.exact(call(op, specials(dtype)[:, None], specials(dtype)))
        t.exact(call(op, array([[False], [True]], "bool"), array([False, True], "bool")))
        t.exact(call(op, t.sample("bool", 3), t.sample("int32", 3)))
        t.exact(call(op, 0xFFFF0001, t.sample("uint32", 3)))
    whole = t.sample("int32", 3)
    t.exact(gy.bitwiseAnd(whole, Number(6)), like=gy.bitwiseAnd(whole, 6), edge=True)
    t.exact(gy.bitwiseOr(12, -7))
    for dtype in ("bool", *INTEGERS):
        t.exact(gy.bitwiseNot(t.sample(dtype, 2, 3) if dtype == "bool" else specials(dtype)))
    t.exact(gy.bitwiseNot(t.sample("int32", 0, 3)))
    for op in ("leftShift", "rightShift"):
        for dtype in INTEGERS:
            counts = array([0, 1, 13, 31, 32, 33, 256, -1, -(2**31)], "int64").astype(dtype)
            t.exact(call(op, specials(dtype)[:, None], counts))
            for count in (0, 5, 31, 32, 100):
                t.exact(call(op, specials(dtype), count))
        t.exact(call(op, specials("int32"), -1))
        t.exact(call(op, 64, array([0, 3, 24], "int32")))
        t.exact(call(op, t.sample("uint32", 3), array([0, 1, 2], "int32")), dtype="uint32")
        t.exact(call(op, t.sample("bool", 3), t.sample("bool", 3)))
    for op in ("bitwiseXor", "leftShift"):
        t.exact(call(op, t.sample("int32", 0, 1), whole))
        t.error(call(op, t.sample("float32", 2), t.sample("int32")), "type", "float32[2] and int32[]")
        t.error(call(op, t.sample("int32", 2), whole), "shape", "int32[2] and int32[3]")
        t.error(call(op, whole, 0.5), "value", "0.5")
    t.error(gy.bitwiseAnd(whole, t.sample("uint32", 3)), "type", "int32[3] and uint32[3]", "astype")
    t.error(gy.bitwiseAnd(whole, 2**31), "value", "2147483648", "int32")
    t.error(gy.bitwiseNot(t.sample("complex64", 2)), "type", "complex64[2]")


TOPICS = (add_special_functions, add_sinc, add_pairs, add_replacements, add_closeness, add_bits)
