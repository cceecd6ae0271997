"""Picks, rays, closest points and images."""

import dataclasses
import math
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hitscan
from hitscan import Box, Client, Filter, Mesh, Object, ObjectSet, RpcError, Snapping
from servers import relay_to

DOWN = (0, 0, -1)


def ids_of(result):
    return [hit.object_id for hit in result.hits]


def test_a_hit_has_every_field(room):
    result = room.cast_ray((2, -1, 5), (0, 0, -3))
    (hit,) = result.hits
    assert result.revision == room.info().revision
    assert (hit.object_id, hit.distance, hit.front_face) == ("wall", 7, True)
    assert_array_equal([hit.position, hit.local_position], [[2, -1, -2]] * 2)
    assert_array_equal(hit.normal, [0, 0, 1])
    assert (hit.face, hit.vertices, hit.u, hit.v) == (0, (0, 1, 2), 0.375, 0.375)
    assert_array_equal(hit.texture_uv, [0.75, 0.375])
    assert (hit.metadata, hit.snapped_to, hit.cursor_distance) == ({"paint": "grün"}, None, 0)

    (hit,) = room.cast_ray((0, 0, 5), DOWN).hits
    assert (hit.face, hit.vertices, hit.texture_uv) == (None, (), None)
    assert ids_of(room.cast_ray((0.9, 0.9, 5), DOWN, detail="bounding_box")) == ["ball"]


@pytest.mark.parametrize(
    ("chosen", "distances"),
    [
        (None, [4, 6, 7]),
        (Filter(layers=1), [7]),
        (Filter(layers=0), []),
        (Filter(only=ObjectSet("ball")), [4, 6]),
        (Filter(only=ObjectSet()), []),
        (Filter(skip=ObjectSet(groups=["house"])), [4, 6]),
        (Filter(cull_back_faces=True), [4, 7]),
        (Filter(clip_planes=[[0, 0, -1, -1.5]]), [7]),
        (Filter(min_distance=5, max_distance=6), [6]),
        (Filter(max_distance=0), []),
    ],
)
def test_a_filter_chooses_hits(room, chosen, distances):
    hits = room.cast_ray((0, 0, 5), DOWN, filter=chosen, max_hits=9).hits
    assert [hit.distance for hit in hits] == distances
    nearest = room.cast_rays((0, 0, 5), DOWN, filter=chosen).distances
    assert nearest == min(distances, default=math.inf)


def test_a_pick_goes_through_the_camera(room, camera):
    picked = room.pick_ray(camera, 300, 200, max_hits=9)
    assert ids_of(picked) == ["ball", "ball", "wall"]
    assert_allclose([picked.origin, picked.direction], [[0, 0, 6], DOWN])
    assert_allclose(room.pick_ray(camera, 350, 125).hits[0].position, [2, 3, -2])
    assert ids_of(room.pick_ray(camera, 300, 200, filter=Filter(layers=1))) == ["wall"]
    assert ids_of(room.pick_ray(camera, 335, 235, detail="bounding_box")) == ["ball"]

    for change, cursor, position in [
        ({"origin_bottom_left": True}, (350, 125), [2, -3, -2]),
        ({"clip_space": "vulkan"}, (350, 125), [2, -3, -2]),
        ({"x": 10, "y": 20}, (360, 145), [2, 3, -2]),
    ]:
        other = dataclasses.replace(camera, **change)
        assert_allclose(room.pick_ray(other, *cursor).hits[0].position, position)


def test_look_at_and_perspective_are_matrices_as_in_mathematics():
    view = hitscan.look_at((1, 2, 3), (5, 2, 3), up=(0, 0, 1))
    assert_allclose(view @ [5, 1, 5, 1], [1, 2, -4, 1])
    projection = hitscan.perspective(math.pi / 2, 2, 1, 3)
    assert_allclose(projection @ [2, 1, -1, 1], [1, 1, -1, 1])
    assert_allclose(projection @ [0, 0, -3, 1], [0, 0, 3, 3])
    with pytest.raises(ValueError, match="along its up direction"):
        hitscan.look_at((0, 1, 0), (0, 0, 0))
    with pytest.raises(ValueError, match="in radians"):
        hitscan.perspective(45, 1, 1)


