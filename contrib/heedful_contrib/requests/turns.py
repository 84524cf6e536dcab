"""The requests that hand in a conversation."""

from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

import heedful
from heedful_contrib.requests import replies
from heedful_contrib.requests.base import RequestId, Visibility, Wrapped

# Only described here. The verb checks a turn, and passes over the other fields that SDKs put in one.
_PARTS = {"type": "array", "items": {"type": "object", "additionalProperties": {}}}
_TURN = {
    "properties": {
        "role": {"type": "string", "description": "user, assistant, system or tool."},
        "content": {"anyOf": [{"type": "string"}, _PARTS, {"type": "null"}]},
        "name": {"type": "string", "description": "The speaker, if it is not `user`."},
        "at": {"type": "string", "description": "When it was said, in ISO 8601."},
        "id": {"type": "string", "description": "Its id where it came from, for `forget_source`."},
    },
    "required": ["role"],
    "additionalProperties": {},
}


class NoticeTurns(Wrapped, frozen=True):
    """Read a conversation, and return how each statement in its new turns was settled.

    Turns are as OpenAI and Anthropic write them. The whole history may be sent each time.
    """

    verb, effect, returns = "notice_turns", "adds", replies.Outcomes

    turns: list[Annotated[dict[str, Any], Meta(extra_json_schema=_TURN)]]
    user: Annotated[str | None, Meta(description="Who speaks, where a turn has no `name`.")] = None
    thread: Annotated[str | None, Meta(description="The conversation that the turns belong to.")] = None
    keep: Annotated[bool, Meta(description="Also keep the turns themselves, to be quoted.")] = False
    visibility: Visibility = "room"
    request_id: RequestId = None

    def run_as(self, user: str, memory: heedful.Memory) -> object:
        """A turn's own `name` would put words in another's mouth."""
        return replace(self, user=user, turns=[turn | {"name": None} for turn in self.turns]).run(memory)


class ObserveTurns(NoticeTurns, frozen=True):
    """Queue a conversation for the worker, and return how many of its turns were new."""

    verb, effect, returns = "observe_turns", "adds", replies.Queued  # type: ignore[assignment]
