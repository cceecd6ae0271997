"""The geometric queries of a scene."""

import itertools
from collections.abc import Iterable
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import broadcast, choice, doubles, each, instance, vector, vectors
from ._batches import ask_in_batches, skips_for
from ._camera import Camera, write_camera
from ._columns import ColumnJoiner, HitColumns
from ._connection import QUERIES, Connection
from ._objects import ObjectSet, write_object_set
from ._own_edits import OwnEdits
from ._packing import read_vector, write_vector
from ._picking import (
    DETAILS,
    AreaResult,
    CastResult,
    Detail,
    Filter,
    PickResult,
    Snapping,
    read_hit,
    write_filter,
    write_plane,
    write_snapping,
)
from ._volumes import (
    CLASH_DETAILS,
    ClashDetail,
    ClashResult,
    SectionResult,
    Volume,
    read_clashes,
    read_section,
    write_volume,
)
from ._wire import geometry_pb2, picking_pb2, volumes_pb2


class SceneQueries:
    """The half of `Scene` that calls the QueryService."""

    def __init__(self, connection: Connection, own_edits: OwnEdits, name: str) -> None:
        self._connection = connection
        self._own_edits = own_edits
        self._name = instance(name, "name", str) or "default"

    def pick_ray(
        self,
        camera: Camera,
        x: float,
        y: float,
        *,
        filter: Filter | None = None,
        max_hits: int = 1,
        detail: Detail = "surface",
        radius: float = 0,
        snapping: Snapping | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> PickResult:
        """What lies under a point of the viewport, or shows within `radius` units of it."""
        request = picking_pb2.PickRayRequest(
            scene=self._name,
            camera=write_camera(camera),
            x=x,
            y=y,
            filter=write_filter(filter),
            max_hits=max_hits,
            detail=choice(detail, "detail", DETAILS),
            radius=radius,
            snapping=write_snapping(snapping),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        with self._own_edits.seen_by(request):
            answer = self._connection.call(
                QUERIES + "PickRay", request, picking_pb2.PickRayResponse
            )
        return PickResult(
            hits=list(map(read_hit, answer.hits)),
            origin=read_vector(answer.ray.origin),
            direction=read_vector(answer.ray.direction),
            revision=answer.revision,
        )

    def pick_area(
        self,
        camera: Camera,
        outline: ArrayLike,
        *,
        filter: Filter | None = None,
        fully_inside: bool = False,
        visible_only: bool = False,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> AreaResult:
        """The objects in an area: `outline` is (n, 2), two corners of a rectangle or a lasso."""
        corners = doubles(outline, "outline", None, 2).tolist()
        request = picking_pb2.PickAreaRequest(
            scene=self._name,
            camera=write_camera(camera),
            outline=[geometry_pb2.Vec2(x=x, y=y) for x, y in corners],
            filter=write_filter(filter),
            fully_inside=bool(fully_inside),
            visible_only=bool(visible_only),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        with self._own_edits.seen_by(request):
            answer = self._connection.call(
                QUERIES + "PickArea", request, picking_pb2.PickAreaResponse
            )
        return AreaResult(answer.object_ids[:], answer.revision)

    def cast_ray(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        *,
        filter: Filter | None = None,
        max_hits: int = 1,
        detail: Detail = "surface",
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> CastResult:
        """What one ray hits, in full detail."""
        request = picking_pb2.CastRayRequest(
            scene=self._name,
            ray=geometry_pb2.Ray(
                origin=write_vector(vector(origin, "origin")),
                direction=write_vector(vector(direction, "direction")),
            ),
            filter=write_filter(filter),
            max_hits=max_hits,
            detail=choice(detail, "detail", DETAILS),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        with self._own_edits.seen_by(request):
            answer = self._connection.call(
                QUERIES + "CastRay", request, picking_pb2.CastRayResponse
            )
        return CastResult(list(map(read_hit, answer.hits)), answer.revision)

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        segments: bool = False,
        filter: Filter | None = None,
        any_hit: bool = False,
        max_hits: int = 1,
        want_normals: bool = False,
        want_positions: bool = False,
        skip_sets: Iterable[ObjectSet] = (),
        skips: ArrayLike | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> HitColumns:
        """The nearest hit of each of any number of rays, all from one revision.

        The two arrays are (..., 3), and are broadcast together. With `segments`, the second holds
        the ends of lines of sight. With `any_hit`, any hit will do, which is faster.
        A single origin is sent once, and arrays of float32 are sent as they are.

        With `max_hits` above 1, the columns are flat and hold hits alone, ray after ray, and
        `hit_counts` says how many each ray has. `skips` is (..., 2): for each ray, two indices into
        `skip_sets` of what it passes through, or -1.
        """
        starts, ways = vectors(origins, "origins"), vectors(directions, "directions")
        rays = broadcast(origins=starts, directions=ways)
        request = picking_pb2.CastRaysRequest(
            scene=self._name,
            segments=bool(segments),
            filter=write_filter(filter),
            any_hit=bool(any_hit),
            max_hits=max_hits,
            want_normals=bool(want_normals),
            want_positions=bool(want_positions),
            skip_sets=[
                write_object_set(objects, "skip_sets")
                for objects in each(skip_sets, "skip_sets", ObjectSet)
            ],
            min_revision=min_revision,
            at_revision=at_revision,
        )
        if starts.size == 3:
            request.origin.CopyFrom(write_vector(starts.reshape(3).astype(np.float64)))
            rays = rays[1:]
        pairs = None if skips is None else skips_for(skips, rays[0].shape[:-1])
        with self._own_edits.seen_by(request):
            return ask_in_batches(self._connection, request, rays, pairs)

    def find_closest_points(
        self,
        points: ArrayLike,
        *,
        filter: Filter | None = None,
        want_normals: bool = False,
        signed_distances: bool = False,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> HitColumns:
        """The nearest point of the scene to each of any number of (..., 3) points.

        With `signed_distances`, a distance is negative inside any closed object.
        """
        request = picking_pb2.FindClosestPointsRequest(
            scene=self._name,
            filter=write_filter(filter),
            want_normals=bool(want_normals),
            signed_distances=bool(signed_distances),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        with self._own_edits.seen_by(request):
            return ask_in_batches(self._connection, request, [vectors(points, "points")])

    def sweep(
        self,
        volume: Volume,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        transform: ArrayLike | None = None,
        skin: float = 0,
        filter: Filter | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> HitColumns:
        """Where a volume first touches the scene along each of any number of straight paths.

        `starts` and `ends` are (..., 3) offsets of the volume, once `transform` has placed it, and
        are broadcast together. A surface stops it, `skin` short, only if the path goes deeper into
        that surface.
        """
        paths = broadcast(starts=vectors(starts, "starts"), ends=vectors(ends, "ends"))
        request = volumes_pb2.SweepRequest(
            scene=self._name,
            volume=write_volume(volume, transform),
            skin=skin,
            filter=write_filter(filter),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        with self._own_edits.seen_by(request):
            return ask_in_batches(self._connection, request, paths)

    def find_overlaps(
        self,
        volume: Volume,
        *,
        transform: ArrayLike | None = None,
        filter: Filter | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> AreaResult:
        """The objects that a volume touches, holds or lies inside."""
        request = volumes_pb2.FindOverlapsRequest(
            scene=self._name,
            volume=write_volume(volume, transform),
            filter=write_filter(filter),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        with self._own_edits.seen_by(request):
            answer = self._connection.call(
                QUERIES + "FindOverlaps", request, volumes_pb2.FindOverlapsResponse
            )
        return AreaResult(answer.object_ids[:], answer.revision)

    def find_clashes(
        self,
        a: ObjectSet | None = None,
        b: ObjectSet | None = None,
        *,
        clearance: float = 0,
        tolerance: float = 0,
        detail: ClashDetail = "depths",
        filter: Filter | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> ClashResult:
        """The pairs of objects that clash, touch, nest or are within `clearance`.

        `a` is every object unless given, and `b` is `a`. A clash no deeper than `tolerance`, or a
        gap no wider, is a TOUCH. A `detail` of "points" leaves the depths at 0, and "kinds" the
        distances and points too; each is several times faster.
        """
        request = volumes_pb2.FindClashesRequest(
            scene=self._name,
            a=None if a is None else write_object_set(a, "a"),
            b=None if b is None else write_object_set(b, "b"),
            clearance=clearance,
            tolerance=tolerance,
            detail=choice(detail, "detail", CLASH_DETAILS),
            filter=write_filter(filter),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        parts = self._connection.stream(
            QUERIES + "FindClashes", lambda: [request], volumes_pb2.FindClashesResponse
        )
        with self._own_edits.seen_by(request), closing(parts):
            return read_clashes(parts)

    def section(
        self,
        plane: ArrayLike,
        *,
        chord_error: float = 0,
        filter: Filter | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> SectionResult:
        """The outlines in which the plane (a, b, c, d), where ax + by + cz + d = 0, cuts the scene.

        A round shape's is within `chord_error` of it; for 0, within a thousandth of its radius.
        """
        request = volumes_pb2.SectionRequest(
            scene=self._name,
            plane=write_plane(doubles(plane, "plane", 4)),
            chord_error=chord_error,
            filter=write_filter(filter),
            min_revision=min_revision,
            at_revision=at_revision,
        )
        parts = self._connection.stream(
            QUERIES + "Section", lambda: [request], volumes_pb2.SectionResponse
        )
        with self._own_edits.seen_by(request), closing(parts):
            return read_section(parts)

    def render(
        self,
        camera: Camera,
        *,
        filter: Filter | None = None,
        want_normals: bool = False,
        view_depth: bool = False,
        point_size: float = 0,
        line_width: float = 0,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> HitColumns:
        """A pick at the centre of every pixel, as (height, width) arrays with the top row first.

        With `view_depth`, distances are along the view axis, as a depth camera gives them. Points
        and lines are drawn only with a `point_size` and a `line_width`, in pixels.
        """
        request = picking_pb2.RenderRequest(
            scene=self._name,
            camera=write_camera(camera),
            filter=write_filter(filter),
            want_normals=bool(want_normals),
            view_depth=bool(view_depth),
            point_size=point_size,
            line_width=line_width,
            min_revision=min_revision,
            at_revision=at_revision,
        )
        bands = self._connection.stream(
            QUERIES + "Render", lambda: [request], picking_pb2.RenderResponse
        )
        with self._own_edits.seen_by(request), closing(bands):
            # No room is made for an image until the server has accepted its size.
            first = next(bands)
            shape = int(camera.height), int(camera.width)
            joiner = ColumnJoiner(shape, request.want_normals)
            for band in itertools.chain([first], bands):
                joiner.add_band(band.hits)
        return joiner.finish(first.revision)
