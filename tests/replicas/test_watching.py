"""A watcher that applies what it hears ends with the server's scene."""

import random
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import numpy as np
import pytest

from cluster import Database, Replica, eventually
from hitscan import Client, Mesh, Object, ObjectChange, ObjectSet, RpcError, Sphere
from servers import PROGRAMS, real_server


def entries_of(meshes=(), objects=()):
    def summary(each):
        shape = each.shape if isinstance(each.shape, str) else each.shape.radius
        transform = np.eye(4) if each.transform is None else each.transform
        return shape, transform.tolist(), each.hidden, each.metadata, each.groups

    found = {("mesh", mesh.id): mesh.positions.tolist() for mesh in meshes}
    return found | {("object", each.id): summary(each) for each in objects}


def whole(scene, revision=0):
    contents = scene.export(min_revision=revision)
    return entries_of(contents.meshes, contents.objects)


class Watcher:
    """Keeps a copy, as docs/live-scenes.md says."""

    def __init__(self, address, pause):
        self.client, self.pause = Client(address), pause
        self.copy, self.revision, self.diffs = None, 0, 0

    def run(self):
        scene = self.client.scene()
        for changes in scene.watch():
            while True:
                try:
                    self.apply(scene, changes)
                    break
                except RpcError as error:
                    if error.code == "NOT_FOUND":  # The next message will say so.
                        break
                    if error.code not in ("UNAVAILABLE", "CANCELLED"):
                        raise
            self.revision = changes.revision
            time.sleep(self.pause)

    def apply(self, scene, changes):
        if changes.scene_deleted:
            self.copy = {}
        elif changes.reset or self.copy is None:
            self.copy = whole(scene, changes.revision)
        else:
            since = {"min_revision": changes.revision}
            meshes = scene.export(mesh_ids=changes.changed_meshes, **since).meshes
            objects = scene.list_objects(ObjectSet(changes.changed_objects), **since)
            gone = {("mesh", id) for id in changes.deleted_meshes}
            gone |= {("object", id) for id in changes.deleted_objects}
            self.copy = {key: value for key, value in self.copy.items() if key not in gone}
            self.copy |= entries_of(meshes, objects)
            self.diffs += 1


def edit_at_random(scene, choose, may_reset):
    id, mesh, group = (f"{choose.randrange(n)}" for n in (30, 5, 4))
    number = choose.random()
    put_mesh = Mesh(mesh, number * np.eye(3))
    edits = [
        {"put_objects": [Object(id, Sphere((0, 0, 0), number), groups=group)]},
        {"put_meshes": [put_mesh], "put_objects": [Object(id, mesh, groups=group)]},
        {"set_positions": {mesh: number * np.eye(3)}},
        {"set_transforms": ([id], [np.diag([number, 1, 1, 1])])},
        {"change_objects": [ObjectChange(ObjectSet(groups=group), hidden=number < 0.5)]},
        {"change_objects": [ObjectChange(ObjectSet(id), set_metadata={"n": f"{number}"})]},
        {"delete_objects": id, "delete_orphaned_meshes": True},
        {"delete_objects": id, "put_objects": [Object(id, Sphere((0, 0, 0), number))]},
        {"delete_groups": group} if number < 0.2 else {"delete_meshes": mesh},
    ]
    try:
        if may_reset and number < 0.01:
            scene.delete()
        else:
            scene.update(clear=may_reset and number > 0.99, **choose.choice(edits))
    except RpcError as error:
        if error.code not in ("FAILED_PRECONDITION", "NOT_FOUND", "UNAVAILABLE", "CANCELLED"):
            raise


