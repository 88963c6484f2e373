"""Turns the ways in which a caller can name inputs and outputs into their places."""

from collections.abc import Collection, Mapping, Sequence
from typing import SupportsIndex

from ._arrays import Spec
from ._device_array import Argument, Input, as_input
from ._errors import GyreTypeError, GyreValueError
from ._run import subject_of

Key = int | str
"""A place or a name."""
AxisChoice = int | Sequence[int | None] | Mapping[str, int | None] | None


def bind(specs: Sequence[Spec], args: Sequence[Argument], kwargs: Mapping[str, Argument]) -> list[Input]:
    """The arguments of a call, in the order of the inputs."""
    if len(args) > len(specs):
        raise GyreTypeError(f"too many arguments ({len(args)}); the inputs are {_names(specs)}")
    rest = [spec.name for spec in specs[len(args) :]]
    for name in kwargs.keys() - rest:
        fault = "is given twice" if name in _names(specs) else f"is not one of the inputs, {_names(specs)}"
        raise GyreTypeError(f"'{name}' {fault}")
    if len(kwargs) < len(rest):
        raise GyreTypeError(f"inputs are missing: {[name for name in rest if name not in kwargs]}")
    values = [*args, *(kwargs[name] for name in rest)]
    return [as_input(subject_of(spec), value) for spec, value in zip(specs, values, strict=True)]


def place_of(subject: str, key: Key, specs: Sequence[Spec]) -> int:
    if isinstance(key, str):
        if key in _names(specs):
            return _names(specs).index(key)
    elif -len(specs) <= (place := whole_number(subject, key)) < len(specs):
        return place % len(specs)
    raise GyreValueError(f"{subject} must be the name or the place of one of {_names(specs)}, not {key!r}")


def sources_of(
    subject: str, keys: Key | Sequence[Key], inputs: Sequence[Spec], variables: Collection[str]
) -> tuple[str, ...]:
    """The names of the inputs and variables to differentiate by."""
    listed = keys if isinstance(keys, Sequence) and not isinstance(keys, str) else [keys]
    names = tuple(key if isinstance(key, str) else inputs[place_of(subject, key, inputs)].name for key in listed)
    known = [*_names(inputs), *variables]
    if not names or len(set(names)) < len(names) or not set(names) <= set(known):
        raise GyreValueError(f"{subject} must name one or more of {known}, and none twice, but it is {keys!r}")
    return names


def axes_of(subject: str, choice: AxisChoice, specs: Sequence[Spec]) -> tuple[int | None, ...]:
    """One for each of `specs`."""
    if isinstance(choice, Mapping):
        by_place = {place_of(f"a key of {subject}", name, specs): axis for name, axis in choice.items()}
        axes = [by_place.get(place) for place in range(len(specs))]
    elif isinstance(choice, Sequence) and not isinstance(choice, str):
        axes = list(choice)
    else:
        axes = [choice] * len(specs)
    if len(axes) != len(specs):
        raise GyreValueError(f"{subject} must have an axis for each of {_names(specs)}, but it has {len(axes)}")
    return tuple(None if axis is None else whole_number(f"an axis of {subject}", axis) for axis in axes)


def whole_number(subject: str, value: object) -> int:
    if not isinstance(value, SupportsIndex):
        raise GyreTypeError(f"{subject} must be a whole number, not {value!r}")
    return value.__index__()


def _names(specs: Sequence[Spec]) -> list[str]:
    return [spec.name for spec in specs]
