"""The requests that find or remove what is held about a person or a source.

The names in them are those of the subject, not of the caller, so a key's user never replaces them.
"""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

import heedful
from heedful_contrib.requests import replies
from heedful_contrib.requests.base import Request, RequestId, Wrapped


class _AboutPerson(Request, frozen=True):
    name: Annotated[str, Meta(description="The person, under any of their names.")]

    def run_as(self, user: str, memory: heedful.Memory) -> heedful.Held:
        """A private record is listed, but its text is only for the user whose record it is."""
        held: heedful.Held = self.call(memory)

        def shown(record: heedful.HeldRecord) -> heedful.HeldRecord:
            return (
                replace(record, text=None, actor=None) if record.private and record.actor != user else record
            )

        kinds = "activity", "suggestions", "dismissals"
        return replace(held, **{kind: list(map(shown, getattr(held, kind))) for kind in kinds})


class HeldAbout(_AboutPerson, frozen=True):
    """All that the memory holds on a person, each item with the reason that it is listed."""

    verb, effect, returns = "held_about", "reads", heedful.Held


class Erase(_AboutPerson, frozen=True):
    """Erase all that `held_about` lists, for good. `remains` says what is beyond reach."""

    verb, effect, returns = "erase", "removes", heedful.Erasure

    dry_run: Annotated[bool, Meta(description="Only say what would go.")] = False
    request_id: RequestId = None


class OptOut(Request, frozen=True):
    """From now on, store nothing that this person says."""

    verb, effect, returns = "opt_out", "adds", replies.Done

    actor: str
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> replies.Done:
        self.call(memory)
        return replies.Done(True)


class OptIn(Wrapped, frozen=True):
    """Undo a person's `opt_out`."""

    verb, effect, returns = "opt_in", "removes", replies.Undone

    actor: str
    request_id: RequestId = None


class Alias(Request, frozen=True):
    """Say that `name` is another name of `canonical`."""

    verb, effect, returns = "alias", "adds", replies.Done

    name: str
    canonical: str
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> replies.Done:
        self.call(memory)
        return replies.Done(True)


class Unalias(Wrapped, frozen=True):
    """Undo the `alias` of a name."""

    verb, effect, returns = "unalias", "removes", replies.Undone

    name: str
    request_id: RequestId = None


class ForgetEntity(Wrapped, frozen=True):
    """Forget an entity's facts and links, and all activity that names it."""

    verb, effect, returns = "forget_entity", "removes", replies.ForgottenFacts

    name: str
    request_id: RequestId = None


class ForgetActor(Wrapped, frozen=True):
    """Forget what a person said, and all that came of it."""

    verb, effect, returns = "forget_actor", "removes", replies.ForgottenFacts

    actor: str
    request_id: RequestId = None


class ForgetSource(Wrapped, frozen=True):
    """Forget a message, and all that came of it."""

    verb, effect, returns = "forget_source", "removes", replies.ForgottenFacts

    source_id: str
    request_id: RequestId = None
