"""Cutting an edit into the parts of an upload."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ._arguments import Doubles, doubles, each, instance, matrix, names, strings_by_key
from ._meshes import Mesh, append_piece, write_mesh
from ._objects import Object, ObjectSet, write_object, write_object_set
from ._packing import PART_BYTES, pack, pack_in_parts, pack_matrix
from ._wire import scene_pb2

# With the longest ids, so many fill a little over 2 MiB.
_TRANSFORMS_IN_PART = 2048


@dataclass(frozen=True, init=False, eq=False)
class ObjectChange:
    """Changes each object of a set once. What is None stays as it is."""

    objects: ObjectSet
    move_by: Doubles | None
    """A 4 x 4 affine matrix: each transform becomes `move_by @ transform`."""
    layers: int | None
    hidden: bool | None
    remove_metadata: tuple[str, ...]
    set_metadata: dict[str, str]
    remove_groups: tuple[str, ...]
    add_groups: tuple[str, ...]

    def __init__(
        self,
        objects: ObjectSet,
        *,
        move_by: ArrayLike | None = None,
        layers: int | None = None,
        hidden: bool | None = None,
        remove_metadata: Iterable[str] = (),
        set_metadata: Mapping[str, str] | None = None,
        remove_groups: Iterable[str] = (),
        add_groups: Iterable[str] = (),
    ) -> None:
        vars(self).update(
            objects=objects,
            move_by=None if move_by is None else matrix(move_by, "move_by"),
            layers=layers,
            hidden=None if hidden is None else bool(hidden),
            remove_metadata=names(remove_metadata, "remove_metadata"),
            set_metadata=strings_by_key(set_metadata, "set_metadata"),
            remove_groups=names(remove_groups, "remove_groups"),
            add_groups=names(add_groups, "add_groups"),
        )


class EditParts:
    """An edit, in parts of about PART_BYTES.

    All that can be refused here is refused by the constructor, since gRPC reads the parts on a
    thread of its own and would hide the exception. Large arrays are packed a part at a time.
    """

    def __init__(
        self,
        head: scene_pb2.SceneEdit,
        meshes: Iterable[Mesh],
        positions: Mapping[str, ArrayLike],
        objects: Iterable[Object],
        transforms: tuple[Iterable[str], ArrayLike] | None,
        changes: Iterable[ObjectChange],
    ) -> None:
        self._part = head
        self._bytes = 0
        self._meshes = each(meshes, "put_meshes", Mesh)
        if not isinstance(positions, Mapping):
            raise TypeError("set_positions must be a dict from the ids of meshes to their vertices")
        self._positions = [
            (
                scene_pb2.MeshPositions(mesh_id=instance(id, "a key of set_positions", str)),
                doubles(vertices, f"set_positions[{id!r}]", None, 3),
            )
            for id, vertices in positions.items()
        ]
        self._objects = list(map(write_object, each(objects, "put_objects", Object)))
        self._changes = list(map(_write_change, each(changes, "change_objects", ObjectChange)))
        # In different parts, the server would join two meshes and keep the later of two objects.
        _require_distinct([scene_pb2.Mesh(id=mesh.id).id for mesh in self._meshes], "put_meshes")
        _require_distinct([message.id for message in self._objects], "put_objects")

        if transforms is not None and not (isinstance(transforms, tuple) and len(transforms) == 2):
            raise TypeError("set_transforms must be a pair: (ids, matrices)")
        ids, matrices = transforms or ((), ())
        self._moved = scene_pb2.ObjectTransforms(ids=names(ids, "the ids of set_transforms")).ids
        self._matrices = doubles(matrices, "the matrices of set_transforms", None, 4, 4)
        if len(self._matrices) != len(self._moved):
            raise ValueError(
                f"set_transforms has {len(self._moved)} ids, but {len(self._matrices)} matrices"
            )

    def cut(self) -> Iterator[scene_pb2.SceneEdit]:
        """Gives at least one part. It can be run once."""
        for mesh in self._meshes:
            for piece in write_mesh(mesh):
                yield from self._make_room(piece.ByteSize())
                put = self._part.put_meshes
                if put and put[-1].id == piece.id:
                    append_piece(put[-1], piece)
                else:
                    put.append(piece)
        for named, vertices in self._positions:
            for column in pack_in_parts(vertices) if vertices.size else [b""]:
                yield from self._make_room(named.ByteSize() + len(column))
                moved = self._part.set_positions
                if not moved or moved[-1].mesh_id != named.mesh_id:
                    moved.append(named)
                moved[-1].positions += column
        for message in self._objects:
            yield from self._make_room(message.ByteSize())
            self._part.put_objects.append(message)
        for first in range(0, len(self._moved), _TRANSFORMS_IN_PART):
            span = slice(first, first + _TRANSFORMS_IN_PART)
            placed = scene_pb2.ObjectTransforms(
                ids=self._moved[span], transforms=pack(self._matrices[span].swapaxes(1, 2))
            )
            yield from self._make_room(placed.ByteSize())
            self._part.set_transforms.ids.extend(placed.ids)
            self._part.set_transforms.transforms += placed.transforms
        for change in self._changes:
            yield from self._make_room(change.ByteSize())
            self._part.change_objects.append(change)
        yield self._part

    def _make_room(self, size: int) -> Iterator[scene_pb2.SceneEdit]:
        if self._bytes >= PART_BYTES:
            yield self._part
            self._part, self._bytes = scene_pb2.SceneEdit(), 0
        self._bytes += size


def _write_change(change: ObjectChange) -> scene_pb2.ObjectChange:
    return scene_pb2.ObjectChange(
        objects=write_object_set(change.objects, "the objects of an ObjectChange"),
        move_by=pack_matrix(change.move_by),
        layers=change.layers,
        hidden=change.hidden,
        remove_metadata=change.remove_metadata,
        set_metadata=change.set_metadata,
        remove_groups=change.remove_groups,
        add_groups=change.add_groups,
    )


def _require_distinct(ids: list[str], name: str) -> None:
    for commonest, count in Counter(ids).most_common(1):
        if count > 1:
            raise ValueError(f"{name} has the id {commonest!r} more than once")