def check_watchers(addresses, disturb):
    """Random edits, beside watchers of every pace. `disturb(round)` kills a server."""
    scene, choose = Client(",".join(addresses)).scene(), random.Random(1)
    scene.update()
    places = [*addresses, ",".join(addresses)]
    watchers = [Watcher(address, pause) for address in places for pause in (0, 0.15)]
    with ThreadPoolExecutor(len(watchers) + 1) as threads, ExitStack() as stack:
        running = [threads.submit(watcher.run) for watcher in watchers]
        for watcher in watchers:
            stack.callback(watcher.client.close)
        eventually(lambda: all(watcher.revision for watcher in watchers))
        for turn in range(4):
            disturbing = threads.submit(disturb, turn)
            while not disturbing.done():
                edit_at_random(scene, choose, may_reset=True)
                time.sleep(0.002)
            disturbing.result()
            eventually(lambda: is_up(scene))
            for step in range(120):
                edit_at_random(scene, choose, may_reset=step < 40)
            revision = scene.update()
            eventually(
                lambda last=revision: (
                    all(w.revision == last for w in watchers)
                    or any(each.done() for each in running)
                )
            )
            for each in running:
                assert not each.done(), each.result()
            assert [watcher.copy for watcher in watchers] == [whole(scene)] * len(watchers)
    assert sum(watcher.diffs for watcher in watchers) > 50


def is_up(scene):
    with suppress(RpcError):
        return scene.update()


def test_watchers_of_one_server_through_kills(tmp_path):
    with ExitStack() as stack:

        def start(address):
            return stack.enter_context(real_server(store=("--data", tmp_path), listen=address))

        address = start("127.0.2.1:0").address

        def restart(_):
            time.sleep(0.05)
            stack.close()
            start(address)

        check_watchers([address], restart)


def test_watchers_of_replicas_through_kills():
    with Database() as database, ExitStack() as stack:
        replicas = [stack.enter_context(Replica(database, host=f"127.0.2.{n}")) for n in (2, 3)]

        def disturb(turn):
            time.sleep(0.05)
            if turn == 2:
                database.stop(signal.SIGQUIT)
                database.start()
            else:
                replicas[turn % 2].kill()
                replicas[turn % 2].start()

        check_watchers([replica.address for replica in replicas], disturb)


def test_replicas_share_what_is_up_and_refuse_what_one_server_keeps():
    with Database() as database, Replica(database) as one, Replica(database) as other:
        scene = Client(one.address).scene()
        for option, value in ("ephemeral", True), ("keep_revisions", 1):
            with pytest.raises(RpcError, match=f"{option} is refused with --database: "):
                scene.update(**{option: value})
        scene.update(up=(0, 0, 1), ephemeral=False, keep_revisions=0)
        revision = Client(other.address).scene().update(clear=True)
        for replica in one, other:
            info = Client(replica.address).scene().info(at_revision=revision)
            assert info.up.tolist() == [0, 0, 1]


def test_a_server_that_freezes_late_in_a_call_is_given_up():
    """gRPC's own default is to stop pinging a quiet call after two pings."""
    connections, frozen = [], set()

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in frozen:
                    target.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                near, far = relay.accept()[0], socket.create_connection((host, int(port)))
                connections.extend([near, far])
                for ends in (near, far), (far, near):
                    threading.Thread(target=carry, args=ends, daemon=True).start()

    with (
        real_server() as server,
        socket.create_server(("127.0.0.1", 0)) as relay,
        ExitStack() as stack,
    ):
        host, _, port = server.address.partition(":")
        threading.Thread(target=accept, daemon=True).start()
        scene, address = Client(server.address).scene(), f"127.0.0.1:{relay.getsockname()[1]}"
        scene.update()
        watch = [PROGRAMS / "hitscan", "watch", "--server", address]
        command = stack.enter_context(subprocess.Popen(watch, stdout=subprocess.PIPE))
        stack.callback(command.kill)
        command.stdout.readline()
        changes = stack.enter_context(Client(address)).scene().watch()
        next(changes)
        threading.Thread(target=list, args=[changes], daemon=True).start()

        time.sleep(32)
        assert len(connections) == 4
        frozen.update(connections)
        eventually(lambda: len(connections) >= 8)
        for each in connections:
            each.close()
