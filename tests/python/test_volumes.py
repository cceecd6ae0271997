import numpy as np
import pytest

import hitscan
from worked_examples import run_page


def test_the_worked_examples_print_what_the_docs_say(tmp_path):
    assert run_page("volumes.md", tmp_path) == ["python", "console", "python"]


def test_a_capsule_comes_back_as_it_was_put(scene):
    scene.update(put_objects=[hitscan.Object("pill", hitscan.Capsule((0, 0, 0), (0, 2, 0), 1))])
    shape = scene.list_objects()[0].shape
    assert (type(shape), shape.end.tolist(), shape.radius) == (hitscan.Capsule, [0, 2, 0], 1)
    assert scene.cast_ray((0, 9, 0), (0, -1, 0)).hits[0].distance == 6


def test_sweeps_have_the_shape_of_their_paths_through_many_batches(room):
    starts = np.zeros((2, 40_000, 3))
    starts[..., 2] = 5
    starts[1, :, 0] = 9
    found = room.sweep(hitscan.Sphere((0, 0, 0), 0.5), starts, starts - (0, 0, 9), skin=0.5)
    assert found.hit_ids()[:, -1].tolist() == ["ball", None]
    assert found.stops[:, -1] == pytest.approx(np.array([[0, 0, 2], [9, 0, -4]]))
    assert found.normals[0, -1].tolist() == found.positions[0, -1].tolist() == [0, 0, 1]
    with pytest.raises(TypeError, match="not Cylinder"):
        room.sweep(hitscan.Cylinder((0, 0, 0), (0, 1, 0), 1), starts, starts)


def test_clashes_signed_distances_and_caps(room):
    room.update(put_objects=[hitscan.Object("crate", hitscan.Box((0.5, -3, -2), (4, 3, 2)))])
    found = room.find_clashes(hitscan.ObjectSet("crate"), hitscan.ObjectSet("ball", groups="house"))
    assert [(c.b, c.kind.name) for c in found.clashes] == [("ball", "CLASH"), ("wall", "TOUCH")]
    assert found.clashes[0].depth == pytest.approx(0.5, rel=0.005)
    assert room.find_closest_points((-0.75, 0, 0), signed_distances=True).distances == -0.25
    cut = hitscan.Filter(clip_planes=[(0, 0, -1, 0)], cap_clip_planes=True)
    assert room.cast_ray((0, 0, 5), (0, 0, -1), filter=cut).hits[0].on_cap


def test_an_outline_too_long_for_a_message_comes_whole(room):
    (outline,) = room.section((0, 0, 1, 0), chord_error=1e-12).outlines
    assert (outline.object_id, outline.closed) == ("ball", True)
    assert outline.positions.nbytes > 1 << 20
    assert np.linalg.norm(outline.positions, axis=1) == pytest.approx(1)
