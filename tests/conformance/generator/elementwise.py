"""Arithmetic, functions, complex numbers, logic and promotion."""

from collections.abc import Callable
from math import inf, nan
from typing import NamedTuple

import numpy as np
import scipy.special
from references import REFERENCES
from table import ALL, COMPLEXES, FLOATS, INEXACT, NUMBERS, REALS, Array, Call, Number, Table, array, gy


class Function(NamedTuple):
    """An interval inside the real domain, and the reference if `references.py` has none."""

    low: float
    high: float
    takes_complex: bool = True
    reference: Callable[[Array], Array] | None = None


def exp2(x: Array) -> Array:
    """Of a complex number, NumPy's rounds the real part times log(2), which costs digits when that is large."""
    if not np.iscomplexobj(x):
        return np.exp2(x)
    return np.where(np.abs(x.real) < 1000, np.exp2(x.real) * np.exp2(x.imag * 1j), np.exp2(x))


FUNCTIONS = {
    **dict.fromkeys("exp expm1 sin cos tan atan sinh cosh tanh cis angle".split(), Function(-1.4, 1.4)),
    **dict.fromkeys("sqrt log log1p log2 log10".split(), Function(0.2, 3.0)),
    **dict.fromkeys("asin acos".split(), Function(-0.9, 0.9)),
    "sigmoid": Function(-1.4, 1.4, takes_complex=False, reference=scipy.special.expit),
    "softplus": Function(-3, 3, takes_complex=False, reference=lambda x: np.logaddexp(x, 0)),
    "cbrt": Function(0.2, 3.0, takes_complex=False, reference=np.cbrt),
    "exp2": Function(-3, 3, reference=exp2),
    "asinh": Function(-3, 3, reference=np.asinh),
    "acosh": Function(1.2, 4.0, reference=np.acosh),
    "atanh": Function(-0.9, 0.9, reference=np.atanh),
}
REFERENCES.update({op: row.reference for op, row in FUNCTIONS.items() if row.reference})
REFERENCES.update(trunc=np.trunc, isInf=np.isinf, logicalXor=np.logical_xor)

EXACT_UNARY = {
    **dict.fromkeys("real imag logicalNot isNaN isFinite isInf".split(), ALL),
    **dict.fromkeys("neg round conj".split(), NUMBERS),
    **dict.fromkeys("floor ceil trunc sign abs square".split(), REALS),
}
EXACT_BINARY = {
    **dict.fromkeys("add equal notEqual logicalAnd logicalOr logicalXor".split(), ALL),
    **dict.fromkeys("mul div minimum maximum less lessEqual greater greaterEqual".split(), ("bool", *REALS)),
    **dict.fromkeys("mod floorDiv complex".split(), REALS),
    "sub": NUMBERS,
}


def call(op: str, *args: object) -> Call:
    return Call(op, args, {})


def specials(dtype: str) -> Array:
    if dtype == "int32":
        return array([0, 1, -1, 7, -(2**31), 2**31 - 1], dtype)
    if dtype == "uint32":
        return array([0, 1, 7, 2**31, 2**32 - 1], dtype)
    return array([0.0, -0.0, 1, -1, 2.5, -0.5, inf, -inf, nan], dtype)


def extremes(dtype: str) -> Array:
    info = np.finfo(dtype)
    sizes = array([info.max, info.tiny, 1e-10, 20, 80, 100, 700, 1e5, 1e20], dtype)
    return np.concatenate([specials(dtype), sizes, -sizes])


def grid(dtype: str, reals: list[float], imags: list[float]) -> Array:
    return array([complex(re, im) for re in reals for im in imags], dtype)


def add_functions(t: Table) -> None:
    for op, (low, high, takes_complex, _) in FUNCTIONS.items():
        t.begin(op)
        for dtype in FLOATS:
            t.close(call(op, t.sample(dtype, 2, 3, low=low, high=high)))
            t.close(call(op, extremes(dtype)), edge=True)
            t.close(call(op, t.scattered(dtype, 16)), edge=True)
        t.close(call(op, array([0, 1, 3], "int32")))
        for dtype in COMPLEXES if takes_complex else ():
            t.close(call(op, t.sample(dtype, 2, 3)))
            t.close(call(op, t.scattered(dtype, 12)), edge=True)
            # Both sides of every branch cut.
            cuts = np.concatenate([grid(dtype, [-2, 0.5, 2], [0.0, -0.0]), grid(dtype, [0.0, -0.0], [-2, 2])])
            t.close(call(op, cuts), edge=True)
        if not takes_complex:
            t.error(call(op, t.sample("complex64", 2)), "type", "complex64[2]")


