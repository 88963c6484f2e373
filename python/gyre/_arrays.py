"""NumPy's arrays, into and out of the library's memory."""

from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.ma import is_masked
from numpy.typing import ArrayLike, NDArray

from . import _library as c
from ._errors import GyreLimitError, GyreShapeError, GyreTypeError

Array = NDArray[Any]

# In the order of `gyre_dtype`.
_DTYPES = tuple(map(np.dtype, ("bool", "int32", "uint32", "float32", "float64", "complex64", "complex128")))


@dataclass(frozen=True)
class Spec:
    """The name and type of an input or an output. A size of None is known only at the call."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]

    def __str__(self) -> str:
        return f"{self.name}: {self.dtype}[{', '.join('?' if size is None else str(size) for size in self.shape)}]"


def spec_of(name: str, given: c.Type) -> Spec:
    shape = tuple(None if size == c.OPEN_SIZE else size for size in given.shape[: given.rank])
    return Spec(name, _DTYPES[given.dtype], shape)


def type_of(subject: str, dtype: np.dtype[Any], shape: tuple[int | None, ...]) -> c.Type:
    if len(shape) > c.MAX_RANK:
        raise GyreLimitError(f"{subject} has {len(shape)} axes, past the limit of {c.MAX_RANK}")
    if dtype not in _DTYPES:
        raise GyreTypeError(f"{subject} is {dtype}; give one of the dtypes {', '.join(map(str, _DTYPES))}")
    return c.Type(_DTYPES.index(dtype), len(shape), tuple([c.OPEN_SIZE if size is None else size for size in shape]))


def as_array(subject: str, value: ArrayLike) -> Array:
    """It copies no array."""
    if is_masked(value):
        raise GyreTypeError(f"{subject} has masked elements, which would count as numbers; fill them in first")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise GyreShapeError(f"{subject} is not an array: {error}") from None
    if array.dtype.kind not in "biufc":
        raise GyreTypeError(f"{subject} must hold numbers, but it is a {type(value).__name__} of dtype {array.dtype}")
    return array


class _Memory:
    """The base of an array that lies in the library's memory. It keeps the owner of that memory alive."""

    def __init__(self, owner: object, interface: dict[str, object]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def view(
    owner: object, address: c_void_p, dtype: np.dtype[Any], shape: tuple[int, ...], read_only: bool = False
) -> Array:
    interface = {"version": 3, "data": (address.value, read_only), "typestr": dtype.str, "shape": shape}
    return np.asarray(_Memory(owner, interface))


def layout_of(array: c.Array) -> tuple[np.dtype[Any], tuple[int, ...]]:
    given = c.Type()
    c.array_type(array, given)
    return _DTYPES[given.dtype], tuple(given.shape[: given.rank])


def adopt(array: c.Array) -> Array:
    """With no copy. The result can be written to, so nothing else may use the array's data."""
    address = c_void_p()
    c.array_data(array, address)
    return view(array, address, *layout_of(array))


def packed(subject: str, source: Array, dtype: np.dtype[Any]) -> Array:
    """In row-major order and cast as by `copy_exactly`, with no copy if it is so already."""
    if source.dtype == dtype and source.flags.c_contiguous:
        return source
    result = np.empty(source.shape, dtype)
    copy_exactly(subject, source, result)
    return result


def copy_exactly(subject: str, source: Array, target: Array) -> None:
    """Packs and casts in one pass. As in the library, floats may round, but nothing else may be lost."""
    if source.dtype.kind == "c" and target.dtype.kind != "c":
        if source.imag.any():
            raise GyreTypeError(f"{subject} must be {target.dtype}, but a {source.dtype} value has an imaginary part")
        source = source.real
    if target.dtype.kind in "fc" or np.can_cast(source.dtype, target.dtype):
        np.copyto(target, source)
        return
    with np.errstate(invalid="ignore"):
        np.copyto(target, source, casting="unsafe")
    # In pieces, so that the comparison needs no memory of the array's size.
    for wanted, stored in np.nditer((source, target), ("external_loop", "buffered", "zerosize_ok")):
        differs = wanted != stored
        if differs.any():
            lost = wanted[differs][0]
            raise GyreTypeError(f"{subject} must be {target.dtype}, which cannot hold the {source.dtype} value {lost}")
