"""Keys and TLS."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

_SWITCH = dict.fromkeys(["1", "true", "on", "yes"], True) | dict.fromkeys(
    ["", "0", "false", "off", "no"], False
)


@dataclass(frozen=True, kw_only=True)
class Tls:
    """How to secure a connection. The files are PEM."""

    ca: str | os.PathLike[str] | None = None
    """The authorities to trust in place of the system's."""
    client_cert: str | os.PathLike[str] | None = None
    """For a server that asks who is calling."""
    client_key: str | os.PathLike[str] | None = None
    """The private key of `client_cert`, without a passphrase."""
    server_name: str | None = None
    """The name that the server's certificate must bear, if not the host of the address."""


def choose_tls(given: Tls | bool | None) -> Tls | None:
    """What the caller asks for, or else the environment. None is plain text."""
    if isinstance(given, Tls):
        return given
    if isinstance(given, bool):
        return Tls() if given else None
    if given is not None:
        raise TypeError(f"tls must be a Tls, True or False, not {type(given).__name__}")
    switch = os.environ.get("HITSCAN_TLS", "")
    if switch.lower() not in _SWITCH:
        raise ValueError(f"HITSCAN_TLS is {switch!r}, but must be 1 or 0")
    tls = Tls(
        ca=os.environ.get("HITSCAN_TLS_CA") or None,
        client_cert=os.environ.get("HITSCAN_CLIENT_CERT") or None,
        client_key=os.environ.get("HITSCAN_CLIENT_KEY") or None,
        server_name=os.environ.get("HITSCAN_TLS_SERVER_NAME") or None,
    )
    return tls if _SWITCH[switch.lower()] or tls != Tls() else None


def credentials_for(tls: Tls) -> grpc.ChannelCredentials:
    """The files are tried here, since gRPC would report a bad one as a server that is away."""
    # Where the system has no such file, gRPC uses a list of its own.
    ca_file = ssl.get_default_verify_paths().cafile if tls.ca is None else tls.ca
    ca, cert, key = (
        None if file is None else Path(file).read_bytes()
        for file in (ca_file, tls.client_cert, tls.client_key)
    )
    trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if tls.ca is not None:
        try:
            trial.load_verify_locations(tls.ca)
        except ssl.SSLError:
            raise ValueError(f"the TLS CA {tls.ca} is not a certificate in PEM") from None
    if (cert is None) != (key is None):
        raise ValueError("a client certificate and its key must be given together")
    if tls.client_cert is not None:
        try:
            trial.load_cert_chain(tls.client_cert, tls.client_key, password="")
        except ssl.SSLError:
            raise ValueError(
                f"{tls.client_cert} and {tls.client_key} are not a certificate and its private "
                "key, in PEM and without a passphrase"
            ) from None
    return grpc.ssl_channel_credentials(ca, key, cert)


def environment_for(tls: Tls | None, key: str) -> dict[str, str]:
    """The variables that give the `hitscan` program the same access."""
    values: dict[str, str | os.PathLike[str] | None] = {"HITSCAN_API_KEY": key}
    if tls is not None:
        values |= {
            "HITSCAN_TLS": "1",
            "HITSCAN_TLS_CA": tls.ca,
            "HITSCAN_CLIENT_CERT": tls.client_cert,
            "HITSCAN_CLIENT_KEY": tls.client_key,
            "HITSCAN_TLS_SERVER_NAME": tls.server_name,
        }
    return {name: os.fspath(value) for name, value in values.items() if value}


def choose_key(api_key: str | None) -> str:
    """The caller's key, or else that of the environment. Empty: none."""
    key = os.environ.get("HITSCAN_API_KEY", "") if api_key is None else api_key
    if len(key) > 1024:
        raise ValueError("the API key is longer than 1024 bytes")
    if not all(" " < letter <= "~" for letter in key):
        raise ValueError(
            "the API key has a space, a line ending or a character that is not printable ASCII"
        )
    return key
