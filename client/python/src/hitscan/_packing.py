"""Arrays to and from their bytes on the wire."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arguments import Counts, Doubles
from ._wire import geometry_pb2

_Number = TypeVar("_Number", bound=np.generic)

# Large enough to hide the cost of a message, and small enough to overlap the two ends' work.
PART_BYTES = 512 * 1024


def pack(array: NDArray[Any]) -> bytes:
    """A column of doubles or of uint32, in C order."""
    if array.dtype == np.uint32:
        return pack_varints(array.ravel())
    return array.astype("<f8", copy=False).tobytes()


def pack_in_parts(array: NDArray[Any]) -> Iterator[bytes]:
    """The same, some whole rows at a time."""
    if array.size > 0:
        rows = max(1, PART_BYTES * len(array) // array.nbytes)
        for first in range(0, len(array), rows):
            yield pack(array[first : first + rows])


def unpack(column: bytes | bytearray, kind: type[_Number]) -> NDArray[_Number]:
    """A column of fixed width. It shares the memory, so it is writable only for a bytearray."""
    return np.frombuffer(column, np.dtype(kind).newbyteorder("<")).astype(kind, copy=False)


def pack_varints(values: Counts) -> bytes:
    """Seven bits a byte, lowest first. The top bit says that another byte follows."""
    width = max(1, (int(values.max(initial=0)).bit_length() + 6) // 7)
    digits = np.empty((len(values), width), np.uint8)
    is_needed = np.ones(digits.shape, np.bool_)
    for place in range(width):
        rest = values >> np.uint32(7 * place)
        digits[:, place] = np.minimum(rest, rest & np.uint32(127) | np.uint32(128))
        if place > 0:
            is_needed[:, place] = rest != 0
    return bytes(digits[is_needed].tobytes())


def unpack_varints(column: bytes | bytearray) -> Counts:
    digits = np.frombuffer(column, np.uint8)
    if digits.max(initial=0) < 128:
        return digits.astype(np.uint32)
    ends = np.flatnonzero(digits < 128)
    widths = np.diff(ends, prepend=-1)
    values: Counts = digits[ends].astype(np.uint32)
    for place in range(1, int(widths.max())):
        longer = np.flatnonzero(widths > place)
        values[longer] = values[longer] << np.uint32(7) | digits[ends[longer] - place] & 127
    return values


def with_column(message: bytes, field_number: int, array: NDArray[Any]) -> bytes:
    """A message and one more column. This copies the array once, where protobuf would thrice."""
    length_delimited = 2
    head = pack_varints(np.array([field_number << 3 | length_delimited, array.nbytes], np.uint32))
    column = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    return b"".join([message, head, column.data])


def pack_matrix(matrix: Doubles | None) -> bytes:
    """Column after column."""
    return b"" if matrix is None else pack(matrix.T)


def unpack_matrix(column: bytes) -> Doubles | None:
    return unpack(column, np.float64).reshape(4, 4).T if column else None


def write_vector(vector: Doubles) -> geometry_pb2.Vec3:
    x, y, z = vector.tolist()
    return geometry_pb2.Vec3(x=x, y=y, z=z)


def read_vector(message: geometry_pb2.Vec3) -> Doubles:
    return np.array([message.x, message.y, message.z])
