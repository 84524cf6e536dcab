"""The verbs that save a whole store and put it back."""

import sys

import click

import heedful

from .. import screen
from ..app import App, verb


@verb
@click.argument("file", type=click.Path(readable=False, allow_dash=True))
def backup(app: App, file: str) -> None:
    """Save every memory in the store to one file, while it is in use.

    With - as FILE it writes to standard output.
    """
    _require_no_name(app, "dump")
    if file == "-":
        heedful.backup(app.db, sys.stdout.buffer, config=app.config)
        return
    with screen.progress("Backing up"):
        names = heedful.backup(app.db, file, config=app.config)
    app.show(names, f"Saved {screen.counted(len(names), 'memory', 'memories')}.")


@verb
@click.argument("file", type=click.Path(readable=False))
def restore(app: App, file: str) -> None:
    """Put the memories of a backup into the store.

    It overwrites nothing. Run again, it goes on where it stopped.
    """
    _require_no_name(app, "load")
    with screen.progress("Restoring"):
        names = heedful.restore(file, app.db, config=app.config)
    app.show(names, f"Restored {screen.counted(len(names), 'memory', 'memories')}.")


def _require_no_name(app: App, for_one: str) -> None:
    if app.name is not None:
        raise click.UsageError(f"It covers the whole store, so leave out --name, or use {for_one}.")
