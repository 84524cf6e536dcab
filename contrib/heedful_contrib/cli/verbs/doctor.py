"""`heedful doctor`: what is wrong with the set-up, and how to mend it."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Literal

import click
import msgspec
from msgspec.structs import asdict, replace

import heedful
from heedful.ports import AuditingStore
from heedful.settings import Settings

from .. import screen
from ..app import App, aimed, verb

Status = Literal["ok", "warning", "failed", "skipped"]
_Findings = Iterator[tuple[Status, str]]


class Check(msgspec.Struct, frozen=True):
    check: str
    status: Status
    detail: str


@verb
def doctor(app: App) -> None:
    """Check the plugins, settings, embedder and store.

    It writes nothing, says how to mend what it finds, and fails if any check does.
    """
    with screen.progress("Checking"):
        checks = _run("plugins", _plugins, app) + (settings := _run("settings", _settings, app))
        for name, check in ("embedder", _embedder), ("store", _store):
            if any(each.status == "failed" for each in settings):
                checks.append(Check(name, "skipped", "mend the settings first"))
            else:
                checks += _run(name, check, app)
    app.show(checks, lambda _: screen.table(map(asdict, checks), ""))
    if any(each.status == "failed" for each in checks):
        click.get_current_context().exit(1)


@verb
def config_warnings(app: App) -> None:
    """List the unknown keys in the settings."""
    app.show(_checked_config(app).warnings, screen.lines)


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
    config = _checked_config(app)
    for warning in config.warnings:
        yield "warning", warning
    if not config.warnings:
        yield "ok", config.path or "nothing is wrong with them"


def _embedder(app: App) -> _Findings:
    settings = heedful.read_config(app.config).settings
    with heedful.open("memory://", config=settings) as memory:
        degraded = memory.remember("Is the embedder there?").degraded
        stats = memory.stats()
    if degraded:
        yield "failed", "it does not answer, so facts get no vectors; check [embedder].url and the key"
    elif stats.vectors:
        yield "ok", f"{stats.model}, {stats.dim} dimensions"
        try:
            stored = app.open(create=False, read_only=True, config=settings)
        except heedful.HeedfulError:
            return  # The store's own check says why.
        with stored:
            stored.recall("Does the embedder fit the stored vectors?")
    else:
        yield "ok", "none, so recall goes by words, links and time; [embedder].kind adds meaning"


def _store(app: App) -> _Findings:
    if missing := app.missing_file():  # That is as it should be after installing, unless --db named it.
        yield "warning" if app.db else "ok", f"nothing is stored yet; the first write makes {missing}"
        return
    settings = _without_embedder(heedful.read_config(app.config).settings)
    try:
        with closing(heedful.open_store(app.db, read_only=True, config=settings)) as store:
            for risk in store.audit() if isinstance(store, AuditingStore) else ():
                yield "warning", risk
        memory = app.open(create=False, read_only=True, config=settings)
    except heedful.HeedfulError as error:
        if error.code != "not_found":
            raise
        yield "warning", str(error)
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


def _checked_config(app: App) -> heedful.Configuration:
    """Opening a memory also checks that the indexes and classifiers that the settings name are installed."""
    config = heedful.read_config(app.config)
    heedful.open("memory://", config=_without_embedder(config.settings)).close()
    return config


def _without_embedder(settings: Settings) -> Settings:
    """A broken embedder should fail its own check, and no other."""
    return replace(settings, embedder=replace(settings.embedder, enabled=False))
