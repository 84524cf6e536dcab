"""The verbs by which a person acts on suggestions."""

from typing import Any

import click

import heedful

from .. import options, screen, views
from ..app import App, aimed, verb


@verb
@options.viewer
def inbox(app: App, viewer: str | None) -> None:
    """List the open suggestions, best first."""
    memory = app.reader_or_empty()
    suggestions = memory.inbox(viewer)
    app.show(suggestions, views.inbox)
    if not app.json and (waiting := memory.stats().waiting):
        raising = aimed("`heedful set-policy --max-suggestions-per-hour N` raises it")
        screen.note(f"Still waiting for the hourly quota: {waiting:,}. {raising}.")
    if not app.json and any(each.visibility == "private" for each in suggestions):
        screen.note("Approving a private suggestion shares its text with everyone who uses this memory.")


@verb
@click.argument("id", type=int)
@options.by
@click.option("--text", help="Store this in place of the suggested text.")
@options.name("--entity", "Store it under this entity.")
@options.names("--tag", "tags", "A tag.")
@options.name("--key", "Store it in this slot.")
@options.time("--valid-from", "When it became true.")
@options.time("--valid-to", "When it stops being true.")
@click.option("--revises", type=options.fact_number, metavar="ID", help="The fact that it supersedes.")
@options.request_id
def approve(app: App, **given: Any) -> None:
    """Make a suggestion a fact.

    Approving a private suggestion shares its text with everyone who uses the memory.
    """
    app.show(app.writer().approve(**given), views.remembered)


@verb
@click.argument("id", type=int)
@options.by
@click.option(
    "--scope",
    type=click.Choice(["entity", "statement"]),
    default="entity",
    show_default=True,
    help="Silence whom it is about, or only these words.",
)
@options.request_id
def dismiss(app: App, id: int, **given: Any) -> None:
    """Close a suggestion, and suppress its subject from now on."""
    silenced = app.writer().dismiss(id, **given)
    undoing = aimed(f"`heedful reopen {id}` takes that back.")
    app.show(silenced, f"Dismissed suggestion {id}. {views.silenced(silenced)} {undoing}")


@verb
@click.argument("id", type=int)
@options.by
@options.request_id
def reopen(app: App, id: int, **given: Any) -> None:
    """Undo a dismissal, until maintain erases its text."""
    app.writer().reopen(id, **given)
    app.show(None, f"Suggestion {id} is open again.")


@verb
@click.argument("name")
@options.by
@options.request_id
def dismiss_entity(app: App, name: str, **given: Any) -> None:
    """Suppress an entity from now on, under any spelling."""
    app.writer(create=True).dismiss_entity(name, **given)
    app.show(None, f"{name} will not be suggested.")


@verb
@click.argument("name")
@options.by
@options.request_id
def undismiss(app: App, name: str, **given: Any) -> None:
    """Let an entity be suggested again."""
    lifted = app.writer().undismiss(name, **given)
    app.show(lifted, f"{name} may be suggested again." if lifted else f"{name} was not dismissed.")


@verb
@options.viewer
def dismissals(app: App, viewer: str | None) -> None:
    """List what is suppressed."""
    app.show(
        app.reader_or_empty().dismissals(viewer), lambda all: screen.table(map(_row, all), "No dismissals.")
    )


def _row(each: heedful.Dismissal) -> dict[str, object]:
    return {
        "name": each.name,
        "by": each.by,
        "at": each.at,
        "private": each.private or None,
        "text": each.text,
    }
