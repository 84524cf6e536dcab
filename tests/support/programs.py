"""Finds, installs and runs the programs that tests need."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import contextmanager

import platformdirs

CACHE = platformdirs.user_cache_path("heedful-tests")
IS_ROOT = os.name == "posix" and os.geteuid() == 0


class NotInstalled(Exception):
    """A program is missing, and the message says how to get it."""


def run(*command, **options):
    """Run a command to its end and return its output, which a failure shows."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def installing():
    """Take turns with other test processes. SQLite lends a lock that works on every platform."""
    CACHE.mkdir(parents=True, exist_ok=True)
    lock = sqlite3.connect(CACHE / "install.lock", timeout=900)
    try:
        lock.execute("BEGIN EXCLUSIVE")
        yield
    finally:
        lock.close()


def find_or_install(find, *, debian, conda=None):
    """Return what *find* finds, first installing Debian's or conda-forge's package if need be."""
    if found := find():
        return found
    failure = ""
    with installing():
        try:
            if not find() and IS_ROOT and shutil.which("apt-get"):
                quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
                run("apt-get", "update")
                run("apt-get", "install", "-y", "-o", "DPkg::Lock::Timeout=300", debian, env=quietly)
            # As root a server runs as nobody, who cannot read root's cache.
            elif not find() and conda and not IS_ROOT and shutil.which("micromamba"):
                run("micromamba", "create", "-y", "-p", CACHE / conda, "-c", "conda-forge", conda)
        except RuntimeError as error:
            failure = f"\n{error}"
    if found := find():
        return found
    raise NotInstalled(f"{debian} is missing: install it, as with apt-get install {debian}{failure}")
