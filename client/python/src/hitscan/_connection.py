"""The gRPC channel, and the ways of making a call on it."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from ._access import Tls, credentials_for, environment_for
from ._addresses import target_for
from ._arguments import TRANSPOSE_ADVICE
from ._errors import RpcError

SCENES = "/hitscan.v1.SceneService/"
QUERIES = "/hitscan.v1.QueryService/"

# The largest request or answer. Left alone, gRPC accepts 4 MiB.
_MESSAGE_BYTES = 64 << 20
# The server works on one while another travels.
_CALLS_IN_FLIGHT = 2

# An edit that fails may have been applied all the same, so only the other calls are sent again.
_EDITS = {SCENES + name for name in ("UpdateScene", "UploadScene", "DeleteScene")}
# The seconds before each further try.
_PAUSES = 0.0, 0.05, 0.2, 0.5

_Answer = TypeVar("_Answer", bound=Message)


class Connection:
    """Every method raises RpcError for a failed call, and cancels a call that it leaves early."""

    def __init__(
        self,
        address: str,
        tls: Tls | None,
        key: str,
        timeout: float | None,
    ) -> None:
        target, first_host = target_for(address)
        options: dict[str, int | str] = {
            "grpc.max_receive_message_length": _MESSAGE_BYTES,
            # Otherwise http_proxy captures even a channel to localhost.
            "grpc.enable_http_proxy": 0,
            # Otherwise a new client inherits another's broken connection, and its back-off.
            "grpc.use_local_subchannel_pool": 1,
            "grpc.lb_policy_name": "round_robin",
            # A server that freezes or vanishes during a call is given up.
            "grpc.keepalive_time_ms": 10_000,
            "grpc.keepalive_timeout_ms": 10_000,
            "grpc.http2.ping_timeout_ms": 10_000,
            "grpc.http2.max_pings_without_data": 0,
            # Otherwise the replicas of a rolling update stay unknown for up to 30 s.
            "grpc.dns_min_time_between_resolutions_ms": 500,
            # Otherwise a replica that is back can wait minutes for its first call.
            "grpc.max_reconnect_backoff_ms": 3000,
            # In gRPC 1.51, a stream that gRPC itself sends again can hang, even past its deadline.
            "grpc.enable_retries": 0,
        }
        if tls is None:
            self._channel = grpc.insecure_channel(target, list(options.items()))
        else:
            if server_name := tls.server_name or first_host:
                options["grpc.ssl_target_name_override"] = server_name
            self._channel = grpc.secure_channel(target, credentials_for(tls), list(options.items()))
        self._address = address
        self._tls = tls
        self._key = key
        self._timeout = timeout
        self.is_closed = False

    def close(self) -> None:
        self.is_closed = True
        self._channel.close()

    def environment(self) -> dict[str, str]:
        """The variables with which the `hitscan` program connects in the same way."""
        return {"HITSCAN_SERVER": self._address} | environment_for(self._tls, self._key)

    def call(self, method: str, request: Message, answer: type[_Answer]) -> _Answer:
        return _parse(answer, self._send(method, request.SerializeToString()))

    def call_each(
        self, method: str, requests: Iterable[bytes], answer: type[_Answer]
    ) -> Generator[_Answer, None, None]:
        """The answers in order. Later calls are under way while the caller reads each."""
        calls: deque[tuple[bytes, grpc.Future]] = deque()

        def take_first() -> bytes:
            request, call = calls[0]
            result = self._send(method, request, call)
            calls.popleft()
            return result

        try:
            for request in requests:
                ready = take_first() if len(calls) == _CALLS_IN_FLIGHT else None
                with self._calling():
                    send = self._channel.unary_unary(method)
                    calls.append((request, send.future(request, **self._settings(method))))
                if ready is not None:
                    yield _parse(answer, ready)
            while calls:
                yield _parse(answer, take_first())
        finally:
            for _, call in calls:
                call.cancel()

    def upload(self, method: str, parts: Iterable[Message], answer: type[_Answer]) -> _Answer:
        with self._calling():
            call = self._channel.stream_unary(method).future(
                _bytes_of(parts), **self._settings(method)
            )
            try:
                return _parse(answer, call.result())
            finally:
                call.cancel()

    def stream(
        self, method: str, make_parts: Callable[[], Iterable[Message]], answer: type[_Answer]
    ) -> Generator[_Answer, None, None]:
        """A streamed answer. On the wire, a single request is a stream of one."""
        pauses = deque(_PAUSES)
        while True:
            parts = _bytes_of(make_parts())
            with _unless_tried_again(pauses), self._calling():
                call = self._channel.stream_stream(method)(parts, **self._settings(method))
                try:
                    for data in call:
                        pauses.clear()  # The caller has a part, so there is no going back.
                        yield _parse(answer, data)
                    return
                finally:
                    call.cancel()

    def _send(self, method: str, request: bytes, first_try: "grpc.Future | None" = None) -> bytes:
        pauses = deque(() if method in _EDITS else _PAUSES)
        while True:
            begun, first_try = first_try, None
            with _unless_tried_again(pauses), self._calling():
                send = self._channel.unary_unary(method)
                answer: bytes = (
                    send(request, **self._settings(method)) if begun is None else begun.result()
                )
                return answer

    def _settings(self, method: str) -> dict[str, object]:
        return {
            "metadata": (("authorization", f"Bearer {self._key}"),) if self._key else (),
            "timeout": None if method == SCENES + "WatchScene" else self._timeout,
        }

    @contextmanager
    def _calling(self) -> Iterator[None]:
        if self.is_closed:
            raise ValueError("the client is closed")
        try:
            yield
        except grpc.RpcError as error:
            code, message = error.code().name, error.details() or ""
            raise RpcError(code, message + self._advice(code, message)) from None

    def _advice(self, code: str, message: str) -> str:
        if code == "UNAVAILABLE" and "last error" in message:
            manner = "with TLS and a trusted certificate" if self._tls else "without TLS"
            return f"; is a server listening at {self._address}, {manner}?"
        if code == "UNAUTHENTICATED":
            return "; pass the server's key as api_key, or set HITSCAN_API_KEY"
        if code == "INVALID_ARGUMENT" and "looks transposed" in message:
            return f"; {TRANSPOSE_ADVICE}"
        return ""


@contextmanager
def _unless_tried_again(pauses: deque[float]) -> Iterator[None]:
    """Swallows the loss of a server for each pause that is left, and waits that out."""
    try:
        yield
    except RpcError as error:
        if error.code not in ("UNAVAILABLE", "CANCELLED") or not pauses:
            raise
        time.sleep(pauses.popleft())


def _parse(kind: type[_Answer], data: bytes) -> _Answer:
    answer: _Answer = kind.FromString(data)
    return answer


def _bytes_of(parts: Iterable[Message]) -> Iterator[bytes]:
    return (part.SerializeToString() for part in parts)
