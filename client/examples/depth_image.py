"""Makes a depth image, in which nearer is brighter.

Usage: python3 depth_image.py OUT.pgm [SCENE]

Without a SCENE it puts a small one of its own on the server. HITSCAN_SERVER names the server.
"""

import math
import sys
from pathlib import Path

import numpy as np

import hitscan

WIDTH, HEIGHT = 800, 600
FOV_Y = math.radians(40)


def put_still_life(scene: hitscan.Scene) -> None:
    corners = [[-3, 0, -3], [-3, 0, 3], [3, 0, 3], [3, 0, -3]]
    scene.update(
        put_meshes=[hitscan.Mesh("square", corners, [[0, 1, 2, 3]])],
        put_objects=[
            hitscan.Object("floor", "square"),
            hitscan.Object("ball", hitscan.Sphere((-1, 1, 1.5), 1)),
            hitscan.Object("crate", hitscan.Box((0.8, 0, 0), (2.3, 1.5, 1.5))),
            hitscan.Object("pillar", hitscan.Cylinder((-1, 0, -2), (-1, 3, -2), 0.6)),
        ],
    )


def camera_facing(bounds: hitscan.Box) -> hitscan.Camera:
    center = (bounds.min + bounds.max) / 2
    distance = math.dist(center, bounds.max) / math.sin(FOV_Y / 2)
    return hitscan.Camera(
        hitscan.look_at(center + distance * np.array([2, 3, 6]) / 7, center),
        hitscan.perspective(FOV_Y, WIDTH / HEIGHT, near=distance / 100),
        WIDTH,
        HEIGHT,
        clip_space="opengl",
    )


def main(output: str, scene_name: str | None = None) -> None:
    with hitscan.Client() as client:
        scene = client.scene(scene_name or "depth-image")
        if scene_name is None:
            put_still_life(scene)
        bounds = scene.info().bounds
        if bounds is None:
            sys.exit("the scene is empty")
        image = scene.render(camera_facing(bounds), view_depth=True)

    depths = image.distances[image.is_hit]
    if depths.size == 0:
        sys.exit("the scene has no surface in view")
    gray = np.zeros((HEIGHT, WIDTH), np.uint8)
    gray[image.is_hit] = np.interp(depths, (depths.min(), depths.max()), (255, 48))
    Path(output).write_bytes(f"P5 {WIDTH} {HEIGHT} 255\n".encode() + gray.tobytes())
    print(f"{len(image.object_ids)} objects, at depths of {depths.min():.3g} to {depths.max():.3g}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except hitscan.RpcError as error:
        sys.exit(str(error))
