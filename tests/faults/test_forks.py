"""A forked child can use the handles that it inherits, whatever the parent's other threads were doing."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import heedful
from tests.faults.harness import Child, posix_only
from tests.support.errors import refused
from tests.support.vectors import MINILM, needs

pytestmark = [posix_only, pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")]


class Stalling:
    """A clock that holds up one call, which then has the memory's locks."""

    def __init__(self, clock):
        self._clock, self.armed = clock, False
        self.stalled, self.released = threading.Event(), threading.Event()

    def __call__(self):
        if self.armed:
            self.armed = False
            self.stalled.set()
            self.released.wait(60)
        return self._clock()


def fork_during(call, clock, work):
    """What *work* returns in a child that was forked while another thread was inside *call*."""
    clock.armed = True
    with ThreadPoolExecutor(1) as thread:
        stalled = thread.submit(call)
        assert clock.stalled.wait(60)
        child = Child(lambda tell: tell(work()))
        clock.released.set()
        stalled.result()
    return child.finish()[0]


def test_a_child_writes_although_a_thread_of_the_parent_was_writing(place, clock):
    clock = Stalling(clock)
    with place.open(clock=clock) as memory:
        memory.remember("before")
        fork_during(lambda: memory.remember("parent"), clock, lambda: memory.remember("child").id)
        assert sorted(fact.text for fact in memory.facts()) == ["before", "child", "parent"]


def test_a_child_scans_although_a_thread_of_the_parent_was_scanning(place, clock):
    stalling = Stalling(clock)
    with heedful.Workspace(place.url, clock=stalling) as workspace:
        workspace.open("kim").observe("hello")
        assert fork_during(workspace.scan, stalling, workspace.scan) == {}


def test_a_pinned_handle_that_was_in_use_must_be_refreshed_in_the_child(place, clock):
    def work():
        with refused("conflict", "forked"):
            pinned.facts()
        pinned.refresh()
        return len(pinned.facts())

    with (
        place.open(clock=clock) as memory,
        place.open(pinned=True, clock=(clock := Stalling(clock))) as pinned,
    ):
        memory.remember("a fact")
        assert fork_during(pinned.facts, clock, work) == 1


def test_the_async_api_works_in_a_child(place):
    async def remember():
        async with await heedful.open_async(place.url) as memory:
            return (await memory.remember("a fact")).id

    assert asyncio.run(remember()) == 0
    assert Child(lambda tell: tell(asyncio.run(remember()))).finish() == [1]


EMBEDS_IN_A_CHILD = f"""
import os, signal, sys, heedful
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
memory = heedful.open("memory://", config=dict(embedder=dict(kind="local", model={MINILM!r})))
assert not memory.remember("in the parent").degraded
if not os.fork():
    signal.alarm(60)
    sys.exit(memory.remember("in the child").degraded)
sys.exit(os.wait()[1] != 0)
"""


def test_a_child_embeds_with_a_local_model_and_exits():
    needs("onnxruntime")
    assert subprocess.run([sys.executable, "-c", EMBEDS_IN_A_CHILD], check=False).returncode == 0


def test_a_child_never_shares_a_connection_to_the_embedder():
    ports = []

    class KeepingAlive(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            ports.append(self.client_address[1])
            body = b'{"data": [{"index": 0, "embedding": [1, 0]}]}'
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    needs("httpx")
    with ThreadingHTTPServer(("127.0.0.1", 0), KeepingAlive) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        embedder = {
            "kind": "openai",
            "model": "m",
            "url": f"http://127.0.0.1:{server.server_port}/v1/embeddings",
        }
        with heedful.open("memory://", config={"embedder": embedder}) as memory:
            memory.remember("parent")
            Child(lambda _: memory.remember("child")).finish()
            memory.remember("parent again")
        server.shutdown()
    parent, child, parent_again = ports
    assert parent == parent_again != child
