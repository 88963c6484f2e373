"""The samplers' streams, from plain loops over JAX's Threefry blocks. `distributions.py` has their laws."""

import math
from collections.abc import Callable
from itertools import count
from math import inf, nan

import jax
import numpy as np
import scipy.special
import scipy.stats
from numpy.typing import ArrayLike
from references import REFERENCES, Array, block, normal, uniform
from table import FLOATS, Table, array, gy

KEY = array([0x13198A2E, 0x03707344], "uint32")
Stream = Callable[[int], float]


def shape_for(shape: ArrayLike | None, *parameters: ArrayLike) -> tuple[int, ...]:
    return np.broadcast(*parameters).shape if shape is None else tuple(np.atleast_1d(shape).astype(int))


def each_draw(
    draw: Callable[[Stream, float], float], key: Array, parameter: ArrayLike, shape: ArrayLike, first: int = 0
) -> Array:
    def at(place: int, value: float) -> float:
        return draw(lambda stream: (block(key, first + stream, place) >> 12) / 2**52, float(value))

    values = np.broadcast_to(parameter, shape).ravel()
    return np.array([at(place, value) for place, value in enumerate(values)], float).reshape(shape)


def log_gamma(u: Stream, a: float) -> float:
    if not 0 < a < inf:
        return {0: -inf, inf: inf}.get(a, nan)
    d = (a + 1 if a < 1 else a) - 1 / 3
    for stream in count(4, 4):
        z = math.sqrt(-2 * math.log(1 - u(stream))) * math.cos(2 * math.pi * u(stream + 1))
        v = (1 + z / math.sqrt(9 * d)) ** 3
        if v > 0 and math.log(1 - u(stream + 2)) < z * z / 2 + d * (1 - v + math.log(v)):
            break
    return math.log(d * v) + (math.log(u(0) + 2**-53) / a if a < 1 else 0)


def poisson_count(u: Stream, rate: float) -> float:
    if rate < 10:
        return float(scipy.stats.poisson.ppf(u(0), rate))
    b = 0.931 + 2.53 * math.sqrt(rate)
    a = -0.059 + 0.02483 * b
    for stream in count(4, 4):
        edge = 0.5 - abs(u(stream) - 0.5)
        k = math.floor((2 * a / edge + b) * (u(stream) - 0.5) + rate + 0.43)
        height = (1 - u(stream + 1)) * (1.1239 + 1.1328 / (b - 3.4)) / (a / edge**2 + b)
        if height <= scipy.stats.poisson.pmf(k, rate):
            break
    return k


def float_type(dtype: str | None, *parameters: ArrayLike) -> str:
    return dtype or str(np.result_type(*parameters, 1.0))


def gamma(key: Array, a: ArrayLike, shape: ArrayLike | None = None, dtype: str | None = None) -> Array:
    return np.asarray(np.exp(each_draw(log_gamma, key, a, shape_for(shape, a))), float_type(dtype, a))


def beta(key: Array, a: ArrayLike, b: ArrayLike, shape: ArrayLike | None = None, dtype: str | None = None) -> Array:
    shape = shape_for(shape, a, b)
    odds = each_draw(log_gamma, key, a, shape) - each_draw(log_gamma, key, b, shape, 257 * 4)
    return np.asarray(scipy.special.expit(odds), float_type(dtype, a, b))


def places(weights: Array, uniforms: Array) -> Array:
    sums = np.cumsum(weights, -1, float)
    return np.asarray(np.sum(sums <= uniforms[..., None] * sums[..., -1:], -1))


def categorical(key: Array, logits: Array, shape: ArrayLike | None = None, axis: int = -1) -> Array:
    weights = scipy.special.softmax(np.moveaxis(logits, axis, -1).astype(float), -1)
    return places(weights, uniform(key, shape_for(shape, weights[..., 0])))


def permutation(key: Array, x: ArrayLike, axis: int = 0, independent: bool = False) -> Array:
    x = np.arange(x) if np.ndim(x) == 0 else x
    if not independent:
        return np.take(x, np.argsort(uniform(key, x.shape[axis])), axis)
    lines = np.moveaxis(x, axis, -1)
    return np.moveaxis(np.take_along_axis(lines, np.argsort(uniform(key, lines.shape)), -1), -1, axis)


def choice(
    key: Array, a: ArrayLike, shape: ArrayLike = (), replace: bool = True, p: ArrayLike | None = None, axis: int = 0
) -> Array:
    a = np.arange(a) if np.ndim(a) == 0 else a
    weights = np.ones(a.shape[axis]) if p is None else p
    if replace:
        return np.take(a, places(weights, uniform(key, shape)), axis)
    arrivals = scipy.stats.expon.ppf(uniform(key, len(weights))) / weights
    return np.take(a, np.argsort(arrivals)[: np.prod(shape, dtype=int)].reshape(shape), axis)


def multivariate_normal(
    key: Array, mean: Array, cov: Array, shape: ArrayLike | None = None, dtype: str = "float64"
) -> Array:
    z = normal(key, (*shape_for(shape, np.take(mean, 0, -1), np.linalg.det(cov)), np.shape(mean)[-1]), dtype)
    return np.asarray(mean + np.matvec(np.linalg.cholesky(cov), z), dtype)


