"""Several servers: taking turns, sending again, and reading one's own edits."""

import dataclasses
import socket
import time
from collections import Counter

import grpc
import numpy as np
import pytest

from hitscan import Client, Mesh, RpcError, Tls
from hitscan._addresses import target_for
from hitscan._wire import scene_pb2
from servers import mock_server, real_server, relay_to

DOWN = (0, 0, -1)


@pytest.fixture
def hosts(monkeypatch):
    """Takes the place of DNS for the names of a list."""
    table = {"localhost": ["127.0.0.1"], "127.0.0.1": ["127.0.0.1"], "::1": ["::1"]}

    def look_up(host, *_, **__):
        if host not in table:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(0, 0, 0, "", (ip, 0)) for ip in table[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return table


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline


def test_a_list_becomes_one_target(hosts):
    hosts.update(a=["127.0.0.2", "127.0.0.3"], b=["::1", "127.0.0.1"])
    assert target_for("a:1") == ("a:1", None)
    assert target_for("a:1, localhost:2,a:1") == ("ipv4:127.0.0.2:1,127.0.0.3:1,127.0.0.1:2", "a")
    assert target_for("[::1]:1,b:2") == ("ipv6:[::1]:1,[::1]:2,[::ffff:127.0.0.1]:2", "[::1]")
    for bad in "a:1,", "a:1,b", "a:1,b:http", "a:1,b:70000", "a:1,http://b:2", "http://a:1", "":
        with pytest.raises(ValueError, match="must be HOST:PORT"):
            target_for(bad)
    assert target_for("localhost:1,c:2") == ("ipv4:127.0.0.1:1", "localhost")
    with pytest.raises(RpcError, match="UNAVAILABLE: no name in c:2,d:3 has"):
        target_for("c:2,d:3")


def test_a_list_of_both_families_reaches_a_server_of_the_older(address):
    port = address.rpartition(":")[2]
    assert Client(f"[::ffff:127.0.0.1]:{port},{address}").is_serving()


def test_queries_take_turns_and_outlive_a_server():
    with real_server() as one, real_server() as other:
        Client(one.address).scene("one").update()
        Client(other.address).scene("other").update()
        client = Client(f"{one.address},{other.address}")

        def answerers(count):
            return Counter(client.list_scenes()[0].name for _ in range(count))

        wait_until(lambda: len(answerers(2)) == 2)
        assert answerers(10) == {"one": 5, "other": 5}
        one.process.kill()
        one.process.wait()
        assert answerers(10) == {"other": 10}


@pytest.mark.usefixtures("hosts")
def test_the_first_host_is_the_name_in_tls(pems):
    flags = "--tls-cert", pems / "localhost.pem", "--tls-key", pems / "localhost.key"
    with real_server(*flags) as server:
        named, tls = server.address.replace("127.0.0.1", "localhost"), Tls(ca=flags[1])
        assert Client(f"{named},{server.address}", tls=tls).is_serving()
        with pytest.raises(RpcError, match="UNAVAILABLE"):
            Client(f"{server.address},{named}", tls=tls).scene().update()


def test_every_query_is_sent_again_and_no_edit(address, room, camera):
    calls = Counter()

    def fail_at_first(name, _, context):
        calls[name] += 1
        if calls[name] == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "going away")

    with relay_to(address, fail_at_first) as relay, Client(relay) as client:
        scene = client.scene(room.name)
        client.is_serving()
        client.list_scenes()
        scene.info()
        scene.list_objects()
        scene.list_groups()
        scene.export()
        scene.pick_ray(camera, 0, 0)
        scene.pick_area(camera, [[0, 0], [1, 1]])
        scene.cast_ray(DOWN, DOWN)
        scene.find_closest_points(DOWN)
        scene.render(dataclasses.replace(camera, width=3, height=2))
        client.split_segments([[0, 0, 1, 1]])
        # These two are far larger than what gRPC keeps for another attempt by default.
        assert scene.cast_rays(np.zeros((60_000, 3)), DOWN).is_hit.all()
        diagonals = np.tile([[0, 0, 2, 2]], (30_000, 1))
        assert len(client.intersect_segments(diagonals, diagonals, pairwise=True)) == 30_000
        assert list(calls.values()) == [2] * 14

        calls.clear()
        large = Mesh("large", np.zeros((90_000, 3)))
        for edit in scene.update, lambda: scene.update(put_meshes=[large]), scene.delete:
            with pytest.raises(RpcError, match="UNAVAILABLE: going away"):
                edit()
        assert calls == {"UpdateScene": 1, "UploadScene": 1, "DeleteScene": 1}


def test_a_replica_that_lags_answers_no_query_after_an_edit(address, scene, camera):
    def acknowledge_edits_alone(method, requests, context):
        if method.endswith(("UpdateScene", "UploadScene", "DeleteScene")):
            return [scene_pb2.UpdateSceneResponse(revision=revision + 1).SerializeToString()]
        try:
            return list(real.stream_stream(method)(iter(requests)))
        except grpc.RpcError as error:
            return context.abort(error.code(), error.details())

    revision = scene.update()
    with (
        grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as real,
        mock_server(acknowledge_edits_alone) as lagging,
        Client(lagging) as client,
    ):
        same = client.scene(scene.name)
        large = Mesh("large", np.zeros((90_000, 3)))
        for edit, query in [
            (same.update, same.info),
            (same.delete, same.list_objects),
            (lambda: same.update(put_meshes=[large]), same.list_groups),
            (client.scene(scene.name).update, same.export),
            (same.update, lambda: same.pick_ray(camera, 0, 0, min_revision=1)),
            (same.update, lambda: same.pick_area(camera, [[0, 0], [1, 1]])),
            (same.update, lambda: same.cast_ray(DOWN, DOWN)),
            (same.update, lambda: same.cast_rays(DOWN, DOWN)),
            (same.update, lambda: same.find_closest_points(DOWN)),
            (same.update, lambda: same.render(camera)),
        ]:
            edit()
            with pytest.raises(RpcError, match=f"FAILED_PRECONDITION: .* is {revision + 1},"):
                query()
            # As if a backup had been restored, the edit is then forgotten.
            assert same.info().revision == revision


def test_the_latest_edit_of_each_scene_is_remembered():
    revisions, asked = iter([7, 9, 8]), []

    def answer(method, requests, context):
        if method.endswith("UpdateScene"):
            return [scene_pb2.UpdateSceneResponse(revision=next(revisions)).SerializeToString()]
        asked.append(scene_pb2.GetSceneRequest.FromString(requests[0]).min_revision)
        if asked[-1] == 99:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "not there yet")
        return [b""]

    with mock_server(answer) as mock, Client(mock) as client:
        scene = client.scene()
        scene.info()
        # Threads can get their answers in this order.
        assert [client.scene("").update() for _ in range(3)] == [7, 9, 8]
        scene.info()
        client.scene("other").info()
        scene.info(min_revision=10)
        with pytest.raises(RpcError, match="FAILED_PRECONDITION"):
            scene.info(min_revision=99)
        scene.info(min_revision=2)
    assert asked == [0, 9, 0, 10, 99, 9]
