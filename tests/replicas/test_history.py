"""Writers and readers on three replicas, while those are killed and the database restarts.

HITSCAN_HISTORY_SECONDS sets the length of the run, and pytest's -s shows its counts.
"""

import hashlib
import itertools
import os
import random
import signal
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

import hitscan
from cluster import Database, Replica, eventually

SECONDS = float(os.environ.get("HITSCAN_HISTORY_SECONDS", "10"))
WRITERS = "abc"
PARTS = 3
# An edit that fails in any other way may have been committed.
CERTAIN_REFUSALS = (
    "backends failing",
    "could not be stored",
    "cannot be read",
    "expected_revision is",
)


def edit_of(writer, step):
    """A writer's every edit replaces its mesh and its objects, and moves its counter on by 1."""
    height = 1 + step / 7
    triangle = hitscan.Mesh(writer, [[0, 0, height], [2, 0, height], [0, 2, 1]])
    parts = []
    for part in range(PARTS):
        place = np.eye(4)
        place[:2, 3] = WRITERS.index(writer), part
        parts.append(hitscan.Object(f"{writer}{part} {step}", writer, place, groups=writer))
    move = np.eye(4)
    move[0, 3] = 1
    return {
        "delete_groups": writer,
        "put_meshes": [triangle],
        "put_objects": parts,
        "change_objects": [hitscan.ObjectChange(hitscan.ObjectSet(writer), move_by=move)],
    }


def steps_in(contents, first):
    """The step that each writer has reached. Fails if any of its edits is there only in part."""
    counters = [counter.transform for counter in contents.objects if counter.hidden]
    assert sum(place[0, 3] for place in counters if place is not None) == contents.revision - first
    steps = {}
    for mesh in contents.meshes:
        parts = [part for part in contents.objects if part.shape == mesh.id]
        (step,) = {int(part.id.split()[1]) for part in parts}
        assert len(parts) == PARTS
        assert np.asarray(mesh.positions)[0, 2] == 1 + step / 7
        steps[mesh.id] = step
    return steps