def test_a_pick_snaps_and_finds_thin_things(room, camera):
    (hit,) = room.pick_ray(camera, 397, 104, snapping=Snapping(8)).hits
    assert (hit.snapped_to, hit.position.tolist()) == ("vertex", [4, 4, -2])
    assert hit.cursor_distance == pytest.approx(5)
    (hit,) = room.pick_ray(camera, 397, 104, snapping=Snapping(8, kinds=["edge"])).hits
    assert (hit.snapped_to, hit.cursor_distance) == ("edge", pytest.approx(3))

    room.update(
        put_meshes=[Mesh("dot", [[8, 0, -2]], topology="points")],
        put_objects=[Object("dot", "dot")],
    )
    assert room.pick_ray(camera, 502, 200).hits == []
    (hit,) = room.pick_ray(camera, 502, 200, radius=3).hits
    assert (hit.object_id, hit.normal) == ("dot", None)


def test_an_area_selects_objects(room, camera):
    middle = [[250, 150], [350, 250]]
    assert room.pick_area(camera, middle).object_ids == ["ball", "wall"]
    assert room.pick_area(camera, middle, fully_inside=True).object_ids == ["ball"]
    assert room.pick_area(camera, middle, filter=Filter(layers=1)).object_ids == ["wall"]
    lasso = [[295, 195], [305, 195], [300, 205]]
    assert room.pick_area(camera, lasso, visible_only=True).object_ids == ["ball"]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("segments", [False, True])
def test_rays_as_floats_or_from_one_origin_have_the_answers_of_doubles(room, kind, segments):
    ways = np.random.default_rng(1).uniform(-3, 1, (70_000, 3)).astype(np.float32)
    origins = np.tile(np.float32([0.1, 0, 5]), (len(ways), 1))
    doubles = room.cast_rays(origins.astype(np.float64), ways.astype(np.float64), segments=segments)
    assert doubles.is_hit.any()
    for starts in origins, origins[0], origins[:1]:
        hits = room.cast_rays(starts.astype(kind), ways.astype(kind), segments=segments)
        assert_array_equal(hits.distances, doubles.distances)


def test_rays_are_broadcast_and_keep_their_shape(room):
    origins = np.array([[[0, 0, 5], [2, 0, 5]], [[9, 0, 5], [0, 3, 1]]], np.float32)
    hits = room.cast_rays(origins, DOWN, want_normals=True)
    assert_array_equal(hits.distances, [[4, 7], [np.inf, 3]])
    assert_array_equal(hits.objects, [[0, 1], [-1, 1]])
    assert_array_equal(hits.faces, [[-1, 0], [-1, 0]])
    assert_array_equal(hits.normals, [[[0, 0, 1], [0, 0, 1]], [[0, 0, 0], [0, 0, 1]]])
    assert hits.hit_ids().tolist() == [["ball", "wall"], [None, "wall"]]
    assert hits.is_hit.tolist() == [[True, True], [False, True]]
    assert (hits.positions, hits.revision) == (None, room.info().revision)

    none = room.cast_rays([], DOWN)
    assert (none.distances.shape, none.normals, none.revision) == ((0,), None, hits.revision)
    with pytest.raises(ValueError, match=r"\(2, 3\) and directions \(4, 3\)"):
        room.cast_rays(np.ones((2, 3)), np.ones((4, 3)))
    with pytest.raises(ValueError, match=r"origins has the shape \(3, 5\), but needs \(..., 3\)"):
        room.cast_rays(np.ones((3, 5)), DOWN)


def test_a_line_of_sight_stops_at_its_end(room):
    hits = room.cast_rays((0, 0, 5), [[0, 0, 2], [0, 0, 0]], segments=True, any_hit=True)
    assert hits.is_hit.tolist() == [False, True]


@pytest.fixture
def stairs(scene):
    """Step i covers x from i to i + 1, at z = -i."""
    scene.update(
        put_objects=[Object(str(i), Box((i, -1, -i - 1), (i + 1, 1, -i))) for i in range(50)]
    )
    return scene


