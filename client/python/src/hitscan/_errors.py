"""What a failed call raises."""

from typing import Literal

Code = Literal[
    "ABORTED",
    "ALREADY_EXISTS",
    "CANCELLED",
    "DATA_LOSS",
    "DEADLINE_EXCEEDED",
    "FAILED_PRECONDITION",
    "INTERNAL",
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "OUT_OF_RANGE",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "UNAUTHENTICATED",
    "UNAVAILABLE",
    "UNIMPLEMENTED",
    "UNKNOWN",
]


class RpcError(Exception):
    """A call failed. `code` is the name of its gRPC status, and `message` gives the cause."""

    __module__ = "hitscan"

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message

    def __str__(self) -> str:
        # A message may quote ids, which must not steer the terminal that shows a traceback.
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in self.message)
        return f"{self.code}: {text}"


class LoadError(Exception):
    """`Scene.load` failed. The message is that of the `hitscan` program."""

    __module__ = "hitscan"
