"""The way in: a connection to a server, and the calls that need no scene."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import closing

from google.protobuf.empty_pb2 import Empty
from google.protobuf.wrappers_pb2 import Int32Value
from numpy.typing import ArrayLike

from ._access import Tls, choose_key, choose_tls
from ._arguments import numbers
from ._connection import QUERIES, Connection
from ._listing import SceneInfo, pages, read_info
from ._own_edits import OwnEdits
from ._packing import pack_in_parts
from ._scene import Scene
from ._segments import (
    Contact,
    IntersectionColumn,
    Intersections,
    SegmentSet,
    SplitResult,
    read_intersections,
    read_pieces,
    write_columns,
    write_contacts,
    write_segments,
)
from ._wire import scene_pb2, segments_pb2


class Client:
    """A connection to a Hitscan server, opened by the first call and again after it breaks.

    Every call blocks until it has its answer, and raises `RpcError` if it fails. Any number of
    threads may use one client. A query that finds a server away is sent again, and an edit never.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        api_key: str | None = None,
        tls: Tls | bool | None = None,
        timeout: float | None = None,
    ) -> None:
        """What is None is taken from the variables that the `hitscan` command reads.

        `address` is HOST:PORT, or those of several replicas with commas between. Calls take turns
        among them, or among the addresses of one name. `timeout` is the seconds that each call to
        the server may take.
        """
        if address is None:
            address = os.environ.get("HITSCAN_SERVER") or "127.0.0.1:50051"
        if timeout is not None and not 0 < timeout < 1e9:
            raise ValueError(f"timeout is {timeout}, but must be seconds above 0, or None")
        self._connection = Connection(address, choose_tls(tls), choose_key(api_key), timeout)
        self._own_edits = OwnEdits()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the connection, and any calls that are under way."""
        self._connection.close()

    def is_serving(self) -> bool:
        """Whether the gRPC health service says SERVING. With no server to ask, it raises."""
        # On the wire, these two types are the request for the whole server and its answer.
        health = self._connection.call("/grpc.health.v1.Health/Check", Empty(), Int32Value)
        serving = 1
        return bool(health.value == serving)

    def scene(self, name: str = "default") -> Scene:
        """The way to edit and query the scene of this name. It asks nothing of the server."""
        return Scene(self._connection, self._own_edits, name)

    def list_scenes(self) -> list[SceneInfo]:
        """Every scene, sorted by name."""
        request = scene_pb2.ListScenesRequest()
        found = pages(self._connection, "ListScenes", request, scene_pb2.ListScenesResponse)
        return [read_info(message) for page in found for message in page.scenes]

    def intersect_segments(
        self,
        a: SegmentSet | ArrayLike,
        b: SegmentSet | ArrayLike | None = None,
        *,
        pairwise: bool = False,
        tolerance: float = 0,
        contacts: Contact | str | Iterable[Contact | str] | None = None,
        interior_joins: bool = False,
        columns: Iterable[IntersectionColumn] | None = None,
        loose_ends: bool = False,
    ) -> Intersections:
        """Where any number of 2D segments meet: `a` against `b`, or else against itself.

        An array is the (n, 2, 2) or (n, 4) ends of segments. `pairwise` tests a[i] against b[i]
        alone, with an entry for every i. Pairs that miss by no more than `tolerance` are NEAR.

        With `contacts`, other kinds are only counted; `interior_joins` still reports a JOIN at an
        inner vertex of a polyline. With `columns`, only those are filled, beside `a` and `b`.

        With `loose_ends`, the answer has instead a NEAR for each end of a line of `a` that touches
        nothing, with its nearest segment. A `tolerance` leaves out those with a wider gap.
        """
        kinds, wanted = write_contacts(contacts), write_columns(columns)
        part = segments_pb2.IntersectSegmentsRequest

        def requests() -> Iterator[segments_pb2.StreamIntersectionsRequest]:
            of_a = write_segments(a)
            of_b = iter(()) if b is None else write_segments(b)
            first = part(
                a=next(of_a),
                b=next(of_b, None),
                pairwise=bool(pairwise),
                tolerance=tolerance,
                contacts=kinds,
                interior_joins=bool(interior_joins),
                columns=wanted,
                loose_ends=bool(loose_ends),
            )
            parts = itertools.chain([first], (part(a=s) for s in of_a), (part(b=s) for s in of_b))
            return (segments_pb2.StreamIntersectionsRequest(part=each) for each in parts)

        stream = self._connection.stream(
            QUERIES + "StreamIntersections", requests, segments_pb2.StreamIntersectionsResponse
        )
        with closing(stream):
            return read_intersections(stream)

    def split_segments(
        self,
        lines: SegmentSet | ArrayLike,
        *,
        grid_size: float = 0,
        heights: ArrayLike | None = None,
        max_gap: float = 0,
        height_tolerance: float | None = None,
    ) -> SplitResult:
        """Cuts any number of 2D segments or polylines into pieces that meet only at their ends.

        With a `grid_size`, every point moves to a multiple of it. `heights` has one for each point,
        or NaN, and the pieces keep them. Loose ends within `max_gap` of a line are trimmed or
        extended to it. With a `height_tolerance`, lines whose heights differ by more are not cut.
        """
        part = segments_pb2.SplitSegmentsRequest
        column = numbers(() if heights is None else heights, "heights").astype(float).ravel()

        def requests() -> Iterator[segments_pb2.StreamPiecesRequest]:
            of_lines = write_segments(lines)
            first = part(
                lines=next(of_lines),
                grid_size=grid_size,
                max_gap=max_gap,
                height_tolerance=height_tolerance,
            )
            parts = itertools.chain(
                [first],
                (part(lines=s) for s in of_lines),
                (part(heights=some) for some in pack_in_parts(column)),
            )
            return (segments_pb2.StreamPiecesRequest(part=each) for each in parts)

        stream = self._connection.stream(
            QUERIES + "StreamPieces", requests, segments_pb2.StreamPiecesResponse
        )
        with closing(stream):
            return read_pieces(stream)
