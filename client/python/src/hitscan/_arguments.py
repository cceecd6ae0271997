"""Checks of what callers pass. Shapes and types are judged here, and values by the server."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]
Counts = NDArray[np.uint32]

_Value = TypeVar("_Value")

TRANSPOSE_ADVICE = "in NumPy, the translation belongs in matrix[:3, 3], so try matrix.T"


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """An array of real numbers, in whatever type they came."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def doubles(values: ArrayLike, name: str, *shape: int | None) -> Doubles:
    """An array of this shape, where None is any length. It is copied only to change its type."""
    array = numbers(values, name)
    if array.shape == (0,) and shape[0] is None:
        array = array.reshape([length or 0 for length in shape])
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        wanted_shape = str(shape).replace("None", "n")
        raise ValueError(f"{name} has the shape {array.shape}, but needs {wanted_shape}")
    return array.astype(np.float64, copy=False)


def vector(values: ArrayLike, name: str) -> Doubles:
    """A copy of x, y, z."""
    return doubles(values, name, 3).copy()


def vectors(values: ArrayLike, name: str) -> NDArray[Any]:
    """An array of any shape with x, y, z along its last axis."""
    array = numbers(values, name)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} has the shape {array.shape}, but needs (..., 3)")
    return array


def broadcast(**arrays: NDArray[Any]) -> list[NDArray[Any]]:
    try:
        return list(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        (first, a), (second, b) = arrays.items()
        raise ValueError(
            f"{first} has the shape {a.shape} and {second} {b.shape}, "
            "which cannot be broadcast together"
        ) from None


def matrix(values: ArrayLike, name: str) -> Doubles:
    """A copy of a 4 x 4 matrix."""
    array = numbers(values, name)
    if array.shape == (16,):
        raise ValueError(
            f"{name} has the shape (16,), but needs (4, 4); for numbers with the translation at "
            "12, 13, 14, use np.reshape(numbers, (4, 4), order='F')"
        )
    return doubles(array, name, 4, 4).copy()


def counts(values: ArrayLike, name: str) -> Counts:
    """Whole numbers that fit in 32 bits, which a plain cast would wrap or cut in silence."""
    array = numbers(values, name)
    if array.size > 0:
        if array.dtype.kind == "f":
            raise TypeError(f"{name} must hold integers, not {array.dtype}")
        for extreme in int(array.min()), int(array.max()):
            if not 0 <= extreme < 2**32:
                raise ValueError(f"{name} holds {extreme}, which is not from 0 to {2**32 - 1}")
    return array.astype(np.uint32, copy=False)


def names(values: Iterable[str], name: str) -> tuple[str, ...]:
    """A lone string is one name, not a name for each of its letters."""
    if isinstance(values, str):
        return (values,)
    return tuple(each(values, name, str))


def strings_by_key(entries: Mapping[str, str] | None, name: str) -> dict[str, str]:
    return {
        instance(key, f"a key of {name}", str): instance(value, f"{name}[{key!r}]", str)
        for key, value in (entries or {}).items()
    }


def each(values: Iterable[_Value], name: str, kind: type[_Value]) -> list[_Value]:
    """The items, which must all be of one class."""
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of {kind.__name__}, not {type(values).__name__}")
    return [instance(value, f"{name}[{i}]", kind) for i, value in enumerate(values)]


def instance(value: _Value, name: str, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be of type {kind.__name__}, not {type(value).__name__}")
    return value


def choice(word: str, name: str, choices: Mapping[Any, _Value]) -> _Value:
    """What a word stands for."""
    if word not in choices:
        raise ValueError(f"{name} is {word!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices[word]
