"""Cameras, and matrices for programs that have no renderer to take them from."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Doubles, choice, instance, matrix, vector
from ._packing import pack_matrix
from ._wire import camera_pb2

ClipSpace = Literal["opengl", "direct3d", "vulkan"]

_CLIP_SPACES = {
    "opengl": camera_pb2.CLIP_SPACE_OPENGL,
    "direct3d": camera_pb2.CLIP_SPACE_DIRECT3D,
    "vulkan": camera_pb2.CLIP_SPACE_VULKAN,
}


@dataclass(frozen=True, init=False, eq=False)
class Camera:
    """A renderer's camera: a point in clip space is `projection @ view @ (x, y, z, 1)`.

    `x`, `y`, `width` and `height` are the viewport, in the cursor's units. The first pixel's centre
    is (0.5, 0.5), and y grows downward unless `origin_bottom_left` is set. `clip_space` has no
    default, because the matrices cannot tell and a wrong guess loses hits silently.
    """

    view: Doubles
    projection: Doubles
    width: float
    height: float
    clip_space: ClipSpace
    reversed_z: bool
    x: float
    y: float
    origin_bottom_left: bool

    def __init__(
        self,
        view: ArrayLike,
        projection: ArrayLike,
        width: float,
        height: float,
        *,
        clip_space: ClipSpace,
        reversed_z: bool = False,
        x: float = 0,
        y: float = 0,
        origin_bottom_left: bool = False,
    ) -> None:
        choice(clip_space, "clip_space", _CLIP_SPACES)
        vars(self).update(
            view=matrix(view, "view"),
            projection=matrix(projection, "projection"),
            width=width,
            height=height,
            clip_space=clip_space,
            reversed_z=bool(reversed_z),
            x=x,
            y=y,
            origin_bottom_left=bool(origin_bottom_left),
        )


def write_camera(camera: Camera) -> camera_pb2.Camera:
    instance(camera, "camera", Camera)
    return camera_pb2.Camera(
        view=pack_matrix(camera.view),
        projection=pack_matrix(camera.projection),
        viewport=camera_pb2.Viewport(
            x=camera.x,
            y=camera.y,
            width=camera.width,
            height=camera.height,
            origin_bottom_left=camera.origin_bottom_left,
        ),
        clip_space=_CLIP_SPACES[camera.clip_space],
        reversed_z=camera.reversed_z,
    )


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Doubles:
    """World to view, as in OpenGL: right-handed, and looking down -z."""
    origin = vector(eye, "eye")
    z = _unit(origin - vector(target, "target"), "the eye and the target are the same point")
    x = _unit(np.cross(vector(up, "up"), z), "the camera looks along its up direction")
    view = np.eye(4)
    view[:3, :3] = x, np.cross(z, x), z
    view[:3, 3] = -view[:3, :3] @ origin
    return view


def perspective(fov_y: float, aspect: float, near: float, far: float = math.inf) -> Doubles:
    """View to the "opengl" clip space.

    `fov_y` is the whole vertical angle in radians, and `aspect` is width / height.
    """
    if not 0 < fov_y < math.pi:
        raise ValueError(f"fov_y is {fov_y}, but must be in radians, between 0 and pi")
    if not aspect > 0:
        raise ValueError(f"aspect is {aspect}, but must be positive")
    if not 0 < near < far:
        raise ValueError(f"near is {near} and far is {far}, but 0 < near < far must hold")
    focal = 1 / math.tan(fov_y / 2)
    # far / (far - near), in a form that holds for an infinite far plane.
    depth = 1 / (1 - near / far)
    return np.array(
        [
            [focal / aspect, 0, 0, 0],
            [0, focal, 0, 0],
            [0, 0, 1 - 2 * depth, -2 * depth * near],
            [0, 0, -1, 0],
        ]
    )


def _unit(direction: Doubles, complaint_if_zero: str) -> Doubles:
    length = math.hypot(*direction)
    if length == 0:
        raise ValueError(complaint_if_zero)
    return direction / length
