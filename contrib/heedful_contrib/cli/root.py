"""The table of verbs, and how a command line ends: in a result, or in one line that says why not."""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import click

from heedful import HeedfulError, HeedfulWarning

from .app import App, json_option

# By heading and module. A module is imported only when one of its verbs is wanted.
_VERBS = {
    "Write facts": {
        "write": "remember revise correct end forget forget-entity forget-actor forget-source link unlink",
        "importing": "remember-many",
    },
    "Read facts": {
        "read": "recall get history tags-of facts edges entities tags stats generation was-done changes path"
    },
    "Notice": {
        "notice": "notice propose observe scan outcomes classify policy set-policy",
        "worker": "worker",
    },
    "Decide": {
        "review": "review",
        "inbox": "inbox approve dismiss reopen dismiss-entity undismiss dismissals",
        "jobs": "research jobs claim-job finish-job",
    },
    "Move data": {
        "importing": "import",
        "exporting": "export export-edges export-page dump",
        "upkeep": "load migrate",
    },
    "Upkeep": {
        "upkeep": "checkpoint maintain verify scrub recover",
        "workspace": "workspace",
        "doctor": "doctor config-warnings",
    },
    "Tools": {
        "demo": "demo",
        "repl": "repl",
        "tools": "ui mcp skill plugins conformance convex completion",
    },
}
_MODULES = {
    verb: module for group in _VERBS.values() for module, verbs in group.items() for verb in verbs.split()
}
# Verbs that newcomers guess. The closest spelling would mislead: for search, it is research.
_GUESSES = {
    "add": "remember",
    "delete": "forget",
    "find": "recall",
    "list": "facts",
    "search": "recall",
    "version": "--version",
}


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"{__package__}.verbs.{_MODULES[cmd_name]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            meant = [_GUESSES[args[0]]] if args[0] in _GUESSES else get_close_matches(args[0], _MODULES, 1)
            nearest = "".join(f" Did you mean {verb}?" for verb in meant)
            ctx.fail(f"There is no such verb.{nearest}")  # Not quoted: it may be a URL with a password.
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in _VERBS.items():
            commands = {verb: self.get_command(ctx, verb) for verb in " ".join(group.values()).split()}
            with formatter.section(heading):
                formatter.write_dl(
                    [(verb.ljust(15), each.get_short_help_str(70)) for verb, each in commands.items() if each]
                )


@click.group("heedful", cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--db",
    metavar="URL",
    shell_complete=click.Path().shell_complete,
    help="A SQLite path or a store's URL. By default $HEEDFUL_DB.",
)
@click.option("--name", metavar="NAME", help="The memory within the store.  [default: default]")
@click.option(
    "--config", type=click.Path(), metavar="FILE", help="TOML settings. By default $HEEDFUL_CONFIG."
)
@json_option
@click.version_option(package_name="heedful", message="heedful %(version)s")
@click.pass_obj
def command(app: App, db: str | None, name: str | None, config: str | None) -> None:
    """A memory for agents that notices, asks, and keeps facts on two clocks. Try `heedful demo`."""
    if app.held is None:
        app.db, app.name, app.config = db, name, config
    elif (db, name, config) != (None, None, None):
        raise click.UsageError("The repl stays on the memory that it opened.")


def run(args: Sequence[str], app: App | None = None) -> int:
    app = app or App()
    if args and args[0] == "help":
        args = [*args[1:], "--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", HeedfulWarning)
        warnings.showwarning = lambda message, *_, **__: app.warn(str(message))
        try:
            return command.main(args, "heedful", standalone_mode=False, obj=app) or 0
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            return 2
        except click.UsageError as error:
            app.json = app.json or "--json" in args  # Parsing may have stopped short of it.
            return app.fail("invalid_argument", _usage(error), 2)
        except click.Abort:
            return app.fail("interrupted", "stopped; each write is whole or absent", 130)
        except HeedfulError as error:
            return app.fail(error.code, str(error))
        except OSError as error:
            return app.fail("unavailable", str(error))
        except Exception as error:
            if sys.flags.dev_mode:
                raise
            return app.fail("internal", f"{error!r:.300}; set PYTHONDEVMODE=1 for a traceback")


def _usage(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption) and error.option_name in ("--db", "--name", "--config"):
        return f"{error.option_name} goes before the verb, as in: heedful {error.option_name} ... VERB"
    message = " ".join(error.format_message().split())
    stop = "" if message.endswith((".", "?", "?)")) else "."
    if message.startswith("Got unexpected extra argument"):
        stop = '; text of several words needs "quotes".'
    return f"{message}{stop} See `{error.ctx.command_path if error.ctx else 'heedful'} --help`."
