"""2D segments: where they meet, and cutting them there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike, NDArray

from ._arguments import Counts, Doubles, choice, counts, doubles, numbers
from ._packing import pack_in_parts, unpack, unpack_varints
from ._wire import segments_pb2

Extent = Literal["segment", "ray", "line"]

_EXTENTS = {
    "segment": segments_pb2.EXTENT_SEGMENT,
    "ray": segments_pb2.EXTENT_RAY,
    "line": segments_pb2.EXTENT_LINE,
}

IntersectionColumn = Literal["contacts", "points", "t", "turns", "overlap_ends", "gaps"]

_COLUMNS = {
    "contacts": segments_pb2.INTERSECTION_COLUMN_CONTACTS,
    "points": segments_pb2.INTERSECTION_COLUMN_POINTS,
    "t": segments_pb2.INTERSECTION_COLUMN_PARAMETERS,
    "turns": segments_pb2.INTERSECTION_COLUMN_TURNS,
    "overlap_ends": segments_pb2.INTERSECTION_COLUMN_OVERLAP_ENDS,
    "gaps": segments_pb2.INTERSECTION_COLUMN_GAPS,
}


class Contact(IntEnum):
    """What two segments share."""

    DISJOINT = 1
    """Nothing. Only a pairwise query reports it."""
    CROSS = 2
    """One point, inside both."""
    TOUCH = 3
    """One point, an end of one and inside the other."""
    JOIN = 4
    """One point, an end of both."""
    OVERLAP = 5
    """A stretch."""
    NEAR = 6
    """Nothing, but the gap is within the tolerance."""


@dataclass(frozen=True, init=False, eq=False)
class SegmentSet:
    """Segments, numbered from 0 through the whole set. It shares the arrays that it is given."""

    coords: Doubles
    """The (n, 2, 2) ends of segments, also taken as (n, 4); or the (n, 2) points of polylines."""
    polyline_sizes: Counts | None
    """The points in each polyline."""
    extent: Extent

    def __init__(
        self,
        coords: ArrayLike,
        polyline_sizes: ArrayLike | None = None,
        *,
        extent: Extent = "segment",
    ) -> None:
        choice(extent, "extent", _EXTENTS)
        if polyline_sizes is None:
            points, sizes = numbers(coords, "coords"), None
            if points.shape != (0,) and points.shape[1:] not in [(2, 2), (4,)]:
                raise ValueError(
                    f"segments have the shape {points.shape}, but need (n, 2, 2) or (n, 4); "
                    "for polylines, pass SegmentSet(points, polyline_sizes)"
                )
            points = points.astype(np.float64, copy=False).reshape(-1, 2, 2)
        else:
            points = doubles(coords, "coords", None, 2)
            sizes = counts(polyline_sizes, "polyline_sizes").ravel()
            # The server would take no sizes to mean that every two points are a segment.
            if sizes.size == 0 and points.size > 0:
                raise ValueError(f"polyline_sizes is empty, but coords has {len(points)} points")
        vars(self).update(coords=points, polyline_sizes=sizes, extent=extent)


@dataclass(frozen=True, eq=False)
class Intersections:
    """One entry for each pair that meets, sorted by `a`, then `b`.

    A column that was not asked for is empty.
    """

    a: Counts
    b: Counts
    contacts: NDArray[np.uint8]
    """Values of `Contact`."""
    points: Doubles
    """(n, 2), correctly rounded. For an OVERLAP, the end that comes first along a."""
    t_a: Doubles
    t_b: Doubles
    """Where the point lies along each: 0 at its first end, 1 at its second."""
    turns: NDArray[np.int8]
    """The exact sign of cross(direction of a, direction of b)."""
    overlap_ends: Doubles
    """x, y, t_a, t_b of the other end: a row for each OVERLAP alone."""
    gaps: Doubles
    """The distance between the two: an entry for each NEAR alone."""
    left_out: dict[Contact, int] = field(default_factory=dict)
    """How many pairs there are of each kind that was not asked for."""

    def __len__(self) -> int:
        return len(self.a)


@dataclass(frozen=True, eq=False)
class SplitResult:
    pieces: SegmentSet
    """Polylines that end where lines meet or end. A stretch that lines share is there once."""
    source_counts: Counts
    """How many lines run along each piece."""
    sources: Counts
    """The numbers of those lines, piece after piece, lowest first."""
    collapsed: Counts
    """The lines that are a point, or shrink to one on the grid."""
    heights: Doubles
    """Of each point of the pieces, along the piece's first source. Empty if none were sent."""
    height_conflicts: Counts
    """The lines that run along a piece at other heights than the piece's."""
    nodes: Counts
    """(n, 2): the numbers of the nodes at the start and the end of each piece."""


