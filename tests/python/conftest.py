import math

import pytest

import hitscan
from servers import real_server


@pytest.fixture(scope="session")
def address():
    with real_server() as server:
        yield server.address


@pytest.fixture
def client(address):
    with hitscan.Client(address) as client:
        yield client


@pytest.fixture
def scene(client, request):
    return client.scene(request.node.name)


@pytest.fixture
def room(scene):
    """A ball of radius 1 at the origin, in front of an 8 x 8 wall at z = -2."""
    corners = [[-4, -4, -2], [4, -4, -2], [4, 4, -2], [-4, 4, -2]]
    uvs = [[0, 0], [1, 0], [1, 1], [0, 1]]
    scene.update(
        put_meshes=[hitscan.Mesh("square", corners, [[0, 1, 2, 3]], uvs=uvs)],
        put_objects=[
            hitscan.Object("wall", "square", metadata={"paint": "grün"}, groups="house"),
            hitscan.Object("ball", hitscan.Sphere((0, 0, 0), 1), layers=2),
        ],
    )
    return scene


@pytest.fixture
def camera():
    """Sees the room from z = 6. A unit of the wall is 25 pixels, and its centre is (300, 200)."""
    view = hitscan.look_at((0, 0, 6), (0, 0, 0))
    projection = hitscan.perspective(math.pi / 2, 1.5, 0.1)
    return hitscan.Camera(view, projection, 600, 400, clip_space="opengl")
