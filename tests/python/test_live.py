"""Scenes that change: rewinding, small edits, batches, and loading files."""

import itertools
import json
import os
import subprocess
import threading
import time

import numpy as np
import pytest

import hitscan
from hitscan import Box, Client, Mesh, Object, ObjectChange, ObjectSet, RpcError, Sphere, Tls
from servers import PROGRAMS, real_server
from worked_examples import run_page

DOWN = (0, 0, -1)


@pytest.mark.parametrize("page", ["live-scenes.md", "examples/lidar.md"])
def test_the_examples_print_what_the_docs_say(page, tmp_path):
    assert run_page(page, tmp_path) == ["python"]


def test_every_query_can_ask_about_a_kept_revision(room, camera):
    def answers(**when):
        ball = Sphere((0, 0, 0), 0.5)
        return [
            room.info(**when).object_count,
            [each.id for each in room.list_objects(**when)],
            list(room.list_bounds(**when)),
            room.list_groups(**when),
            len(room.export(**when).objects),
            len(room.pick_ray(camera, 300, 200, **when).hits),
            room.pick_area(camera, [[0, 0], [600, 400]], **when).object_ids,
            len(room.cast_ray((0, 0, 5), DOWN, **when).hits),
            room.cast_rays((0, 0, 5), DOWN, **when).distances.tolist(),
            room.find_closest_points((0, 0, 5), **when).distances.tolist(),
            room.sweep(ball, (0, 0, 5), (0, 0, 0), **when).distances.tolist(),
            room.find_overlaps(ball, **when).object_ids,
            len(room.find_clashes(clearance=2, **when).clashes),
            len(room.section((0, 0, 1, 0), **when).outlines),
            room.render(camera, **when).object_ids,
        ]

    first = room.update(keep_revisions=2)
    before = answers()
    room.update(clear=True)
    assert all(now != then for now, then in zip(answers(), before, strict=True))
    last = room.update()
    assert answers(at_revision=first) == before
    room.update()
    with pytest.raises(RpcError, match=f"OUT_OF_RANGE: .* revisions {first + 1} to {last + 1}"):
        room.info(at_revision=first)
    with pytest.raises(RpcError, match="OUT_OF_RANGE"):
        room.info(at_revision=last + 2)


def test_a_kill_loses_ephemeral_scenes_and_no_edit_of_another(tmp_path):
    triangle = np.eye(3)
    with real_server(store=("--data", tmp_path)) as server, Client(server.address) as client:
        for name in "brief", "lasting":
            scene = client.scene(name)
            scene.update(ephemeral=name == "brief", keep_revisions=3, up=(0, 0, 1))
            scene.update(
                clear=True, put_meshes=[Mesh("m", triangle)], put_objects=[Object("a", "m")]
            )
            change = ObjectChange(ObjectSet("a"), set_metadata={"k": "v"}, add_groups="g")
            revision = scene.update(set_positions={"m": 2 * triangle}, change_objects=[change])
            with pytest.raises(RpcError, match=r"FAILED_PRECONDITION: .*delete it first"):
                scene.update(ephemeral=name != "brief")
        assert [info.ephemeral for info in client.list_scenes()] == [True, False]

    with real_server(store=("--data", tmp_path)) as server, Client(server.address) as client:
        (info,) = client.list_scenes()
        assert (info.name, info.revision, info.keep_revisions) == ("lasting", revision, 3)
        assert info.up.tolist() == [0, 0, 1]
        contents = client.scene("lasting").export()
        assert np.array_equal(contents.meshes[0].positions, 2 * triangle)
        assert (contents.objects[0].metadata, contents.objects[0].groups) == ({"k": "v"}, ("g",))


@pytest.mark.parametrize("kind", ["triangles", "quads", "lines", "points"])
def test_new_positions_give_the_bits_of_a_mesh_put_afresh(client, scene, kind):
    random = np.random.default_rng(1)
    side = 40
    grid = np.stack([*np.mgrid[:side, :side], np.zeros((side, side))], -1).reshape(-1, 3)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    steps = {"triangles": [0, side, 1], "quads": [0, side, side + 1, 1], "lines": [0, 1]}
    indices = corners + steps[kind] if kind in steps else None
    topology = kind if kind in ("lines", "points") else "faces"
    fresh = client.scene(scene.name + " afresh")
    objects = [Object("a", "m"), Object("b", "m", np.diag([1, -1, 2, 1]))]
    scene.update(put_meshes=[Mesh("m", grid, indices, topology=topology)], put_objects=objects)

    # A jitter above 0.25 makes some quads concave, and one of 30 makes a refit worthless.
    for jitter, shift in (0.01, 0), (0.45, 0), (0.45, 6e6), (30, 0), (0, 0), (0.3, 0):
        positions = grid + random.uniform(-jitter, jitter, grid.shape) + (0, 0, shift)
        scene.update(set_positions={"m": positions})
        fresh.update(
            put_meshes=[Mesh("m", positions, indices, topology=topology)], put_objects=objects
        )
        points = random.uniform((0, -side, shift - 3), (side, side, shift + 3), (3000, 3))
        directions = random.normal(size=points.shape)

        def answers(of, points=points, directions=directions):
            rays = of.cast_rays(points, directions, want_normals=True)
            near = of.find_closest_points(points)
            columns = rays.distances, rays.faces, rays.normals, near.distances, near.faces
            return [each.tobytes() for each in (*columns, near.positions, of.info().bounds.max)]

        assert answers(scene) == answers(fresh)


