"""Runs Gyre's saved programs as functions of NumPy arrays: see `load`."""

from ._arrays import Spec
from ._device_array import DeviceArray, from_dlpack, to_device
from ._errors import (
    GyreAssertError,
    GyreDeviceError,
    GyreError,
    GyreFileError,
    GyreLimitError,
    GyreMemoryError,
    GyreShapeError,
    GyreTypeError,
    GyreValueError,
    Where,
)
from ._function import Function, load
from ._library import version as _version
from ._memory import memory_in_use, set_memory_limit
from ._outputs import Outputs
from ._variables import Variables

__version__: str = _version().decode()

__all__ = [
    "DeviceArray",
    "Function",
    "GyreAssertError",
    "GyreDeviceError",
    "GyreError",
    "GyreFileError",
    "GyreLimitError",
    "GyreMemoryError",
    "GyreShapeError",
    "GyreTypeError",
    "GyreValueError",
    "Outputs",
    "Spec",
    "Variables",
    "Where",
    "from_dlpack",
    "load",
    "memory_in_use",
    "set_memory_limit",
    "to_device",
]
