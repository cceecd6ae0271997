"""Slow callers at the limit of memory."""

import gzip
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from hitscan._wire.picking_pb2 import CastRaysRequest, CastRaysResponse
from http_calls import QUERIES, Caller
from servers import real_server

RAYS = 320_000
BATCH = CastRaysRequest(
    scene="demo", rays=np.tile([0.0, 9, 0, 0, 1, 0], RAYS).tobytes(), want_positions=True
).SerializeToString()


@pytest.fixture
def server():
    with real_server("--demo", "--max-memory=256M", http="127.0.0.1:0") as server:
        yield server
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) <= 256 * 1024


def slowly(body, pause):
    for start in range(0, len(body), 1 << 20):
        time.sleep(pause)
        yield body[start : start + (1 << 20)]


def at_once(server, count, work):
    def as_caller(_):
        with Caller(server) as caller:
            return work(caller)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(as_caller, range(count)))


@pytest.mark.parametrize("manner", ["with a length", "in chunks", "late, in gzip"])
def test_batches_that_arrive_slowly_are_all_served(server, manner):
    packed = gzip.compress(BATCH)
    body, pause, headers = {
        "with a length": (BATCH, 0.06, {"content_length": len(BATCH)}),
        "in chunks": (BATCH, 0.06, {}),
        "late, in gzip": (packed, 1, {"content_length": len(packed), "content_encoding": "gzip"}),
    }[manner]

    def cast(caller):
        answer = caller.call(
            QUERIES + "CastRays", slowly(body, pause), "application/proto", **headers
        )
        return len(CastRaysResponse.FromString(answer.body).hits.faces) // 4

    assert at_once(server, 20, cast) == [RAYS] * 20


def test_a_large_body_for_a_quick_query_waits_its_turn_too(server):
    packed = gzip.compress(BATCH)

    def cast(caller):
        return caller.call(
            QUERIES + "CastRay", packed, "application/proto", content_encoding="gzip"
        ).status

    assert at_once(server, 24, cast) == [400] * 24


def test_a_caller_that_reads_steadily_has_not_stalled(server):
    def cast(caller):
        caller.connection.request(
            "POST", QUERIES + "CastRays", BATCH, {"content-type": "application/proto"}
        )
        response, left = caller.connection.getresponse(), None
        while left != 0:
            assert response.read(1 << 20)
            left = response.length
            time.sleep(0.3)

    at_once(server, 8, cast)
