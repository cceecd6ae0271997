"""Objects, their shapes, and sets of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from ._arguments import Doubles, instance, matrix, names, strings_by_key, vector
from ._packing import pack_matrix, read_vector, unpack_matrix, write_vector
from ._wire import geometry_pb2, scene_pb2


@dataclass(frozen=True, init=False, eq=False)
class Sphere:
    center: Doubles
    radius: float

    def __init__(self, center: ArrayLike, radius: float) -> None:
        vars(self).update(center=vector(center, "center"), radius=float(radius))


@dataclass(frozen=True, init=False, eq=False)
class Box:
    """Its sides run along the axes."""

    min: Doubles
    max: Doubles

    def __init__(self, min: ArrayLike, max: ArrayLike) -> None:
        vars(self).update(min=vector(min, "min"), max=vector(max, "max"))


@dataclass(frozen=True, init=False, eq=False)
class _AboutAxis:
    start: Doubles
    end: Doubles
    radius: float

    def __init__(self, start: ArrayLike, end: ArrayLike, radius: float) -> None:
        vars(self).update(
            start=vector(start, "start"), end=vector(end, "end"), radius=float(radius)
        )


class Cylinder(_AboutAxis):
    """Closed at both ends."""


class Capsule(_AboutAxis):
    """The points within `radius` of a segment."""


Solid = Sphere | Box | Cylinder | Capsule


@dataclass(frozen=True, init=False, eq=False)
class Object:
    """A shape, placed in a scene."""

    id: str
    shape: Solid | str
    """A string is the id of a mesh."""
    transform: Doubles | None
    """Local to world, 4 x 4 and affine. None: the identity."""
    layers: int
    """A bit for each layer that the object is on."""
    hidden: bool
    metadata: dict[str, str]
    """The caller's own data, returned with each Hit."""
    groups: tuple[str, ...]
    double_sided: bool
    """`cull_back_faces` spares it."""

    def __init__(
        self,
        id: str,
        shape: Solid | str,
        transform: ArrayLike | None = None,
        *,
        layers: int = 1,
        hidden: bool = False,
        metadata: Mapping[str, str] | None = None,
        groups: Iterable[str] = (),
        double_sided: bool = False,
    ) -> None:
        if not isinstance(shape, Sphere | Box | _AboutAxis | str):
            raise TypeError(
                "shape must be a Sphere, a Box, a Cylinder, a Capsule or the id of a mesh, "
                f"not {type(shape).__name__}"
            )
        vars(self).update(
            id=instance(id, "id", str),
            shape=shape,
            transform=None if transform is None else matrix(transform, "transform"),
            layers=layers,
            hidden=bool(hidden),
            metadata=strings_by_key(metadata, "metadata"),
            groups=names(groups, "groups"),
            double_sided=bool(double_sided),
        )


@dataclass(frozen=True, init=False)
class ObjectSet:
    """The objects that have one of these ids or are in one of these groups."""

    ids: tuple[str, ...]
    groups: tuple[str, ...]

    def __init__(self, ids: Iterable[str] = (), *, groups: Iterable[str] = ()) -> None:
        vars(self).update(ids=names(ids, "ids"), groups=names(groups, "groups"))


def write_object_set(objects: ObjectSet, name: str) -> scene_pb2.ObjectSet:
    instance(objects, name, ObjectSet)
    return scene_pb2.ObjectSet(ids=objects.ids, groups=objects.groups)


def write_object(source: Object) -> scene_pb2.Object:
    return scene_pb2.Object(
        id=source.id,
        transform=pack_matrix(source.transform),
        layers=None if source.layers == 1 else source.layers,
        hidden=source.hidden,
        metadata=source.metadata,
        groups=source.groups,
        double_sided=source.double_sided,
        **write_shape(source.shape),
    )


def write_shape(shape: Solid | str) -> dict[str, Any]:
    """The name of the field that holds such a shape, and its value."""
    match shape:
        case Sphere(center, radius):
            return {"sphere": geometry_pb2.Sphere(center=write_vector(center), radius=radius)}
        case Box(low, high):
            return {"box": geometry_pb2.Box(min=write_vector(low), max=write_vector(high))}
        case _AboutAxis(start, end, radius):
            fields = {"start": write_vector(start), "end": write_vector(end), "radius": radius}
            return {"capsule" if isinstance(shape, Capsule) else "cylinder": fields}
    return {"mesh_id": shape}


def read_box(message: geometry_pb2.Box) -> Box:
    return Box(read_vector(message.min), read_vector(message.max))


def read_object(message: scene_pb2.Object) -> Object:
    return Object(
        message.id,
        _read_shape(message),
        unpack_matrix(message.transform),
        layers=message.layers if message.HasField("layers") else 1,
        hidden=message.hidden,
        metadata=message.metadata,
        groups=message.groups[:],
        double_sided=message.double_sided,
    )


def _read_shape(message: scene_pb2.Object) -> Solid | str:
    if message.HasField("sphere"):
        return Sphere(read_vector(message.sphere.center), message.sphere.radius)
    if message.HasField("box"):
        return read_box(message.box)
    if message.HasField("cylinder"):
        cylinder = message.cylinder
        return Cylinder(read_vector(cylinder.start), read_vector(cylinder.end), cylinder.radius)
    if message.HasField("capsule"):
        capsule = message.capsule
        return Capsule(read_vector(capsule.start), read_vector(capsule.end), capsule.radius)
    return message.mesh_id
