"""The `heedful` command."""

import os
import sys
from collections.abc import Sequence


def main(args: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        from .root import run  # In here, so that Ctrl-C during start-up shows no traceback.

        return run(sys.argv[1:] if args is None else args)
    except KeyboardInterrupt:
        return 130
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # The pipe is closed. Without this, Python would report it again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
