"""What is fitted for each special function. The formulas in core/ops/*_functions.cpp put the pieces together.

Where it can be, a piece is a small correction to a leading term, so that its rounding errors count for little.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from fitting import Number, Problem
from mpmath import mp

Sample = tuple[Number, Number]

# Where the formulas pass from one piece to the next.
STIRLING_FROM, HANKEL_FROM, ERFINV_TAIL_FROM = 8, 2, 2.5


class Approximation(NamedTuple):
    """`ends` bounds the variable, which starts at 0, in single and in double precision."""

    name: str
    meaning: str
    function: Callable[[Number], Sample]
    ends: tuple[float, float]
    is_ratio: bool = True
    knee: float = float("inf")
    at_zero: float | None = None

    def problem(self, is_double: bool) -> Problem:
        return Problem(self.function, mp.mpf(self.ends[is_double]), self.is_ratio, mp.mpf(self.knee), self.at_zero)


def both(end: float) -> tuple[float, float]:
    return end, end


def beyond(leading: Number, whole: Number, unit: Number = 1) -> Sample:
    """The f for which `whole` is `leading + unit * f`."""
    return (whole - leading) / unit, whole / unit


def erf_near_zero(square: Number) -> Sample:
    return beyond(1, mp.erf(mp.sqrt(square)) / mp.sqrt(square))


def erf_tail(t: Number) -> Sample:
    growth = mp.exp((t + 1) ** 2)
    return mp.erfc(t + 1) * growth, mp.erf(t + 1) * growth


def erfc_divisor(x: Number) -> Sample:
    return beyond(2 * x, mp.exp(-x * x) / mp.erfc(x))


def ndtr_divisor(x: Number) -> Sample:
    return beyond(2 * x, mp.exp(-x * x / 2) / mp.ncdf(-x))


def erfinv_over_argument(w: Number) -> Number:
    """erfinv(y) / y, for w = -log(1 - y^2). It works from 1 - y, as y itself may round to 1."""
    y = mp.sqrt(-mp.expm1(-w))
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) + w + mp.log1p(y), mp.sqrt(w)) / y


def erfinv_middle(w: Number) -> Sample:
    return beyond(0.875 + w / 4, erfinv_over_argument(w))


def erfinv_tail(t: Number) -> Sample:
    root = t + ERFINV_TAIL_FROM
    return beyond(root, erfinv_over_argument(root * root))


def sine_of_half_turns(square: Number) -> Sample:
    return beyond(1, mp.sincpi(mp.sqrt(square)), square)


def cotangent_of_half_turns(square: Number) -> Sample:
    angle = mp.pi * mp.sqrt(square)
    return beyond(4, angle * mp.cot(angle) / (0.25 - square))


def lgamma_over_zeros(t: Number) -> Sample:
    x = t + 0.5
    return beyond(0.25, mp.loggamma(x) / ((x - 1) * (x - 2)))


def lgamma_far(square: Number) -> Sample:
    x = 1 / mp.sqrt(square)
    return beyond((x - 0.5) * mp.log(x) - x + mp.log(2 * mp.pi) / 2, mp.loggamma(x), 1 / x)


@cache
def digamma_zero() -> Number:
    return mp.findroot(mp.digamma, 1.5)


def digamma_over_zero(x: Number) -> Sample:
    return beyond(1.5, x * mp.digamma(x) / (x - digamma_zero()))


def digamma_far(square: Number) -> Sample:
    x = 1 / mp.sqrt(square)
    return beyond(mp.log(x) - 0.5 / x, mp.digamma(x), square)


def scaled_bessel_offset(index: int, x: Number) -> Sample:
    offset, whole = beyond(2 * mp.pi * x, ((x / (x + 1)) ** index * mp.exp(x) / mp.besseli(index, x)) ** 2)
    # The root halves the error.
    return offset, 2 * whole


def bessel_near_zero(index: int, square: Number) -> Sample:
    x = mp.sqrt(square)
    return beyond(0.5**index, mp.besselj(index, x) / x**index, square)


def hankel_factor(index: int, x: Number) -> Number:
    """P + iQ, for which J + iY is sqrt(2 / (pi x)) (P + iQ) exp(i (x - index pi / 2 - pi / 4))."""
    return mp.hankel1(index, x) * mp.sqrt(mp.pi * x / 2) * mp.expj((2 * index + 1) * mp.pi / 4 - x)


def hankel_p(index: int, square: Number) -> Sample:
    return (hankel_factor(index, HANKEL_FROM / mp.sqrt(square)).real - 1) / square, 1 / square


def hankel_q(index: int, square: Number) -> Sample:
    u = mp.sqrt(square)
    return hankel_factor(index, HANKEL_FROM / u).imag / u, 1 / u


def bessel_approximations(n: int) -> list[Approximation]:
    scaled = "1 / i0e(t)^2 - 2 pi t" if n == 0 else "(t / (t + 1) / i1e(t))^2 - 2 pi t"
    near = "(j0(x) - 1) / t" if n == 0 else "(j1(x) / x - 1/2) / t"
    far = f"of j{n}(x), for t = ({HANKEL_FROM} / x)^2"
    return [
        Approximation(f"I{n}Offset", scaled, partial(scaled_bessel_offset, n), (2**13, 2**28), knee=2, at_zero=4**n),
        Approximation(f"J{n}Near", f"{near}, for t = x^2", partial(bessel_near_zero, n), both(HANKEL_FROM**2), False),
        Approximation(f"J{n}FarP", f"(P - 1) / t, with Hankel's P {far}", partial(hankel_p, n), both(1), knee=0.02),
        Approximation(f"J{n}FarQ", f"Q / sqrt(t), with Hankel's Q {far}", partial(hankel_q, n), both(1), knee=0.02),
    ]


FAR = both(STIRLING_FROM**-2)

APPROXIMATIONS = [
    Approximation("ErfNear", "erf(x) / x - 1, for t = x^2", erf_near_zero, both(1), is_ratio=False),
    Approximation("ErfTail", "erfc(x) exp(x^2), for t = x - 1, as closely as erf needs it", erf_tail, (3, 5)),
    Approximation("ErfcDivisor", "exp(-t^2) / erfc(t) - 2t", erfc_divisor, (10.5, 27.5), knee=2, at_zero=1),
    Approximation("NdtrDivisor", "exp(-t^2 / 2) / ndtr(-t) - 2t", ndtr_divisor, (14.5, 39), knee=3, at_zero=2),
    Approximation(
        "ErfinvMiddle", "erfinv(y) / y - 7/8 - t/4, for t = -log(1 - y^2)", erfinv_middle, both(ERFINV_TAIL_FROM**2)
    ),
    Approximation(
        "ErfinvTail", "erfinv(y) / y - s, for s^2 = -log(1 - y^2), t = s - kErfinvTailFrom", erfinv_tail, (1.5, 3.6)
    ),
    Approximation("NdtriTail", "The same, as far as 1 - y can be told from 0", erfinv_tail, (7.7, 24.8), knee=3),
    Approximation("SinPi", "(sin(pi x) / (pi x) - 1) / t, for t = x^2", sine_of_half_turns, both(0.25), is_ratio=False),
    Approximation(
        "CotPi", "pi x cot(pi x) / (1/4 - t) - 4, for t = x^2", cotangent_of_half_turns, both(0.25), at_zero=0
    ),
    Approximation(
        "LgammaNear",
        "lgamma(x) / ((x - 1) (x - 2)) - 1/4, for t = x - 1/2",
        lgamma_over_zeros,
        both(STIRLING_FROM - 0.5),
        knee=0.5,
    ),
    Approximation("LgammaFar", "x (lgamma(x) - Stirling's formula), for t = 1 / x^2", lgamma_far, FAR, is_ratio=False),
    Approximation(
        "DigammaNear", "t digamma(t) / (t - kDigammaZero) - 3/2", digamma_over_zero, both(STIRLING_FROM), knee=1
    ),
    Approximation("DigammaFar", "(digamma(x) - log(x) + 1 / (2x)) / t, for t = 1 / x^2", digamma_far, FAR, False),
    *bessel_approximations(0),
    *bessel_approximations(1),
]
