"""`heedful repl`: many verbs on one open memory."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress

import attrs
import click
from click.shell_completion import ShellComplete

from .. import screen
from ..app import App, verb
from ..root import command, run

_HELP = """\
Type a verb, without `heedful` before it. For example:

  remember "likes green tea" --entity kim
  recall what does kim drink
  notice "I moved to Berlin." --actor kim
  review

Tab completes verbs, options and file names. The up arrow brings back a line.
`help VERB` explains a verb, and `help all` lists them. `quit` or Ctrl-D leaves."""


@verb
def repl(app: App) -> None:
    """Run verbs, one a line, on one open memory.

    Lines are split as a shell would split them. Tab completes, `help` explains, and `quit` or Ctrl-D
    leaves. Fed from a pipe, it runs every line, and fails at the end if any did.
    """
    if app.held is not None:
        raise click.UsageError("This is the repl already.")
    memory, typed, failed = app.writer(create=True), sys.stdin.isatty(), False
    if typed:
        _complete_with_tab()
        screen.note(f"{memory.name} in {memory.path()}. Type `help` for help, and `quit` to leave.")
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
        if line in ("help", "?"):
            screen.lines(_HELP.splitlines())
        elif line and not line.startswith("#"):
            status = _run_line(line, attrs.evolve(app, held=memory), _words if typed else shlex.split)
            if status == 130 and not typed:  # Ctrl-C stops a script, and not just its current line.
                click.get_current_context().exit(status)
            failed |= status != 0
    if failed and not typed:
        click.get_current_context().exit(1)


def _run_line(line: str, app: App, split: Callable[[str], list[str]]) -> int:
    try:
        words = split(line)
    except ValueError as error:
        return app.fail(
            "invalid_argument", f'{error}; put "double quotes" around text that has an apostrophe'
        )
    return run(words[1:] if words[0] == "heedful" else words, app)  # As pasted from the manual.


def _words(line: str) -> list[str]:
    """Split what a person typed. An apostrophe inside a word, as in "what's", is no quote."""
    return [word.replace("\0", "'") for word in shlex.split(re.sub(r"(?<=\w)'(?=\w)", "\0", line))]


def _complete_with_tab() -> None:
    with suppress(ImportError):
        import readline  # Importing it also gives input() line editing and history.

        def complete(word: str, number: int) -> str | None:
            before = readline.get_line_buffer()[: readline.get_begidx()]
            return [*_completions(before, word), None][number]

        readline.set_completer(complete)
        readline.set_completer_delims(" ")
        is_libedit = "libedit" in (readline.__doc__ or "")  # As on macOS, where keys are bound differently.
        readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")


def _completions(before: str, word: str) -> list[str]:
    """The ways to finish *word*, which follows the text *before* on its line."""
    words = _words(before)
    found = [f"{each} " for each in ("help", "quit") if not words and each.startswith(word)]
    completer = ShellComplete(command, {}, "heedful", "")
    for item in completer.get_completions(words[1:] if words[:1] == ["help"] else words, word):
        if item.type == "plain":
            found.append(f"{item.value} ")
        else:
            found += [path + os.sep * os.path.isdir(path) for path in glob.glob(f"{glob.escape(word)}*")]
    return found
