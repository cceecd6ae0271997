"""Who may reach the server over HTTP, its probes and metrics, and its life."""

import contextlib
import re
import select
import socket
import ssl
import subprocess

import pytest

import hitscan
from cluster import eventually
from http_calls import QUERIES, SCENES, Caller
from servers import PROGRAMS, real_server

HTTP = "--http-listen", "127.0.0.1:0"
LIST = SCENES + "ListScenes"


def complaint_about(*flags):
    program = [PROGRAMS / "hitscan-server", "--in-memory", "--listen=127.0.0.1:0"]
    outcome = subprocess.run(
        [*program, *flags], capture_output=True, text=True, timeout=60, check=False
    )
    assert outcome.returncode in (1, 2)
    return outcome.stderr


def test_keys_hold_for_calls_and_metrics_but_not_for_probes_or_the_viewer():
    with (
        real_server(*HTTP, "--api-key=write", "--read-only-key=read") as server,
        Caller(server) as caller,
    ):
        for path in "/healthz", "/readyz", "/":
            assert caller.get(path).status == 200
        assert caller.get("/metrics").status == 401
        assert caller.get("/metrics", authorization="Bearer read").status == 200
        refusal = caller.call(LIST, b"not even JSON" * 1_000_000)
        assert (refusal.status, refusal.json["code"]) == (401, "unauthenticated")
        assert caller.call(LIST, {}, authorization="Bearer read", host="any.example").status == 200
        assert caller.call(SCENES + "UpdateScene", {}, authorization="Bearer read").status == 403
        assert caller.call(SCENES + "UpdateScene", {}, authorization="Bearer write").status == 200


def test_http_beyond_loopback_needs_a_key_as_grpc_does():
    assert "0.0.0.0:0 can be reached from other machines" in complaint_about(
        "--http-listen=0.0.0.0:0"
    )


def test_without_a_key_a_foreign_host_name_is_refused():
    with real_server(*HTTP, "--allow-host=Hitscan.lan") as server, Caller(server) as caller:
        for host in "localhost:1", "127.0.0.1", "[::1]:80", "hitscan.LAN:8080":
            assert caller.call(LIST, {}, host=host).status == 200
        for host in "other.example", "localhost.other.example", "127.0.0.1.other.example:80":
            assert "--allow-host" in caller.call(LIST, {}, host=host).json["message"]
            assert caller.get("/", host=host).status == 403


def test_only_the_servers_own_pages_and_those_of_named_origins_may_call():
    named = "--allow-origin=HTTPS://Tools.example:443/,http://localhost:5173"
    with real_server(*HTTP, named) as server, Caller(server) as caller:
        for origin in "https://tools.example", "http://localhost:5173":
            for answer in (
                caller.get(LIST, "OPTIONS", origin=origin),
                caller.call(LIST, {}, origin=origin),
            ):
                assert answer.status < 300
                assert answer.headers["access-control-allow-origin"] == origin
        for origin in "http://tools.example", "http://localhost:5174", "null":
            answer = caller.call(SCENES + "UpdateScene", {}, origin=origin)
            assert (answer.status, answer.headers["access-control-allow-origin"]) == (403, None)
        own = "http://{}:{}".format(*caller.place)
        assert caller.call(LIST, {}, origin=own).json["scenes"] == []
    assert "not one origin" in complaint_about("--allow-origin=*")


def test_http_uses_tls_and_asks_for_a_certificate_when_grpc_does(pems):
    flags = "--tls-cert", pems / "localhost.pem", "--tls-key", pems / "localhost.key"
    with real_server(*HTTP, *flags, "--tls-client-ca", pems / "caller.pem") as server:
        tls = ssl.create_default_context(cafile=pems / "localhost.pem")
        for context in None, tls:
            with Caller(server, context) as caller, pytest.raises((ConnectionError, ssl.SSLError)):
                caller.call(LIST, {})
        tls.load_cert_chain(pems / "caller.pem", pems / "caller.key")
        with Caller(server, tls) as caller:
            assert caller.call(QUERIES + "IntersectSegments", b"{}" + b" " * 100_000).status == 200


