"""The part of the C interface that the package uses, under its names without `gyre_`."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

from ._errors import Where, error_for
from ._forking import gate

MAX_RANK = 8
OPEN_SIZE = -1
NO_AXIS = -(2**31)
LOG_EMPTY, LOG_LINES = 0, 1

_FILE = str(Path(__file__).parent / "lib" / "libgyre")
try:
    _WITH_GIL = ctypes.PyDLL(_FILE)
    _WITHOUT_GIL = ctypes.CDLL(_FILE)
except OSError as error:
    raise ImportError(f"gyre cannot load its library, which `pip install .` puts in the package: {error}") from None


class Type(ctypes.Structure):
    _fields_ = (("dtype", c_int32), ("rank", c_int32), ("shape", c_int64 * MAX_RANK), ("weak", c_int32))


class LogEntry(ctypes.Structure):
    _fields_ = (("kind", c_int32), ("text", c_char_p), ("count", c_size_t))


class _Where(ctypes.Structure):
    _fields_ = (
        ("file", c_char_p),
        ("line", c_uint32),
        ("trip_count", c_size_t),
        ("trips", POINTER(c_int64)),
        ("lane_count", c_size_t),
        ("lanes", POINTER(c_int64)),
        ("lane", c_int64),
    )

    def read(self) -> Where:
        trips = tuple(self.trips[: self.trip_count])
        return Where(text_of(self.file) or None, self.line or None, trips, None if self.lane < 0 else self.lane)


def text_of(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def _declare(name: str, result: type | None, *parameters: type, library: ctypes.CDLL = _WITH_GIL) -> Callable[..., Any]:
    function = library[f"gyre_{name}"]
    function.restype, function.argtypes = result, parameters
    return function


def _check(status: int) -> None:
    """Every status becomes an exception here."""
    if status != 0:
        where = _last_error_where()
        raise error_for(text_of(_status_name(status)), text_of(_last_error()), where[0].read() if where else None)


def _brief(name: str, *parameters: type) -> Callable[..., None]:
    """A function that returns at once. It keeps the GIL, which takes milliseconds to win back from a busy thread."""
    function = _declare(name, c_int32, *parameters)
    return lambda *arguments: _check(function(*arguments))


def _long(name: str, *parameters: type) -> Callable[..., None]:
    """A function that computes, copies or waits. It releases the GIL."""
    function = _declare(name, c_int32, *parameters, library=_WITHOUT_GIL)

    def call(*arguments: object) -> None:
        with gate.own_lock():
            _check(function(*arguments))

    return call


def _destructor(kind: str) -> Any:  # noqa: ANN401
    """A `__del__` with no Python code in it. Ctrl-C could strike in such code, and Python would then discard it."""
    return property(partial(partial, _declare(f"{kind}_destroy", None, c_void_p)))


# Each begins as null, and owns the handle that a C function writes into it.
class Array(c_void_p):
    __del__ = _destructor("array")


class Bytes(c_void_p):
    __del__ = _destructor("bytes")

    def read(self) -> bytes:
        return bytes((ctypes.c_char * _bytes_size(self)).from_address(_bytes_data(self)))


class Device(c_void_p):
    __del__ = _destructor("device")


class Function(c_void_p):
    __del__ = _destructor("function")


class Graph(c_void_p):
    __del__ = _destructor("graph")


class Log(c_void_p):
    __del__ = _destructor("log")


class Run(c_void_p):
    __del__ = _destructor("run")

    def destroy(self) -> None:
        """Lets go of its variables now, though a traceback may keep this object."""
        with gate.own_lock():
            address, self.value = self.value, None
            _run_destroy(address)


class Settings(c_void_p):
    __del__ = _destructor("settings")


class Variable(c_void_p):
    __del__ = _destructor("variable")


_Handle = c_void_p
_Place = POINTER(c_void_p)
_Counts = POINTER(c_size_t)
_Integers = POINTER(c_int32)
_Names = POINTER(c_char_p)
_Types = POINTER(Type)
_Values = POINTER(c_uint64)

_last_error = _declare("last_error", c_char_p)
_last_error_where = _declare("last_error_where", POINTER(_Where))
_status_name = _declare("status_name", c_char_p, c_int32)
version = _declare("version", c_char_p)
set_memory_limit = _declare("set_memory_limit", None, c_uint64)
memory_in_use = _declare("memory_in_use", c_uint64)

_bytes_size = _declare("bytes_size", c_size_t, _Handle)
_bytes_data = _declare("bytes_data", c_void_p, _Handle)

log_create = _brief("log_create", _Place)
log_take = _brief("log_take", _Handle, POINTER(LogEntry))
log_value = _brief("log_value", _Handle, c_size_t, _Names, _Place)
# Only the library calls these two.
log_print = _declare("log_print", c_int32)
log_emit = _declare("log_emit", c_int32)

array_type = _brief("array_type", _Handle, _Types)
array_data = _brief("array_data", _Handle, _Place)
# The same, for an array that may lie on a GPU.
array_fetch = _long("array_data", _Handle, _Place)
array_create = _long("array_create", _Types, c_void_p, c_size_t, _Place)
array_device = _brief("array_device", _Handle, _Names)
array_on_device = _long("array_on_device", _Handle, _Handle, _Place)

array_from_dlpack = _long("array_from_dlpack", _Handle, c_void_p, _Place)
array_from_legacy_dlpack = _long("array_from_legacy_dlpack", _Handle, c_void_p, _Place)
array_to_dlpack = _brief("array_to_dlpack", _Handle, _Place)
array_to_legacy_dlpack = _brief("array_to_legacy_dlpack", _Handle, _Place)
capsule_set_functions = _declare("capsule_set_functions", None, c_void_p, c_void_p)
# Only Python itself calls this.
capsule_destructor = _declare("capsule_destructor", None)

variable_name = _brief("variable_name", _Handle, _Names)
variable_type = _brief("variable_type", _Handle, _Types)
variable_get = _long("variable_get", _Handle, _Place)
variable_set_data = _long("variable_set_data", _Handle, _Types, c_void_p, c_size_t)

settings_create = _brief("settings_create", _Place)
settings_set_number = _brief("settings_set_number", _Handle, c_char_p, c_double)
settings_set_text = _brief("settings_set_text", _Handle, c_char_p, c_char_p)
device_create = _long("device_create", c_char_p, _Handle, _Place)

graph_create = _brief("graph_create", _Place)
graph_finish = _long("graph_finish", _Handle, c_size_t, _Values, _Names, _Place)
graph_input = _brief("input", _Handle, c_char_p, _Types, _Values)
inline = _long("inline", _Handle, _Handle, c_size_t, _Values, c_size_t, _Values)
track = _brief("track", _Handle, c_size_t, _Values, _Values)
grad = _long("grad", _Handle, c_uint64, c_size_t, _Values, _Values)
reference = _brief("reference", _Handle, _Handle, _Values)
gradients = _long("gradients", _Handle, c_uint64, c_size_t, _Values, _Values)
jacobian = _long("jacobian", _Handle, c_int32, c_size_t, _Values, c_size_t, _Values, _Values)
vmap_begin = _long("vmap_begin", _Handle, c_size_t, _Values, _Integers, _Handle, _Values)
vmap_end = _long("vmap_end", _Handle, c_size_t, _Values, _Integers, _Values)

function_counts = _brief("function_counts", _Handle, _Counts, _Counts, _Counts)
function_input = _brief("function_input", _Handle, c_size_t, _Names, _Types)
function_output = _brief("function_output", _Handle, c_size_t, _Names, _Types)
function_variable = _brief("function_variable", _Handle, c_size_t, _Place)
function_on_device = _brief("function_on_device", _Handle, _Handle, _Place)
function_keeping_outputs = _brief("function_keeping_outputs", _Handle, c_int32, _Place)
function_explain = _long("function_explain", _Handle, c_size_t, _Types, _Place)
function_checking = _long("function_checking", _Handle, _Place)
function_with_emit_handler = _long("function_with_emit_handler", _Handle, c_void_p, _Handle, _Place)
function_save_with = _long("function_save_with", _Handle, _Handle, _Place)
function_save_file_with = _long("function_save_file_with", _Handle, _Handle, c_char_p)
function_load = _long("function_load", c_char_p, c_size_t, _Place)
function_load_file = _long("function_load_file", c_char_p, _Place)

run_create_blank = _long("run_create_blank", _Handle, c_size_t, _Types, _Place)
run_input = _brief("run_input", _Handle, c_size_t, _Place)
run_set_input = _long("run_set_input", _Handle, c_size_t, _Handle)
run_set_print_handler = _brief("run_set_print_handler", _Handle, c_void_p, _Handle)
run_compute = _long("run_compute", _Handle, c_double, _Integers)
run_advance = _long("run_advance", _Handle, c_double, _Integers)
run_outputs = _brief("run_outputs", _Handle, c_size_t, _Place)
_run_destroy = _declare("run_destroy", None, _Handle, library=_WITHOUT_GIL)
