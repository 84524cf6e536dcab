"""What the fault tests share. With HEEDFUL_FAULTS=full they run at full size, and print their figures."""

import io
import os
import pickle
import shutil
import signal
import traceback
from contextlib import suppress

import pytest

import heedful

FULL = os.environ.get("HEEDFUL_FAULTS") == "full"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, and POSIX limits and permissions")


def trials(quick, full):
    return full if FULL else quick


def news_of(company):
    return f"Met with {company} about their Series A."


def dump_of(memory):
    memory.dump(file := io.BytesIO())
    return file.getvalue()


class Place:
    """A folder that holds one local store and nothing else."""

    def __init__(self, kind, folder):
        self.kind, self.folder = kind, folder
        self.url = f"journal://{folder}" if kind == "journal" else str(folder / "agent.db")
        self.log_file = folder / ("default.journal" if kind == "journal" else "agent.db")

    def open(self, **options):
        return heedful.open(self.url, **options)

    def files(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def restore(self, contents):
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        for path, content in contents.items():
            path.write_bytes(content)


class Child:
    """Runs `work(tell)` in a fork, which starts warm. Have no store open: SQLite cannot cross a fork."""

    def __init__(self, work):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                work(lambda message: os.write(writing, pickle.dumps(message)))
                os._exit(0)
            except BaseException:
                os.write(2, traceback.format_exc().encode())
            finally:
                os._exit(1)
        os.close(writing)
        self._pipe = os.fdopen(reading, "rb")

    def hear(self):
        return pickle.load(self._pipe)

    def finish(self, status=0):
        """All that it has told and is not yet heard, once it has ended as *status* says."""
        messages = []
        with self._pipe, suppress(EOFError):
            while True:
                messages.append(self.hear())
        assert os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]) == status
        return messages

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        return self.finish(-signal.SIGKILL)
