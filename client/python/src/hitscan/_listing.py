"""What the server tells of its scenes, and reading it page by page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ._arguments import Doubles
from ._connection import SCENES, Connection
from ._meshes import Mesh, read_mesh
from ._objects import Box, Object, read_box, read_object
from ._packing import read_vector
from ._wire import scene_pb2

# The most that the server gives.
_PAGE_SIZE = 10_000

_Page = TypeVar(
    "_Page",
    scene_pb2.ListScenesResponse,
    scene_pb2.ListObjectsResponse,
    scene_pb2.ListGroupsResponse,
)


@dataclass(frozen=True, eq=False)
class SceneInfo:
    name: str
    revision: int
    object_count: int
    mesh_count: int
    group_count: int
    triangle_count: int
    """Each mesh counts once, as it does for lines and points."""
    placed_triangle_count: int
    """Each mesh counts once for each object that places it."""
    line_count: int
    point_count: int
    bounds: Box | None
    """Around every object that a query can find, if there is one."""
    left_out_object_ids: tuple[str, ...] = ()
    """From `Scene.info` alone: objects whose meshes the database has lost."""
    ephemeral: bool = False
    keep_revisions: int = 0
    up: Doubles | None = None


@dataclass(frozen=True, eq=False)
class SceneContents:
    """All that a scene held at one revision, bit for bit."""

    meshes: list[Mesh]
    objects: list[Object]
    revision: int


def read_info(message: scene_pb2.SceneInfo, left_out: Iterable[str] = ()) -> SceneInfo:
    return SceneInfo(
        name=message.name,
        revision=message.revision,
        object_count=message.object_count,
        mesh_count=message.mesh_count,
        group_count=message.group_count,
        triangle_count=message.triangle_count,
        placed_triangle_count=message.placed_triangle_count,
        line_count=message.line_count,
        point_count=message.point_count,
        bounds=read_box(message.bounds) if message.HasField("bounds") else None,
        left_out_object_ids=tuple(left_out),
        ephemeral=message.options.ephemeral,
        keep_revisions=message.options.keep_revisions,
        up=read_vector(message.options.up) if message.options.HasField("up") else None,
    )


def read_contents(answers: Iterable[scene_pb2.ExportSceneResponse]) -> SceneContents:
    pieces: defaultdict[str, list[scene_pb2.Mesh]] = defaultdict(list)
    objects: list[Object] = []
    revision = 0
    for answer in answers:
        for piece in answer.part.put_meshes:
            pieces[piece.id].append(piece)
        objects.extend(map(read_object, answer.part.put_objects))
        revision = answer.revision
    return SceneContents(list(map(read_mesh, pieces.values())), objects, revision)


def pages(
    connection: Connection,
    method: str,
    request: scene_pb2.ListScenesRequest
    | scene_pb2.ListObjectsRequest
    | scene_pb2.ListGroupsRequest,
    page_type: type[_Page],
) -> Iterator[_Page]:
    request.page_size = _PAGE_SIZE
    while True:
        page = connection.call(SCENES + method, request, page_type)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
