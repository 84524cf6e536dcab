"""Spreads out uploads, since a deployment's limit on writes is shared with the app that it hosts."""

import time

BYTES_A_SECOND = 1 << 20  # A quarter of what the smallest deployment allows.

_free_at: dict[str, float] = {}  # By deployment, for all the handles of this process.


def wait_to_write(location: str, size: int) -> None:
    now = time.monotonic()
    start = max(now, _free_at.get(location, now))
    _free_at[location] = start + size / BYTES_A_SECOND
    time.sleep(start - now)
