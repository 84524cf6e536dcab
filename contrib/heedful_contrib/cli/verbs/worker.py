"""`heedful worker`: settle activity as it falls due."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrs
import click

import heedful

from .. import screen
from ..app import App, verb

_TEMPORARY_ERRORS = ("unavailable", "busy", "outcome_unknown", "embedder")
_LONGEST_PAUSE = 30.0


@verb
@click.option("--all", "everywhere", is_flag=True, help="Every memory in the store.")
@click.option("--once", is_flag=True, help="Make one pass, and stop.")
@click.option(
    "--interval",
    type=click.FloatRange(0.01),
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="The pause between passes.",
)
@click.option(
    "--maintain-every",
    type=click.FloatRange(0),
    default=3600.0,
    show_default=True,
    metavar="SECONDS",
    help="How often to run maintain, which erases spent text. 0 is on every pass.",
)
def worker(app: App, everywhere: bool, once: bool, interval: float, maintain_every: float) -> None:
    """Settle queued activity as it falls due, until stopped.

    It waits for a store that is away. SIGINT or SIGTERM stops it at the end of a pass.
    """
    if everywhere and app.name is not None:
        raise click.UsageError("Give --all or --name, not both.")
    work = _Worker(app=app, everywhere=everywhere, maintain_every=maintain_every)
    if once:
        return work.make_pass(create=False)
    pause, away = interval, False
    with _until_stopped() as wait:
        while True:
            try:
                work.make_pass(create=True)
            except heedful.HeedfulError as error:
                if error.code not in _TEMPORARY_ERRORS:
                    raise
                if not away:
                    app.warn(f"{error.code}: {error}; the worker will keep trying")
                pause, away = max(interval, min(2 * pause, _LONGEST_PAUSE)), True
            else:
                if away:
                    app.warn("the worker is running again")
                pause, away = interval, False
            if not wait(pause):
                return


@attrs.define(kw_only=True)
class _Worker:
    _app: App
    _everywhere: bool
    _maintain_every: float
    _opened: heedful.Memory | heedful.Workspace | None = None
    _maintained_at: float = attrs.Factory(time.monotonic)

    def make_pass(self, *, create: bool) -> None:
        app = self._app
        if self._opened is None:
            self._opened = app.workspace(create=create) if self._everywhere else app.writer(create=create)
        opened = self._opened
        settled = opened.scan() if isinstance(opened, heedful.Workspace) else {opened.name: opened.scan()}
        for name, outcomes in settled.items():
            for outcome in outcomes:
                self._report(name, outcome)
        if time.monotonic() - self._maintained_at >= self._maintain_every:
            self._maintained_at = time.monotonic()
            opened.maintain()
            if isinstance(opened, heedful.Workspace):
                opened.close_idle()

    def _report(self, memory: str, outcome: heedful.Outcome) -> None:
        """Log an outcome without its text, since `forget` cannot erase a service's log."""
        suggestion = outcome.suggestion and outcome.suggestion.id
        line = {"memory": memory, "id": outcome.id, "status": outcome.status, "reason": outcome.reason}
        detail = outcome.reason or ("" if suggestion is None else f"suggestion {suggestion}")
        said = f"{screen.shown(outcome.at)}  {memory}  activity {outcome.id}  {outcome.status}  {detail}"
        self._app.show(line | {"suggestion": suggestion}, said.rstrip())


@contextmanager
def _until_stopped() -> Iterator[Callable[[float], bool]]:
    """Yield `wait(seconds)`, which returns False once a signal has come. A second signal stops at once."""
    signals: list[int] = []

    def stop(number: int, _: object) -> None:
        if signals:
            raise KeyboardInterrupt
        signals.append(number)

    def wait(seconds: float) -> bool:
        until = time.monotonic() + seconds
        while not signals and (left := until - time.monotonic()) > 0:
            time.sleep(min(left, 0.2))
        return not signals

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield wait
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
