"""What callers see while replicas are replaced."""

import socket
import struct
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import hitscan
from cluster import Database
from servers import PROGRAMS, real_server


@contextmanager
def mock_dns(addresses):
    """Gives its port. Every name has the IPv4 addresses that the list holds at the time."""

    def serve():
        while query := (received := server.recvfrom(512))[0]:
            question = query[12 : query.index(0, 12) + 5]
            found = list(addresses) if question.endswith(b"\0\1\0\1") else []
            head = query[:2] + struct.pack(">5H", 0x8180, 1, len(found), 0, 0)
            record = struct.pack(">3HIH", 0xC00C, 1, 1, 0, 4)
            records = b"".join(record + socket.inet_aton(address) for address in found)
            server.sendto(head + question + records, received[1])

    with socket.socket(type=socket.SOCK_DGRAM) as server, ThreadPoolExecutor() as threads:
        server.bind(("127.0.0.1", 0))
        threads.submit(serve)
        try:
            yield server.getsockname()[1]
        finally:
            server.sendto(b"", server.getsockname())


def test_no_query_fails_in_a_rolling_update():
    addresses, done = [], threading.Event()
    with Database() as database, mock_dns(addresses) as dns, ExitStack() as stack:

        def start(number, port):
            listen, store = f"127.0.1.{number}:{port}", ("--database", database.url)
            server = stack.enter_context(real_server(store=store, listen=listen))
            addresses.append(f"127.0.1.{number}")
            return server

        replicas = [start(1, 0)]
        port = replicas[0].address.partition(":")[2]
        replicas.append(start(2, port))
        target = f"dns://127.0.0.1:{dns}/hitscan.test:{port}"
        scene = hitscan.Client(target).scene()
        scene.update()

        def ask():
            while not done.wait(0.002):
                scene.info()

        caller = subprocess.Popen(
            [PROGRAMS.parent / "tests/steady_caller", target],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        stack.enter_context(caller)
        assert caller.stdout.readline() == b"calling\n"
        asking = stack.enter_context(ThreadPoolExecutor()).submit(ask)
        stack.callback(done.set)
        for number in range(3, 7):
            replicas.append(start(number, port))
            del addresses[0]
            time.sleep(0.6)
            old = replicas.pop(0).process
            old.terminate()
            assert old.wait() == 0
            scene.update()
        done.set()
        asking.result()
        caller.stdin.close()
        assert caller.wait() == 0
