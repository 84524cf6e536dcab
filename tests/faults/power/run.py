"""Drives a writer, cuts the power at its syncs and between its calls, and checks what is left."""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import heedful
from tests.faults.harness import Place
from tests.faults.power import writer
from tests.faults.power.disk import Disk
from tests.support.programs import find_or_install, run

NAMES = ["ann", "bob"]
VERBS = {"remember": 10, "forget": 3, "maintain": 3, "checkpoint": 2, "open": 1}
CALLS_A_BOOT = 12
KILL_SHARE = 0.04


@contextmanager
def paused_writer(folder):
    """Yield the writer's process, which stops at each sync until it is answered."""
    compiler = find_or_install(lambda: shutil.which("cc"), debian="gcc")
    run(compiler, "-shared", "-fPIC", "-o", folder / "pause.so", Path(__file__).with_name("pause_at_sync.c"))
    environment = os.environ | {"LD_PRELOAD": str(folder / "pause.so")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-P", writer.__file__]
    with subprocess.Popen(command, env=environment, **pipes) as process:
        yield process


class Run:
    """One store through several boots. It is written with *fsync*, and held to what *promise* promises."""

    def __init__(self, process, kind, folder, seed, *, fsync, promise, cut_share):
        self.counts = Counter()
        self._process, self._chance, self._cut_share = process, random.Random(seed), cut_share
        self._fsync, self._promise = fsync, promise
        self._place, self._trial = Place(kind, folder / "live"), Place(kind, folder / "trial")
        for place in self._place, self._trial:
            place.folder.mkdir(parents=True)
        self._words = (f"zq{number}qz" for number in count())
        self._allowed = {name: [[]] for name in NAMES}  # The texts that each may hold after a cut. Last: now.
        self._forgotten = {name: [] for name in NAMES}
        self._erased = []

    def boot(self):
        """Make some calls, then cut the power for good, so that the next boot starts from what is left."""
        with closing(Disk(self._place.folder)) as self._disk:
            self._open()
            for _ in range(CALLS_A_BOOT):
                [verb] = self._chance.choices(list(VERBS), list(VERBS.values()))
                self._step(verb, self._chance.choice(NAMES))
            if self._call("remember", "ann", self._more("ann"), kill_share=0.5):
                self._send("\n")
                assert self._hear() == {"ended": True}
            left, held = self._cut("at the end of a boot")
        self._place.restore(self._in(self._place, left))
        self._allowed = {name: [held[name]] for name in NAMES}
        self._forgotten = {name: [] for name in NAMES}

    def _step(self, verb, name):
        now = self._allowed[name][-1]
        if verb == "open":
            return self._open()
        if verb == "forget" and now:
            argument = self._chance.choice(now)
            self._allowed[name].append([text for text in now if text != argument])
        elif verb in ("remember", "forget") or not now:
            verb, argument = "remember", self._more(name)
        else:
            argument = None
        if not self._call(verb, name, argument, kill_share=KILL_SHARE):
            return self._go_on_after_a_kill(name)
        if verb == "forget":
            self._forgotten[name].append(argument.split()[0])
        if verb == "checkpoint" or (self._promise == "each_op" and verb != "maintain"):
            del self._allowed[name][:-1]
        if verb == "maintain" and self._forgotten[name]:
            del self._allowed[name][:-1]
            self._erased += self._forgotten[name]
            self._forgotten[name] = []
        self._maybe_cut("between calls")

    def _more(self, name):
        """New texts: mostly one, and sometimes enough to span many sectors."""
        sizes = [self._chance.choice([1, 10, 300]) for _ in range(self._chance.choice([1, 1, 1, 5, 60]))]
        texts = [next(self._words) + " filler" * size for size in sizes]
        self._allowed[name].append(self._allowed[name][-1] + texts)
        return texts

    def _open(self):
        self._call("open", self._place.url, self._fsync)

    def _go_on_after_a_kill(self, name):
        self._open()
        now = self._call("look", name, None)["done"]
        assert now in self._allowed[name][-2:]
        if now != self._allowed[name][-1]:  # Its bytes may still lie in a file, and come back with a cut.
            self._allowed[name].append(now)

    def _call(self, *call, kill_share=0):
        """The writer's answer, or None if it was killed on the way."""
        self._send(json.dumps(call) + "\n")
        while "sync" in (heard := self._hear()):
            self._disk.look()
            self._maybe_cut(f"in {call[0]}")
            if self._chance.random() < kill_share:
                self.counts["kills"] += 1
                self._send("k")
            else:
                self._disk.sync(heard["sync"])
                self._send(".")
        self._disk.look()
        self.counts["calls acknowledged"] += "done" in heard
        return heard if "done" in heard else None

    def _maybe_cut(self, moment):
        if self._chance.random() < self._cut_share:
            self._cut(moment)

    def _cut(self, moment):
        left, torn = self._disk.cut(self._chance)
        self.counts.update({"cuts": 1, f"cuts {moment}": 1, "cuts that tore a file": torn})
        stored = b"".join(left.values())
        assert [word for word in self._erased if word.encode() in stored] == [], "an erasure came undone"
        self._trial.restore(self._in(self._trial, left))
        with heedful.Workspace(self._trial.url, config={"database": {"fsync": self._fsync}}) as workspace:
            held = {name: writer.texts_in(workspace, name) for name in NAMES}
            for name in NAMES:
                is_allowed = held[name] in self._allowed[name]
                assert is_allowed, f"an acknowledged write was lost, or half kept, by a cut {moment}"
                workspace.open(name).remember("It takes new writes.")
            assert workspace.verify() == []
        self.counts["cuts that undid a write"] += any(held[name] != self._allowed[name][-1] for name in NAMES)
        return left, held

    def _in(self, place, left):
        return {place.folder / name: content for name, content in left.items()}

    def _send(self, text):
        self._process.stdin.write(text)
        self._process.stdin.flush()

    def _hear(self):
        return json.loads(self._process.stdout.readline() or "the writer failed")
