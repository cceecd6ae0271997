"""Asking about any number of rays, points or paths, in several calls that see one revision."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import ColumnJoiner, HitColumns
from ._connection import QUERIES, Connection
from ._errors import RpcError
from ._packing import with_column
from ._wire.picking_pb2 import (
    CastRaysRequest,
    CastRaysResponse,
    FindClosestPointsRequest,
    FindClosestPointsResponse,
)
from ._wire.volumes_pb2 import SweepRequest, SweepResponse

# Few enough for the cache, and enough to hide the cost of a call.
_USUAL_BATCH = 65_536

_Request = CastRaysRequest | FindClosestPointsRequest | SweepRequest


@dataclass(frozen=True)
class _Call:
    method: str
    noun: str
    answer: Any
    vectors: tuple[str, ...]
    """The answer's columns beside its hits."""
    largest_batch: int = 1_000_000


_CALLS = {
    CastRaysRequest: _Call("CastRays", "ray", CastRaysResponse, ()),
    FindClosestPointsRequest: _Call(
        "FindClosestPoints", "point", FindClosestPointsResponse, ("positions",)
    ),
    SweepRequest: _Call("Sweep", "path", SweepResponse, ("stops", "positions", "normals"), 500_000),
}


def ask_in_batches(
    connection: Connection, request: _Request, vectors: Sequence[NDArray[Any]]
) -> HitColumns:
    """`request` lacks only its numbers: a row from each of `vectors` for each entry.

    If an edit falls between two batches, all is asked again in as few calls as can be.
    """
    call = _CALLS[type(request)]
    for size in _USUAL_BATCH, call.largest_batch:
        answer = _ask(connection, request, vectors, size)
        if isinstance(answer, HitColumns):
            return answer
        request.min_revision = answer
    raise RpcError(
        "ABORTED",
        f'scene "{request.scene}" kept changing between the batches of one query; ask again, '
        f"or about at most {call.largest_batch:,} {call.noun}s at a time",
    )


def _ask(
    connection: Connection, request: _Request, vectors: Sequence[NDArray[Any]], size: int
) -> HitColumns | int:
    """The answer, or the later of two revisions that its batches saw."""
    call = _CALLS[type(request)]
    has_normals = getattr(request, "want_normals", False)
    joiner = ColumnJoiner(vectors[0].shape[:-1], has_normals, call.vectors)
    batches = _batches(request, f"{call.noun}s", vectors, size)
    revisions = set()
    with closing(connection.call_each(QUERIES + call.method, batches, call.answer)) as answers:
        try:
            for answer in answers:
                revisions.add(int(answer.revision))
                if len(revisions) > 1:
                    return max(revisions)
                joiner.add_batch(answer)
        except RpcError as error:
            if joiner.filled == 0 or error.code != "INVALID_ARGUMENT":
                raise
            place = f", counting from {call.noun} {joiner.filled}, where this batch starts"
            raise RpcError(error.code, error.message + place) from None
    return joiner.finish(revisions.pop())


def _batches(
    request: _Request, field: str, vectors: Sequence[NDArray[Any]], size: int
) -> Iterator[bytes]:
    """There is always one, so that even an empty query is checked and has a revision."""
    head = request.SerializeToString()
    # Where every number is a float already, half the bytes give the same answers.
    are_floats = field == "rays" and all(array.dtype == np.float32 for array in vectors)
    field_number = request.DESCRIPTOR.fields_by_name["float_rays" if are_floats else field].number
    tables = [array.reshape(-1, 3) for array in vectors]
    count = len(tables[0])
    room = np.empty((min(size, count), len(tables), 3), np.float32 if are_floats else np.float64)
    for first in range(0, max(count, 1), size):
        rows = room[: count - first]
        for place, table in enumerate(tables):
            _copy_rows(table[first : first + size], rows[:, place])
        yield with_column(head, field_number, rows)


def _copy_rows(source: NDArray[Any], target: NDArray[Any]) -> None:
    # NumPy is slow along an axis of three, so where it can be, a row is copied as one item.
    if source.dtype == target.dtype and source.strides[1] == source.itemsize:
        row = f"V{3 * target.itemsize}"
        target.view(row)[...] = source.view(row)
    else:
        target[...] = source
