"""Asking about any number of rays, points or paths, in several calls that see one revision."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Counts, numbers
from ._columns import ColumnJoiner, HitColumns
from ._connection import QUERIES, Connection
from ._errors import RpcError
from ._packing import pack, unpack, with_column
from ._wire.picking_pb2 import (
    CastRaysRequest,
    CastRaysResponse,
    FindClosestPointsRequest,
    FindClosestPointsResponse,
)
from ._wire.volumes_pb2 import SweepRequest, SweepResponse

# Few enough for the cache, and enough to hide the cost of a call.
_USUAL_BATCH = 65_536
_HITS_IN_ANSWER = 1_000_000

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


def skips_for(skips: ArrayLike, shape: tuple[int, ...]) -> Counts:
    """Two indices for each ray of this shape, in protobuf's zigzag form."""
    indices = numbers(skips, "skips")
    if indices.size > 0 and (
        indices.dtype.kind == "f" or not -1 <= indices.min() <= indices.max() < 2**31
    ):
        raise ValueError("skips must hold indices into skip_sets, or -1")
    try:
        pairs = np.broadcast_to(indices, (*shape, 2)).astype(np.int64).reshape(-1, 2)
    except ValueError:
        raise ValueError(
            f"skips has the shape {indices.shape}, but the rays need {(*shape, 2)}"
        ) from None
    return np.where(pairs < 0, 1, 2 * pairs).astype(np.uint32)


def ask_in_batches(
    connection: Connection,
    request: _Request,
    vectors: Sequence[NDArray[Any]],
    skips: Counts | None = None,
) -> HitColumns:
    """`request` lacks only its numbers: a row from each of `vectors` and `skips` for each entry.

    If an edit falls between two batches, all is asked again in as few calls as can be.
    """
    call = _CALLS[type(request)]
    sure_to_fit = max(1, _HITS_IN_ANSWER // max(1, getattr(request, "max_hits", 1)))
    for size in min(_USUAL_BATCH, sure_to_fit), call.largest_batch:
        batches = _batches(request, f"{call.noun}s", vectors, skips, size)
        answers = _answers(connection, call, batches, size)
        try:
            with closing(answers):
                return _join(request, vectors[0].shape[:-1], answers)
        except _SceneChangedError as change:
            request.min_revision = change.revision
    raise RpcError(
        "ABORTED",
        f'scene "{request.scene}" kept changing between the batches of one query; ask again, '
        f"or about at most {call.largest_batch:,} {call.noun}s at a time",
    )


class _SceneChangedError(Exception):
    def __init__(self, revision: int) -> None:
        self.revision = revision


def _answers(
    connection: Connection, call: _Call, batches: Iterator[bytes], size: int
) -> Generator[Any, None, None]:
    """The answer to each batch, for as long as all are from one revision."""
    revisions = set()
    done = 0
    with closing(connection.call_each(QUERIES + call.method, batches, call.answer)) as answers:
        try:
            for answer in answers:
                revisions.add(int(answer.revision))
                if len(revisions) > 1:
                    raise _SceneChangedError(max(revisions))
                yield answer
                done += size
        except RpcError as error:
            if done == 0 or error.code != "INVALID_ARGUMENT":
                raise
            place = f", counting from {call.noun} {done}, where this batch starts"
            raise RpcError(error.code, error.message + place) from None


def _join(request: _Request, shape: tuple[int, ...], answers: Iterable[Any]) -> HitColumns:
    hit_counts = None
    if getattr(request, "max_hits", 1) > 1:
        answers = list(answers)
        column = bytearray().join(answer.hits.hit_counts for answer in answers)
        hit_counts = unpack(column, np.uint32).reshape(shape)
        shape = (int(hit_counts.sum()),)
    has_positions = getattr(request, "want_positions", False)
    vectors = ("positions",) if has_positions else _CALLS[type(request)].vectors
    joiner = ColumnJoiner(shape, getattr(request, "want_normals", False), vectors)
    for answer in answers:
        joiner.add_batch(answer)
    return replace(joiner.finish(answer.revision), hit_counts=hit_counts)


def _batches(
    request: _Request, field: str, vectors: Sequence[NDArray[Any]], skips: Counts | None, size: int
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
        own = CastRaysRequest(skips=b"" if skips is None else pack(skips[first : first + size]))
        yield with_column(head + own.SerializeToString(), field_number, rows)


def _copy_rows(source: NDArray[Any], target: NDArray[Any]) -> None:
    # NumPy is slow along an axis of three, so where it can be, a row is copied as one item.
    if source.dtype == target.dtype and source.strides[1] == source.itemsize:
        row = f"V{3 * target.itemsize}"
        target.view(row)[...] = source.view(row)
    else:
        target[...] = source
