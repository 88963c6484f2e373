"""The form in which a caller gets a function's results, and what it emits."""

from collections.abc import Iterable, Sequence
from typing import Any, Self, SupportsIndex

from ._arrays import Array
from ._device_array import DeviceArray


class Outputs(tuple[Any, ...]):
    """Several results: a tuple that can also be indexed by name, or made a `dict`."""

    _names: tuple[str, ...]

    def __new__(cls, values: Iterable[Any], names: Iterable[str]) -> Self:
        outputs = super().__new__(cls, values)
        outputs._names = tuple(names)
        return outputs

    def keys(self) -> tuple[str, ...]:
        return self._names

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:  # noqa: ANN401
        return dict(zip(self._names, self, strict=True))[key] if isinstance(key, str) else super().__getitem__(key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Outputs, (tuple(self), self._names)

    def __repr__(self) -> str:
        return f"Outputs({dict(self)})"


def bundle(arrays: Sequence[Array | DeviceArray], names: Iterable[str]) -> Any:  # noqa: ANN401
    """A lone array as it is, and otherwise `Outputs`. NumPy's array with no axes becomes a scalar."""
    values = [array if isinstance(array, DeviceArray) or array.ndim > 0 else array[()] for array in arrays]
    return values[0] if len(values) == 1 else Outputs(values, names)
