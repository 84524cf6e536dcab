"""Runs `heedful serve`, and finds the npm packages that make a TypeScript client for it."""

from contextlib import contextmanager

from tests.support.command import started


@contextmanager
def heedful_serve(db, *flags, **options):
    """Yield the process and its address."""
    with started("--db", db, "serve", "--port", "0", *flags, **options) as process:
        address = process.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:"), process.stderr.read()
        yield process, address


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}