def above(steps):
    return np.stack([steps + 0.5, 0 * steps, 0 * steps + 1], axis=1)


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, np.float32])
def test_batches_join_with_one_numbering_of_objects(stairs, layout):
    random = np.random.default_rng(2)
    steps = np.concatenate([random.integers(-5, top, 70_000) for top in (20, 35, 50)])
    hits = stairs.cast_rays(layout(above(steps)), np.array(DOWN, float), want_normals=True)

    assert_array_equal(hits.distances, np.where(steps < 0, np.inf, steps + 1))
    assert hits.object_ids == [str(step) for step in dict.fromkeys(steps.tolist()) if step >= 0]
    found = np.array([*map(int, hits.object_ids), -1])[hits.objects]
    assert_array_equal(found, np.maximum(steps, -1))
    assert_array_equal(hits.normals[:, 2], steps >= 0)


def test_an_error_in_a_later_batch_says_where_that_starts(room):
    directions = np.ones((70_000, 3))
    directions[65_540] = 0
    with pytest.raises(RpcError, match=r"ray 4, whose direction is zero, counting from ray 65536"):
        room.cast_rays((0, 0, 5), directions)


def test_batches_never_mix_revisions(address, scene):
    def move_the_floor(*_):
        depth = len(depths) + 1
        floor = Object("floor", Box((-1, -1, -depth), (1, 1, -depth)))
        depths[scene.update(put_objects=[floor])] = depth

    depths = {}
    with relay_to(address, move_the_floor) as relay, Client(relay) as client:
        restless = client.scene(scene.name)
        hits = restless.cast_rays(np.zeros((140_000, 3)), DOWN)
        assert_array_equal(hits.distances, np.full(140_000, depths[hits.revision]))
        with pytest.raises(RpcError, match=r"ABORTED: .*kept changing.*at most 1,000,000 rays"):
            restless.cast_rays(np.broadcast_to([9, 9, 9], (1_000_001, 3)), DOWN)


def test_closest_points_come_in_batches(room):
    xs = np.linspace(2, 4, 70_000)
    points = np.stack([xs, 0 * xs + 3, 0 * xs], axis=1)
    found = room.find_closest_points(points, want_normals=True)
    assert_allclose(found.positions, points - [0, 0, 2], atol=1e-12)
    assert_allclose(found.distances, 2)
    assert (found.object_ids, found.normals[-1].tolist()) == (["wall"], [0, 0, 1])
    assert not room.find_closest_points(points[0], filter=Filter(max_distance=1)).is_hit


def test_an_image_agrees_with_picks(room, camera):
    room.update(put_objects=[Object("low", Box((-6, -7, -2), (-5, -6, -1)))])
    image = room.render(camera, want_normals=True)
    assert (image.distances.shape, image.normals.shape) == ((400, 600), (400, 600, 3))
    ids = image.hit_ids()
    for row, column, name in [(110, 390, "wall"), (205, 290, "ball"), (380, 150, "low")]:
        (hit,) = room.pick_ray(camera, column + 0.5, row + 0.5).hits
        assert (ids[row, column], image.distances[row, column]) == (name, hit.distance)
        assert_allclose(image.normals[row, column], hit.normal, atol=1e-6)
    assert ids[0, 0] is None

    wall = room.render(camera, view_depth=True, filter=Filter(only=ObjectSet("wall")))
    assert_allclose(wall.distances[wall.is_hit], np.full(200 * 200, 8))
    with pytest.raises(RpcError, match="RESOURCE_EXHAUSTED"):
        room.render(dataclasses.replace(camera, width=1e9, height=1e9))


def test_every_query_takes_a_least_revision(room, camera):
    revision = room.info().revision
    for query, arguments in [
        (room.info, []),
        (room.list_objects, []),
        (room.list_groups, []),
        (room.export, []),
        (room.pick_ray, [camera, 0, 0]),
        (room.pick_area, [camera, [[0, 0], [1, 1]]]),
        (room.cast_ray, [DOWN, DOWN]),
        (room.cast_rays, [DOWN, DOWN]),
        (room.find_closest_points, [DOWN]),
        (room.render, [camera]),
    ]:
        query(*arguments, min_revision=revision)
        with pytest.raises(RpcError, match="FAILED_PRECONDITION"):
            query(*arguments, min_revision=revision + 1)


def test_python_does_no_work_for_each_ray(stairs):
    def lines_run(count):
        lines = 0

        def trace(*_):
            nonlocal lines
            lines += 1
            return trace

        origins = above(np.arange(count) % 50)
        sys.settrace(trace)
        try:
            stairs.cast_rays(origins, DOWN)
        finally:
            sys.settrace(None)
        return lines

    assert 0 < lines_run(60_000) < 3_000
