"""`get`, `set` and their kin, modes, blocks and `switchCase`."""

from collections.abc import Callable
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from references import REFERENCES, Array, take
from table import ALL, FLOATS, REALS, Call, Callback, Number, Table, array, gy


def parsed(text: str) -> tuple[Any, ...]:
    """Python itself reads the notation."""
    return tuple(eval(f"np.index_exp[{text or '...'}]"))


def numpy_index(x: Array, index: object, mode: str = "raise") -> tuple[Any, ...]:
    items: list[Any] = []
    for item in index if isinstance(index, list) else [index]:
        items += parsed(item) if isinstance(item, str) else [item]
    named = sum(item is not None and item is not Ellipsis for item in items)
    axis = 0
    for place, item in enumerate(items):
        if item is Ellipsis:
            axis += x.ndim - named
        elif item is not None:
            if not isinstance(item, slice):
                whole = np.asarray(item, int)
                items[place] = whole if mode == "raise" else take(np.arange(x.shape[axis]), whole, 0, mode)
            axis += 1
    return tuple(items)


def writing(write: Callable[[Array, Any, Any], None]) -> Callable[..., Array]:
    def apply(x: Array, index: object, value: ArrayLike, mode: str = "raise") -> Array:
        result = np.array(x)
        write(result, numpy_index(x, index, mode), np.asarray(value, result.dtype))
        return result

    return apply


REFERENCES.update(
    get=lambda x, index, mode="raise": x[numpy_index(x, index, mode)],
    set=writing(np.ndarray.__setitem__),
    addAt=writing(np.add.at),
    minAt=writing(np.minimum.at),
    maxAt=writing(np.maximum.at),
)

WRITES = ("set", "addAt", "minAt", "maxAt")


def ints(values: ArrayLike) -> Array:
    return array(values, "int32")


SLICES = (
    "1:-1, ::2",
    "-1",
    "1, -2, 0",
    "..., 1",
    "None, :, None, 2:",
    "::-1, -2::-2",
    "2:0:-1, ..., -9:9",
    "1:1",
    "",
    " +1 , None:2 , ",
    ":, 1::99999999999999999999999",
    [0, ":", None, -1],
)
ARRAYS: tuple[Any, ...] = (
    ints(1),
    [ints([2, 0, 2])],
    [":", ints([[1, -1], [0, 1]])],
    [ints([0, 2, 0]), ints([3, 1, 3])],
    [ints([[0], [2]]), ints([1, 1, -4]), "::-1"],
    [ints([2, 2]), ":", ints([1, 1])],
    ["1:", ints([0, 3]), 1],
    [1, "1:3", ints([1, 0])],
    [":", ints([1, 2]), None, ints([0, 1])],
    [":", ints([1, 2]), "...", ints([0, 1])],
    [ints(2), "1:", ints(0)],
    ["...", array([1, 0], "uint32")],
    [ints(np.zeros(0)), 1],
    "[2, 0], 1:3",
)


def add_reads(t: Table) -> None:
    t.begin("get")
    for index in (*SLICES, *ARRAYS):
        t.exact(gy.get(t.sample("float64", 3, 4, 2), index))
    for dtype in ALL:
        t.exact(gy.get(t.sample(dtype, 3, 3), [ints([0, 2]), "1:"]))
    t.exact(gy.get(t.sample("float32"), [None]))
    t.exact(gy.get(t.sample("float32", 2, 0), [ints([1]), ":"]))
    t.exact(gy.get(t.sample("float32", 2, 3), [Number(1), array([2, 0])]), edge=True)
    t.exact(gy.get(gy.transpose(gy.flip(t.sample("float64", 3, 4))), [ints([0, 3]), ints([2, 1])]))
    t.exact(gy.get(gy.broadcastTo(t.sample("float64", 3), [2, 3]), [ints([0, 1]), ints([2, 1])]))


def add_writes(t: Table) -> None:
    for op in WRITES:
        t.begin(op)
        for index in (*SLICES, *ARRAYS) if op == "set" else (SLICES[0], SLICES[5], *ARRAYS[:6]):
            x = t.sample("float64", 3, 4, 2)
            t.close(Call(op, (x, index, t.sample("float64", *x[numpy_index(x, index)].shape)), {}))
        for dtype in ALL if op in ("set", "addAt") else ("bool", *REALS):
            t.near(Call(op, (t.sample(dtype, 3, 2), [ints([2, 0, 2, 2]), ":"], t.sample(dtype, 4, 1)), {}))
        # Small parts of a larger tensor.
        for index in ("1:3, -1", "8, 7:0:-3", [ints(3), "2:5"]):
            t.close(Call(op, (t.sample("float64", 9, 8), index, t.sample("float64")), {}))
        t.exact(Call(op, (t.sample("float32", 4), "1:3", 0.5), {}))
        t.exact(Call(op, (t.sample("float32", 0, 2), ":, 1", 1), {}))
        t.exact(Call(op, (array([nan, 1, -0.0, inf]), [ints([0, 1, 1, 3])], array([1, nan, 2, 3])), {}), edge=True)
    t.exact(gy.set(t.sample("float32", 3), "1:", t.sample("float32", 1, 1, 2)))


