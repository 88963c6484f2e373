"""Finds the shortest polynomial or ratio of polynomials that is close enough to a function.

Each round solves a linear least-squares problem for P - f Q, divided by the last round's Q (Sanathanan and Koerner).
Later rounds also move weight to the points with the largest errors (Lawson), which nears the minimax fit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Number = Any

mp.dps = 120

POINTS = 160
MOST_TERMS = 44
PLAIN_ROUNDS, LAWSON_ROUNDS = 4, 12
# In machine epsilons, before the coefficients are rounded.
TOLERANCE = 0.2


@dataclass(frozen=True)
class Problem:
    """`function` gives the value to fit, and the size that an error in it is measured against."""

    function: Callable[[Number], tuple[Number, Number]]
    # The fit holds from 0 to here.
    end: Number
    is_ratio: bool = True
    # Past this, the points spread out geometrically.
    knee: Number = mp.inf
    # A value at 0 that must come out exactly.
    at_zero: float | None = None


@dataclass(frozen=True)
class Fit:
    """Lowest power first. The denominator begins with 1. The error is in machine epsilons."""

    numerator: list[Number]
    denominator: list[Number]
    error: Number


def points_of(problem: Problem) -> list[Number]:
    nodes = [(1 - mp.cospi((index + mp.mpf(0.5)) / POINTS)) / 2 for index in range(POINTS)]
    if problem.knee == mp.inf:
        return [node * problem.end for node in nodes]
    return [problem.knee * mp.expm1(node * mp.log1p(problem.end / problem.knee)) for node in nodes]


def solve(rows: list[list[Number]]) -> list[Number]:
    """Each row ends with its right-hand side. The matrix is positive definite, so it needs no pivoting."""
    if not rows:
        return []
    first, *others = rows
    scaled = [entry / first[0] for entry in first[1:]]
    rest = solve([[entry - row[0] * above for entry, above in zip(row[1:], scaled, strict=True)] for row in others])
    return [scaled[-1] - mp.fdot(scaled[:-1], rest), *rest]


# A coefficient: its power, and 0 for the numerator or 1 for the denominator.
Unknown = tuple[int, int]


class Fitter:
    def __init__(self, problem: Problem, bits: int) -> None:
        self.problem, self.bits = problem, bits
        self.points = points_of(problem)
        self.values, sizes = zip(*map(problem.function, self.points), strict=True)
        self.allowed = [abs(size) * mp.ldexp(1, 1 - bits) for size in sizes]
        self.powers = [[point**power for point in self.points] for power in range(2 * MOST_TERMS)]
        self.divisors: list[Number] = [1] * POINTS

    def moments(self, emphasis: list[Number], count: int) -> list[list[Number]]:
        """The normal equations hold only the sums of weight * (-f)^side * t^power."""
        weights = [e / (a * d) ** 2 for e, a, d in zip(emphasis, self.allowed, self.divisors, strict=True)]
        sums = []
        for _ in range(3):
            sums.append([mp.fdot(weights, powers) for powers in self.powers[:count]])
            weights = [-weight * value for weight, value in zip(weights, self.values, strict=True)]
        return sums

    @staticmethod
    def best(sums: list[list[Number]], free: list[Unknown], fixed: dict[Unknown, Number]) -> dict[Unknown, Number]:
        def product(a: Unknown, b: Unknown) -> Number:
            return sums[a[1] + b[1]][a[0] + b[0]]

        rows = [[*(product(a, b) for b in free), -mp.fsum(product(a, b) * fixed[b] for b in fixed)] for a in free]
        return fixed | dict(zip(free, solve(rows), strict=True))

    def judge(self, terms: dict[Unknown, Number]) -> tuple[Fit, list[Number]]:
        """The fit, and its error at each point. One with a pole in the range is infinitely wrong."""
        top, bottom = ([terms[key] for key in sorted(terms) if key[1] == side] for side in (0, 1))
        columns = list(zip(*self.powers[: len(top)], strict=True))
        self.divisors = [mp.fdot(bottom, column) for column in columns]
        errors = [
            abs(mp.fdot(top, column) / divisor - value) / allowed
            for column, divisor, value, allowed in zip(columns, self.divisors, self.values, self.allowed, strict=True)
        ]
        return Fit(top, bottom, max(errors) if min(self.divisors) > 0 else mp.inf), errors

    def attempt(self, count: int) -> Fit | None:
        """With this many coefficients to find."""
        below = count // 2 if self.problem.is_ratio else 0
        below -= 1 if 2 * below == count else 0
        fixed: dict[Unknown, Number] = {(0, 1): mp.one}
        if self.problem.at_zero is not None:
            fixed[0, 0] = mp.mpf(self.problem.at_zero)
        unknowns = [(power, 0) for power in range(count - below)] + [(power + 1, 1) for power in range(below)]
        free = sorted(set(unknowns) - set(fixed))
        emphasis = [mp.one] * POINTS
        for turn in range(PLAIN_ROUNDS + LAWSON_ROUNDS):
            sums = self.moments(emphasis, 2 * (count - below))
            fit, errors = self.judge(self.best(sums, free, fixed))
            if turn < PLAIN_ROUNDS - 1:
                continue
            if fit.error > 8 * TOLERANCE:
                return None
            emphasis = [weight * error for weight, error in zip(emphasis, errors, strict=True)]
        if fit.error > TOLERANCE:
            return None
        # One at a time, so that the later coefficients make up for the rounding of the earlier ones.
        while free:
            exact = self.best(sums, free, fixed)[free[0]]
            with mp.workprec(self.bits):
                fixed[free.pop(0)] = +exact
        return self.judge(fixed)[0]


def shortest_fit(problem: Problem, bits: int) -> Fit:
    """For floats with this many significant bits."""
    fitter = Fitter(problem, bits)
    for count in range(1, MOST_TERMS):
        if fit := fitter.attempt(count):
            return fit
    raise ValueError(f"{MOST_TERMS} coefficients are too few")
