"""`heedful doctor`: what is wrong with the set-up, and how to mend it."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import click
import msgspec

import heedful

from .. import screen
from ..app import App, aimed, verb

Status = Literal["ok", "warning", "failed", "skipped"]
_Findings = Iterator[tuple[Status, str]]
_SWITCH = "HEEDFUL_EMBEDDER_ENABLED"


class Check(msgspec.Struct, frozen=True):
    check: str
    status: Status
    detail: str


@verb
def doctor(app: App) -> None:
    """Check the plugins, settings, embedder and store.

    It writes nothing, says how to mend what it finds, and fails if any check does.
    """
    with screen.progress("Checking"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the setting", heedful.HeedfulWarning)  # They are findings here.
        checks = _run("plugins", _plugins, app) + (settings := _run("settings", _settings, app))
        for name, check in ("embedder", _embedder), ("store", _store):
            if any(each.status == "failed" for each in settings):
                checks.append(Check(name, "skipped", "mend the settings first"))
            else:
                checks += _run(name, check, app)
    app.show(checks, lambda _: screen.table(map(msgspec.structs.asdict, checks), ""))
    if any(each.status == "failed" for each in checks):
        click.get_current_context().exit(1)


@verb
def config_warnings(app: App) -> None:
    """List the unknown keys in the settings."""
    with _without_embedder(), warnings.catch_warnings(action="ignore"), _scratch(app) as memory:
        app.show(memory.config_warnings(), screen.lines)


def _run(name: str, check: Callable[[App], _Findings], app: App) -> list[Check]:
    found = []
    try:
        for status, detail in check(app):
            found.append(Check(name, status, detail))
    except heedful.HeedfulError as error:
        found.append(Check(name, "failed", f"{error.code}: {error}"))
    return found


def _plugins(app: App) -> _Findings:
    installed = heedful.plugins()
    yield "ok", ", ".join(plugin.name for plugin in installed if not plugin.error)
    for plugin in installed:
        if plugin.error:
            yield "warning", f"{plugin.name} failed to load ({plugin.error}); upgrade or uninstall it"


def _settings(app: App) -> _Findings:
    with _without_embedder(), _scratch(app) as memory:
        unknown = memory.config_warnings()
    for warning in unknown:
        yield "warning", warning
    if not unknown:
        yield "ok", app.config or os.environ.get("HEEDFUL_CONFIG") or "nothing is wrong with them"


def _embedder(app: App) -> _Findings:
    with _scratch(app) as memory:
        degraded = memory.remember("Is the embedder there?").degraded
        stats = memory.stats()
    if degraded:
        yield "failed", "it does not answer, so facts get no vectors; check [embedder].url and the key"
    elif stats.vectors:
        yield "ok", f"{stats.model}, {stats.dim} dimensions"
        try:
            stored = app.open(create=False, read_only=True)
        except heedful.HeedfulError:
            return  # The store's own check says why.
        with stored:
            stored.recall("Does the embedder fit the stored vectors?")
    else:
        yield "ok", "none, so recall goes by words, links and time; [embedder].kind adds meaning"


def _store(app: App) -> _Findings:
    try:
        with _without_embedder():
            memory = app.open(create=False, read_only=True)
    except heedful.HeedfulError as error:
        if error.code != "not_found":
            raise
        yield "warning", f"{error}. If that is where it belongs, the first write makes it"
        return
    with memory:
        memory.verify()
        stats, path = memory.stats(), memory.path()
    yield "ok", f"{path}: {memory.name} is sound, with {screen.counted(stats.facts, 'fact')}"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        yield "warning", "you may read it but not write to it; check its owner and permissions"
    if 0 < stats.vectors < stats.facts:
        yield (
            "warning",
            aimed(f"{stats.facts - stats.vectors:,} facts have no vector; run `heedful maintain`"),
        )
    if stats.pending:
        yield "warning", aimed(f"queued activity: {stats.pending:,}; `heedful worker` settles it")


def _scratch(app: App) -> heedful.Memory:
    return heedful.open("memory://", config=app.config)


@contextmanager
def _without_embedder() -> Iterator[None]:
    """So that a broken embedder fails its own check, and no other."""
    before, os.environ[_SWITCH] = os.environ.get(_SWITCH, ""), "false"
    try:
        yield
    finally:
        os.environ[_SWITCH] = before
