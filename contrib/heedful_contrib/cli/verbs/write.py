"""The verbs that change facts and edges."""

from typing import Any

import click

from .. import options, views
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
def forget_entity(app: App, **given: Any) -> None:
    """Forget all that is about an entity."""
    _forgot(app, app.writer().forget_entity(**given))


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