def test_positions_of_any_size_arrive_whole_or_are_refused(scene):
    cloud = np.random.default_rng(2).normal(size=(90_000, 3))
    scene.update(put_meshes=[Mesh(id, cloud, topology="points") for id in "abc"])
    revision = scene.update(set_positions={"a": 2 * cloud, "c": 3 * cloud})
    for positions, cause in [
        ({"a": cloud, "b": cloud[1:]}, "not as many vertices"),
        ({"a": []}, "not as many vertices"),
        ({"d": cloud}, "no such mesh"),
        ({"a": cloud * np.nan}, "set_positions"),
    ]:
        with pytest.raises(RpcError, match=cause):
            scene.update(set_positions=positions)
    found = scene.export(mesh_ids=["c", "a", "d"])
    assert (found.revision, [mesh.id for mesh in found.meshes]) == (revision, ["a", "c"])
    assert np.array_equal(found.meshes[1].positions, 3 * cloud)
    assert scene.export(mesh_ids=[]).meshes == []


def test_metadata_and_groups_change_in_order_and_within_their_limits(room):
    room.update(
        change_objects=[
            ObjectChange(ObjectSet("ball"), add_groups=["house", "toys"]),
            ObjectChange(
                ObjectSet(groups="house"), remove_metadata="paint", set_metadata={"a": "1"}
            ),
            ObjectChange(ObjectSet("wall"), remove_groups="house"),
            ObjectChange(ObjectSet(groups="house"), set_metadata={"a": "2"}),
        ]
    )
    assert [(each.metadata, each.groups) for each in room.list_objects()] == [
        ({"a": "2"}, ("house", "toys")),
        ({"a": "1"}, ()),
    ]
    for change in {"add_groups": map(str, range(63))}, {"set_metadata": {"b": "x" * 16_383}}:
        with pytest.raises(RpcError, match=r'RESOURCE_EXHAUSTED: .*"ball" past the limit'):
            room.update(change_objects=[ObjectChange(ObjectSet("ball"), **change)])


def test_objects_by_id_and_their_bounds(room):
    many = [Object(f"n{i:05}", Sphere((i, 0, 0), 1), groups="many") for i in range(12_000)]
    flat = Object("flat", Box((0, 0, 0), (1, 1, 1)), np.diag([1, 0, 1, 1]))
    room.update(put_objects=[*many, flat, Object("veiled", "square", hidden=True)])
    found = room.list_objects(ObjectSet(["wall", "gone", "n00007", "ball"], groups="many"))
    assert [each.id for each in found] == ["ball", *(each.id for each in many), "wall"]
    bounds = room.list_bounds(ObjectSet(["n00007", "flat", "veiled"]))
    assert bounds["flat"] is None
    assert bounds["n00007"].max == pytest.approx([8, 1, 1])
    assert bounds["veiled"].min == pytest.approx([-4, -4, -2])
    assert room.list_objects(ObjectSet()) == []


def test_a_batch_gives_what_single_rays_do(scene):
    random = np.random.default_rng(3)
    eyes = random.uniform(-10, 10, (50, 3)) * (1, 1, 0.05)
    wall = Mesh("wall", [[0, -3, -2], [0, 3, -2], [0, 3, 2], [0, -3, 2]], [[0, 1, 2, 3]])
    agents = [Object(f"{i}", Sphere(eye, 0.5), groups=f"agent {i}") for i, eye in enumerate(eyes)]
    scene.update(put_meshes=[wall], put_objects=[*agents, Object("wall", "wall")])
    pairs = np.array(list(itertools.combinations(range(50), 2))[::4])
    starts, ways = eyes[pairs[:, 0]], eyes[pairs[:, 1]] - eyes[pairs[:, 0]]
    sets = [ObjectSet(groups=f"agent {i}") if i % 2 else ObjectSet(f"{i}") for i in range(50)]
    pairs[::7, 1] = -1
    asked = {"skip_sets": sets, "skips": pairs, "want_positions": True}
    singles = [
        scene.cast_ray(
            start, way, max_hits=99, filter=hitscan.Filter(skip=ObjectSet(map(str, pair)))
        ).hits
        for start, way, pair in zip(starts, ways, pairs, strict=True)
    ]
    # With 10,000 hits for each, the rays go in several calls.
    for max_hits in 1, 3, 10_000:
        found = scene.cast_rays(starts, ways, max_hits=max_hits, **asked)
        hits = [hit for each in singles for hit in each[:max_hits]]
        assert found.hit_ids()[found.is_hit].tolist() == [hit.object_id for hit in hits]
        assert found.distances[found.is_hit].tolist() == [hit.distance for hit in hits]
        assert np.array_equal(found.positions[found.is_hit], [hit.position for hit in hits])
    assert found.hit_counts.tolist() == list(map(len, singles))
    assert scene.cast_rays(starts, ways, any_hit=True, **asked).is_hit.tolist() == list(
        map(bool, singles)
    )
    with pytest.raises(RpcError, match=r"skips\[1\] is 50"):
        scene.cast_rays(DOWN, DOWN, skip_sets=sets, skips=(0, 50))
    with pytest.raises(ValueError, match="skips has the shape"):
        scene.cast_rays(starts, ways, skip_sets=sets, skips=pairs[1:])


