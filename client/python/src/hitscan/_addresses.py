"""One address or several, as the one target that gRPC takes."""

import socket
from urllib.parse import urlsplit

from ._errors import RpcError


def target_for(address: str) -> tuple[str, str | None]:
    """gRPC's target, and for a list, the host that stands for all in TLS.

    gRPC looks up a single name itself, and again when a connection breaks. It takes several only
    as numbers of one family, so the names of a list are looked up here, once.
    """
    if "," not in address:
        if not address or address.startswith(("http://", "https://")):
            raise ValueError(f"the address is {address!r}, but must be HOST:PORT")
        return address, None

    entries = [_host_and_port(entry.strip()) for entry in address.split(",")]
    found = dict.fromkeys((ip, port) for host, port in entries for ip in _look_up(host))
    if not found:
        raise RpcError("UNAVAILABLE", f"no name in {address} has an address")
    if any(":" in ip for ip, _ in found):
        target = "ipv6:" + ",".join(
            f"[{ip}]:{port}" if ":" in ip else f"[::ffff:{ip}]:{port}" for ip, port in found
        )
    else:
        target = "ipv4:" + ",".join(f"{ip}:{port}" for ip, port in found)
    first_host = entries[0][0]
    return target, f"[{first_host}]" if ":" in first_host else first_host


def _host_and_port(entry: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{entry}")
        if parts.hostname and parts.port and parts.netloc == entry and "@" not in entry:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise ValueError(f"the list of addresses has {entry!r}, but each must be HOST:PORT")


def _look_up(host: str) -> list[str]:
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []  # A container that is down has no name, and the others will do.
    return [str(socket_address[0]) for *_, socket_address in answers]
