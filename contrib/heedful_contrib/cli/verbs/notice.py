"""The verbs that take in activity, and the policy that gates it."""

import os
import sys
from collections import Counter
from typing import Any, get_args

import click

import heedful
from heedful.settings import Mode
from heedful_contrib.importers import activity

from .. import options, screen, views
from ..app import App, aimed, verb
from ..screen import counted

_LISTED = 20
_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt", ".md", ".log")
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


@verb
@click.argument("text", required=False, metavar="[TEXT|FILE|-]", shell_complete=click.Path().shell_complete)
@click.option("--file", type=click.Path(allow_dash=True), help="Read this file, or - for standard input.")
@click.option("--format", type=click.Choice(activity.FORMATS), help="The file's. By default it is detected.")
@options.activity
def notice(app: App, text: str | None, file: str | None, format: str | None, **given: Any) -> None:
    """Turn a text, a file or standard input into suggestions.

    A file is plain lines, JSON Lines or CSV, with text and optionally actor, at, source_id and
    thread. The options fill in what a row leaves out. If any row is refused, none is noticed.
    """
    if text is not None and file is not None:
        raise click.UsageError("Give a text or --file, not both.")
    if text is None or text == "-" or format or _names_a_file(text):
        return _notice_file(app, file or text or "-", format, given)
    app.show(app.writer(create=True).notice(text, **given), _outcome)


@verb
@click.argument("text")
@options.name("--actor", "Who proposes it.")
@options.name("--entity", "Who or what it is about.")
@options.name("--key", "The slot that it would fill, such as city.")
@options.names("--tag", "tags", "A tag.")
@options.time("--at", "When it became true.")
@click.option("--source-kind", metavar="NAME", default="proposal", show_default=True, help="What it is.")
@options.request_id
def propose(app: App, **given: Any) -> None:
    """Put this very statement in the inbox, if the gates allow."""
    app.show(app.writer(create=True).propose(**given), _outcome)


@verb
@click.argument("text")
@options.activity
def observe(app: App, **given: Any) -> None:
    """Queue activity for scan, or a worker, to settle."""
    id = app.writer(create=True).observe(**given)
    app.show(id, f"Not queued: {_why('policy_off')}." if id is None else f"Queued activity {id}.")


@verb
@options.request_id
def scan(app: App, request_id: str | None) -> None:
    """Settle the queued activity that is due."""
    memory = app.writer()
    app.show(memory.scan(request_id=request_id), views.outcomes)
    if not app.json and (stats := memory.stats()).pending:
        screen.note(f"Still queued: {stats.pending}, next due at {screen.shown(stats.next_due)}.")


@verb
@options.viewer
@options.number("--limit", default=100, help="The most to list.")
def outcomes(app: App, **given: Any) -> None:
    """List recent activity, with the gate that stopped each."""
    app.show(app.reader_or_empty().outcomes(**given), views.outcomes)


@verb
@options.words("text", required=True)
def classify(app: App, text: str) -> None:
    """Show the names and signals in a text, storing nothing."""
    finding = heedful.classify(text)
    shown = {
        "entities": [f"{each.name} ({each.kind})" for each in finding.entities],
        "signals": [f"{each.signal} ({each.text})" for each in finding.evidence],
        **{field: getattr(finding, field) for field in ("score", "action", "statement", "key")},
    }
    app.show(finding, lambda _: screen.fields(shown))


@verb
def policy(app: App) -> None:
    """Show the policy in force."""
    app.show(app.reader_or_empty().policy(), views.record)


@verb
@click.option("--mode", type=click.Choice(get_args(Mode)), help="From the loosest to the strictest.")
@click.option("--max-suggestions-per-hour", type=int, metavar="N", help="The inbox's quota.")
@click.option("--max-jobs-per-day", type=int, metavar="N", help="The quota of research jobs.")
@click.option("--allow-external-calls", type=bool, metavar="true|false", help="Whether research is allowed.")
@options.names("--disabled-signal", "disabled_signals", "Suppress activity with this signal.")
@options.names("--watchlist", "watchlist", "An entity to watch.")
@click.option(
    "--unset",
    type=click.Choice(heedful.Policy.__struct_fields__),
    multiple=True,
    metavar="FIELD",
    help="Go back to the default for a field, such as watchlist. Repeatable.",
)
@options.request_id
def set_policy(app: App, unset: tuple[str, ...], request_id: str | None, **given: Any) -> None:
    """Change this memory's own policy.

    Where the settings' [policy] sets a field too, the stricter wins.
    """
    changes = dict.fromkeys(unset) | {field: value for field, value in given.items() if value is not None}
    if not changes:
        raise click.UsageError("Give a field to change.")
    in_force = app.writer(create=True).set_policy(request_id=request_id, **changes)
    app.show(in_force, views.record)
    for field, value in changes.items():
        if isinstance(value, str | int) and getattr(in_force, field) != value:
            app.warn(f"the setting [policy].{field} is stricter, and wins; change it in the settings")


def _names_a_file(text: str) -> bool:
    if os.path.exists(text):
        return not os.path.isdir(text)
    # A mistyped file name should be an error, and not a message that was ignored.
    return text.lower().endswith(_SUFFIXES) and " " not in text and "://" not in text


def _notice_file(app: App, file: str, format: str | None, given: dict[str, Any]) -> None:
    if file == "-" and sys.stdin.isatty():
        screen.note("Type a message a line, and end with Ctrl-D.")
    messages = activity.read(sys.stdin.buffer if file == "-" else file, format, given)
    memory, settled = app.writer(create=True), []
    with screen.progress("Noticing") as advance:
        for message in messages:
            settled.append(memory.notice(**message))
            advance(len(settled), len(messages))
    app.show(settled, _summary)
    if not app.json and any(each.reason == "room_quota_exceeded" for each in settled):
        quota = memory.policy().max_suggestions_per_hour
        wanted = quota + sum(each.reason == "room_quota_exceeded" for each in settled)
        raising = aimed(f"`heedful set-policy --max-suggestions-per-hour {wanted}`")
        screen.say(f"The quota is {quota} an hour. For the rest, run {raising}, and notice the file again.")


def _outcome(outcome: heedful.Outcome) -> None:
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
        screen.say(f"{_verdict(outcome.status, outcome.reason).capitalize()}: {_why(outcome.reason)}.")
        if outcome.reason == "room_quota_exceeded":
            screen.say(aimed("`heedful set-policy --max-suggestions-per-hour N` raises it."))


def _summary(settled: list[heedful.Outcome]) -> None:
    made = [each.suggestion for each in settled if each.status == "noteworthy" and each.suggestion]
    if made:
        views.inbox(made[:_LISTED])
        if len(made) > _LISTED:
            screen.say(aimed(f"... and {len(made) - _LISTED:,} more, in `heedful inbox`."))
        screen.say()
    screen.say(f"{counted(len(settled), 'message')}, {counted(len(made), 'new suggestion')}.")
    others = Counter((each.status, each.reason) for each in settled if each.status != "noteworthy")
    for (status, reason), count in others.most_common():
        screen.say(f"{count:>6,} {_verdict(status, reason)}: {_why(reason)}")
    if made:
        screen.say(aimed("Decide with `heedful review`, or with the verbs approve and dismiss."))


def _verdict(status: str, reason: str | None) -> str:
    return f"{status} ({reason})" if reason else status


def _why(reason: str | None) -> str:
    return aimed(_WHY.get(reason, "see `heedful outcomes`"))
