"""Runs the `heedful` command: in this process, as a process of its own, or on a terminal."""

import io
import json
import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

import pytest

from heedful_contrib.cli import main

HEEDFUL = [sys.executable, "-m", "heedful_contrib.cli"]
PATIENCE = 60


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    """The command in this process, on the store *db*."""

    def __init__(self, db):
        self.db = db

    def run(self, *args, input=b""):
        streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2)]
        stdin = io.TextIOWrapper(io.BytesIO(input.encode() if isinstance(input, str) else input), "utf-8")
        with redirect_stdout(streams[0]), redirect_stderr(streams[1]), mock.patch("sys.stdin", stdin):
            status = main([*map(str, ("--db", self.db, *args))])
        return Result(status, *(stream.buffer.getvalue().decode() for stream in streams))

    def __call__(self, *args, **options):
        result = self.run(*args, **options)
        assert result.status == 0, result
        return result.out

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options))

    def refused(self, code, *args, **options):
        """The error's one line."""
        result = self.run(*args, **options)
        assert result.status and not result.out, result
        assert result.err.startswith(f"heedful: {code}: ") and result.err.count("\n") == 1, result.err
        return result.err


@contextmanager
def started(*args, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*HEEDFUL, *map(str, args)], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self._descriptor, self._unread = process, descriptor, b""

    def until(self, text):
        """What is shown up to the next *text*."""

        def shown():
            if text.encode() not in self._unread and select.select([self._descriptor], [], [], 0.05)[0]:
                self._unread += os.read(self._descriptor, 65536)
            return text.encode() in self._unread

        eventually(shown)
        before, _, self._unread = self._unread.partition(text.encode())
        return before.decode() + text

    def type(self, text):
        os.write(self._descriptor, text.encode())

    def press(self, key):
        """Answer the next prompt, once it takes single keys. Return what was shown above it."""
        import termios

        shown = self.until("> ")
        eventually(lambda: not termios.tcgetattr(self._descriptor)[3] & termios.ICANON)
        self.type(key)
        return shown


@contextmanager
def on_terminal(*args, columns=100):
    ours, theirs = pytest.importorskip("pty").openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": str(columns)}
    try:
        with started(*args, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
            yield Terminal(process, ours)
    finally:
        os.close(ours)
        os.close(theirs)
