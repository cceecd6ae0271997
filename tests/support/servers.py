"""Servers for the tests: the real one, and mocks for what it cannot be made to do."""

import os
import re
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("HITSCAN_BIN", ROOT / "build/bin"))


class Server:
    def __init__(self, process, log_file):
        self.process = process
        self.log = Path(log_file).read_text
        self.address = self.wait_for_log(r"listening on (\S+:\d+)\D")[1]

    def wait_for_log(self, pattern):
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, text := self.log())):
            assert self.process.poll() is None, text
            assert time.monotonic() < deadline, text
            time.sleep(0.01)
        return found


@contextmanager
def real_server(*flags, store=("--in-memory",), listen="127.0.0.1:0", http="off"):
    """Gives a `Server`. With `http=None`, that is left to the server's default."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("HITSCAN_")}
    if http:
        environment["HITSCAN_HTTP_LISTEN"] = http
    command = [PROGRAMS / "hitscan-server", *store, "--listen", listen, *flags]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, env=environment, stderr=log)
        try:
            yield Server(process, log.name)
        finally:
            process.kill()
            process.wait()


@contextmanager
def mock_server(answer):
    """Gives its address. `answer(method, requests, context)` returns a list of wire messages."""

    class EveryCall(grpc.GenericRpcHandler):
        def service(self, details):
            return grpc.stream_stream_rpc_method_handler(
                lambda requests, context: iter(answer(details.method, list(requests), context))
            )

    with ThreadPoolExecutor(4) as threads:
        server = grpc.server(threads, [EveryCall()], options=_ANY_SIZE)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(None).wait()


@contextmanager
def relay_to(address, before):
    """A mock that calls `before(call_name, requests, context)`, then asks the real server."""
    turn = threading.Lock()
    with grpc.insecure_channel(address, [*_ANY_SIZE, ("grpc.enable_http_proxy", 0)]) as channel:

        def answer(method, requests, context):
            try:
                with turn:
                    before(method.rpartition("/")[2], requests, context)
                    return list(channel.stream_stream(method)(iter(requests)))
            except grpc.RpcError as error:
                return context.abort(error.code(), error.details())

        with mock_server(answer) as relay:
            yield relay


_ANY_SIZE = [("grpc.max_receive_message_length", -1)]