def add_complex_range(t: Table) -> None:
    for dtype in COMPLEXES:
        info = np.finfo(dtype)
        huge, tiny, limit = float(info.max), float(info.smallest_subnormal), float(np.log(info.max))
        sizes = grid(dtype, [huge, -huge, 3 * tiny, -1e-30, 0], [huge, -5 * tiny, 1e-30, 1])
        infinite = grid(dtype, [inf, -inf, nan, 1, 0.0], [inf, nan, 1, 0.0, -0.0])
        for op in "sqrt log abs angle asin acos atan asinh acosh atanh".split():
            t.close(call(op, sizes), edge=True)
        for op in "sqrt log abs angle sin cos tan atan sinh cosh tanh asinh acosh atanh".split():
            t.close(call(op, infinite), edge=True)
        for op in ("asin", "acos"):
            # C leaves the sign of the result open for an infinity beside a NaN.
            t.close(call(op, infinite[~(np.isinf(infinite.real) & np.isnan(infinite.imag))]), edge=True)
        t.close(gy.log(array([1 + 1e-5j, 1.0001, 0.9999 - 1e-4j], dtype)), edge=True)
        t.close(gy.exp(grid(dtype, [inf, -inf, nan, 1], [inf, nan, 1, 0.0])), edge=True)
        for op in ("exp", "sinh", "cosh", "tanh"):
            t.close(call(op, grid(dtype, [limit + 0.2, -limit - 0.2, 30, 1e-20, 0], [0.8, 0, 1e-20])), edge=True)
        for op in ("sinh", "cosh", "tanh"):
            t.close(call(op, grid(dtype, [inf, -inf, 2000], [0, 1])), edge=True)
        for op in ("asin", "acos", "atan", "expm1", "asinh", "acosh", "atanh"):
            t.close(call(op, array([1e-12 + 2e-12j, -3e-9j, -1e15 + 1j, -1e10 - 1e12j], dtype)), edge=True)
        t.close(gy.log1p(array([1e-20 + 2e-20j, -1e-25], dtype)), edge=True)
        big = array([huge + huge * 1j, 1e-30 + 2e-30j, 1 + 1j], dtype)
        t.close(gy.div(big, big), like=np.ones(3, dtype), edge=True)
        t.close(gy.div(array([1 + 1j, -1, 0, 1j], dtype), array([0, 0, 0, inf], dtype)), edge=True)
        t.close(gy.pow(array([0, 0, 0, 2j, -1], dtype), array([0, 2, -1, 0, 0.5], dtype)), edge=True)
        for op in ("isNaN", "isFinite", "isInf", "logicalNot"):
            t.exact(call(op, infinite), edge=True)


def add_phases(t: Table) -> None:
    """Idioms that are computed by a shorter way than they are written."""
    t.begin("phases")
    for real, dtype in zip(FLOATS, COMPLEXES, strict=True):
        info = np.finfo(real)
        parts = [0.0, -0.0, -3 * float(info.smallest_subnormal), 1e-18, -2.5, 1e19, float(info.max), -inf, nan]
        z, x = t.sample(dtype, 2, 3), t.sample(real, 3)
        t.close(gy.cis(gy.angle(grid(dtype, parts, parts))), edge=True)
        t.close(gy.sign(grid(dtype, [0.0, -2.5, 1e19, inf], [0.0, 1e-18, -3])), edge=True)
        t.close(gy.cis(gy.angle(z)))
        t.close(gy.cis(gy.atan2(t.sample(real, 2, 1), x)))
        t.close(gy.exp(gy.mul(1j, gy.angle(z))))
        t.close(gy.exp(gy.mul(gy.mul(x, -0.5j), t.sample(real, 2, 1))))
        t.close(gy.exp(gy.complex(gy.zeros([2, 1], dtype=real), x)))
        t.close(gy.exp(gy.mul(x, 0.1 + 1j)))
        t.close(gy.exp(gy.mul(z, 1j)))
        t.close(gy.exp(gy.mul(specials(real), 1j)), edge=True)


