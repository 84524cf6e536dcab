"""Telling a person what became of the messages that were noticed, and what to do next."""

from collections import Counter
from collections.abc import Iterable

import attrs

import heedful

from . import screen, views
from .app import aimed
from .screen import counted

_LISTED = 20
_WHY = {
    None: "nothing worth keeping was found",
    "already_delivered": "delivered before, unchanged, under the same source id",
    "policy_off": "noticing is off; `heedful set-policy --mode suggestions_only` turns it on",
    "signal_disabled": "a signal is disabled; see `heedful policy`",
    "not_on_watchlist": "no entity is on the watchlist; see `heedful policy`",
    "duplicate_entity": "added as evidence to a suggestion that is open",
    "room_quota_exceeded": "the hourly quota of suggestions was reached",
    "previously_dismissed": "dismissed before; see `heedful dismissals`",
    "already_known": "the memory holds it already",
}


def why(reason: str | None) -> str:
    return aimed(_WHY.get(reason, "see `heedful outcomes`"))


def show_outcome(outcome: heedful.Outcome) -> None:
    if outcome.status == "noteworthy" and (suggestion := outcome.suggestion):
        about = f", about {suggestion.entity}" if suggestion.entity else ""
        screen.say(f"Suggestion {suggestion.id}{about}: {suggestion.text}")
        screen.lines(f"  It {views.likeness(each)}: {each.text}" for each in suggestion.similar)
        if rival := next((each for each in suggestion.similar if each.reason == "same_key"), None):
            revising = f"`heedful approve {suggestion.id} --revises {rival.id}`"
            screen.say(aimed(f"  {revising} replaces that fact; without --revises, both stand."))
    elif outcome.status == "noteworthy":
        screen.say("It made a suggestion, which has been settled since.")
    else:
        screen.say(f"{_verdict(outcome.status, outcome.reason).capitalize()}: {why(outcome.reason)}.")
        if outcome.reason == "room_quota_exceeded":
            screen.say(aimed("`heedful set-policy --max-suggestions-per-hour N` raises it."))


@attrs.define
class Summary:
    """A file's outcomes. It counts them and holds only the few that it lists, since a file may be huge."""

    _listed: list[heedful.Suggestion] = attrs.Factory(list)
    _suggestions: int = 0
    _others: Counter[tuple[str, str | None]] = attrs.Factory(Counter)

    def add(self, outcomes: Iterable[heedful.Outcome]) -> None:
        for each in outcomes:
            if each.status != "noteworthy":
                self._others[each.status, each.reason] += 1
            elif each.suggestion:
                self._suggestions += 1
                self._listed += [each.suggestion][: _LISTED - len(self._listed)]

    def show(self, messages: int, without_text: int, quota: int) -> None:
        if self._listed:
            views.inbox(self._listed)
            if self._suggestions > _LISTED:
                screen.say(aimed(f"... and {self._suggestions - _LISTED:,} more, in `heedful inbox`."))
            screen.say()
        screen.say(f"{counted(messages, 'message')}, {counted(self._suggestions, 'new suggestion')}.")
        for (status, reason), count in self._others.most_common():
            screen.say(f"{count:>6,} {_verdict(status, reason)}: {why(reason)}", indent=7)
        if without_text:
            screen.say(f"{without_text:>6,} skipped: no text, or only a notice of the app", indent=7)
        if self._listed:
            screen.say(aimed("Decide with `heedful review`, or with the verbs approve and dismiss."))
        if stopped := sum(n for (_, reason), n in self._others.items() if reason == "room_quota_exceeded"):
            raising = aimed(f"`heedful set-policy --max-suggestions-per-hour {quota + stopped}`")
            screen.say(
                f"The quota is {quota} an hour. For the rest, run {raising}, and notice the file again."
            )


def _verdict(status: str, reason: str | None) -> str:
    return f"{status} ({reason})" if reason else status
