"""A plain HTTP client for a test's server."""

import http.client
import json
import struct
from dataclasses import dataclass
from urllib.parse import urlsplit

SCENES = "/hitscan.v1.SceneService/"
QUERIES = "/hitscan.v1.QueryService/"


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Caller:
    """A keyword that it does not know is a header."""

    def __init__(self, server, tls=None):
        url = urlsplit(server.wait_for_log(r"HTTP calls at (\S+)\n")[1])
        self.place = url.hostname, url.port
        if tls:
            self.connection = http.client.HTTPSConnection("localhost", url.port, context=tls)
        else:
            self.connection = http.client.HTTPConnection(*self.place, timeout=120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def get(self, path, method="GET", body=None, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.connection.request(method, path, body, named)
        response = self.connection.getresponse()
        return Answer(response.status, response.headers, response.read())

    def call(self, path, body, type="application/json", **headers):
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        return self.get(path, "POST", body, content_type=type, **headers)


def envelope(message):
    return struct.pack(">BI", 0, len(message)) + message


def messages_in(body):
    """The last is the end of the stream."""
    messages = []
    while body:
        flags, size = struct.unpack_from(">BI", body)
        messages.append(body[5 : 5 + size])
        body = body[5 + size :]
        assert flags == (0 if body else 2)
    return messages
