"""The installed command, and the page that it serves."""

import shutil
import subprocess
import sysconfig
from contextlib import contextmanager

HEEDFUL = shutil.which("heedful", path=sysconfig.get_path("scripts"))


@contextmanager
def heedful_ui(db):
    """Yield the address that it prints."""
    command = [HEEDFUL, "--db", str(db), "ui", "--user", "ann"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
