"""How long an edit takes to show on another replica.

Usage: scripts/test-python -s bench/replica_delay.py
"""

import time

import numpy as np

import hitscan
from cluster import Database, Replica

EDITS = 1000


def test_print_the_delay():
    with Database() as database, Replica(database) as one, Replica(database) as other:
        writer, reader = (hitscan.Client(replica.address).scene() for replica in (one, other))
        balls = [hitscan.Object(str(i), hitscan.Sphere((i, 0, 0), 1)) for i in range(10_000)]
        writer.update(put_objects=balls)
        reader.info()
        times = []
        for i in range(EDITS):
            start = time.perf_counter()
            revision = writer.update(
                put_objects=[hitscan.Object("0", hitscan.Sphere((0, i, 0), 1))]
            )
            acknowledged = time.perf_counter()
            while (seen := reader.info().revision) < revision:
                pass
            shown = time.perf_counter()
            assert seen == reader.info().revision == revision
            times.append((acknowledged - start, shown - acknowledged, time.perf_counter() - shown))
    for name, column in zip(
        ("An edit", "Until it shows", "One poll"), np.transpose(times), strict=True
    ):
        median, tail = 1000 * np.percentile(column, (50, 99))
        print(f"\n{name}: median {median:.2f} ms, 99th percentile {tail:.2f} ms", end="")
