"""The gRPC channel, and the ways of making a call on it."""

import json
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from ._access import Tls, credentials_for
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
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [
                {"service": SCENES.strip("/"), "method": edit}
                for edit in ("UpdateScene", "UploadScene", "DeleteScene")
            ]
        },
        {
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 5,
                "initialBackoff": "0.05s",
                "maxBackoff": "1s",
                "backoffMultiplier": 2,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        },
    ],
}

_Answer = TypeVar("_Answer", bound=Message)


class Connection:
    """Every method raises RpcError for a failed call, and cancels a call that it leaves early."""

    def __init__(
        self,
        address: str,
        tls: Tls | None,
        metadata: tuple[tuple[str, str], ...],
        timeout: float | None,
    ) -> None:
        target, first_host = target_for(address)
        options: dict[str, int | str] = {
            "grpc.max_receive_message_length": _MESSAGE_BYTES,
            # Otherwise http_proxy captures even a channel to localhost.
            "grpc.enable_http_proxy": 0,
            # Otherwise a new client inherits another's broken connection, and its back-off.
            "grpc.use_local_subchannel_pool": 1,
            "grpc.service_config": json.dumps(_SERVICE_CONFIG),
            # Otherwise a record in DNS could replace that, and have edits sent twice.
            "grpc.service_config_disable_resolution": 1,
            # Left alone, gRPC sends no request of over 256 KiB again.
            "grpc.per_rpc_retry_buffer_size": _MESSAGE_BYTES,
        }
        if tls is None:
            self._channel = grpc.insecure_channel(target, list(options.items()))
        else:
            if server_name := tls.server_name or first_host:
                options["grpc.ssl_target_name_override"] = server_name
            self._channel = grpc.secure_channel(target, credentials_for(tls), list(options.items()))
        self._address = address
        self._uses_tls = tls is not None
        self._settings = {"metadata": metadata, "timeout": timeout}
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._channel.close()

    def call(self, method: str, request: Message, answer: type[_Answer]) -> _Answer:
        with self._calling():
            send = self._channel.unary_unary(method)
            return _parse(answer, send(request.SerializeToString(), **self._settings))

    def call_each(
        self, method: str, requests: Iterable[bytes], answer: type[_Answer]
    ) -> Generator[_Answer, None, None]:
        """The answers in order. Later calls are under way while the caller reads each."""
        calls: deque[grpc.Future] = deque()
        try:
            with self._calling():
                send = self._channel.unary_unary(method)
                for request in requests:
                    ready = None
                    if len(calls) == _CALLS_IN_FLIGHT:
                        ready = calls[0].result()
                        calls.popleft()
                    calls.append(send.future(request, **self._settings))
                    if ready is not None:
                        yield _parse(answer, ready)
                for call in calls:
                    yield _parse(answer, call.result())
        finally:
            for call in calls:
                call.cancel()

    def upload(self, method: str, parts: Iterable[Message], answer: type[_Answer]) -> _Answer:
        with self._calling():
            call = self._channel.stream_unary(method).future(_bytes_of(parts), **self._settings)
            try:
                return _parse(answer, call.result())
            finally:
                call.cancel()

    def stream(
        self, method: str, parts: Iterable[Message], answer: type[_Answer]
    ) -> Generator[_Answer, None, None]:
        """A streamed answer. On the wire, a single request is a stream of one."""
        with self._calling():
            call = self._channel.stream_stream(method)(_bytes_of(parts), **self._settings)
            try:
                yield from (_parse(answer, data) for data in call)
            finally:
                call.cancel()

    @contextmanager
    def _calling(self) -> Iterator[None]:
        if self._is_closed:
            raise ValueError("the client is closed")
        try:
            yield
        except grpc.RpcError as error:
            code, message = error.code().name, error.details() or ""
            raise RpcError(code, message + self._advice(code, message)) from None

    def _advice(self, code: str, message: str) -> str:
        if code == "UNAVAILABLE" and "last error" in message:
            manner = "with TLS and a trusted certificate" if self._uses_tls else "without TLS"
            return f"; is a server listening at {self._address}, {manner}?"
        if code == "UNAUTHENTICATED":
            return "; pass the server's key as api_key, or set HITSCAN_API_KEY"
        if code == "INVALID_ARGUMENT" and "looks transposed" in message:
            return f"; {TRANSPOSE_ADVICE}"
        return ""


def _parse(kind: type[_Answer], data: bytes) -> _Answer:
    answer: _Answer = kind.FromString(data)
    return answer


def _bytes_of(parts: Iterable[Message]) -> Iterator[bytes]:
    return (part.SerializeToString() for part in parts)