REFERENCES.update(
    {
        "random.bernoulli": lambda key, p=0.5, shape=None: np.asarray(
            jax.random.bernoulli(key, p, shape_for(shape, p))
        ),
        "random.exponential": lambda key, shape=(), dtype="float64": np.asarray(
            jax.random.exponential(key, shape_for(shape), dtype)
        ),
        "random.gamma": gamma,
        "random.beta": beta,
        "random.poisson": lambda key, lam, shape=None, dtype="int32": each_draw(
            poisson_count, key, lam, shape_for(shape, lam)
        ).astype(dtype),
        "random.categorical": categorical,
        "random.permutation": permutation,
        "random.choice": choice,
        "random.multivariateNormal": multivariate_normal,
    }
)


def add_direct(t: Table) -> None:
    t.begin("direct samplers")
    t.exact(gy.random_bernoulli(KEY))
    t.exact(gy.random_bernoulli(KEY, 0.3, [0, 2]))
    for dtype in FLOATS:
        t.exact(gy.random_bernoulli(KEY, array([0, 0.2, 0.7, 1], dtype), [3, 4]))
        t.close(gy.random_exponential(KEY, [2, 3], dtype=dtype))
        t.exact(gy.random_categorical(KEY, t.sample(dtype, 4, 5)))
        t.exact(gy.random_categorical(KEY, t.sample(dtype, 3, 2, 1), [2, 2, 3], axis=0))
        t.exact(gy.random_permutation(KEY, t.sample(dtype, 2, 4), axis=1))
        t.exact(gy.random_choice(KEY, t.sample(dtype, 4, 2), [2, 3]))
        cov = array([[[2, 0.5], [0.5, 1]], [[1, -0.25], [-0.25, 3]]], dtype)
        t.near(gy.random_multivariateNormal(KEY, t.sample(dtype, 2), cov[0], [3], dtype=dtype), 16)
        t.near(gy.random_multivariateNormal(KEY, t.sample(dtype, 3, 1, 2), cov, dtype=dtype), 16)
    t.exact(gy.random_categorical(KEY, array([-inf, 1000, -inf, 999]), [12]), edge=True)
    t.exact(gy.random_categorical(KEY, t.sample("float32", 0, 3)))
    for size in (0, 1, 7):
        t.exact(gy.random_permutation(KEY, size))
    t.exact(gy.random_permutation(KEY, gy.dim(t.sample("float32", 5), 0)))
    t.exact(gy.random_permutation(KEY, t.sample("complex128", 3, 2), independent=True))
    t.exact(gy.random_choice(KEY, 9))
    t.exact(gy.random_choice(KEY, 9, [0]))
    for replace in (False, True):
        t.exact(gy.random_choice(KEY, 6, [2, 3], replace=replace))
        t.exact(
            gy.random_choice(KEY, t.sample("int32", 2, 4), [3], replace=replace, p=array([0.1, 0, 0.6, 0.3]), axis=1)
        )

    t.error(gy.random_bernoulli(KEY, t.sample("float32", 3), [2]), "shape", "float32[3]", "[2]")
    t.error(gy.random_categorical(KEY, t.sample("float32", 2, 0)), "shape", "float32[2, 0]")
    t.error(gy.random_categorical(KEY, array([0, nan])), "value", "NaN")
    t.error(gy.random_categorical(KEY, array([-inf, -inf])), "value", "-Infinity")
    t.error(gy.random_permutation(KEY, 2.5), "value", "2.5")
    t.error(gy.random_choice(KEY, 3, [4], replace=False), "value", "4 out of 3")
    t.error(gy.random_choice(KEY, 0), "value", "1 out of 0")
    t.error(gy.random_choice(KEY, 2, p=array([1, -0.5])), "value", "-0.5")
    t.error(gy.random_choice(KEY, 3, [2], replace=False, p=array([1, 0, 0])), "value", "at least 2")
    t.error(gy.random_choice(KEY, 3, p=array([1, 1])), "shape", "float64[2]")
    t.error(gy.random_multivariateNormal(KEY, t.sample("float32", 2), t.sample("float32", 3, 3)), "shape", "[3, 3]")


def add_rejected(t: Table) -> None:
    """Derivatives by a shape parameter hold the quantile still, and not the key, so no difference shows them."""
    t.begin("rejection samplers")
    for dtype in FLOATS:
        t.close(gy.random_gamma(KEY, array([0.4, 1, 2.5, 30], dtype)), 64, edge=True)
        t.close(gy.random_beta(KEY, array([0.5, 2], dtype), array([[1], [7]], dtype)), 64, edge=True)
        t.exact(gy.random_poisson(KEY, array([0, 0.3, 9.5, 10, 3e4], dtype), [3, 5]), edge=True)
    t.close(gy.random_gamma(KEY, 3), 64)
    t.close(gy.random_gamma(KEY, 1.5, [2, 9], dtype="float32"))
    t.close(gy.random_gamma(KEY, array([0, -1, nan, inf])), edge=True)
    t.exact(gy.random_gamma(KEY, 2, [0, 3]))
    t.exact(gy.random_poisson(KEY, 40, dtype="float32"))
    t.error(gy.random_gamma(KEY, t.sample("complex64", 2)), "type", "complex64[2]")
    t.error(gy.random_beta(KEY, t.sample("float32", 2), t.sample("float32", 3)), "shape", "float32[2] and float32[3]")
    for bad, words in ((-1, "-1"), (nan, "NaN"), (3e9, "3")):
        t.error(gy.random_poisson(KEY, array([1, bad])), "value", words)


TOPICS = (add_direct, add_rejected)
