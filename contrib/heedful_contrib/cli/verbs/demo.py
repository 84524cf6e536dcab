"""`heedful demo`: the real pipeline, on a short conversation and a temporary file."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import attrs
import click

import heedful

from .. import screen, views
from ..app import App, verb


@verb
def demo(app: App) -> None:
    """Watch a conversation become suggestions, facts and a recall.

    It runs on a temporary SQLite file with the default settings, and leaves nothing behind.
    """
    with tempfile.TemporaryDirectory() as folder, heedful.open(Path(folder, "demo.db"), config={}) as memory:
        tour = _Tour(memory=memory, quiet=app.json)
        tour.run()
    app.show(tour.steps, 'Now with a memory of your own: heedful --db my.db notice "..."')


@attrs.frozen(kw_only=True)
class _Tour:
    _memory: heedful.Memory
    _quiet: bool
    steps: list[dict[str, object]] = attrs.Factory(list)

    def run(self) -> None:
        memory, now = self._memory, datetime.now(UTC)
        long_ago, last_week = now - timedelta(days=400), now - timedelta(days=7)

        self._heading("1. Activity becomes a suggestion at most. Nothing is a fact yet.")
        home = self._hear("kim", "I live in Moscow.", long_ago)
        self._hear("bob", "Morning all, coffee is on me today.")
        lead = self._hear("ann", "Met with CardioNova last week. They just raised a Series A.")
        vendor = self._hear("bob", "Globex emailed about their pricing again.")

        self._heading("2. More on the same company joins its suggestion, and makes no second one.")
        self._hear("bob", "CardioNova is piloting at three hospitals.")

        self._heading("3. A dismissal holds, however the name is spelled.")
        memory.dismiss(_suggestion(vendor).id, by="ann")
        self._did("dismiss", None, f"ann dismisses suggestion {_suggestion(vendor).id}")
        self._hear("bob", "Globex Inc announced a new product.")

        self._heading("4. Only an approval makes a fact, which leads back to what was said.")
        self._approve(_suggestion(lead), "ann")
        self._approve(_suggestion(home), "kim")
        self._recall("who raised a Series A?")

        self._heading("5. The world changes. The old fact is closed, and not lost.")
        move = _suggestion(self._hear("kim", "I moved to Berlin.", last_week))
        self._approve(move, "kim", revises=move.similar[0].id)

        self._heading("6. Recall gives a block to paste into a prompt: for now, or for any time past.")
        self._recall("where does Kim live?")
        self._recall("where does Kim live?", valid_at=str((now - timedelta(days=90)).date()))
        self._heading("")

    def _hear(self, actor: str, text: str, at: datetime | None = None) -> heedful.Outcome:
        outcome = self._memory.notice(text, actor=actor, at=at)
        if outcome.status == "noteworthy":
            made = _suggestion(outcome)
            conflicts = "".join(f"; it {views.likeness(each)}" for each in made.similar)
            verdict = f"suggestion {made.id}, about {made.entity}{conflicts}"
        else:
            verdict = ": ".join(filter(None, (outcome.status, outcome.reason)))
        self._did("notice", outcome, f'{actor}: "{text}"', f"-> {verdict}")
        return outcome

    def _approve(self, suggestion: heedful.Suggestion, by: str, revises: int | None = None) -> None:
        fact = self._memory.get(self._memory.approve(suggestion.id, by=by, revises=revises).id)
        assert fact is not None and fact.source is not None
        revision = "" if fact.revises is None else f", which revises fact {fact.revises}"
        result = f"-> fact {fact.id}, from a message by {fact.source.actor}{revision}"
        self._did("approve", fact, f"{by} approves suggestion {suggestion.id}", result)

    def _recall(self, query: str, valid_at: str | None = None) -> None:
        recalled = self._memory.recall(query, valid_at=valid_at)
        when = f" --valid-at {valid_at}" if valid_at else ""
        self._did("recall", recalled, f'recall "{query}"{when}', *recalled.rendered.splitlines())

    def _heading(self, text: str) -> None:
        if not self._quiet:
            if self.steps and text:
                screen.say()
            screen.say(text, bold=True)

    def _did(self, verb: str, result: object, action: str, *effects: str) -> None:
        self.steps.append({"verb": verb, "result": result})
        if not self._quiet:
            screen.say(f"   {action}")
            for effect in effects:
                click.secho(f"     {effect}", fg="cyan")


def _suggestion(outcome: heedful.Outcome) -> heedful.Suggestion:
    assert outcome.suggestion is not None, f"the demo expected a suggestion for {outcome.text!r}"
    return outcome.suggestion
