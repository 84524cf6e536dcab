"""`heedful repl`: many verbs on one open memory."""

import shlex
import sys
from contextlib import suppress

import attrs
import click

from .. import screen
from ..app import App, verb
from ..root import run


@verb
def repl(app: App) -> None:
    """Run verbs, one a line, on one open memory.

    Lines are split as a shell would split them. `help` lists the verbs, and `quit` or Ctrl-D leaves.
    Fed from a pipe, it runs every line, and fails at the end if any did.
    """
    if app.held is not None:
        raise click.UsageError("This is the repl already.")
    memory, typed, failed = app.writer(create=True), sys.stdin.isatty(), False
    if typed:
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() editing and history.
        screen.note(f"{memory.name} in {memory.path()}. `help` lists the verbs, and `quit` leaves.")
    while True:
        try:
            line = input(f"{memory.name}> " if typed else "").strip()
        except EOFError:
            break
        except KeyboardInterrupt:
            if not typed:
                raise
            screen.say()
            continue
        if line in ("quit", "exit"):
            break
        if line and not line.startswith("#"):
            status = _run_line(line, attrs.evolve(app, held=memory))
            if status == 130 and not typed:  # Ctrl-C stops a script, and not just its current line.
                click.get_current_context().exit(status)
            failed |= status != 0
    if failed and not typed:
        click.get_current_context().exit(1)


def _run_line(line: str, app: App) -> int:
    try:
        words = shlex.split(line)
    except ValueError as error:
        return app.fail(
            "invalid_argument", f'{error}; put "double quotes" around text that has an apostrophe'
        )
    return run(words[1:] if words[0] == "heedful" else words, app)  # As pasted from the manual.
