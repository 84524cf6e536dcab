"""What each form does."""

from collections.abc import Callable

import msgspec

from heedful_contrib.ui import wording
from heedful_contrib.ui.visit import Visit


class Done(msgspec.Struct, frozen=True):
    """What to tell the person. *reopens* is the suggestion that Undo would bring back."""

    message: str
    reopens: int | None = None


Action = Callable[[Visit], Done]


def notice(visit: Visit) -> Done:
    outcome = visit.memory.notice(visit.text("text"), actor=visit.user)
    if outcome.status == "noteworthy":
        return Done("Noticed. It is in the inbox.")
    return Done(f"No new suggestion. {wording.gate(outcome.reason).why}")


def approve(visit: Visit) -> Done:
    revises = visit.number("revises") if visit.optional("revises") else None
    fact = visit.memory.approve(
        visit.number("id"),
        by=visit.user,
        text=visit.text("text") if "text" in visit.fields else None,
        entity=visit.optional("entity"),
        tags=visit.names("tags", ",") if visit.text("tags") != visit.text("proposed_tags") else None,
        revises=revises,
    )
    return Done(f"Remembered as f{fact.id}" + ("." if revises is None else f", which replaces f{revises}."))


def dismiss(visit: Visit) -> Done:
    visit.memory.dismiss(visit.number("id"), by=visit.user)
    return Done("Dismissed. It will not be suggested again.", reopens=visit.number("id"))


def reopen(visit: Visit) -> Done:
    visit.memory.reopen(visit.number("id"), by=visit.user)
    return Done("Back in the inbox.")


def research(visit: Visit) -> Done:
    job = visit.memory.research(visit.number("id"), by=visit.user)
    return Done(f"Job {job.id} is {job.status}. Your application runs it.")


def dismiss_entity(visit: Visit) -> Done:
    name = visit.text("name").strip()
    visit.memory.dismiss_entity(name, by=visit.user)
    return Done(f"{name} will not be suggested.")


def undismiss(visit: Visit) -> Done:
    lifted = visit.memory.undismiss(visit.text("name"), by=visit.user)
    return Done("It can be suggested again." if lifted else "It was lifted already.")


def set_policy(visit: Visit) -> Done:
    """Only what differs is set, so that the system's values are not copied into the memory's own."""
    wanted = {
        "mode": visit.text("mode"),
        "max_suggestions_per_hour": visit.number("max_suggestions_per_hour"),
        "max_jobs_per_day": visit.number("max_jobs_per_day"),
        "allow_external_calls": "allow_external_calls" in visit.fields,
        "disabled_signals": [name.removeprefix("mute.") for name in visit.fields if name.startswith("mute.")],
        "watchlist": visit.names("watchlist", "\n"),
    }
    before = visit.memory.policy()
    changes = {field: value for field, value in wanted.items() if not _same(value, getattr(before, field))}
    after = visit.memory.set_policy(request_id=None, **changes)
    if overruled := [field for field, value in changes.items() if not _same(value, getattr(after, field))]:
        return Done(f"Saved, but the settings are stricter, and they decide {', '.join(overruled)}.")
    return Done("Saved.")


def _same(wanted: object, held: object) -> bool:
    return (
        set(wanted) == set(held) if isinstance(wanted, list) and isinstance(held, tuple) else wanted == held
    )


# With the page that each returns to when scripts are off.
ACTIONS: dict[str, tuple[Action, str]] = {
    "notice": (notice, ""),
    "approve": (approve, ""),
    "dismiss": (dismiss, ""),
    "reopen": (reopen, ""),
    "research": (research, "jobs"),
    "dismiss_entity": (dismiss_entity, "dismissals"),
    "undismiss": (undismiss, "dismissals"),
    "set_policy": (set_policy, "policy"),
}
