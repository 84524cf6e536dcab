"""The verbs for the many memories of one store."""

import sys
from collections.abc import Iterable
from typing import Any

import click
from msgspec.structs import asdict

import heedful

from .. import options, screen, views
from ..app import App, aimed, shared_options, verb
from ..screen import counted


@shared_options
@click.group()
def workspace() -> None:
    """List, describe, find and delete the memories of a store."""


def _add(command: click.Command) -> None:
    workspace.add_command(command)


@_add
@verb
def list_(app: App) -> None:
    """List the names of all memories."""
    app.show(app.workspace().list(), screen.lines)


@_add
@verb
@click.argument("name")
@click.argument("description", required=False)
@options.name("--owner", "Whose it is.")
@options.names("--tag", "tags", "A tag.")
def describe(app: App, **given: Any) -> None:
    """Say what a memory is for, making it if need be."""
    app.show(app.workspace(create=True).describe(**given), views.record)


@_add
@verb
@click.argument("id")
@click.option("--create", is_flag=True, help="Make the memory if it is not there.")
def for_user(app: App, id: str, create: bool) -> None:
    """Print the name of a user's own memory, for --name."""
    app.show(app.workspace(create=create).for_user(id, create).name, screen.say)


@_add
@verb
def entries(app: App) -> None:
    """List the memories that are described or archived."""
    app.show(app.workspace().entries(), _descriptions)


@_add
@verb
@options.words("query", required=True)
@options.number("-k", "--k", default=8, help="The most memories to give.")
def find(app: App, query: str, k: int) -> None:
    """Find memories by name, description, owner or tag."""
    app.show(app.workspace().find(query, k), _descriptions)


@_add
@verb
@click.argument("name")
@click.option("--undo", is_flag=True, help="Mark it as in use again.")
def archive(app: App, name: str, undo: bool) -> None:
    """Mark a memory as no longer in use. It keeps its content."""
    app.show(app.workspace().archive(name, not undo), views.record)


@_add
@verb
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(app: App, name: str, yes: bool) -> None:
    """Erase a memory for good. On a terminal, it asks first."""
    if not yes and sys.stdin.isatty():
        click.confirm(f"Erase the memory {screen.safe(name)} for good?", abort=True, err=True)
    existed = app.workspace().delete(name)
    app.show(existed, f"Erased {name}." if existed else f"There is no memory {name}.")


@_add
@verb
def scan(app: App) -> None:
    """Settle the activity that is due in every memory."""
    settled = app.workspace().scan()
    rows = (
        {"memory": name, "settled": len(all), "suggestions": sum(o.status == "noteworthy" for o in all)}
        for name, all in settled.items()
    )
    app.show(settled, lambda _: screen.table(rows, "Nothing was due."))


@_add
@verb
def maintain(app: App) -> None:
    """Erase what is forgotten or spent, in every memory that has any."""
    with screen.progress("Maintaining"):
        done = app.workspace().maintain()
    rows = ({"memory": name, **asdict(each)} for name, each in done.items())
    app.show(done, lambda _: screen.table(rows, "There was nothing to erase."))


@_add
@verb
def reindex(app: App) -> None:
    """Make the catalog agree with the memories."""
    with screen.progress("Reindexing"):
        changed = app.workspace().reindex()
    app.show(changed, f"Changed {counted(changed, 'entry', 'entries')}.")


@_add
@verb
def verify(app: App) -> None:
    """Verify every memory and the catalog, repairing nothing."""
    with screen.progress("Verifying"):
        problems = app.workspace().verify()
    if not problems:
        return app.show(problems, "Every memory is sound.")
    app.show(problems, lambda _: screen.table(map(asdict, problems), ""))
    raise heedful.HeedfulError("corrupt", f"{counted(len(problems), 'problem')} found; each names its cure")


def _descriptions(found: Iterable[heedful.Description]) -> None:
    rows = (asdict(each) | {"archived": each.archived or None} for each in found)
    screen.table(rows, aimed("No memory is described so; `heedful workspace list` names them all."))
