"""The requests that find or remove what is held about a person or a source.

The names in them are those of the subject, not of the caller, so a key's user never replaces them.
"""

from heedful_contrib.requests import replies
from heedful_contrib.requests.base import RequestId, Wrapped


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
