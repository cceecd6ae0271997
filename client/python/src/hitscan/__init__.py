"""A NumPy client for Hitscan, the server of exact geometry queries.

Start with `Client`. A 4 x 4 array is a matrix as in mathematics: it multiplies column vectors,
and its translation is `matrix[:3, 3]`.
"""

from ._access import Tls
from ._camera import Camera, look_at, perspective
from ._client import Client
from ._columns import HitColumns
from ._edits import ObjectChange
from ._errors import LoadError, RpcError
from ._listing import SceneContents, SceneInfo
from ._meshes import Mesh
from ._objects import Box, Capsule, Cylinder, Object, ObjectSet, Sphere
from ._picking import AreaResult, CastResult, Filter, Hit, PickResult, Snapping
from ._scene import Scene
from ._segments import Contact, Intersections, SegmentSet, SplitResult
from ._volumes import Clash, ClashKind, ClashResult, Outline, SectionResult
from ._watching import SceneChanges

__version__ = "0.1.0"

__all__ = [
    "AreaResult",
    "Box",
    "Camera",
    "Capsule",
    "CastResult",
    "Clash",
    "ClashKind",
    "ClashResult",
    "Client",
    "Contact",
    "Cylinder",
    "Filter",
    "Hit",
    "HitColumns",
    "Intersections",
    "LoadError",
    "Mesh",
    "Object",
    "ObjectChange",
    "ObjectSet",
    "Outline",
    "PickResult",
    "RpcError",
    "Scene",
    "SceneChanges",
    "SceneContents",
    "SceneInfo",
    "SectionResult",
    "SegmentSet",
    "Snapping",
    "Sphere",
    "SplitResult",
    "Tls",
    "look_at",
    "perspective",
]
