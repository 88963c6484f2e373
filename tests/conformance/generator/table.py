"""Programs as data, their evaluation by the reference libraries, and the table that collects the cases."""

import json
import math
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from references import REFERENCES, Array

FLOATS = ("float32", "float64")
COMPLEXES = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEXES
INTEGERS = ("int32", "uint32")
REALS = INTEGERS + FLOATS
NUMBERS = INTEGERS + INEXACT
ALL = ("bool", *NUMBERS)

NARROWED = {"int64": "int32", "int8": "int32", "uint64": "uint32", "float16": "float64"}
WIDENED = {"float32": "float64", "complex64": "complex128"}
SINGLE = {double: single for single, double in WIDENED.items()}


@dataclass
class Call:
    op: str
    args: tuple[Any, ...]
    options: dict[str, Any]

    def __getitem__(self, index: int) -> "Item":
        return Item(self, index)


@dataclass
class Item:
    of: Call
    index: int


@dataclass
class Ref:
    name: str


@dataclass
class Callback:
    """Each parameter is a name, or a list of names for a list of tensors."""

    params: list[Any]
    body: Any


@dataclass
class Number:
    """A number that is passed as an argument, not written in the program."""

    value: float


class Ops:
    """`gy.add(a, b)` describes that call; `gy.random_key` stands for `random.key`."""

    def __getattr__(self, name: str) -> Callable[..., Call]:
        return lambda *args, **options: Call(name.replace("_", "."), args, options)


gy = Ops()


def bind(params: list[Any], values: Sequence[Any]) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    for param, value in zip(params, values, strict=True):
        scope |= bind(param, value) if isinstance(param, list) else {param: value}
    return scope


def evaluate(node: Any, scope: dict[str, Any], widen: bool) -> Any:
    """With `widen`, single precision is computed in double, to give values that are as good as exact."""
    match node:
        case Call(op, args, options):
            values = [evaluate(arg, scope, widen) for arg in args]
            return REFERENCES[op](*values, **{key: evaluate(options[key], scope, widen) for key in options})
        case Item(of, index):
            return evaluate(of, scope, widen)[index]
        case Ref(name):
            return scope[name]
        case Callback(params, body):
            return lambda *values: evaluate(body, scope | bind(params, values), widen)
        case Number(value):
            return float(value)
        case list():
            return [evaluate(entry, scope, widen) for entry in node]
        case np.ndarray() if widen:
            return node.astype(WIDENED.get(node.dtype.name, node.dtype))
    return node


def leaves(tree: Any) -> list[Array]:
    if isinstance(tree, list | tuple):
        return [leaf for branch in tree for leaf in leaves(branch)]
    return [np.asarray(tree)]


def encode_number(value: Any) -> Any:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else ("Infinity" if value > 0 else "-Infinity")
    if float(value).is_integer() and abs(float(value)) < 2**53 and (value != 0 or math.copysign(1, value) > 0):
        return int(value)
    return float(str(value))


def encode_tensor(tensor: Array) -> dict[str, Any]:
    flat = np.ascontiguousarray(tensor).ravel()
    parts = flat.view(flat.real.dtype) if np.iscomplexobj(flat) else flat
    return {"dtype": tensor.dtype.name, "shape": list(tensor.shape), "data": [encode_number(x) for x in parts]}


def encode(node: Any, inputs: list[Any]) -> Any:
    """Arrays become references to `inputs`, which collects them."""
    match node:
        case Call(op, args, options):
            call = {"op": op, "args": encode(list(args), inputs)}
            return call | ({"options": {key: encode(options[key], inputs) for key in options}} if options else {})
        case Item(of, index):
            return {"item": index, "of": encode(of, inputs)}
        case Ref(name):
            return {"ref": name}
        case Callback(params, body):
            return {"params": params, "body": encode(body, inputs)}
        case list():
            return [encode(entry, inputs) for entry in node]
        case np.ndarray() | Number():
            if not any(node is known for known in inputs):
                inputs.append(node)
            return {"input": [node is known for known in inputs].index(True)}
        case complex():
            return {"re": node.real, "im": node.imag}
    return node


