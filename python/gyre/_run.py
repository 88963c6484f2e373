"""One call of a function. Every run is made here."""

import os
import threading
from collections.abc import Sequence
from ctypes import Array as CArray
from ctypes import c_int32, c_void_p

from . import _library as c
from ._arrays import Spec, copy_exactly, type_of, view
from ._device_array import DeviceArray, Input
from ._effects import EmitHandler, deliver
from ._errors import GyreError

# Python sees Ctrl-C, and a fork gets its turn, between stretches of work that are this long.
_STRETCH_SECONDS = 0.05

# The runs that may hold variables, by `id`, each with its thread.
_under_way: dict[int, tuple[c.Run, int]] = {}


def _drop_runs_of_lost_threads() -> None:
    for key, (run, thread) in list(_under_way.items()):
        if thread != threading.get_ident():
            del _under_way[key]
            run.destroy()


os.register_at_fork(after_in_child=_drop_runs_of_lost_threads)


def subject_of(spec: Spec) -> str:
    return f"input '{spec.name}'"


def types_of(specs: Sequence[Spec], inputs: Sequence[Input]) -> CArray[c.Type]:
    types = [type_of(subject_of(spec), spec.dtype, array.shape) for spec, array in zip(specs, inputs, strict=True)]
    return (c.Type * len(types))(*types)


def call(
    function: c.Function, specs: Sequence[Spec], inputs: Sequence[Input], output_count: int, on_emit: EmitHandler | None
) -> list[c.Array]:
    """The caller holds the lock of the function's variables."""
    run, log = c.Run(), c.Log()
    c.log_create(log)
    if on_emit is not None:
        listening = c.Function()
        c.function_with_emit_handler(function, c.log_emit, log, listening)
        function = listening
    c.run_create_blank(function, len(inputs), types_of(specs, inputs), run)
    c.run_set_print_handler(run, c.log_print, log)
    # If this fails, the traceback has a view of the run's memory. So the run, which holds nothing yet, must stay.
    for index, (spec, source) in enumerate(zip(specs, inputs, strict=True)):
        if isinstance(source, DeviceArray):
            c.run_set_input(run, index, source._handle)
            continue
        address = c_void_p()
        c.run_input(run, index, address)
        copy_exactly(subject_of(spec), source, view(run, address, spec.dtype, source.shape))

    key, outputs = id(run), (c_void_p * output_count)()
    _under_way[key] = run, threading.get_ident()
    try:
        while not _compute_stretch(run, log, on_emit):
            pass
        # Only now do variables change, so a Ctrl-C during the last stretch has left them too as they were.
        c.run_advance(run, 0, c_int32())
        c.run_outputs(run, output_count, outputs)
    finally:
        del _under_way[key]
        run.destroy()
    return [c.Array(address) for address in outputs]


def _compute_stretch(run: c.Run, log: c.Log, on_emit: EmitHandler | None) -> bool:
    computed = c_int32()
    try:
        c.run_compute(run, _STRETCH_SECONDS, computed)
    except GyreError:
        # What led up to the failure. After Ctrl-C, though, nobody wants to wait for a slow handler.
        deliver(log, on_emit)
        raise
    deliver(log, on_emit)
    return bool(computed)