def add_unary(t: Table) -> None:
    for op, dtypes in EXACT_UNARY.items():
        t.begin(op)
        for dtype in dtypes:
            t.exact(call(op, t.sample(dtype, 2, 3)))
            if dtype in REALS:
                t.exact(call(op, specials(dtype)), edge=True)
        t.exact(call(op, t.sample("float32", 0, 3)))
    for dtype in COMPLEXES:
        for op in ("abs", "sign", "square"):
            t.close(call(op, t.sample(dtype, 2, 3)))
        t.close(gy.sign(array([0, -2j], dtype)), edge=True)
        z = t.sample(dtype, 4)
        t.close(gy.square(gy.abs(z)))
        t.close(gy.pow(gy.abs(z), 2))
    t.exact(gy.round(array([0.5, 1.5, 2.5, -0.5, -1.5, 2**52 + 1])), edge=True)
    t.exact(gy.round(array([1.2345, -17.126, 5]), decimals=2), edge=True)
    t.exact(gy.round(array([15, 25, -149], "int32"), decimals=-1))
    t.exact(gy.stopGradient(t.sample("float32", 3)), edge=True)
    t.error(gy.neg(t.sample("bool", 2)), "type", "bool[2]")
    t.error(gy.floor(t.sample("complex64", 2)), "type", "complex64[2]")


def add_binary(t: Table) -> None:
    for op, dtypes in EXACT_BINARY.items():
        t.begin(op)
        for dtype in dtypes:
            t.exact(call(op, t.sample(dtype, 2, 1, 3), t.sample(dtype, 2, 1)))
            if dtype in REALS:
                values = specials(dtype)
                # NumPy's minimum and maximum of 0 and -0 depend on the processor.
                values = values[1:] if op in ("minimum", "maximum") and dtype in FLOATS else values
                t.exact(call(op, values[:, None], values), edge=True)
        t.exact(call(op, t.sample("float64"), t.sample("float64", 3)))
        t.exact(call(op, t.sample("float32", 3), 0.3))
        t.exact(call(op, 3, t.sample("int32", 3)))
        t.exact(call(op, t.sample("float32", 0, 1), t.sample("float64", 3)))
        t.error(call(op, t.sample("float32", 2), t.sample("int32", 3)), "shape", "float32[2] and int32[3]")
    for op in ("add", "sub", "mul", "div"):
        for dtype, real in zip(COMPLEXES, FLOATS, strict=True):
            t.close(call(op, t.sample(dtype, 2, 3), t.sample(dtype, 3)))
            t.close(call(op, t.sample(dtype, 3), t.sample(real, 2, 1)))
            t.close(call(op, t.sample(real, 3), t.sample(dtype, 2, 1)))
        x = t.sample("float64", 3)
        t.exact(call(op, x, x))
        t.exact(call(op, specials("float32"), 1), edge=True)
        t.exact(call(op, specials("float32"), 0), edge=True)
    for divisor in (-4, 0.125, 2**-149, 3):
        t.exact(gy.div(extremes("float32"), divisor), edge=True)
    for dtype in FLOATS:
        t.close(gy.atan2(t.sample(dtype, 2, 3), t.sample(dtype, 3)))
        t.close(gy.atan2(specials(dtype)[:, None], specials(dtype)), edge=True)
    for op in ("less", "greater", "minimum", "mod", "floorDiv", "atan2", "complex"):
        t.error(call(op, t.sample("complex64", 2), t.sample("int32")), "type", "complex64[2] and int32[]")
    t.error(gy.sub(t.sample("bool", 2), t.sample("bool", 1)), "type", "bool[2] and bool[1]")


def add_powers(t: Table) -> None:
    t.begin("pow")
    for dtype in INEXACT:
        t.close(gy.pow(t.sample(dtype, 2, 3, low=0.2), t.sample(dtype, 3)), 8)
        t.close(gy.pow(2, t.sample(dtype, 3)))
        for power in (-2, -1, 0, 1, 2, 3, 4, 7):
            t.close(gy.pow(t.sample(dtype, 3), power), 8)
        for power in (0.5, 1.5):
            t.close(gy.pow(t.sample(dtype, 3, low=0.2), power))
    for dtype in FLOATS:
        t.close(gy.pow(specials(dtype)[:, None], specials(dtype)), edge=True)
        # NumPy takes a root for a lone exponent of 0.5, which differs from the power at -0 and minus infinity.
        t.close(gy.pow(specials(dtype), 0.5), like=gy.pow(specials(dtype), array([0.5] * 9, dtype)), edge=True)
        for power in (-1, 0, 2, 3):
            t.close(gy.pow(specials(dtype), power), edge=True)
    for dtype in ("int32", "uint32"):
        t.exact(gy.pow(t.sample(dtype, 4), array([0, 1, 5, 31], dtype)))
    t.exact(gy.pow(t.sample("int32", 4), 3))
    t.error(gy.pow(t.sample("int32", 2), array([1, -2], "int32")), "value", "-2")
    t.error(gy.pow(t.sample("int32", 2), -1), "value", "negative")


