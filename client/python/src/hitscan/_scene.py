"""A scene on the server: editing, listing and watching it."""

import itertools
import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing

from numpy.typing import ArrayLike

from ._arguments import names, vector
from ._connection import SCENES
from ._edits import EditParts, ObjectChange
from ._listing import SceneContents, SceneInfo, pages, read_contents, read_info
from ._loading import load_files
from ._meshes import Mesh
from ._objects import Box, Object, ObjectSet, read_box, read_object, write_object_set
from ._packing import write_vector
from ._queries import SceneQueries
from ._watching import SceneChanges, watch
from ._wire import scene_pb2


class Scene(SceneQueries):
    """A scene's name on a server, as `Client.scene` gives it. The scene need not exist yet.

    A query with `min_revision` is answered from that revision or a later one, or else fails with
    FAILED_PRECONDITION. Every query also sees the edits that its client has made. With
    `at_revision` it is answered from exactly that one, or else fails with OUT_OF_RANGE.
    """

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
        set_positions: Mapping[str, ArrayLike] | None = None,
        put_objects: Iterable[Object] = (),
        set_transforms: tuple[Iterable[str], ArrayLike] | None = None,
        change_objects: Iterable[ObjectChange] = (),
        delete_orphaned_meshes: bool = False,
        ephemeral: bool | None = None,
        keep_revisions: int | None = None,
        up: ArrayLike | None = None,
        expected_revision: int | None = None,
    ) -> int:
        """Applies all of an edit or none of it, in the order above, and returns the new revision.

        The edit may have any size, and creates the scene if it is missing. A put replaces whatever
        has the same id. `set_positions` has the new (n, 3) vertices of meshes, by id, and
        `set_transforms` is n ids and their (n, 4, 4) matrices. The edit is ABORTED unless the scene
        is at `expected_revision`, where 0 means that it must not exist.

        A scene that is created `ephemeral` is never stored. `keep_revisions` is how many earlier
        revisions stay for `at_revision`. `up` is for viewers. What is None stays as it is.
        """
        head = scene_pb2.SceneEdit(
            clear=bool(clear),
            delete_objects=names(delete_objects, "delete_objects"),
            delete_groups=names(delete_groups, "delete_groups"),
            delete_meshes=names(delete_meshes, "delete_meshes"),
            delete_orphaned_meshes=bool(delete_orphaned_meshes),
        )
        options = scene_pb2.SceneOptions(
            ephemeral=None if ephemeral is None else bool(ephemeral),
            keep_revisions=keep_revisions,
            up=None if up is None else write_vector(vector(up, "up")),
        )
        if options.ListFields():
            head.options.CopyFrom(options)
        parts = EditParts(
            head, put_meshes, set_positions or {}, put_objects, set_transforms, change_objects
        ).cut()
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

    def load(
        self,
        *paths: str | os.PathLike[str],
        name: str | None = None,
        groups: Iterable[str] = (),
        clear: bool = False,
        transform: ArrayLike | None = None,
        up: ArrayLike | None = None,
    ) -> int:
        """Puts model files into the scene as one edit, and returns the new revision.

        It runs `hitscan load`, which must be on the PATH, and raises `LoadError` if that fails.
        What a reader leaves out is a warning. A model replaces the group of its `name`.
        """
        revision = load_files(
            self._connection,
            self._name,
            paths,
            name=name,
            groups=names(groups, "groups"),
            clear=clear,
            transform=transform,
            up=up,
        )
        self._own_edits.remember(self._name, revision)
        return revision

    def watch(
        self, *, after_revision: int = 0, resume_token: str = ""
    ) -> Generator[SceneChanges, None, None]:
        """Each change after a revision, or from now, until the generator or the client is closed.

        The first comes at once, even if nothing has changed. From then on it outlasts the loss of
        a server, and has no timeout. A slow reader gets several revisions as one change.
        """
        request = scene_pb2.WatchSceneRequest(
            scene=self._name, after_revision=after_revision, resume_token=resume_token
        )
        return watch(self._connection, request)

    def info(self, *, min_revision: int = 0, at_revision: int | None = None) -> SceneInfo:
        """The scene's revision, counts, bounds and options."""
        request = scene_pb2.GetSceneRequest(
            scene=self._name, min_revision=min_revision, at_revision=at_revision
        )
        with self._own_edits.seen_by(request):
            answer = self._connection.call(SCENES + "GetScene", request, scene_pb2.GetSceneResponse)
        return read_info(answer.scene, answer.left_out_object_ids)

    def list_objects(
        self,
        objects: ObjectSet | None = None,
        *,
        group: str | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> list[Object]:
        """Every object, or those of a set or a group, sorted by id. A missing id is left out.

        A long list may span revisions.
        """
        request = scene_pb2.ListObjectsRequest(
            group=group or "", min_revision=min_revision, at_revision=at_revision
        )
        found = self._object_pages(request, objects)
        return [read_object(message) for page in found for message in page.objects]

    def list_bounds(
        self,
        objects: ObjectSet | None = None,
        *,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> dict[str, Box | None]:
        """A box around each such object, in world space. None for one that has no extent."""
        request = scene_pb2.ListObjectsRequest(
            want_bounds=True, min_revision=min_revision, at_revision=at_revision
        )
        return {
            message.id: read_box(box) if box.HasField("min") else None
            for page in self._object_pages(request, objects)
            for message, box in zip(page.objects, page.bounds, strict=True)
        }

    def list_groups(
        self, *, min_revision: int = 0, at_revision: int | None = None
    ) -> dict[str, int]:
        """How many objects each group has, sorted by name. A long list may span revisions."""
        request = scene_pb2.ListGroupsRequest(
            scene=self._name, min_revision=min_revision, at_revision=at_revision
        )
        found = pages(self._connection, "ListGroups", request, scene_pb2.ListGroupsResponse)
        with self._own_edits.seen_by(request):
            return {group.name: group.object_count for page in found for group in page.groups}

    def export(
        self,
        *,
        mesh_ids: Iterable[str] | None = None,
        min_revision: int = 0,
        at_revision: int | None = None,
    ) -> SceneContents:
        """Every mesh and object, from one revision, as `update` takes them; or only some meshes."""
        wanted = None if mesh_ids is None else names(mesh_ids, "mesh_ids")
        if wanted == ():  # The server would take none to mean everything.
            info = self.info(min_revision=min_revision, at_revision=at_revision)
            return SceneContents([], [], info.revision)
        request = scene_pb2.ExportSceneRequest(
            scene=self._name, mesh_ids=wanted, min_revision=min_revision, at_revision=at_revision
        )
        stream = self._connection.stream(
            SCENES + "ExportScene", lambda: [request], scene_pb2.ExportSceneResponse
        )
        with self._own_edits.seen_by(request), closing(stream):
            return read_contents(stream)

    def _object_pages(
        self, request: scene_pb2.ListObjectsRequest, objects: ObjectSet | None
    ) -> Generator[scene_pb2.ListObjectsResponse, None, None]:
        request.scene = self._name
        if objects is not None:
            request.objects.CopyFrom(write_object_set(objects, "objects"))
        with self._own_edits.seen_by(request):
            yield from pages(
                self._connection, "ListObjects", request, scene_pb2.ListObjectsResponse
            )
