"""The verbs that change facts and edges."""

import shlex
from typing import Any

import click

from .. import options, screen, views
from ..app import App, aimed, verb
from ..screen import counted

_ERASE = "`heedful maintain` erases what is forgotten."


@verb
@options.fact
@click.option("--replace", is_flag=True, help="Revise the fact that holds this --key.")
def remember(app: App, **given: Any) -> None:
    """Store a fact."""
    app.show(app.writer(create=True).remember(**given), views.remembered)


@verb
@options.fact_id
@options.fact
def revise(app: App, **given: Any) -> None:
    """The world changed: close a fact and store its successor.

    Fields that are not given are inherited.
    """
    app.show(app.writer().revise(**given), views.remembered)


@verb
@options.fact_id
@options.fact
def correct(app: App, **given: Any) -> None:
    """We were wrong: replace a fact over its whole interval.

    Fields that are not given are inherited.
    """
    app.show(app.writer().correct(**given), views.remembered)


@verb
@options.fact_id
@options.time("--at", "When it stopped. By default now.")
@options.request_id
def end(app: App, **given: Any) -> None:
    """A fact stopped being true, and nothing replaces it."""
    app.writer().end(**given)
    app.show(None, f"Ended fact {given['id']}.")


@verb
@options.fact_id
@options.request_id
def undo_end(app: App, id: int, request_id: str | None) -> None:
    """Take back a mistaken end."""
    undone = app.writer().undo_end(id, request_id=request_id)
    app.show(undone, f"Took back the end of fact {id}." if undone else f"Fact {id} has no end to take back.")


@verb
@options.fact_id
@click.option("--history", is_flag=True, help="Every version of it.")
@options.request_id
def forget(app: App, id: int, **given: Any) -> None:
    """Hide a fact from every query, past ones too."""
    was_there = app.writer().forget(id, **given)
    said = f"Forgot fact {id}. {_ERASE}" if was_there else f"There is no fact {id} to forget."
    app.show(was_there, aimed(said))


@verb
@click.argument("name")
@options.request_id
def forget_entity(app: App, name: str, request_id: str | None) -> None:
    """Forget what is filed under an entity. To take mentions of it too, use erase."""
    memory = app.writer()
    _forgot(app, memory.forget_entity(name, request_id=request_id))
    held = memory.held_about(name)
    if left := len(held.facts) + len(held.turns):
        erase = aimed(f"`heedful erase {shlex.quote(name)}`")
        advice = f"Left {counted(left, 'mention')} of {name} in other facts or turns; {erase} removes them."
        (app.warn if app.json else screen.say)(advice)


@verb
@click.argument("actor")
@options.request_id
def forget_actor(app: App, **given: Any) -> None:
    """Forget a person's activity, and all that came of it."""
    _forgot(app, app.writer().forget_actor(**given))


@verb
@click.argument("source_id")
@options.request_id
def forget_source(app: App, **given: Any) -> None:
    """Forget a message, and all that came of it."""
    _forgot(app, app.writer().forget_source(**given))


@verb
@options.ends
@click.option("--provenance", type=options.fact_number, metavar="ID", help="The fact that vouches for it.")
@options.time("--valid-from", "When it became true.")
@options.request_id
def link(app: App, **given: Any) -> None:
    """Link two entities, as in: link ann hires bob."""
    app.show(app.writer(create=True).link(**given), "Linked {src} —{rel}→ {dst}.".format_map(given))


@verb
@options.ends
@options.request_id
def unlink(app: App, **given: Any) -> None:
    """Close a link."""
    was_open = app.writer().unlink(**given)
    app.show(was_open, "Closed the link." if was_open else "No such link is open.")


def _forgot(app: App, facts: int) -> None:
    said = f"Forgot {counted(facts, 'fact')}, and any edges and activity that matched. {_ERASE}"
    app.show(facts, aimed(said))
