"""How the values that several verbs return look to a person."""

from collections.abc import Iterable

import msgspec

import heedful

from . import screen

SHARING = "It is private: approving it shares its text with everyone who uses this memory."
_LIKENESS = {"same_key": "contradict", "lexical_overlap": "repeat", "vector_cosine": "repeat"}


def record(value: msgspec.Struct) -> None:
    screen.fields(msgspec.structs.asdict(value))


def picked(records: Iterable[object], columns: Iterable[str]) -> list[dict[str, object]]:
    return [{column: getattr(record, column) for column in columns} for record in records]


def likeness(similar: heedful.Similar) -> str:
    return f"may {_LIKENESS[similar.reason]} fact {similar.id}"


def change(suggestion: heedful.Suggestion) -> str | None:
    """What approving it does to an earlier fact or suggestion."""
    if suggestion.change is None:
        return None
    target = "an earlier suggestion" if suggestion.target is None else f"fact {suggestion.target}"
    return f"{suggestion.change} {target}"


def effects(suggestion: heedful.Suggestion) -> list[str]:
    """Sentences on how it bears on what is stored."""
    doubt = ", though that was only implied" if suggestion.implied else ""
    changing = (
        [f"Approved, it {change(suggestion)}{doubt}: {suggestion.target_text}"] if suggestion.change else []
    )
    return changing + [f"It {likeness(each)}: {each.text}" for each in _others(suggestion)]


def _others(suggestion: heedful.Suggestion) -> list[heedful.Similar]:
    return [each for each in suggestion.similar if each.id != suggestion.target]


def silenced(dismissals: Iterable[heedful.Dismissal]) -> str:
    names = [each.name for each in dismissals if not each.key.startswith("statement#")]
    return f"{', '.join(names) or 'That statement'} will not be suggested again."


def remembered(result: heedful.Remembered) -> None:
    screen.say(f"Stored fact {result.id}.")
    screen.lines(f"  It {likeness(each)}: {each.text}" for each in result.similar)


def block(recalled: heedful.Recall) -> None:
    screen.lines(recalled.rendered.splitlines())
    if recalled.truncated:
        screen.note("More matched: raise -k or --token-budget to see it.")
    elif not recalled.rendered:
        screen.note("Nothing matches.")


def facts(found: Iterable[heedful.Fact]) -> None:
    rows = (
        {
            "id": fact.id,
            "entity": fact.entity,
            "key": fact.key,
            "from": fact.valid_from,
            "until": fact.valid_to,
            "occurs": fact.occurs_at,
            "tags": fact.tags,
            "text": fact.text,
        }
        for fact in found
    )
    screen.table(rows, "No facts.")


def inbox(suggestions: Iterable[heedful.Suggestion]) -> None:
    rows = (
        {
            "id": each.id,
            "score": each.finding.score,
            "from": each.actor,
            "about": each.entity,
            "note": [
                *(["private"] if each.visibility == "private" else []),
                *([f"{len(each.evidence)} messages"] if len(each.evidence) > 1 else []),
                *([change(each)] if each.change else map(likeness, each.similar[:1])),
            ],
            "text": each.text,
        }
        for each in suggestions
    )
    screen.table(rows, "The inbox is empty.")


def outcomes(settled: Iterable[heedful.Outcome]) -> None:
    rows = (
        {
            "id": each.id,
            "status": each.status,
            "reason": each.reason,
            "suggestion": each.suggestion and each.suggestion.id,
            "fact": each.fact,
            "actor": each.actor,
            "text": each.text,
        }
        for each in settled
    )
    screen.table(rows, "No activity was settled.")
