"""The everyday programs in JAX, by the names that they have in JavaScript."""

import inspect
from collections.abc import Callable, Mapping

import algebra
import filters
import imaging
import indexing
import inference
import jax
import learning
import numpy as np
import odes
import physics
import reductions
import samplers
import spectra
import stencils
import tables

TOPICS = (
    stencils,
    filters,
    tables,
    indexing,
    algebra,
    reductions,
    learning,
    odes,
    samplers,
    spectra,
    physics,
    imaging,
    inference,
)

TWINS: dict[str, Callable[..., jax.Array]] = {
    name.replace("_", "-"): program
    for topic in TOPICS
    for name, program in inspect.getmembers(topic, inspect.isfunction)
    if program.__module__ == topic.__name__
}


def is_double(arrays: Mapping[str, np.ndarray]) -> bool:
    """Whether a program with these inputs needs JAX's 64-bit mode. That widens indices too, so no other has it."""
    return any(array.dtype == np.float64 for array in arrays.values())
