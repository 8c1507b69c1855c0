"""Listen on a port, and serve a web application behind its guard."""

import errno
import ipaddress
import socket
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn
from starlette.types import ASGIApp

from avtts.errors import AvttsError
from avtts.web.guard import MAX_BODY, Access, Guard, Refuse, access_for, plain_refusal

LOOPBACK = "127.0.0.1"
PING_SECONDS = 10
"""A WebSocket's client is asked this often whether it is there, and has twice as long to say."""


def run_server(
    app: ASGIApp,
    *,
    host: str = LOOPBACK,
    port: int,
    port_file: Path | None = None,
    allow_origins: Iterable[str] = (),
    token: str | None = None,
    max_bodies: Mapping[str, int] | None = None,
    refuse: Refuse = plain_refusal,
    public: Collection[str] = (),
    on_ready: Callable[[], None] = lambda: None,
) -> None:
    """Guard `app` and serve it until interrupted. Port 0 takes any free port.

    `port_file` keeps the port from one run to the next, so that port 0 takes the same if it can.
    Once it listens, this calls `on_ready` and prints the link to open on standard output.
    """
    access = access_for(host, allow_origins, token)
    config = configure(Guard(app, access, max_bodies or {}, refuse, public))
    with _listen_again(host, port, port_file) as listener, suppress(KeyboardInterrupt):
        on_ready()
        print(_link(listener, access), flush=True)
        print("Open that address in a browser. Ctrl-C stops the server.", file=sys.stderr)
        uvicorn.Server(config).run([listener])


def configure(guard: Guard) -> uvicorn.Config:
    return uvicorn.Config(
        guard,
        access_log=False,  # Addresses may hold users' text, or the token.
        log_level="critical",  # The guard logs what fails. The rest is about clients that left.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        ws_max_size=guard.max_bodies.get("/", MAX_BODY),
        ws_per_message_deflate=False,  # Video cannot be made smaller.
        ws_ping_interval=PING_SECONDS,
        ws_ping_timeout=2 * PING_SECONDS,
    )


def _listen_again(host: str, port: int, port_file: Path | None) -> socket.socket:
    listener = None
    if not port and port_file and port_file.is_file():
        try:
            listener = _listen(host, int(port_file.read_bytes()))
        except (AvttsError, ValueError):
            print("The last port is not free, so the address has changed.", file=sys.stderr)
    listener = listener or _listen(host, port)
    if port_file:
        port_file.write_text(str(listener.getsockname()[1]), encoding="ascii")
    return listener


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise AvttsError(
                f"Port {port} is in use. Stop the program that has it, or choose another "
                "with --port."
            ) from error
        raise AvttsError(
            f"Cannot listen on {host}, port {port}. Give --host an address of this machine, "
            "and --port a number from 1024 to 65535."
        ) from error
    # Connections inherit this. Without it, a body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _link(listener: socket.socket, access: Access) -> str:
    address, port = listener.getsockname()[:2]
    if ipaddress.ip_address(address).is_unspecified:
        address = socket.gethostname()
    elif ":" in address:
        address = f"[{address}]"
    query = f"?token={quote(access.token, safe='')}" if access.token else ""
    return f"http://{address}:{port}/{query}"