def add_choices(t: Table) -> None:
    t.begin("where")
    for dtype in ALL:
        t.exact(gy.where(array([[True], [False]], "bool"), t.sample(dtype, 3), t.sample(dtype, 2, 3)))
    t.exact(gy.where(array([0, nan, 2]), t.sample("float32", 3), 0), edge=True)
    t.exact(gy.where(t.sample("bool", 4), 1, t.sample("int32", 4)))
    t.exact(gy.where(t.sample("bool", 4), 0.5, 2))
    t.error(gy.where(t.sample("bool", 2), t.sample("float32", 3), 0), "shape", "bool[2]", "float32[3]")
    for dtype in REALS:
        t.exact(gy.clip(t.sample(dtype, 6), 0, 1))
    t.exact(gy.clip(t.sample("float64", 2, 3), t.sample("float64", 3), t.sample("float64", 2, 1)))
    t.exact(gy.clip(t.sample("float64", 6), None, 0.5))
    t.exact(gy.clip(t.sample("int32", 6), 0.5))
    t.exact(gy.clip(t.sample("uint32", 6), -1, 2**40))
    t.exact(gy.clip(array([nan, inf, -inf]), -1, 1), edge=True)


def add_promotion(t: Table) -> None:
    t.begin("promotion")
    for first in ALL:
        for second in ALL:
            inexact = [dtype for dtype in (first, second) if dtype in INEXACT]
            mixed = "float64" if {first, second} == {"int32", "uint32"} else None
            dtype = np.result_type(*inexact).name if inexact else mixed
            t.exact(gy.add(t.sample(first, 2), t.sample(second, 2)), dtype=dtype)
            source = t.sample(first, 3, low=0, high=3)
            t.exact(gy.astype(source, second))
    single, whole = t.sample("float32", 3), array([1, 2, 3], "int32")
    for weak in (
        gy.pow(0.9, whole),
        gy.sqrt(whole),
        gy.div(whole, 2),
        gy.mean(whole),
        gy.add(1, 2),
        gy.where(array(True, "bool"), 1, 2),
        gy.stack([0.5, 1, 2]),
        gy.abs(gy.fft(whole)),
        gy.add(Number(2), whole),
        Number(0.1),
    ):
        t.close(gy.mul(single, weak), dtype="float32")
    for strong in (gy.ones(3), gy.astype(2, "float64"), gy.full(3, 0.5), gy.linspace(1, 2, 3), gy.onesLike(2.5)):
        t.close(gy.mul(single, strong), dtype="float64")
    t.close(gy.mul(single, gy.complex(0, 1)), dtype="complex64")
    t.close(gy.mul(single, 2 - 1j))
    t.exact(gy.add(whole, 0.5))
    t.exact(gy.add(whole, Number(1)))
    # Only a number as written is whole.
    for computed in (gy.add(1, 2), gy.neg(2), gy.reshape(2, []), gy.real(2), gy.sum(2), gy.floor(2), gy.pow(2, 1)):
        t.exact(gy.add(whole, computed), dtype="float64")
    t.exact(gy.less(whole, 10**10))
    t.exact(gy.greater(array([0, 2**32 - 1], "uint32"), -1))
    t.exact(gy.less(array([-1, 5], "int32"), array([2**32 - 1, 4], "uint32")))
    t.exact(gy.div(whole, 10**10))
    t.error(gy.add(whole, 2**31), "value", "2147483648", "int32")
    t.error(gy.add(array([1], "uint32"), -1), "value", "-1", "uint32")
    t.exact(gy.astype(array([-1, -(2**31)], "int32"), "uint32"))
    t.exact(gy.astype(array([2**32 - 1, 2**31], "uint32"), "float32"))
    t.exact(gy.astype(array([-2.7, 2.7, -0.0]), "int32"), edge=True)
    t.exact(gy.astype(array([nan, -0.0, 1j], "complex64"), "bool"), edge=True)
    # NumPy leaves these undefined. Gyre saturates, as JAX does.
    saturated = array([2**31 - 1, -(2**31), 0], "int32")
    t.exact(gy.astype(array([1e20, -inf, nan]), "int32"), like=saturated, edge=True)


TOPICS = (
    add_functions,
    add_complex_range,
    add_phases,
    add_unary,
    add_binary,
    add_powers,
    add_choices,
    add_promotion,
)