def encode_input(value: Array | Number) -> dict[str, Any]:
    if isinstance(value, Number):
        return encode_tensor(np.asarray(float(value.value))) | {"weak": True}
    return encode_tensor(value)


class Table:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._counts: Counter[str] = Counter()
        self._random = np.random.default_rng(0)

    def begin(self, topic: str) -> None:
        """Restarts the random numbers, so that a new case changes no other topic's."""
        self._random = np.random.default_rng(zlib.crc32(topic.encode()))

    def sample(self, dtype: str, *shape: int, low: float = -2, high: float = 2) -> Array:
        """Floats are distinct odd thousandths, which keeps them clear of ties and of steps."""
        if dtype == "bool":
            return np.asarray(self._random.random(shape) < 0.5)
        if dtype in INTEGERS:
            return np.asarray(self._random.integers(-9 if dtype == "int32" else 0, 10, shape), dtype)
        choices = np.arange(round(low * 1000) + 1, round(high * 1000), 2) / 1000
        real, imag = self._random.choice(choices, (2, *shape), replace=False)
        return np.asarray(real + 1j * imag if dtype in COMPLEXES else real, dtype)

    def scattered(self, dtype: str, count: int) -> Array:
        """Numbers of either sign and any size, crowded towards 1."""
        reach = np.log10(np.finfo(dtype).max)
        sizes = 10 ** (reach * self._random.uniform(-1, 1, (2, count)) ** 5)
        signed = sizes * self._random.choice([-1, 1], (2, count))
        real, imag = np.vectorize(lambda value: float(f"{value:.4g}"))(signed)
        return np.asarray(real + 1j * imag if dtype in COMPLEXES else real, dtype)

    def exact(self, call: Any, **settings: Any) -> None:
        """The result must have NumPy's very bits."""
        self._add_result(call, 0, {}, **settings)

    def close(self, call: Any, epsilons: float = 4, **settings: Any) -> None:
        """Each entry must be right to within this many epsilons of itself."""
        self._add_result(call, epsilons, {}, **settings)

    def near(self, call: Any, epsilons: float = 8, **settings: Any) -> None:
        """Each entry must be right to within this many epsilons of the largest entry."""
        self._add_result(call, epsilons, {"ofLargest": True}, **settings)

    def error(self, call: Call, code: str, *mentions: str) -> None:
        """The message must begin with the op's name, and hold all of `mentions`."""
        self._add(call, {"error": code, "mentions": list(mentions)})

    def _add_result(
        self,
        call: Any,
        epsilons: float,
        fields: dict[str, Any],
        dtype: str | None = None,
        like: Any = None,
        edge: bool = False,
        fixed: bool = False,
        single: bool = False,
    ) -> None:
        """`dtype` is for where Gyre's promotion is not NumPy's, and `like` is an equivalent that NumPy accepts.

        `edge` says that the inputs cannot be varied a little, and `fixed` that their sizes cannot be open.
        `single` says that `like` is in double precision where the call is in single.
        """
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            reference = call if like is None else like
            typed = leaves(evaluate(reference, {}, False))
            values = leaves(evaluate(reference, {}, epsilons > 0))
            dtypes = [dtype or NARROWED.get(leaf.dtype.name, leaf.dtype.name) for leaf in typed]
            dtypes = [SINGLE[name] for name in dtypes] if single else dtypes
            outputs = [encode_tensor(value.astype(name)) for value, name in zip(values, dtypes, strict=True)]
        flags = {key: True for key, flag in (("edge", edge), ("fixed", fixed)) if flag}
        self._add(call, {"outputs": outputs, "epsilons": epsilons} | fields | flags)

    def _add(self, call: Any, fields: dict[str, Any]) -> None:
        inputs: list[Any] = []
        program = encode(call, inputs)
        op = (call.of if isinstance(call, Item) else call).op
        self._counts[op] += 1
        case = {"name": f"{op} {self._counts[op]}", "program": program, "inputs": list(map(encode_input, inputs))}
        line = json.dumps(case | fields, separators=(",", ":"), allow_nan=False)
        self.lines.append(re.sub(r"-0\.0(?!\d)", "-0", line))


def array(values: Any, dtype: str = "float64") -> Array:
    return np.asarray(values, dtype)