def add_modes(t: Table) -> None:
    t.begin("modes")
    for mode in ("clip", "wrap"):
        wild = ints([-5, -1, 0, 2, 3, 7])
        t.exact(gy.take(t.sample("float64", 2, 3), wild, axis=1, mode=mode))
        t.exact(gy.take(t.sample("float32", 3), array([-1e12, 4, 2**32]), mode=mode), edge=True)
        t.exact(gy.take(t.sample("float32", 3), array([2**32 - 1, 1], "uint32"), mode=mode))
        t.exact(gy.get(t.sample("float64", 3, 2), [wild, ints([3])], mode=mode))
        t.exact(gy.get(t.sample("float64", 3, 2), "-1, 5", mode=mode))
        for op in WRITES:
            t.close(Call(op, (t.sample("float64", 3, 2), [wild, 4], t.sample("float64", 6)), {"mode": mode}))
        t.error(gy.take(t.sample("float32", 0), ints([0]), mode=mode), "value", "out of range")
        t.error(gy.get(t.sample("float32", 2, 0), [0, ints(0)], mode=mode), "value", "out of range")
    t.error(gy.get(t.sample("float32", 2), "0", mode="fill"), "value", "'fill'")


def add_blocks(t: Table) -> None:
    t.begin("blocks")
    for dtype in (*FLOATS, "complex128", "bool"):
        t.exact(gy.dynamicSlice(t.sample(dtype, 3, 4, 2), [ints(1), ints(2)], [2, 2]))
        t.exact(gy.updateSlice(t.sample(dtype, 3, 4, 2), [ints(1), 2], t.sample(dtype, 2, 1, 2)))
    t.exact(gy.dynamicSlice(t.sample("float64", 2, 4, 4), ints([-3, 1]), [2, 3], axis=1))
    t.exact(gy.updateSlice(t.sample("float64", 3, 4, 2), ints([1, 0]), t.sample("float64", 2, 2, 2)))
    t.exact(gy.dynamicSlice(t.sample("float64", 4), [ints(1)], [2]))
    t.exact(gy.dynamicSlice(t.sample("float64", 2, 3), [ints(1), 3], [1, 0]))
    t.exact(gy.updateSlice(t.sample("float64", 2, 3, 3), [1, ints(0)], t.sample("float64", 2, 2), axis=1))
    x = t.sample("float32", 3, 4)
    t.error(gy.dynamicSlice(x, [ints(0), ints(3)], [2, 2]), "value", "window of 2 at index 3", "length 4")
    t.error(gy.dynamicSlice(x, [0, 0], [2, 5]), "shape", "5", "float32[3, 4]")
    t.error(gy.dynamicSlice(x, [0, 0], 2), "shape", "[2]")
    t.error(gy.dynamicSlice(x, [0, 0, 0], [1, 1, 1]), "shape", "float32[3, 4]")
    t.error(gy.updateSlice(x, [ints(2), 0], t.sample("float32", 2, 2)), "value", "window of 2 at index 2")
    t.error(gy.updateSlice(x, [0, 0], t.sample("float32", 2, 5)), "shape", "float32[2, 5]")


def add_bad_indices(t: Table) -> None:
    t.begin("bad indices")
    x = t.sample("float32", 3, 4)
    for text in ("1:2:3:4", "1 2", "1.5", ",", "1,,2", "a", "..", "[1", "[[1]]", "::0", "..., ...", "?", "-"):
        t.error(gy.get(x, text), "value", f"'{text}'")
    t.error(gy.get(x, ":, -5"), "value", "':, -5'", "axis 1 of float32[3, 4]")
    t.error(gy.get(x, "0, 0, 0"), "shape", "'0, 0, 0'", "float32[3, 4]")
    t.error(gy.get(x, "None," * 7), "shape", "at most 8 axes")
    t.error(gy.get(x, "0," * 3000), "limit", "'0,0,")
    t.error(gy.get(x, [ints([0, 1]), ints([0, 1, 2])]), "shape", "'int32[2], int32[3]'")
    t.error(gy.get(x, [ints([0, 1]), ints([0, 4])]), "value", "index 4", "length 4")
    t.error(gy.get(x, [ints(-4)]), "value", "index -4", "length 3")
    t.error(gy.get(x, [ints(3), "0:0"]), "value", "index 3 is out of range for axis 0")
    t.error(gy.get(x, [array([0.5])]), "value", "0.5")
    t.error(gy.get(x, [t.sample("bool", 3)]), "type", "bool[3]", "where")
    t.error(gy.set(x, "1:, 0", t.sample("float32", 3)), "shape", "'1:, 0'", "float32[3]", "[2]")
    t.error(gy.set(x, [0, ints(7)], 1), "value", "index 7")
    t.error(gy.set(x, "0", 1j), "type", "imaginary")
    t.error(gy.addAt(t.sample("int32", 2), "0", 0.5), "value", "0.5")
    t.error(gy.maxAt(t.sample("complex64", 2), "0", 1), "type", "complex64[2]")


def add_switches(t: Table) -> None:
    t.begin("switchCase")
    x = t.sample("float64", 2)
    branches = [Callback([], [body]) for body in (gy.sin(x), gy.neg(x), gy.mul(x, x), gy.exp(x), gy.flip(x))]
    for index in (-3, 0, 1, 2, 3, 4, 9):
        t.close(gy.switchCase(ints(index), branches))
    t.close(gy.switchCase(array(True, "bool"), branches[:2]))
    t.close(gy.switchCase(array(1e30), branches[:1]), edge=True)
    t.error(gy.switchCase(array(1.5), branches[:2]), "value", "1.5")
    t.error(gy.switchCase(ints([0, 1]), branches), "shape", "int32[2]")
    t.error(gy.switchCase(ints(0), [*branches[:2], Callback([], [gy.sum(x)])]), "shape", "branch 1", "branch 2")


TOPICS = (add_reads, add_writes, add_modes, add_blocks, add_bad_indices, add_switches)
