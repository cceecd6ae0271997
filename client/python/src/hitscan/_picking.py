"""What queries take, and the answers that come in full detail."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Doubles, choice, doubles, instance, names
from ._objects import ObjectSet, write_object_set
from ._packing import pack_varints, read_vector, unpack_varints, write_vector
from ._wire import geometry_pb2, picking_pb2

Detail = Literal["surface", "bounding_sphere", "bounding_box"]
Snap = Literal["vertex", "edge"]

DETAILS = {
    "surface": picking_pb2.DETAIL_SURFACE,
    "bounding_sphere": picking_pb2.DETAIL_BOUNDING_SPHERE,
    "bounding_box": picking_pb2.DETAIL_BOUNDING_BOX,
}
_SNAPS: dict[Snap, int] = {"vertex": picking_pb2.SNAP_VERTEX, "edge": picking_pb2.SNAP_EDGE}
_SNAP_WORDS = {number: word for word, number in _SNAPS.items()}


@dataclass(frozen=True, kw_only=True, eq=False)
class Filter:
    """What a query may find."""

    layers: int | None = None
    """Objects on any of these layers."""
    only: ObjectSet | None = None
    """An empty set lets nothing through."""
    skip: ObjectSet | None = None
    cull_back_faces: bool = False
    clip_planes: ArrayLike = ()
    """(n, 4): a row (a, b, c, d) keeps the points with ax + by + cz + d >= 0."""
    min_distance: float = 0
    max_distance: float | None = None
    cap_clip_planes: bool = False
    """For rays, pictures, snaps and sections, the cut of a closed object is a face of it."""


@dataclass(frozen=True)
class Snapping:
    """Puts first a hit on the visible vertex or edge nearest the cursor, if it is in reach."""

    radius: float
    """In viewport units."""
    _: KW_ONLY
    kinds: Sequence[Snap] = ("vertex", "edge")
    """Tried in this order."""
    crease_angle: float | None = None
    """Only lines, borders, and sides where faces bend by more than this many degrees are edges."""


@dataclass(frozen=True, eq=False)
class Hit:
    """A point where a ray meets a surface, or a point near the cursor."""

    object_id: str
    distance: float
    position: Doubles
    normal: Doubles | None
    """Unit length, and never turned toward the ray. Lines and points have none."""
    front_face: bool
    local_position: Doubles
    face: int | None
    """The face, line or point of a mesh, numbered as it was sent."""
    vertices: tuple[int, ...]
    """The vertices a, b, c of the triangle: local_position = a + u (b - a) + v (c - a)."""
    u: float
    v: float
    texture_uv: Doubles | None
    metadata: dict[str, str]
    snapped_to: Snap | None
    cursor_distance: float
    """In viewport units; 0 on the ray."""
    on_cap: bool
    """On the cut of a clip plane."""


@dataclass(frozen=True, eq=False)
class CastResult:
    hits: list[Hit]
    """Nearest first."""
    revision: int


@dataclass(frozen=True, eq=False)
class PickResult:
    hits: list[Hit]
    """The best first: without a radius or snapping, the nearest."""
    origin: Doubles
    direction: Doubles
    """Of the ray through the cursor; unit length."""
    revision: int


@dataclass(frozen=True)
class AreaResult:
    object_ids: list[str]
    """Sorted."""
    revision: int


def write_plane(row: Doubles) -> geometry_pb2.Plane:
    return geometry_pb2.Plane(normal=write_vector(row[:3]), offset=row[3])


def write_filter(source: Filter | None) -> picking_pb2.Filter | None:
    if source is None:
        return None
    instance(source, "filter", Filter)
    return picking_pb2.Filter(
        layers=source.layers,
        only=None if source.only is None else write_object_set(source.only, "filter.only"),
        skip=None if source.skip is None else write_object_set(source.skip, "filter.skip"),
        cull_back_faces=bool(source.cull_back_faces),
        clip_planes=[
            write_plane(plane)
            for plane in doubles(source.clip_planes, "filter.clip_planes", None, 4)
        ],
        min_distance=source.min_distance,
        max_distance=source.max_distance,
        cap_clip_planes=bool(source.cap_clip_planes),
    )


def write_snapping(source: Snapping | None) -> picking_pb2.Snapping | None:
    if source is None:
        return None
    instance(source, "snapping", Snapping)
    kinds = [choice(kind, "a kind of snap", _SNAPS) for kind in names(source.kinds, "kinds")]
    if not kinds:  # The server would take none to mean both.
        return None
    return picking_pb2.Snapping(
        kinds=pack_varints(np.array(kinds, np.uint32)),
        radius=source.radius,
        crease_angle=source.crease_angle,
    )


def read_hit(message: picking_pb2.Hit) -> Hit:
    uv = message.texture_uv
    return Hit(
        object_id=message.object_id,
        distance=message.distance,
        position=read_vector(message.position),
        normal=read_vector(message.normal) if message.HasField("normal") else None,
        front_face=message.front_face,
        local_position=read_vector(message.local_position),
        face=message.face if message.HasField("face") else None,
        vertices=tuple(unpack_varints(message.vertices).tolist()),
        u=message.u,
        v=message.v,
        texture_uv=np.array([uv.x, uv.y]) if message.HasField("texture_uv") else None,
        metadata=dict(message.metadata),
        snapped_to=_SNAP_WORDS.get(message.snapped_to),
        cursor_distance=message.cursor_distance,
        on_cap=message.on_cap,
    )
