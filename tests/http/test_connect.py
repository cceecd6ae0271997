"""Calls over HTTP, by the Connect protocol."""

import gzip
import json
import socket
import struct

import numpy as np
import pytest

import hitscan
from hitscan._wire import picking_pb2, scene_pb2
from http_calls import QUERIES, SCENES, Caller, envelope, messages_in
from servers import real_server

MIB = 1 << 20
RAY = {"ray": {"origin": {"z": 5}, "direction": {"z": -1}}}
BALL = {"edit": {"putObjects": [{"id": "ball", "sphere": {"radius": 1}}]}}
STREAM = "application/connect+proto"


@pytest.fixture(scope="module")
def server():
    with real_server("--http-listen", "127.0.0.1:0") as server:
        assert Caller(server).call(SCENES + "UpdateScene", BALL).status == 200
        yield server


@pytest.fixture
def caller(server):
    with Caller(server) as caller:
        yield caller


def test_json_and_binary_give_the_bits_that_grpc_does(server, caller):
    origin, direction = (0.1, 0.2, 5), (0.01, 0, -1)
    expected = hitscan.Client(server.address).scene().cast_ray(origin, direction).hits[0].distance
    ray = {
        "origin": dict(zip("xyz", origin, strict=True)),
        "direction": dict(zip("xyz", direction, strict=True)),
    }
    answer = caller.call(QUERIES + "CastRay", {"ray": ray}, type="Application/JSON; charset=utf-8")
    assert answer.json["hits"][0]["distance"] == expected

    request = picking_pb2.CastRayRequest(ray=ray).SerializeToString()
    answer = caller.call(QUERIES + "CastRay", request, type="application/proto")
    assert answer.headers["content-type"] == "application/proto"
    assert picking_pb2.CastRayResponse.FromString(answer.body).hits[0].distance == expected


def test_many_calls_share_one_connection(caller):
    caller.call(QUERIES + "CastRay", RAY)
    first = caller.connection.sock
    assert caller.call(QUERIES + "CastRay", {"scene": "none", **RAY}).status == 404
    assert caller.call(QUERIES + "CastRay", RAY).status == 200
    assert caller.connection.sock is first


