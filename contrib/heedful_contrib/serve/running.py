"""Runs the service on a port until a signal stops it."""

import gc
import signal
import socket
import sys
from contextlib import suppress

import uvicorn

import heedful
from heedful_contrib.serve.app import create_app
from heedful_contrib.serve.limits import Limits

_GRACE = 30  # The seconds that a slow client gets at shutdown. A write that has begun always ends.
# A request needs Python's lock again after each call to the store or the network. By default, a thread that
# computes for another memory keeps it for 5 ms each time.
_SWITCH_SECONDS = 0.0002
# How many more objects than were freed prompt the cycle collector. By default, loading a few memories does,
# and every few hundred loads it stops all requests to look through every memory in RAM.
_NEW_OBJECTS = 50_000


def serve(
    workspace: heedful.Workspace,
    *,
    host: str = "127.0.0.1",
    port: int = 8420,
    worker: bool = True,
    maintain_every: float = 3600,
    limits: Limits | None = None,
) -> None:
    """Print the service's address, and serve until SIGINT or SIGTERM. Call it on the main thread.

    It then takes no new connection, and returns when the requests under way are answered. Port 0 is
    any free one. The other arguments are those of `create_app`.

    Raises:
        HeedfulError: `unavailable` if it cannot listen there.
    """
    app = create_app(workspace, worker=worker, maintain_every=maintain_every, limits=limits)
    config = uvicorn.Config(  # Its access log is off, since a query string may hold a user's words.
        app,
        ws="none",
        access_log=False,
        log_config=None,
        server_header=False,
        timeout_graceful_shutdown=_GRACE,
    )
    # After its shutdown uvicorn raises the signal again, which must not kill a caller who has yet to close.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    switch_seconds, thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_NEW_OBJECTS)
    try:
        with _listen(host, port) as listener, suppress(KeyboardInterrupt):
            shown = f"[{host}]" if ":" in host else host
            print(f"http://{shown}:{listener.getsockname()[1]}", flush=True)
            uvicorn.Server(config).run([listener])
    finally:
        sys.setswitchinterval(switch_seconds)
        gc.set_threshold(*thresholds)
        signal.signal(signal.SIGTERM, before)


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # As from an unset shell variable. The system would take it for every address.
        raise heedful.HeedfulError("invalid_argument", "the host is blank; give 0.0.0.0 for every address")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError, TypeError) as error:
        raise heedful.HeedfulError(
            "unavailable",
            f"cannot listen on {host}, port {port}: {error}; choose another, or 0 for any free one",
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
