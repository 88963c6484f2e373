"""The capsules in which Python's libraries hand each other DLPack tensors."""

import ctypes
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_void_p, py_object
from typing import Any, NamedTuple, Protocol

from . import _library as c
from ._devices import open_device
from ._errors import GyreError, GyreTypeError

CPU, CUDA = 1, 2
_VERSION = (1, 0)
_LEGACY_DEFAULT_STREAM = 1


class SupportsDLPack(Protocol):
    # Libraries differ in the keywords that they take.
    @property
    def __dlpack__(self) -> Callable[..., object]: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...


class _Form(NamedTuple):
    name: bytes
    used_name: bytes
    take: Callable[..., None]
    give: Callable[..., None]


_VERSIONED = _Form(b"dltensor_versioned", b"used_dltensor_versioned", c.array_from_dlpack, c.array_to_dlpack)
_LEGACY = _Form(b"dltensor", b"used_dltensor", c.array_from_legacy_dlpack, c.array_to_legacy_dlpack)


def _of_python(name: str, result: type | None, *parameters: type) -> Any:  # noqa: ANN401
    """With types of its own, as other packages set those of `ctypes.pythonapi`'s attributes."""
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new = _of_python("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_is_valid = _of_python("PyCapsule_IsValid", c_int, py_object, c_char_p)
_get_pointer = _of_python("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
_set_name = _of_python("PyCapsule_SetName", c_int, py_object, c_char_p)

c.capsule_set_functions(_is_valid, _get_pointer)
# A capsule only points to its name, and may outlive this module.
_of_python("Py_IncRef", None, py_object)((_VERSIONED[:2], _LEGACY[:2]))


def to_capsule(array: c.Array, max_version: tuple[int, int] | None) -> object:
    form, tensor = _VERSIONED if max_version is not None and max_version[0] >= _VERSION[0] else _LEGACY, c_void_p()
    form.give(array, tensor)
    return _new(tensor, form.name, c.capsule_destructor)


def lies_on_cuda(value: object) -> bool:
    try:
        return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == CUDA
    except Exception:
        # Libraries raise all kinds here for an array that DLPack cannot describe. NumPy may still take it.
        return False


def import_array(source: SupportsDLPack) -> c.Array:
    on_cuda = lies_on_cuda(source)
    device = open_device("cuda", 0) if on_cuda else None
    stream = _LEGACY_DEFAULT_STREAM if on_cuda else None
    try:
        capsule = source.__dlpack__(stream=stream, max_version=_VERSION)
    except TypeError:
        capsule = source.__dlpack__(stream=stream)
    for form in _VERSIONED, _LEGACY:
        if _is_valid(capsule, form.name):
            return _take(form, capsule, device)
    raise GyreTypeError(f"__dlpack__ must give a capsule that has not been used, but it gave {capsule!r}")


def _take(form: _Form, capsule: object, device: c.Device | None) -> c.Array:
    array, tensor = c.Array(), _get_pointer(capsule, form.name)
    # Renamed first, so that Ctrl-C can at worst leak the tensor, and never have it deleted twice.
    _set_name(capsule, form.used_name)
    try:
        form.take(device, tensor, array)
    except GyreError:
        _set_name(capsule, form.name)
        raise
    return array
