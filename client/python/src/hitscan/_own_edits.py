"""Letting a client read its own edits from any replica."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ._errors import RpcError


class _Query(Protocol):
    scene: str
    min_revision: int


class OwnEdits:
    """The latest revision that one client has made of each scene. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._revisions: dict[str, int] = {}

    def remember(self, scene: str, revision: int) -> None:
        with self._lock:
            self._revisions[scene] = max(revision, self._revisions.get(scene, 0))

    @contextmanager
    def seen_by(self, query: _Query) -> Iterator[None]:
        """Raises the query's min_revision to that revision. The block sends the query.

        If the scene turns out to be older, as after a backup is restored, the revision is
        forgotten, or no query could succeed again. It is kept if the caller asked for a later one,
        or another edit has ended since: the failure then says nothing of it.
        """
        with self._lock:
            least = max(query.min_revision, self._revisions.get(query.scene, 0))
        query.min_revision = least
        try:
            yield
        except RpcError as error:
            with self._lock:
                if (
                    error.code == "FAILED_PRECONDITION"
                    and self._revisions.get(query.scene) == least
                ):
                    del self._revisions[query.scene]
            raise
