"""The verbs about one person: their names, what is held on them, erasing it, and opting out."""

import sys
from collections.abc import Mapping
from typing import Any

import click

import heedful
from heedful_contrib import held

from .. import options, screen
from ..app import App, aimed, verb
from .exporting import output

_everywhere = click.option("--all", "everywhere", is_flag=True, help="In every memory of the store.")


@verb
@click.argument("name")
@click.argument("canonical")
@options.request_id
def alias(app: App, **given: Any) -> None:
    """Give a person another name, as in: alias Bob "Robert Chen"."""
    memory = app.writer(create=True)
    memory.alias(**given)
    app.show(None, f"{given['name']} now means {memory.resolve(given['name'])}.")


@verb
@click.argument("name")
@options.request_id
def unalias(app: App, name: str, request_id: str | None) -> None:
    """Make a name stand for itself again."""
    was_one = app.writer().unalias(name, request_id=request_id)
    app.show(was_one, f"{name} is no longer an alias." if was_one else f"{name} is not an alias.")


@verb
@options.words("name", required=True)
def aliases(app: App, name: str) -> None:
    """List a person's aliases."""
    app.show(app.reader_or_empty().aliases(name), screen.lines)


@verb
@options.words("name", required=True)
def resolve(app: App, name: str) -> None:
    """Print the canonical name of whoever a name means."""
    app.show(app.reader_or_empty().resolve(name), screen.say)


@verb
@options.words("name", required=True)
@click.option("-o", "--output", "file", type=click.Path(dir_okay=False), help="Write it to this file.")
@_everywhere
def held_about(app: App, name: str, file: str | None, everywhere: bool) -> None:
    """List all that is held on a person, as a report to send them.

    The report is plain text, or JSON with --json or a file whose name ends in .json.
    """
    memory = app.reader() if not everywhere else None
    found = app.workspace().held_about(name) if memory is None else {memory.name: memory.held_about(name)}
    value = found if memory is None else found[memory.name]
    if file is None:
        app.show(value, lambda _: screen.lines(held.report(name, found)))
    else:
        with output(memory or app.reader_or_empty(), file) as stream:
            if app.json or file.lower().endswith(".json"):
                stream.write(screen.json_line(value))
            else:
                stream.writelines(f"{screen.safe(line)}\n".encode() for line in held.report(name, found))
        app.show({"file": click.format_filename(file)}, f"Wrote {file}.")
    for where, each in found.items():
        if each.doubtful and not app.json:
            ids = ", ".join(f"f{id}" for id in each.doubtful)
            screen.note(f"Left out of {where}, since the name may not be theirs there: {ids}.")


@verb
@click.argument("name")
@click.option("--dry-run", is_flag=True, help="List what would go, and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first. Only a terminal is ever asked.")
@_everywhere
@options.request_id
def erase(app: App, name: str, dry_run: bool, yes: bool, everywhere: bool, request_id: str | None) -> None:
    """Erase all that is held on a person, for good."""
    if everywhere and request_id is not None:
        raise click.UsageError("--request-id belongs to one memory, and erase --all is safe to repeat.")

    def run(dry_run: bool) -> dict[str, heedful.Erasure]:
        if everywhere:
            return app.workspace().erase(name, dry_run=dry_run)
        memory = app.reader() if dry_run else app.writer()
        return {memory.name: memory.erase(name, dry_run=dry_run, request_id=request_id)}

    if not (dry_run or yes or app.json) and sys.stdin.isatty():
        planned = run(dry_run=True)
        if any(each.counts for each in planned.values()):
            screen.lines(held.report(name, planned))
            click.confirm("\nErase all of this for good?", abort=True)
    erased = run(dry_run)
    value = erased if everywhere else next(iter(erased.values()))
    app.show(value, lambda _: _erased(name, erased, dry_run))


@verb
@click.argument("actor")
@options.request_id
def opt_out(app: App, actor: str, request_id: str | None) -> None:
    """Store nothing more that a person says."""
    app.writer(create=True).opt_out(actor, request_id=request_id)
    erasing = aimed("`heedful erase NAME` removes what is already held.")
    app.show(None, f"Nothing that {actor} says will be stored or sent anywhere. {erasing}")


@verb
@click.argument("actor")
@options.request_id
def opt_in(app: App, actor: str, request_id: str | None) -> None:
    """Undo a person's opt-out."""
    was_out = app.writer().opt_in(actor, request_id=request_id)
    app.show(was_out, f"What {actor} says is noticed again." if was_out else f"{actor} had not opted out.")


def _erased(name: str, erased: Mapping[str, heedful.Erasure], dry_run: bool) -> None:
    if dry_run:
        screen.lines([*held.report(name, erased), ""])
    if not erased:
        screen.say(f"No memory holds anything on {name}.")
    for memory, each in erased.items():
        screen.say(f"{'Would erase' if dry_run else 'Erased'} {held.summary(each)} from {memory}.")
    if remains := dict.fromkeys(line for each in erased.values() for line in each.remains):
        screen.say("Beyond its reach:")
        for line in remains:
            screen.say(f"  - {line}", indent=4)