class History:
    def __init__(self, replicas):
        self.addresses = [replica.address for replica in replicas]
        self.done = threading.Event()
        self.acknowledged = []  # (revision, writer, step)
        self.in_doubt = []  # (writer, step)
        self.states = []  # (revision, address, steps)
        self.casts = []  # (revision, address, digest)
        self.refusals = []
        ball = hitscan.Sphere((0, 0, 0), 1)
        counters = [hitscan.Object(writer, ball, hidden=True) for writer in WRITERS]
        self.first = self.scene_at(self.addresses[0]).update(put_objects=counters)

    def scene_at(self, address):
        return hitscan.Client(address, timeout=60).scene("history")

    def latest(self):
        return max((revision for revision, *_ in self.acknowledged[-10:]), default=self.first)

    def refuse(self, error, *expected):
        assert error.code in ("UNAVAILABLE", *expected), error
        self.refusals.append(error.code)
        time.sleep(0.02)

    def write(self, writer):
        """The last writer edits only what it has just read."""
        scene = self.scene_at(",".join(self.addresses))
        for step in itertools.count(1):
            if self.done.is_set():
                return
            try:
                expected = scene.info().revision if writer == WRITERS[-1] else None
            except hitscan.RpcError as error:
                self.refuse(error)
                continue
            try:
                revision = scene.update(**edit_of(writer, step), expected_revision=expected)
            except hitscan.RpcError as error:
                self.refuse(error, "ABORTED")
                if not any(words in error.message for words in CERTAIN_REFUSALS):
                    self.in_doubt.append((writer, step))
                continue
            assert expected in (None, revision - 1)
            self.acknowledged.append((revision, writer, step))
            try:
                assert scene.info().revision >= revision
            except hitscan.RpcError as error:
                self.refuse(error)
            time.sleep(0.03)

    def read(self, address):
        scene = self.scene_at(address)
        origins = np.random.default_rng(1).uniform((0, 0, -1), (4, 4, -1), (200, 3))
        while not self.done.is_set():
            least = self.latest()
            try:
                contents = scene.export(min_revision=least)
                hits = scene.cast_rays(
                    origins, (0.01, 0.02, 1), want_normals=True, min_revision=least
                )
            except hitscan.RpcError as error:
                self.refuse(error)
                continue
            assert min(contents.revision, hits.revision) >= least
            self.states.append((contents.revision, address, steps_in(contents, self.first)))
            columns = hits.distances, hits.objects, hits.faces, hits.normals
            bits = b"".join(column.tobytes() for column in columns) + repr(hits.object_ids).encode()
            self.casts.append((hits.revision, address, hashlib.sha256(bits).digest()))
            time.sleep(0.005)

    def read_last(self, address):
        try:
            contents = self.scene_at(address).export(min_revision=self.latest())
        except hitscan.RpcError as error:
            self.refuse(error)
            return False
        self.states.append((contents.revision, address, steps_in(contents, self.first)))
        return True

    def check(self):
        """Returns at how many revisions the answers of several replicas were compared."""
        revisions = [revision for revision, *_ in self.acknowledged]
        assert len(set(revisions)) == len(revisions)
        # No edit is applied twice, or after it was refused.
        assert max(revisions) - self.first <= len(revisions) + len(self.in_doubt)

        in_doubt = set(self.in_doubt)
        edits = sorted(self.acknowledged, reverse=True)
        reached = {}
        for revision, _, steps in sorted(self.states, key=lambda state: state[0]):
            while edits and edits[-1][0] <= revision:
                _, writer, reached[writer] = edits.pop()
            for writer in WRITERS:
                step = steps.get(writer, 0)
                assert step == reached.get(writer, 0) or (
                    step > reached.get(writer, 0) and (writer, step) in in_doubt
                ), (revision, writer)
                reached[writer] = step
        assert not edits

        answers, answerers = defaultdict(set), defaultdict(set)
        for revision, address, digest in self.casts:
            answers[revision].add(digest)
            answerers[revision].add(address)
        assert all(len(digests) == 1 for digests in answers.values())
        return sum(len(addresses) > 1 for addresses in answerers.values())


def cause_trouble(database, replicas, history):
    """Each kind at least once, with some edits acknowledged between any two."""
    chance = random.Random(1)
    troubles = Counter()
    end = time.monotonic() + SECONDS
    for trouble in itertools.cycle(("kill", "crash", "kill", "kill", "restart")):
        count = len(history.acknowledged)
        eventually(
            lambda count=count: len(history.acknowledged) > count + 20 or history.done.is_set()
        )
        if history.done.is_set() or (time.monotonic() > end and len(troubles) == 3):
            return troubles
        time.sleep(chance.uniform(0, 1))
        troubles[trouble] += 1
        if trouble == "kill":
            replica = chance.choice(replicas)
            replica.kill()
            replica.start()
        else:
            database.stop(signal.SIGQUIT if trouble == "crash" else signal.SIGINT)
            time.sleep(chance.uniform(0, 0.5))
            database.start()
    return troubles


def test_no_edit_is_lost_or_torn_no_read_is_stale_and_replicas_give_the_same_bits():
    with Database() as database, ExitStack() as stack, ThreadPoolExecutor(6) as threads:
        replicas = [stack.enter_context(Replica(database, host=f"127.0.0.{n}")) for n in (2, 3, 4)]
        history = History(replicas)
        work = [threads.submit(history.write, writer) for writer in WRITERS]
        work += [threads.submit(history.read, address) for address in history.addresses]
        for job in work:
            job.add_done_callback(lambda _: history.done.set())
        try:
            troubles = cause_trouble(database, replicas, history)
        finally:
            history.done.set()
        for job in work:
            job.result()
        for address in history.addresses:
            eventually(lambda address=address: history.read_last(address))

    compared = history.check()
    assert compared > 0
    print(
        f"\n{dict(troubles)}; {len(history.acknowledged)} edits acknowledged, "
        f"{len(history.in_doubt)} in doubt; {len(history.states) + len(history.casts)} reads; "
        f"{compared} revisions compared; refusals {dict(Counter(history.refusals))}"
    )
