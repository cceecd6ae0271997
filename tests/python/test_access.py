"""Addresses, keys, TLS, timeouts and errors."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitscan import Client, RpcError, Tls
from servers import mock_server, real_server


def code_of(call):
    with pytest.raises(RpcError) as caught:
        call()
    return caught.value.code


def test_the_environment_names_the_server_and_the_key(monkeypatch):
    with real_server("--api-key", "writer", "--read-only-key", "reader") as server:
        monkeypatch.setenv("HITSCAN_SERVER", server.address)
        assert Client().is_serving()
        with pytest.raises(RpcError, match=r"UNAUTHENTICATED: .*HITSCAN_API_KEY"):
            Client().list_scenes()

        monkeypatch.setenv("HITSCAN_API_KEY", "reader")
        assert len(Client().intersect_segments([[0, 0, 1, 1], [0, 1, 1, 0]])) == 1
        assert code_of(Client().scene().update) == "PERMISSION_DENIED"
        Client(api_key="writer").scene().update()
        assert [info.name for info in Client().list_scenes()] == ["default"]


def test_a_key_that_cannot_be_sent_is_refused_and_not_shown(address):
    with pytest.raises(ValueError, match="line ending") as caught:
        Client(address, api_key="secret\n")
    assert "secret" not in str(caught.value)


def test_tls_checks_both_ends(pems, monkeypatch):
    ca, cert, key = pems / "localhost.pem", pems / "caller.pem", pems / "caller.key"
    flags = ["--tls-cert", ca, "--tls-key", pems / "localhost.key", "--tls-client-ca", cert]
    with real_server(*flags) as server:
        good = {"ca": ca, "client_cert": cert, "client_key": key, "server_name": "localhost"}
        assert Client(server.address, tls=Tls(**good)).is_serving()
        for fault in [
            {"ca": None},
            {"server_name": None},
            {"client_cert": None, "client_key": None},
        ]:
            refused = Client(server.address, tls=Tls(**good | fault))
            assert code_of(refused.scene().update) == "UNAVAILABLE"

        monkeypatch.setenv("HITSCAN_TLS_CA", str(ca))
        monkeypatch.setenv("HITSCAN_CLIENT_CERT", str(cert))
        monkeypatch.setenv("HITSCAN_CLIENT_KEY", str(key))
        monkeypatch.setenv("HITSCAN_TLS_SERVER_NAME", "localhost")
        assert Client(server.address).is_serving()
        with pytest.raises(RpcError, match=f"listening at {server.address}, without TLS"):
            Client(server.address, tls=False).scene().update()


def test_tls_that_is_asked_for_never_falls_back_to_plain_text(address, monkeypatch):
    assert code_of(Client(address, tls=True).scene().update) == "UNAVAILABLE"
    monkeypatch.setenv("HITSCAN_TLS", "1")
    assert code_of(Client(address).scene().update) == "UNAVAILABLE"
    monkeypatch.setenv("HITSCAN_TLS", "maybe")
    with pytest.raises(ValueError, match="HITSCAN_TLS is 'maybe'"):
        Client(address)


def test_bad_tls_files_are_named(address, pems):
    with pytest.raises(FileNotFoundError, match=r"missing\.pem"):
        Client(address, tls=Tls(ca=pems / "missing.pem"))
    with pytest.raises(ValueError, match=r"caller\.key is not a certificate"):
        Client(address, tls=Tls(ca=pems / "caller.key"))
    with pytest.raises(ValueError, match="must be given together"):
        Client(address, tls=Tls(client_cert=pems / "caller.pem"))
    with pytest.raises(ValueError, match="not a certificate and its private key"):
        Client(address, tls=Tls(client_cert=pems / "caller.pem", client_key=pems / "localhost.key"))


def test_a_proxy_in_the_environment_is_not_used(address, monkeypatch):
    with mock_server(lambda *_: []) as no_proxy:
        monkeypatch.setenv("http_proxy", f"http://{no_proxy}")
        monkeypatch.setenv("no_proxy", "")
        assert Client(address).is_serving()


def test_a_timeout_ends_every_kind_of_call():
    released = threading.Event()
    with mock_server(lambda *_: released.wait() and [b""]) as silent:
        client = Client(silent, timeout=0.05)
        try:
            assert code_of(client.list_scenes) == "DEADLINE_EXCEEDED"
            assert code_of(client.scene().export) == "DEADLINE_EXCEEDED"
            assert code_of(lambda: client.scene().cast_rays([], [])) == "DEADLINE_EXCEEDED"
        finally:
            released.set()


def test_a_closed_client_says_so(client):
    client.close()
    with pytest.raises(ValueError, match="the client is closed"):
        client.list_scenes()


def test_threads_share_a_client(room):
    def distance_from(z):
        return room.cast_rays([[0, 0, z]] * 100, (0, 0, -1)).distances[-1]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(distance_from, range(2, 42))) == list(range(1, 41))


def test_an_error_survives_pickling_and_prints_as_text():
    error = pickle.loads(pickle.dumps(RpcError("NOT_FOUND", "é\x1b[2J")))
    assert (error.code, error.message) == ("NOT_FOUND", "é\x1b[2J")
    assert str(error) == r"NOT_FOUND: é\x1b[2J"
