"""Arrays that stay on a device, and go to and from other libraries with no copy."""

from contextlib import suppress
from ctypes import c_char_p, c_void_p
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _library as c
from ._arrays import Array, as_array, layout_of, packed, type_of, view
from ._devices import Device, open_device
from ._dlpack import CPU, CUDA, SupportsDLPack, import_array, lies_on_cuda, to_capsule
from ._errors import GyreError, GyreTypeError, GyreValueError

Argument: TypeAlias = ArrayLike | SupportsDLPack


class DeviceArray:
    """An array in the memory of a device. It never changes.

    Get one from `to_device`, from `from_dlpack`, or from a function that keeps its outputs.
    """

    def __init__(self, handle: c.Array) -> None:
        self._handle = handle
        self._dtype, self._shape = layout_of(handle)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def device(self) -> Literal["cpu", "cuda"]:
        kind = c_char_p()
        c.array_device(self._handle, kind)
        return "cuda" if kind.value == b"cuda" else "cpu"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """Read-only, unless it is copied or cast. From a GPU the elements are fetched once, and then kept."""
        if copy is False and (self.device != "cpu" or (dtype is not None and np.dtype(dtype) != self._dtype)):
            raise GyreValueError(f"NumPy cannot have {self!r} in that form without a copy")
        address = c_void_p()
        c.array_fetch(self._handle, address)
        array = view(self._handle, address, self._dtype, self._shape, read_only=True)
        return array.astype(self._dtype if dtype is None else dtype, copy=bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA if self.device == "cuda" else CPU, 0

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:  # noqa: ANN401
        """The data is ready for any stream. Nobody may write to it, though only a versioned capsule can say so."""
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted == own and not copy:
            return to_capsule(self._handle, max_version)
        if wanted != (CPU, 0):
            raise BufferError(f"{self!r} can be copied only to the CPU, not to the DLPack device {wanted}")
        if copy is False:
            raise BufferError(f"{self!r} cannot reach the CPU without a copy")
        if max_version is None or np.lib.NumpyVersion(np.__version__) < "2.1.0":
            return np.array(self).__dlpack__()
        return np.asarray(self).__dlpack__(max_version=max_version, copy=True)

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __int__(self) -> int:
        return int(np.asarray(self))

    def __float__(self) -> float:
        return float(np.asarray(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (np.asarray(self), self.device)

    def __repr__(self) -> str:
        return f"<gyre.DeviceArray {self._dtype}[{', '.join(map(str, self._shape))}] on {self.device}>"


Input: TypeAlias = Array | DeviceArray


def from_dlpack(source: SupportsDLPack, /) -> DeviceArray:
    """Another library's array, which must be packed in row-major order.

    One on the CPU is copied. One on CUDA is borrowed, and must not change while the result or a call has it.
    """
    if not hasattr(source, "__dlpack__"):
        raise GyreTypeError(f"from_dlpack: a {type(source).__name__} has no __dlpack__")
    return DeviceArray(import_array(source))


def to_device(value: Argument, /, device: Device = "cuda", *, dtype: DTypeLike | None = None) -> DeviceArray:
    """Puts on `device` anything that a function takes, cast to `dtype` as an input would be.

    What lies on the GPU with that dtype already is not copied.
    """
    subject, target, placed = "to_device: the value", open_device(str(device), 0), c.Array()
    source = as_input(subject, value)
    wanted = source.dtype if dtype is None else np.dtype(dtype)
    if isinstance(source, DeviceArray) and source.dtype == wanted:
        handle = source._handle
    else:
        given, handle = type_of(subject, wanted, source.shape), c.Array()
        host = packed(subject, np.asarray(source), wanted)
        c.array_create(given, host.ctypes.data, host.nbytes, handle)
    c.array_on_device(handle, target, placed)
    return DeviceArray(placed)


def as_input(subject: str, value: Argument) -> Input:
    """It copies no array that the library can take where it lies."""
    if isinstance(value, DeviceArray):
        return value
    try:
        if not isinstance(value, np.ndarray) and lies_on_cuda(value):
            return from_dlpack(cast("SupportsDLPack", value))
    except (GyreError, BufferError) as error:
        # Some libraries let NumPy fetch what cannot be borrowed, such as another dtype. Others raise TypeError.
        with suppress(TypeError):
            return as_array(subject, cast("ArrayLike", value))
        kind = type(error) if isinstance(error, GyreError) else GyreValueError
        raise kind(f"{subject} cannot be taken from its device: {error}") from None
    return as_array(subject, cast("ArrayLike", value))
