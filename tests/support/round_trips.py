"""Counts the round trips to a test's own Postgres, on the wire."""

import socket
import tempfile
import threading
from contextlib import contextmanager, suppress

from tests.support.postgres import PORT, socket_folder


class Wire:
    """A round trip begins whenever a client speaks after the server has."""

    def __init__(self, url):
        self.url, self._round_trips = url, 0

    def round_trips_of(self, call):
        before = self._round_trips
        call()
        return self._round_trips - before

    def relay(self, client, server):
        last_speaker = server

        def pump(source, target):
            nonlocal last_speaker
            with suppress(OSError), source:
                while data := source.recv(1 << 16):
                    self._round_trips += source is client and last_speaker is server
                    last_speaker = source
                    target.sendall(data)
                target.shutdown(socket.SHUT_RDWR)

        for ends in (client, server), (server, client):
            threading.Thread(target=pump, args=ends, daemon=True).start()


@contextmanager
def tapped(url):
    """Yield a `Wire`, whose URL reaches the same database through a relay."""
    folder = socket_folder(url)
    with tempfile.TemporaryDirectory(dir="/tmp") as relay_folder, socket.socket(socket.AF_UNIX) as listener:
        wire = Wire(url.replace(str(folder), relay_folder))

        def accept():
            with suppress(OSError):
                while True:
                    client, server = listener.accept()[0], socket.socket(socket.AF_UNIX)
                    server.connect(f"{folder}/.s.PGSQL.{PORT}")
                    wire.relay(client, server)

        listener.bind(f"{relay_folder}/.s.PGSQL.{PORT}")
        listener.listen()
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield wire
        finally:
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