def test_points_and_lines_are_drawn_where_nothing_hides_them(room, camera):
    room.update(
        put_meshes=[
            Mesh("dots", [[2, 2, -2], [0, 0, -1.5]], topology="points"),
            Mesh("wire", [[-3, 0, -2], [3, 0, -2]], topology="lines"),
        ],
        put_objects=[Object("dots", "dots"), Object("wire", "wire")],
    )
    assert sorted(room.render(camera).object_ids) == ["ball", "wall"]
    ids = room.render(camera, point_size=4, line_width=2).hit_ids()
    assert np.argwhere(ids == "dots").tolist() == [
        [y, x] for y in range(148, 152) for x in range(348, 352)
    ]
    assert ids[198:202, 240].tolist() == ["wall", "wire", "wire", "wall"]
    assert ids[200, 300] == "ball"


def test_a_watch_has_no_timeout_and_ends_with_its_client(address, room):
    client = Client(address, timeout=0.5)
    changes = client.scene(room.name).watch()
    next(changes)
    time.sleep(0.7)
    room.update(delete_objects="ball", up=(0, 0, 1))
    heard = next(changes)
    assert (heard.deleted_objects, heard.changed_options, heard.reset) == (["ball"], True, False)
    threading.Timer(0.1, client.close).start()
    assert list(changes) == []
    with pytest.raises(RpcError, match="resume_token"):
        next(room.watch(resume_token="?"))


def test_the_command_watches_and_relabels(address, room):
    command = [PROGRAMS / "hitscan", "--server", address, "--scene", room.name]
    first = room.update(keep_revisions=1)
    subprocess.check_call([*command, "edit", "--object=ball", "--set=a=b=c", "--add-group=toys"])
    assert room.list_objects(group="toys")[0].metadata == {"a": "b=c"}
    for flags, read, expected in [
        ([], str, f"{first + 1}  changed object ball\n"),
        (["--json"], lambda line: json.loads(line)["changedObjects"], ["ball"]),
    ]:
        watch = [*command, "watch", f"--after={first}", *flags]
        with subprocess.Popen(watch, stdout=subprocess.PIPE, text=True) as process:
            line = process.stdout.readline()
            process.kill()
        assert read(line) == expected
    room.update(clear=True)
    overlaps = [*command, "overlaps", "--sphere=0.1", f"--at-revision={first + 1}"]
    assert subprocess.check_output(overlaps) == b"ball\n"


def test_load_runs_the_program_with_the_clients_access(pems, tmp_path, monkeypatch):
    model = tmp_path / "-part.obj"
    model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ncurv 0 1 1 2\n")
    key, pem = "a-key-for-this-test", pems / "localhost.pem"
    with real_server(
        "--api-key", key, "--tls-cert", pem, "--tls-key", pems / "localhost.key"
    ) as server:
        scene = Client(server.address, api_key=key, tls=Tls(ca=pem, server_name="localhost")).scene(
            "-s"
        )
        monkeypatch.setenv("PATH", str(tmp_path))
        with pytest.raises(hitscan.LoadError, match="not on the PATH"):
            scene.load(model)
        monkeypatch.setenv("PATH", os.fspath(PROGRAMS))
        monkeypatch.chdir(tmp_path)
        with pytest.warns(UserWarning, match="curve"):
            revision = scene.load(
                "-part.obj", groups="a,b", transform=np.diag([2, 3, 1, 1]), up=(0, 0, 1)
            )
        info = scene.info()
        assert (info.revision, info.bounds.max.tolist()) == (revision, pytest.approx([2, 3, 0]))
        assert (info.up.tolist(), list(scene.list_groups())) == ([0, 0, 1], ["-part.obj", "a,b"])
        with pytest.raises(hitscan.LoadError, match=r"gone\.stl"):
            scene.load("gone.stl")
