"""What one replica asks of its database, and what it keeps in memory."""

import json
import re
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hitscan
from cluster import PASSWORD, Database, Replica, eventually
from servers import PROGRAMS, real_server

BALL = hitscan.Object("ball", hitscan.Sphere((0, 0, 0), 1))


def command(address, *arguments):
    return subprocess.check_output([PROGRAMS / "hitscan", "--server", address, *arguments])


def test_a_pick_on_a_loaded_scene_asks_nothing_of_the_database():
    with Database("-c", "log_statement=all") as database, Replica(database) as replica:
        scene = hitscan.Client(replica.address).scene()
        scene.update(put_objects=[BALL])
        view = hitscan.look_at((0, 0, 5), (0, 0, 0))
        camera = hitscan.Camera(view, hitscan.perspective(1, 1, 0.1), 9, 9, clip_space="opengl")

        def statements():
            """All but the pulse, which comes every few seconds whatever is asked."""
            return [
                line
                for line in database.log().splitlines()
                if "LOG:" in line and " AS held " not in line
            ]

        eventually(lambda: "LISTEN" in database.log())
        before = statements()
        assert any("INSERT INTO hitscan_records" in line for line in before)
        for _ in range(1000):
            assert scene.pick_ray(camera, 4.5, 4.5).hits[0].object_id == "ball"
        assert statements() == before


def test_scenes_together_may_be_larger_than_a_replicas_memory():
    soup = np.random.default_rng(1).random((40_000, 1, 3)) + np.eye(3) / 100
    mesh = hitscan.Mesh("soup", soup.reshape(-1, 3))
    with Database() as database, Replica(database, "--max-memory=120M") as replica:
        client = hitscan.Client(replica.address)
        scenes = [client.scene(str(number)) for number in range(24)]
        hits = []
        for scene in scenes:
            scene.update(put_meshes=[mesh], put_objects=[hitscan.Object(scene.name, "soup")])
            hits.append(scene.cast_ray((-1, -1, -1), (1, 1, 1)).hits[0])
        assert len(client.list_scenes()) == len(scenes)
        for scene, hit in zip(scenes, hits, strict=True):
            again = scene.cast_ray((-1, -1, -1), (1, 1, 1)).hits[0]
            assert (again.object_id, again.distance) == (scene.name, hit.distance)


def test_many_small_scenes_keep_to_the_limit_too():
    mesh = hitscan.Mesh("soup", np.random.default_rng(1).random((9000, 3)))
    with (
        Database() as database,
        Replica(database) as writer,
        Replica(database, "--max-memory=64M") as reader,
    ):
        to_writer, to_reader = hitscan.Client(writer.address), hitscan.Client(reader.address)
        for name in map(str, range(150)):
            to_writer.scene(name).update(put_meshes=[mesh])
            assert to_reader.scene(name).info().triangle_count == 3000
        status = Path(f"/proc/{reader.server.process.pid}/status").read_text()
    assert int(re.search(r"VmRSS:\s+(\d+)", status)[1]) < 72 * 1024


def test_a_query_goes_on_to_another_replica_when_its_own_freezes():
    with Database() as database, Replica(database) as one, Replica(database) as other:
        scene = hitscan.Client(f"{one.address},{other.address}", timeout=100).scene()
        revision = scene.update()
        for _ in range(100):
            scene.info()
        one.server.process.send_signal(signal.SIGSTOP)
        assert [scene.info().revision for _ in range(4)] == [revision] * 4


def test_silent_hosts_ahead_of_a_healthy_one_are_passed_over():
    with Database() as database, socket.create_server(("127.0.0.1", 0)) as silent:
        # Together they take longer than a heartbeat may.
        place, folder = silent.getsockname()[1], database.url.partition("host=")[2]
        database.url = database.url.replace(
            folder, f"127.0.0.1,127.0.0.1,{folder}&port={place},{place},5432&connect_timeout=6"
        )
        with Replica(database) as replica:
            scene = hitscan.Client(replica.address).scene()
            for _ in range(2):
                scene.update(put_objects=[BALL])
            assert scene.info().object_count == 1
            assert "does not answer" not in replica.server.log()


def test_a_database_that_refuses_to_check_its_clients_is_used_all_the_same():
    with Database() as database:
        # As on Windows.
        database.run(
            "psql",
            "-c",
            """
            CREATE FUNCTION set_config(text, text, boolean) RETURNS text LANGUAGE plpgsql AS $$
              BEGIN RAISE invalid_parameter_value; END $$;
            ALTER ROLE hitscan SET search_path = public, pg_catalog;
            ALTER ROLE hitscan SET synchronous_commit = on""",
        )
        with Replica(database) as replica:
            assert hitscan.Client(replica.address).scene().update(put_objects=[BALL]) > 0


def test_scenes_move_from_sqlite_by_export_and_load(tmp_path):
    with real_server("--demo", store=("--data", tmp_path / "data")) as old:
        command(old.address, "--scene=demo", "export", tmp_path / "demo.hitscan")
        expected = json.loads(command(old.address, "--scene=demo", "--json", "pick", "400", "200"))
    with Database() as database, Replica(database) as one, Replica(database) as other:
        command(f"{one.address},{other.address}", "--scene=demo", "load", tmp_path / "demo.hitscan")
        for replica in one, other:
            pick = json.loads(
                command(replica.address, "--scene=demo", "--json", "pick", "400", "200")
            )
            assert pick["hits"] == expected["hits"] != []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "cannot use the database"),
        (["--in-memory"], "excludes"),
        (["--data=x"], "excludes"),
        ([f"--api-kye={PASSWORD}", "--databse", PASSWORD], "--api-kye --databse"),
    ],
)
def test_a_server_that_cannot_start_says_why_without_the_password(tmp_path, flags, words):
    url = f"postgresql://hitscan:{PASSWORD}@/none?host={tmp_path}"
    arguments = [PROGRAMS / "hitscan-server", "--listen=127.0.0.1:0", "--database", url, *flags]
    outcome = subprocess.run(arguments, capture_output=True, text=True, timeout=60, check=False)
    assert outcome.returncode != 0
    assert words in outcome.stderr
    assert PASSWORD not in outcome.stdout + outcome.stderr