def write_segments(segments: SegmentSet | ArrayLike) -> Iterator[segments_pb2.SegmentSet]:
    """Parts that join end to end. The first has the extent alone, and checks the argument."""
    source = segments if isinstance(segments, SegmentSet) else SegmentSet(segments)
    yield segments_pb2.SegmentSet(extent=_EXTENTS[source.extent])
    for column in pack_in_parts(source.coords):
        yield segments_pb2.SegmentSet(coords=column)
    if source.polyline_sizes is not None:
        for column in pack_in_parts(source.polyline_sizes):
            yield segments_pb2.SegmentSet(polyline_sizes=column)


def write_contacts(contacts: Contact | str | Iterable[Contact | str] | None) -> bytes:
    """Each is a varint of one byte."""
    if contacts is None:
        return b""
    words = {kind.name.lower(): kind for kind in Contact}
    kinds = [contacts] if isinstance(contacts, Contact | str) else contacts
    chosen = bytes(
        choice(kind, "a contact", words) if isinstance(kind, str) else Contact(kind)
        for kind in kinds
    )
    if not chosen:
        raise ValueError("contacts is empty; name a kind, or pass None for all")
    return chosen


def write_columns(columns: Iterable[IntersectionColumn] | None) -> bytes:
    if columns is None:
        return b""
    names = [columns] if isinstance(columns, str) else columns
    chosen = [choice(name, "a column", _COLUMNS) for name in names]
    return bytes([segments_pb2.INTERSECTION_COLUMN_PAIRS, *chosen])


def read_intersections(
    answers: Iterable[segments_pb2.StreamIntersectionsResponse],
) -> Intersections:
    columns = _empty_columns(segments_pb2.StreamIntersectionsResponse())
    left_out: dict[Contact, int] = {}
    for answer in answers:
        _extend(columns, answer)
        left_out.update((Contact(each.contact), each.count) for each in answer.left_out)
    # Contacts and turns are varints of one byte. A turn is in zigzag form: 0, -1, 1 are 0, 1, 2.
    zigzag = unpack(columns["turns"], np.int8)
    return Intersections(
        a=unpack(columns["a"], np.uint32),
        b=unpack(columns["b"], np.uint32),
        contacts=unpack(columns["contacts"], np.uint8),
        points=unpack(columns["points"], np.float64).reshape(-1, 2),
        t_a=unpack(columns["t_a"], np.float64),
        t_b=unpack(columns["t_b"], np.float64),
        turns=((zigzag >> 1) ^ -(zigzag & 1)).astype(np.int8, copy=False),
        overlap_ends=unpack(columns["overlap_ends"], np.float64).reshape(-1, 4),
        gaps=unpack(columns["gaps"], np.float64),
        left_out=left_out,
    )


def read_pieces(answers: Iterable[segments_pb2.StreamPiecesResponse]) -> SplitResult:
    columns = _empty_columns(segments_pb2.SplitSegmentsResponse())
    pieces = _empty_columns(segments_pb2.SegmentSet())
    for answer in answers:
        _extend(columns, answer.part)
        _extend(pieces, answer.part.pieces)
    return SplitResult(
        pieces=SegmentSet(
            unpack(pieces["coords"], np.float64).reshape(-1, 2),
            unpack_varints(pieces["polyline_sizes"]),
        ),
        source_counts=unpack(columns["source_counts"], np.uint32),
        sources=unpack(columns["sources"], np.uint32),
        collapsed=unpack(columns["collapsed"], np.uint32),
        heights=unpack(columns["heights"], np.float64),
        height_conflicts=unpack(columns["height_conflicts"], np.uint32),
        nodes=unpack(columns["nodes"], np.uint32).reshape(-1, 2),
    )


def _empty_columns(message: Message) -> dict[str, bytearray]:
    fields = message.DESCRIPTOR.fields
    return {each.name: bytearray() for each in fields if each.type == each.TYPE_BYTES}


def _extend(columns: dict[str, bytearray], message: Message) -> None:
    for name, column in columns.items():
        column.extend(getattr(message, name))
