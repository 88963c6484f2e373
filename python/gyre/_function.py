"""What `load` gives."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import _library as c
from ._arrays import Spec, adopt
from ._choices import AxisChoice, Key, axes_of, bind, place_of, sources_of, whole_number
from ._device_array import Argument, DeviceArray
from ._devices import Device, open_device
from ._effects import EmitHandler
from ._errors import GyreTypeError, GyreValueError
from ._outputs import bundle
from ._program import Path, Program, from_bytes, from_file
from ._run import call, types_of
from ._transforms import Derivative, batch, differentiate
from ._variables import Variables


def load(
    source: Path | bytes, *, device: Device = "cpu", threads: int | None = None, on_emit: EmitHandler | None = None
) -> "Function":
    """Reads a `.gyre` file, or the bytes of one. The choices are as for `Function.on` and `Function.on_emit`."""
    program = from_bytes(bytes(source)) if isinstance(source, bytes | bytearray | memoryview) else from_file(source)
    return Function(program, device, threads, on_emit)


class Function:
    """A saved program, as a function of NumPy arrays. Get one from `load`.

    What its methods make of it has the same variables, device, `on_emit` and `keep_outputs`.
    Threads may share it, and it can be pickled.
    """

    def __init__(
        self,
        program: Program,
        device: Device,
        threads: int | None,
        on_emit: EmitHandler | None,
        keeps_outputs: bool = False,
    ) -> None:
        if on_emit is not None and not callable(on_emit):
            raise GyreTypeError(f"on_emit must be a function of a name and values, not {on_emit!r}")
        self._program = program
        self._on_emit = on_emit
        self._device = device
        self._threads = None if threads is None else whole_number("threads", threads)
        self._keeps_outputs = keeps_outputs
        self._handle = _placed(program.handle, str(device), self._threads)
        if keeps_outputs:
            self._handle = _keeping_outputs(self._handle)

    @property
    def inputs(self) -> tuple[Spec, ...]:
        return self._program.inputs

    @property
    def outputs(self) -> tuple[Spec, ...]:
        return self._program.outputs

    @property
    def variables(self) -> Variables:
        return Variables(self._program)

    @property
    def device(self) -> Device:
        return self._device

    @property
    def threads(self) -> int | None:
        return self._threads

    def __call__(self, /, *args: Argument, **kwargs: Argument) -> Any:  # noqa: ANN401
        """Takes the inputs by position or name. Gives a lone output as it is, and otherwise `Outputs`.

        As with NumPy's own functions, a result with no axes is a NumPy scalar.
        """
        return self._call(self._handle, args, kwargs)

    def check(self, /, *args: Argument, **kwargs: Argument) -> Any:  # noqa: ANN401
        """A slower call, which fails at the first op that makes NaN or an infinity of finite numbers, or overflows."""
        checking = c.Function()
        c.function_checking(self._handle, checking)
        return self._call(checking, args, kwargs)

    def grad(self, wrt: Key | Sequence[Key] = 0, *, of: Key | None = None) -> "Function":
        """The gradient of the real scalar output `of` by the input or variable `wrt`, or by each of a list of them.

        Inputs and outputs go by name or place. `of` is needed only where there are several outputs.
        """
        return self._differentiated("grad", wrt, of)

    def value_and_grad(self, wrt: Key | Sequence[Key] = 0, *, of: Key | None = None) -> "Function":
        """As `grad`, with the value first: what `scipy.optimize.minimize` takes with `jac=True`."""
        return self._differentiated("value_and_grad", wrt, of)

    def jacfwd(self, wrt: Key | Sequence[Key] = 0, *, of: Key | None = None) -> "Function":
        """The Jacobian, with the axes of the output and then those of the input. It suits a small input."""
        return self._differentiated("jacfwd", wrt, of)

    def jacrev(self, wrt: Key | Sequence[Key] = 0, *, of: Key | None = None) -> "Function":
        """As `jacfwd`, in reverse mode, which suits a small output."""
        return self._differentiated("jacrev", wrt, of)

    def vmap(self, in_axes: AxisChoice = 0, out_axes: AxisChoice = 0) -> "Function":
        """The function over a batch of any size.

        Give one axis for all, a list with one for each, or a dict by name. None, and a name that a dict leaves out,
        stand for a value that is the same in all lanes.
        """
        axes = axes_of("vmap: in_axes", in_axes, self.inputs), axes_of("vmap: out_axes", out_axes, self.outputs)
        return self._of(batch(self._program, *axes))

    def on(self, device: Device = "cpu", *, threads: int | None = None) -> "Function":
        """The same function elsewhere. On the CPU, `threads` is by default one for each core that the process has."""
        return Function(self._program, device, threads, self._on_emit, self._keeps_outputs)

    def on_emit(self, handler: EmitHandler | None) -> "Function":
        """The same function, which calls `handler(name, values)` for each `emit`. If that raises, the call fails."""
        return Function(self._program, self._device, self._threads, handler, self._keeps_outputs)

    def keep_outputs(self, keep: bool = True) -> "Function":
        """The same function, whose outputs stay on its device, each as a `DeviceArray`."""
        return Function(self._program, self._device, self._threads, self._on_emit, bool(keep))

    def explain(self, /, *args: Argument, **kwargs: Argument) -> str:
        """The plan for inputs of these shapes. It says what is compiled, or why nothing is."""
        text = c.Bytes()
        c.function_explain(self._handle, len(self.inputs), types_of(self.inputs, bind(self.inputs, args, kwargs)), text)
        return text.read().decode(errors="replace")

    def save(self, path: Path, *, sources: bool = False) -> None:
        """Writes a `.gyre` file with the variables' present values, and with `sources` the lines that it knows.

        It replaces a file whole or not at all.
        """
        self._program.save(path, sources)

    def _of(self, program: Program) -> "Function":
        return Function(program, self._device, self._threads, self._on_emit, self._keeps_outputs)

    def _call(self, handle: c.Function, args: Sequence[Argument], kwargs: Mapping[str, Argument]) -> object:
        inputs = bind(self.inputs, args, kwargs)
        with self._program.variables_lock():
            arrays = call(handle, self.inputs, inputs, len(self.outputs), self._on_emit)
        wrap = DeviceArray if self._keeps_outputs else adopt
        return bundle([wrap(array) for array in arrays], (spec.name for spec in self.outputs))

    def _differentiated(self, kind: Derivative, wrt: Key | Sequence[Key], of: Key | None) -> "Function":
        if of is None and len(self.outputs) != 1:
            raise GyreValueError(f"{kind}: choose one of the outputs {[spec.name for spec in self.outputs]} with of=")
        output = place_of(f"{kind}: of", 0 if of is None else of, self.outputs)
        sources = sources_of(f"{kind}: wrt", wrt, self.inputs, self.variables)
        return self._of(differentiate(self._program, kind, output, sources))

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._program, self._device, self._threads, self._on_emit, self._keeps_outputs)

    def __repr__(self) -> str:
        return f"<gyre.Function ({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.outputs))})>"


def _placed(function: c.Function, device: str, threads: int | None) -> c.Function:
    if device == "cpu" and not threads:
        return function
    placed = c.Function()
    c.function_on_device(function, open_device(device, threads or 0), placed)
    return placed


def _keeping_outputs(function: c.Function) -> c.Function:
    keeping = c.Function()
    c.function_keeping_outputs(function, 1, keeping)
    return keeping
