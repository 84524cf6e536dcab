"""Processes that hold handles and do as they are told, one call at a time."""

import io
import os
import signal
import tempfile
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Client

import heedful

CONFIG = {"maintenance": {"checkpoint_every": 20}, "policy": {"max_suggestions_per_hour": 10_000}}


class Echo:
    """An extractor to which all that a named person says is worth remembering."""

    def extract(self, conversation):
        said = [(number, turn) for number, turn in enumerate(conversation.turns) if turn.speaker]
        return [heedful.Statement(text=turn.text, turn=number, entity=turn.speaker) for number, turn in said]


class Actor:
    """The driver's end of one process."""

    def __init__(self, listener):
        self._line = listener.accept()
        self.pid = self._line.recv()

    def send(self, now, handle, verb, *arguments, **options):
        self._line.send((now, handle, verb, arguments, options))

    def receive(self):
        assert self._line.poll(120), "the process hangs"
        failure, result = self._line.recv()
        if failure:
            raise failure
        return result

    def kill(self):
        """Return the results that it had sent by then."""
        os.kill(self.pid, signal.SIGKILL)
        results = []
        with self._line, suppress(EOFError, ConnectionResetError):
            while True:
                results.append(self.receive())
        return results


def spawn(site, address):
    """Start a process that is not our child, so that it leaves no zombie."""
    if pid := os.fork():
        os.waitpid(pid, 0)
    else:
        _Process(site, address).fork()
        os._exit(0)


def contents(memory, names):
    """The live facts, whom each of *names* means, the inbox, and the counts that any write would change."""
    live, stats = {fact.id: fact.text for fact in memory.facts()}, memory.stats()
    meant = [memory.resolve(name) for name in names]
    inbox = sorted(suggestion.text for suggestion in memory.inbox())
    return live, meant, inbox, stats.facts + stats.forgotten, stats.forgotten, stats.turns, stats.pending


class _Process:
    def __init__(self, site, address):
        self._site, self._address = site, address
        self._line = self._workspace = self._now = None
        self._handles = {}

    def fork(self):
        """The child goes on with every handle that it inherits."""
        if os.fork():
            return
        try:
            signal.signal(signal.SIGCHLD, lambda *_: os.waitpid(-1, os.WNOHANG))
            warnings.simplefilter("ignore")
            os.environ["PGAPPNAME"] = str(os.getpid())
            if self._line:
                self._line.close()
            self._line = Client(self._address)
            self._line.send(os.getpid())
            self._serve()
        finally:
            os._exit(0)

    def _serve(self):
        while True:
            self._now, handle, verb, arguments, options = self._line.recv()
            try:
                self._line.send((None, self._call(handle, verb, arguments, options)))
            except heedful.HeedfulError as error:
                self._line.send((error, None))
            except Exception:
                self._line.send((AssertionError(traceback.format_exc()), None))

    def _call(self, handle, verb, arguments, options):
        if verb == "fork":
            return self.fork()
        memory = self._handles[handle] = self._handles.get(handle) or self._open(handle)
        if verb == "close":
            del self._handles[handle]
        if verb == "contents":
            return contents(memory, *arguments)
        if verb == "copy":
            return self._copy(memory, *arguments)
        result = getattr(memory, verb)(*arguments, **options)
        if verb == "erase":
            return {fact.id for fact in [*result.facts, *result.turns]}
        if verb == "notice_turns":
            return len(result)
        if verb == "observe":
            return None
        if verb == "remember_many":
            return [each.id for each in result]
        return result.id if verb in ("remember", "revise") else result

    def _copy(self, memory, how, names):
        """The contents of a new store that was filled from ours."""
        with tempfile.TemporaryDirectory() as folder:
            url = f"journal://{folder}/copy"
            if how != "dump":
                getattr(heedful, how)(self._site.target(), url)
            with heedful.open(url, config=CONFIG, clock=lambda: self._now) as copy:
                if how == "dump":
                    memory.dump(file := io.BytesIO())
                    copy.load(io.BytesIO(file.getvalue()))
                copy.verify()
                return contents(copy, names)

    def _open(self, handle):
        """Handle 0 has a store of its own. The others share a workspace, and so a replica."""
        options = {"config": CONFIG, "extractor": Echo(), "clock": lambda: self._now}
        if not handle:
            return self._site.open(**options)
        self._workspace = self._workspace or heedful.Workspace(self._site.target(), **options)
        return self._workspace.open("default")
