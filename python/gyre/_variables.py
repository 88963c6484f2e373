"""A function's variables."""

from collections.abc import Iterator, Mapping

import numpy as np

from . import _library as c
from ._arrays import Array, adopt, packed, spec_of
from ._device_array import Argument, as_input
from ._errors import GyreShapeError
from ._program import Program


class Variables(Mapping[str, Array]):
    """The values that a function keeps from call to call, by name. Assign to a name to change one."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def __len__(self) -> int:
        return len(self._program.variables)

    def __iter__(self) -> Iterator[str]:
        return iter(self._program.variables)

    def __contains__(self, name: object) -> bool:
        return name in self._program.variables

    def __getitem__(self, name: str) -> Array:
        """A copy. It is read-only, so that nobody takes a write to it for a write to the variable."""
        copy = c.Array()
        with self._program.variables_lock():
            c.variable_get(self._program.variables[name], copy)
        value = adopt(copy)
        value.flags.writeable = False
        return value

    def __setitem__(self, name: str, value: Argument) -> None:
        subject, variable, given = f"the variable '{name}'", self._program.variables[name], c.Type()
        c.variable_type(variable, given)
        spec, source = spec_of(name, given), np.asarray(as_input(subject, value))
        if source.shape != spec.shape:
            raise GyreShapeError(f"{subject} has the shape {spec.shape}, but the value has {source.shape}")
        # A cast can fail halfway, so it does not go straight into the variable.
        source = packed(subject, source, spec.dtype)
        with self._program.variables_lock():
            c.variable_set_data(variable, given, source.ctypes.data, source.nbytes)

    def __repr__(self) -> str:
        return f"Variables({dict(self)})"
