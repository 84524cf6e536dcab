"""The verbs that read facts from a file."""

import sys

import click

import heedful
from heedful_contrib.importers import importing

from .. import options, screen
from ..app import App, verb
from ..screen import counted

_file = click.argument("file", type=click.Path(allow_dash=True))


@verb
@_file
@click.option("--format", type=click.Choice(importing.FORMATS), help="By default it is detected.")
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but write nothing.")
def import_(app: App, file: str, format: str | None, dry_run: bool) -> None:
    """Add facts from a dump, plugmem, mem0, MCP, CSV or JSON Lines.

    A file with a bad row adds nothing, and neither does a row that was imported before.
    """

    def target() -> heedful.Memory:
        try:
            return app.writer(create=not dry_run)
        except heedful.HeedfulError as error:
            if dry_run and error.code == "not_found":
                return click.get_current_context().with_resource(importing.scratch())
            raise

    with screen.progress("Importing"):
        source = sys.stdin.buffer if file == "-" else file
        done = importing.import_file(source, target, format=format, dry_run=dry_run)
    added = f"{counted(done.facts, 'fact')} and {counted(done.edges, 'edge')}"
    skipped = f"; skipped {done.skipped:,} that this memory has had before" if done.skipped else ""
    app.show(done, f"{'Would add' if dry_run else 'Added'} {added}{skipped}.")


@verb
@_file
@options.request_id
def remember_many(app: App, file: str, request_id: str | None) -> None:
    """Store every row of a CSV or JSON Lines file, or none.

    Unlike import, it does not look for rows that it has had before.
    """
    items = importing.read_facts(sys.stdin.buffer if file == "-" else file)
    stored = app.writer(create=True).remember_many(items, request_id=request_id)
    ids = f", from id {stored[0].id}" if stored else ""
    app.show(stored, f"Stored {counted(len(stored), 'fact')}{ids}.")
