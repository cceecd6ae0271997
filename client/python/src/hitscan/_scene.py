"""A scene on the server: editing, listing and querying it."""

import itertools
from collections.abc import Iterable
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import broadcast, choice, doubles, instance, names, vector, vectors
from ._batches import ask_in_batches
from ._camera import Camera, write_camera
from ._columns import ColumnJoiner, HitColumns
from ._connection import QUERIES, SCENES, Connection
from ._edits import EditParts, ObjectChange
from ._listing import SceneContents, SceneInfo, pages, read_contents, read_info
from ._meshes import Mesh
from ._objects import Object, ObjectSet, read_object, write_object_set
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
from ._wire import geometry_pb2, picking_pb2, scene_pb2, volumes_pb2


class Scene:
    """A scene's name on a server, as `Client.scene` gives it. The scene need not exist yet.

    A query with `min_revision` is answered from that revision or a later one, or else fails with
    FAILED_PRECONDITION. Every query also sees the edits that its client has made.
    """

    def __init__(self, connection: Connection, own_edits: OwnEdits, name: str) -> None:
        self._connection = connection
        self._own_edits = own_edits
        self._name = instance(name, "name", str) or "default"

    def __repr__(self) -> str:
        return f"<hitscan.Scene {self._name!r}>"

    @property
    def name(self) -> str:
        return self._name

    def update(
        self,
        *,
        clear: bool = False,
        delete_objects: Iterable[str] = (),
        delete_groups: Iterable[str] = (),
        delete_meshes: Iterable[str] = (),
        put_meshes: Iterable[Mesh] = (),
        put_objects: Iterable[Object] = (),
        set_transforms: tuple[Iterable[str], ArrayLike] | None = None,
        change_objects: Iterable[ObjectChange] = (),
        delete_orphaned_meshes: bool = False,
        expected_revision: int | None = None,
    ) -> int:
        """Applies all of an edit or none of it, in the order above, and returns the new revision.

        The edit may have any size, and creates the scene if it is missing. A put replaces whatever
        has the same id. `set_transforms` is n ids and their (n, 4, 4) matrices. The edit is ABORTED
        unless the scene is at `expected_revision`, where 0 means that it must not exist.
        """
        head = scene_pb2.SceneEdit(
            clear=bool(clear),
            delete_objects=names(delete_objects, "delete_objects"),
            delete_groups=names(delete_groups, "delete_groups"),
            delete_meshes=names(delete_meshes, "delete_meshes"),
            delete_orphaned_meshes=bool(delete_orphaned_meshes),
        )
        parts = EditParts(head, put_meshes, put_objects, set_transforms, change_objects).cut()
        first, second = next(parts), next(parts, None)
        if second is None:
            whole = scene_pb2.UpdateSceneRequest(
                scene=self._name, edit=first, expected_revision=expected_revision
            )
            revision = self._connection.call(
                SCENES + "UpdateScene", whole, scene_pb2.UpdateSceneResponse
            ).revision
        else:
            opening = scene_pb2.UploadSceneRequest(
                scene=self._name, edit=first, expected_revision=expected_revision
            )
            rest = (scene_pb2.UploadSceneRequest(edit=e) for e in itertools.chain([second], parts))
            revision = self._connection.upload(
                SCENES + "UploadScene",
                itertools.chain([opening], rest),
                scene_pb2.UploadSceneResponse,
            ).revision
        self._own_edits.remember(self._name, revision)
        return revision

    def delete(self, *, expected_revision: int | None = None) -> None:
        """Removes the scene with all that it holds. NOT_FOUND if there is none."""
        request = scene_pb2.DeleteSceneRequest(
            scene=self._name, expected_revision=expected_revision
        )
        deleted = self._connection.call(
            SCENES + "DeleteScene", request, scene_pb2.DeleteSceneResponse
        )
        self._own_edits.remember(self._name, deleted.revision)

    def info(self, *, min_revision: int = 0) -> SceneInfo:
        """The scene's revision, counts and bounds."""
        request = scene_pb2.GetSceneRequest(scene=self._name, min_revision=min_revision)
        with self._own_edits.seen_by(request):
            answer = self._connection.call(SCENES + "GetScene", request, scene_pb2.GetSceneResponse)
        return read_info(answer.scene, answer.left_out_object_ids)

    def list_objects(self, *, group: str | None = None, min_revision: int = 0) -> list[Object]:
        """Every object, or those of a group, sorted by id. A long list may span revisions."""
        request = scene_pb2.ListObjectsRequest(
            scene=self._name, group=group or "", min_revision=min_revision
        )
        found = pages(self._connection, "ListObjects", request, scene_pb2.ListObjectsResponse)
        with self._own_edits.seen_by(request):
            return [read_object(message) for page in found for message in page.objects]

    def list_groups(self, *, min_revision: int = 0) -> dict[str, int]:
        """How many objects each group has, sorted by name. A long list may span revisions."""
        request = scene_pb2.ListGroupsRequest(scene=self._name, min_revision=min_revision)
        found = pages(self._connection, "ListGroups", request, scene_pb2.ListGroupsResponse)
        with self._own_edits.seen_by(request):
            return {group.name: group.object_count for page in found for group in page.groups}

    def export(self, *, min_revision: int = 0) -> SceneContents:
        """Every mesh and object, from one revision, as `update` takes them."""
        request = scene_pb2.ExportSceneRequest(scene=self._name, min_revision=min_revision)
        stream = self._connection.stream(
            SCENES + "ExportScene", lambda: [request], scene_pb2.ExportSceneResponse
        )
        with self._own_edits.seen_by(request), closing(stream):
            return read_contents(stream)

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
        want_normals: bool = False,
        min_revision: int = 0,
    ) -> HitColumns:
        """The nearest hit of each of any number of rays, all from one revision.

        The two arrays are (..., 3), and are broadcast together. With `segments`, the second holds
        the ends of lines of sight. With `any_hit`, any hit will do, which is faster.
        A single origin is sent once, and arrays of float32 are sent as they are.
        """
        starts, ways = vectors(origins, "origins"), vectors(directions, "directions")
        rays = broadcast(origins=starts, directions=ways)
        request = picking_pb2.CastRaysRequest(
            scene=self._name,
            segments=bool(segments),
            filter=write_filter(filter),
            any_hit=bool(any_hit),
            want_normals=bool(want_normals),
            min_revision=min_revision,
        )
        if starts.size == 3:
            request.origin.CopyFrom(write_vector(starts.reshape(3).astype(np.float64)))
            rays = rays[1:]
        with self._own_edits.seen_by(request):
            return ask_in_batches(self._connection, request, rays)

    def find_closest_points(
        self,
        points: ArrayLike,
        *,
        filter: Filter | None = None,
        want_normals: bool = False,
        signed_distances: bool = False,
        min_revision: int = 0,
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
    ) -> AreaResult:
        """The objects that a volume touches, holds or lies inside."""
        request = volumes_pb2.FindOverlapsRequest(
            scene=self._name,
            volume=write_volume(volume, transform),
            filter=write_filter(filter),
            min_revision=min_revision,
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
        min_revision: int = 0,
    ) -> HitColumns:
        """A pick at the centre of every pixel, as (height, width) arrays with the top row first.

        With `view_depth`, distances are along the view axis, as a depth camera gives them.
        """
        request = picking_pb2.RenderRequest(
            scene=self._name,
            camera=write_camera(camera),
            filter=write_filter(filter),
            want_normals=bool(want_normals),
            view_depth=bool(view_depth),
            min_revision=min_revision,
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
