"""Following a scene's changes, from one server to the next."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from ._connection import SCENES, Connection
from ._errors import RpcError
from ._wire import scene_pb2

_SECONDS_BETWEEN_TRIES = 0.25
# A server ends the watch of a reader that has stalled with either of the last two.
_PASSING = "UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"


@dataclass(frozen=True)
class SceneChanges:
    """What has changed since the last of these. Each list is sorted."""

    revision: int
    """What the changes lead to. Read them with this as `min_revision`."""
    changed_objects: list[str]
    """Put or changed. An object whose mesh alone has changed is not among them."""
    deleted_objects: list[str]
    changed_meshes: list[str]
    deleted_meshes: list[str]
    changed_options: bool
    reset: bool
    """What changed is not known: read the scene again."""
    scene_deleted: bool
    """There is no such scene now. A `reset` follows if there comes to be one."""
    resume_token: str
    """With this, a later `watch` goes on from here."""


def watch(
    connection: Connection, request: scene_pb2.WatchSceneRequest
) -> Generator[SceneChanges, None, None]:
    has_begun = False
    while not (has_begun and connection.is_closed):
        messages = connection.stream(
            SCENES + "WatchScene", lambda: [request], scene_pb2.WatchSceneResponse
        )
        try:
            with closing(messages):
                for message in messages:
                    has_begun, request.resume_token = True, message.resume_token
                    yield _read_changes(message)
        except RpcError as error:
            if not has_begun or error.code not in _PASSING:
                raise
        except ValueError:
            if not (has_begun and connection.is_closed):
                raise
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _read_changes(message: scene_pb2.WatchSceneResponse) -> SceneChanges:
    return SceneChanges(
        revision=message.revision,
        changed_objects=message.changed_objects[:],
        deleted_objects=message.deleted_objects[:],
        changed_meshes=message.changed_meshes[:],
        deleted_meshes=message.deleted_meshes[:],
        changed_options=message.changed_options,
        reset=message.reset,
        scene_deleted=message.scene_deleted,
        resume_token=message.resume_token,
    )