def test_metrics_count_calls_of_either_kind_and_what_is_held():
    with real_server(*HTTP) as server, Caller(server) as caller:
        square = hitscan.Mesh("m", [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]])
        scene = hitscan.Client(server.address).scene()
        scene.update(put_meshes=[square])
        scene.info()
        caller.call(SCENES + "GetScene", {"scene": "none"})
        lines = caller.get("/metrics").body.decode().splitlines()
    values = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert values['hitscan_calls_total{method="GetScene"}'] == "2"
    assert values['hitscan_errors_total{method="GetScene",status="NOT_FOUND"}'] == "1"
    assert values['hitscan_call_duration_seconds_bucket{method="GetScene",le="+Inf"}'] == "2"
    assert (values["hitscan_scenes"], values["hitscan_triangles"]) == ("1", "2")
    assert 0 < float(values["hitscan_memory_bytes"]) < float(values["hitscan_memory_limit_bytes"])


def test_idle_connections_neither_starve_a_call_nor_hold_up_a_stop():
    with real_server(*HTTP) as server, Caller(server) as caller, contextlib.ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(caller.place, 60)) for _ in range(520)]
        assert caller.call(LIST, {}).status == 200
        closed, _, _ = select.select(idle, [], [], 30)
        assert closed[0].recv(1) == b""
        server.process.terminate()
        assert server.process.wait(60) == 0


def test_a_stopping_server_is_not_ready_and_finishes_the_call_that_it_has():
    with (
        real_server(*HTTP) as server,
        Caller(server) as caller,
        socket.create_connection(caller.place, 60) as slow,
    ):
        head = f"POST {LIST} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 2"
        slow.sendall(head.encode() + b"\r\nExpect: 100-continue\r\n\r\n")
        assert slow.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        server.wait_for_log("stopping once")
        statuses = [caller.get(path).status for path in ("/readyz", "/healthz")]
        assert [*statuses, caller.call(LIST, {}).status] == [503, 200, 503]
        slow.sendall(b"{}")
        assert slow.recv(100).startswith(b"HTTP/1.1 200")
        assert server.process.wait(60) == 0


def test_a_stalled_or_endless_request_is_ended():
    with real_server(*HTTP, "--max-stall-time=1") as server, Caller(server) as caller:
        with socket.create_connection(caller.place, 60) as stalled:
            head = f"POST {LIST} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 9"
            stalled.sendall(head.encode() + b"\r\n\r\n{")
            assert stalled.recv(1) == b""
        server.wait_for_log("ListScenes DEADLINE_EXCEEDED")
        assert caller.get("/", padding="x" * 40_000).status == 400


def test_a_taken_port_is_fatal_if_it_was_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot serve HTTP" in complaint_about(
            f"--http-listen=127.0.0.1:{taken.getsockname()[1]}"
        )


def test_two_servers_can_run_without_naming_a_port_for_http():
    with real_server(http=None), real_server(http=None) as second:
        second.wait_for_log("Going on with gRPC alone")
        assert hitscan.Client(second.address).is_serving()


def test_a_page_may_send_the_headers_that_tracing_adds():
    origin, names = "https://tools.example", "baggage,content-type,sentry-trace,traceparent"
    with real_server(*HTTP, "--allow-origin", origin) as server, Caller(server) as caller:
        answer = caller.get(LIST, "OPTIONS", origin=origin, access_control_request_headers=names)
    assert answer.headers["access-control-allow-headers"] == names


def test_metrics_show_a_call_that_waits_for_memory():
    with real_server(*HTTP, "--max-memory=200M") as server, Caller(server) as caller:

        def metric(name):
            return float(
                re.search(rf"^{name} (\S+)", caller.get("/metrics").body.decode(), re.M)[1]
            )

        assert metric("hitscan_queued_calls") == 0
        # There is room for only a few of these bodies, which never come.
        with contextlib.ExitStack() as stack:
            for _ in range(50):
                stack.enter_context(socket.create_connection(caller.place)).sendall(
                    f"POST {SCENES}UpdateScene HTTP/1.1\r\nContent-Type: application/json\r\n"
                    "Content-Length: 16000000\r\n\r\n".encode()
                )
            eventually(lambda: metric("hitscan_queued_calls") > 0)
            assert metric("hitscan_queue_wait_seconds_total") > 0
        eventually(lambda: metric("hitscan_queued_calls") == 0)
        assert metric("hitscan_queue_waits_total") > 0
