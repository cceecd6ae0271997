"""Answers in packed columns, and joining them from many messages."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Counts, Doubles
from ._errors import RpcError
from ._packing import unpack
from ._wire import picking_pb2


@dataclass(frozen=True, eq=False)
class HitColumns:
    """One entry for each ray, point, path or pixel, in the shape in which they were asked for."""

    distances: Doubles
    """Infinity for a miss."""
    objects: NDArray[np.int32]
    """An index into `object_ids`; -1 for a miss."""
    faces: NDArray[np.int32]
    """-1 for a miss, and for a shape without faces."""
    normals: NDArray[np.floating[Any]] | None
    """(..., 3), where asked for; zeros for a miss. Doubles from `sweep`, and otherwise floats."""
    positions: Doubles | None
    """(..., 3), from `find_closest_points` and `sweep`, or where asked for; zeros for a miss."""
    stops: Doubles | None
    """(..., 3), from `sweep` alone: the offset at which the volume ends."""
    object_ids: list[str] = field(repr=False)
    """In order of first mention."""
    revision: int
    hit_counts: Counts | None = None
    """With `max_hits` above 1: each ray's number of entries in the other, flat columns."""

    @property
    def is_hit(self) -> NDArray[np.bool_]:
        return self.objects >= 0

    def hit_ids(self) -> NDArray[np.object_]:
        """The id of each entry's object, or None for a miss."""
        return np.array([*self.object_ids, None], np.object_)[self.objects]


class ColumnJoiner:
    """Fills the columns of one answer from its messages, in order."""

    def __init__(
        self, shape: tuple[int, ...], has_normals: bool, vectors: Iterable[str] = ()
    ) -> None:
        """`vectors` names the answer's own columns of x, y, z in doubles."""
        count = math.prod(shape)
        self.filled = 0
        self._shape = shape
        self._distances = np.empty(count)
        self._objects = np.empty(count, np.int32)
        self._faces = np.empty(count, np.int32)
        self._normals = np.empty((count, 3), np.float32) if has_normals else None
        self._vectors = {name: np.empty((count, 3)) for name in vectors}
        # Looking up a new id gives it the next number.
        self._numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)

    def add_band(self, hits: picking_pb2.HitColumns) -> None:
        """Takes a message of a stream, whose objects are numbered through the whole stream."""
        self._number(hits)
        self._objects[self._fill(hits)] = unpack(hits.objects, np.int32)

    def add_batch(self, answer: Any) -> None:
        """Takes the answer of a call of its own, whose objects are numbered from 0."""
        hits = answer.hits
        span = self._fill(hits)
        self._number(hits).take(unpack(hits.objects, np.int32), out=self._objects[span])
        for name, column in self._vectors.items():
            column[span] = unpack(getattr(answer, name), np.float64).reshape(-1, 3)

    def finish(self, revision: int) -> HitColumns:
        if self.filled != len(self._distances):
            raise RpcError(
                "INTERNAL", f"the answer has {self.filled} entries of {len(self._distances)}"
            )
        vectors = {name: array.reshape(*self._shape, 3) for name, array in self._vectors.items()}
        normals = None if self._normals is None else self._normals.reshape(*self._shape, 3)
        return HitColumns(
            distances=self._distances.reshape(self._shape),
            objects=self._objects.reshape(self._shape),
            faces=self._faces.reshape(self._shape),
            normals=vectors.get("normals", normals),
            positions=vectors.get("positions"),
            stops=vectors.get("stops"),
            object_ids=list(self._numbers),
            revision=revision,
        )

    def _number(self, hits: picking_pb2.HitColumns) -> NDArray[np.int32]:
        """The number of each of a message's ids, and last, at index -1, that of a miss."""
        numbers = map(self._numbers.__getitem__, hits.object_ids[:])
        return np.fromiter(itertools.chain(numbers, [-1]), np.int32, len(hits.object_ids) + 1)

    def _fill(self, hits: picking_pb2.HitColumns) -> slice:
        distances = unpack(hits.distances, np.float64)
        span = slice(self.filled, self.filled + len(distances))
        self._distances[span] = distances
        self._faces[span] = unpack(hits.faces, np.int32)
        if self._normals is not None:
            self._normals[span] = unpack(hits.normals, np.float32).reshape(-1, 3)
        self.filled = span.stop
        return span
