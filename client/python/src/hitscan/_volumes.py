"""What the queries about volumes take, and their answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Doubles, matrix
from ._objects import Box, Capsule, Sphere, write_shape
from ._packing import pack_matrix, read_vector, unpack
from ._wire import volumes_pb2

Volume = Sphere | Capsule | Box
ClashDetail = Literal["depths", "points", "kinds"]

CLASH_DETAILS = {
    "depths": volumes_pb2.CLASH_DETAIL_DEPTHS,
    "points": volumes_pb2.CLASH_DETAIL_POINTS,
    "kinds": volumes_pb2.CLASH_DETAIL_KINDS,
}


class ClashKind(IntEnum):
    CLASH = 1
    """The surfaces meet and the insides share space, or an open surface passes through."""
    TOUCH = 2
    """The surfaces meet, and no more."""
    INSIDE = 3
    """The surfaces do not meet, and a lies within b."""
    CONTAINS = 4
    """The surfaces do not meet, and b lies within a."""
    NEAR = 5
    """They are apart by no more than the clearance."""


@dataclass(frozen=True, eq=False)
class Clash:
    """How two objects stand to each other."""

    a: str
    b: str
    kind: ClashKind
    distance: float
    """Between the surfaces, from `point_a` to `point_b`."""
    point_a: Doubles
    point_b: Doubles
    depth: float
    """The farthest that a point which they share is known to lie from either one's surface."""
    max_depth: float
    """No point lies deeper."""


@dataclass(frozen=True, eq=False)
class ClashResult:
    clashes: list[Clash]
    """Sorted by a, then b."""
    revision: int


@dataclass(frozen=True, eq=False)
class Outline:
    """One chain of an object's cut."""

    object_id: str
    positions: Doubles
    """(n, 3). Seen from where the normal points, an outer loop runs counter-clockwise."""
    closed: bool
    """A closed outline does not repeat its first point."""


@dataclass(frozen=True, eq=False)
class SectionResult:
    outlines: list[Outline]
    """Sorted by object id."""
    revision: int


def write_volume(volume: Volume, transform: ArrayLike | None) -> volumes_pb2.Volume:
    if not isinstance(volume, Sphere | Capsule | Box):
        raise TypeError(f"volume must be a Sphere, a Capsule or a Box, not {type(volume).__name__}")
    placement = None if transform is None else matrix(transform, "transform")
    return volumes_pb2.Volume(transform=pack_matrix(placement), **write_shape(volume))


def read_clashes(parts: Iterable[volumes_pb2.FindClashesResponse]) -> ClashResult:
    clashes: list[Clash] = []
    revision = 0
    for part in parts:
        revision = part.revision
        clashes += map(_read_clash, part.clashes)
    return ClashResult(clashes, revision)


def read_section(parts: Iterable[volumes_pb2.SectionResponse]) -> SectionResult:
    outlines = []
    revision = 0
    column = bytearray()
    for part in parts:
        revision = part.revision
        for outline in part.outlines:
            column += outline.positions
            if not outline.continues:
                positions = unpack(column, np.float64).reshape(-1, 3)
                outlines.append(Outline(outline.object_id, positions, outline.closed))
                column = bytearray()
    return SectionResult(outlines, revision)


def _read_clash(message: volumes_pb2.Clash) -> Clash:
    return Clash(
        a=message.a,
        b=message.b,
        kind=ClashKind(message.kind),
        distance=message.distance,
        point_a=read_vector(message.point_a),
        point_b=read_vector(message.point_b),
        depth=message.depth,
        max_depth=message.max_depth,
    )