@pytest.mark.parametrize(
    ("path", "body", "status", "code", "words"),
    [
        (QUERIES + "CastRay", {"ray": {}}, 400, "invalid_argument", "ray.direction is zero"),
        (QUERIES + "CastRay", {"rya": {}}, 400, "invalid_argument", "rya"),
        (QUERIES + "CastRay", b'{"ray": ', 400, "invalid_argument", "in JSON"),
        (QUERIES + "CastRay", b'{"scene": "\xff"}', 400, "invalid_argument", "UTF-8"),
        (QUERIES + "CastRay", b'{"ray":' * 9999, 400, "invalid_argument", "in JSON"),
        (QUERIES + "CastRay", b"[" * 9999, 400, "invalid_argument", "in JSON"),
        (QUERIES + "CastRays", {"rays": [None] * 6}, 400, "invalid_argument", "NaN"),
        (QUERIES + "CastRays", {"rays": [[0, 0, 0]] * 2}, 400, "invalid_argument", "one row"),
        (QUERIES + "CastRays", b"{'scene':'\"','rays':[[", 400, "invalid_argument", "one row"),
        (SCENES + "GetScene", {"scene": '\\"[[n'}, 404, "not_found", "[[n"),
        (SCENES + "GetScene", {"scene": "<é>"}, 404, "not_found", '"<é>" does not exist'),
        (SCENES + "GetScene", {"minRevision": "9" * 18}, 400, "failed_precondition", "min_rev"),
        (SCENES + "DeleteScene", {"expectedRevision": 1}, 409, "aborted", "expected_revision"),
        (QUERIES + "Render", {}, 415, "unimplemented", "application/connect+json"),
        (QUERIES + "Guess", {}, 404, "unimplemented", "there is no POST"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_error_has_connects_form_and_names_the_cause(caller, path, body, status, code, words):
    answer = caller.call(path, body)
    assert (answer.status, answer.json["code"]) == (status, code)
    assert words in answer.json["message"]


def test_a_call_needs_a_post_of_a_known_type_and_encoding(caller):
    assert caller.get(QUERIES + "CastRay").status == 405
    assert caller.call(SCENES + "DeleteScene", {}, type="text/plain").status == 415
    answer = caller.call(QUERIES + "CastRay", b"{}", content_encoding="br")
    assert (answer.status, answer.json["code"]) == (501, "unimplemented")
    assert answer.headers["accept-encoding"] == "gzip"


def test_a_request_may_be_gzipped_and_its_limit_is_on_the_inflated_size(caller):
    def ask(body):
        return caller.call(QUERIES + "CastRay", body, content_encoding="gzip")

    text = json.dumps(RAY).encode()
    assert ask(gzip.compress(text)).json["hits"][0]["distance"] == 4
    assert ask(gzip.compress(text[:9]) + gzip.compress(text[9:])).status == 200
    assert ask(gzip.compress(text.ljust(16 * MIB))).status == 200
    assert "16 MiB" in ask(gzip.compress(text.ljust(16 * MIB + 1))).json["message"]
    assert "16 MiB" in ask(gzip.compress(bytes(16 * MIB)) * 500).json["message"]
    for broken in text, gzip.compress(text)[:-1], gzip.compress(text) + b"junk":
        assert "not valid gzip" in ask(broken).json["message"]
    assert caller.call(SCENES + "ListScenes", b"", content_encoding="gzip").status == 200


def test_a_stream_may_mix_gzipped_messages_with_plain_ones(caller):
    plain = cloud_part(10)
    body = plain + b"\1" + envelope(gzip.compress(plain[5:]))[1:]
    *_, end = messages_in(caller.call(SCENES + "UploadScene", body, type=STREAM).body)
    assert "Connect-Content-Encoding" in json.loads(end)["error"]["message"]
    caller.call(SCENES + "UploadScene", body, type=STREAM, connect_content_encoding="gzip")
    assert caller.call(SCENES + "GetScene", {"scene": "upload"}).json["scene"]["pointCount"] == "20"
    caller.call(SCENES + "DeleteScene", {"scene": "upload"})


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_have_16_mib_and_no_more(caller, chunked):
    def status_for(size):
        # The last of two fields with one number counts, so the first is only padding.
        body = scene_pb2.GetSceneRequest(scene="x" * (size - 7)).SerializeToString() + b"\n\0"
        assert len(body) == size
        parts = (body[i : i + MIB] for i in range(0, size, MIB))
        return caller.call(
            SCENES + "GetScene", parts if chunked else body, type="application/proto"
        )

    assert status_for(16 * MIB).status == 200
    answer = status_for(16 * MIB + 1)
    assert (answer.status, answer.json["code"]) == (429, "resource_exhausted")
    assert "16 MiB" in answer.json["message"]


def test_millions_of_empty_messages_in_json_are_refused(caller):
    body = b'{"edit":{"putObjects":[' + b"{}," * 2_000_000 + b"{}]}}"
    assert "nested messages" in caller.call(SCENES + "UpdateScene", body).json["message"]


def test_long_json_is_read_exactly_unless_its_deadline_has_passed(caller):
    lines = np.random.default_rng(1).random((20_000, 2)) + np.arange(20_000)[:, None]
    request = {"lines": {"coords": lines.ravel().tolist()}}
    answer = caller.call(QUERIES + "SplitSegments", request)
    assert answer.json["pieces"]["coords"] == request["lines"]["coords"]
    assert (
        caller.call(SCENES + "UpdateScene", {"scene": "late"}, connect_timeout_ms="0").status == 504
    )
    assert caller.call(SCENES + "GetScene", {"scene": "late"}).status == 404


def test_a_deadline_ends_the_work(caller):
    lines = np.random.default_rng(1).random(4 * 1400).tolist()
    answer = caller.call(
        QUERIES + "SplitSegments", {"lines": {"coords": lines}}, connect_timeout_ms="1"
    )
    assert (answer.status, answer.json["code"]) == (504, "deadline_exceeded")
    assert caller.call(QUERIES + "CastRay", RAY, connect_timeout_ms="soon").status == 400


def cloud_part(point_count):
    positions = np.ones((point_count, 3)).tobytes()
    mesh = {"id": "cloud", "topology": "TOPOLOGY_POINTS", "positions": positions}
    request = scene_pb2.UploadSceneRequest(scene="upload", edit={"put_meshes": [mesh]})
    return envelope(request.SerializeToString())


def test_a_stream_takes_more_than_one_body_could_and_a_broken_one_changes_nothing(caller):
    part = cloud_part(100_000)
    *_, end = messages_in(caller.call(SCENES + "UploadScene", part + part[:-1], type=STREAM).body)
    assert "middle of an envelope" in json.loads(end)["error"]["message"]
    assert caller.call(SCENES + "GetScene", {"scene": "upload"}).status == 404

    _, end = messages_in(caller.call(SCENES + "UploadScene", part * 8, type=STREAM).body)
    assert json.loads(end) == {}
    scene = caller.call(SCENES + "GetScene", {"scene": "upload"}).json["scene"]
    assert scene["pointCount"] == "800000"


def test_an_envelope_past_the_limit_is_refused_before_it_is_read(caller):
    answer = caller.call(SCENES + "UploadScene", struct.pack(">BI", 0, 16 * MIB + 1), type=STREAM)
    assert json.loads(messages_in(answer.body)[-1])["error"]["code"] == "resource_exhausted"


def test_an_answer_is_streamed_in_json_too(caller):
    answer = caller.call(SCENES + "ExportScene", envelope(b"{}"), type="application/connect+json")
    part, end = map(json.loads, messages_in(answer.body))
    assert (part["part"]["putObjects"][0]["id"], end) == ("ball", {})


def test_a_caller_that_asks_is_told_to_go_on_and_a_cut_edit_is_not_applied(server, caller):
    edit = scene_pb2.UpdateSceneRequest(scene="cut").SerializeToString()
    head = (
        f"POST {SCENES}UpdateScene HTTP/1.1\r\nContent-Type: application/proto\r\n"
        f"Content-Length: {len(edit) + 1}\r\nExpect: 100-continue\r\n\r\n"
    )
    with socket.create_connection(caller.place) as raw:
        raw.sendall(head.encode())
        assert raw.recv(100).startswith(b"HTTP/1.1 100")
        raw.sendall(edit)
    server.wait_for_log("UpdateScene CANCELLED")
    assert caller.call(SCENES + "GetScene", {"scene": "cut"}).status == 404
