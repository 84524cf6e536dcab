"""ChatGPT's `conversations.json`, in which each conversation is a tree of messages."""

from typing import Any

import msgspec

from .files import ChatFile
from .messages import Messages


class _Author(msgspec.Struct):
    role: str


class _Content(msgspec.Struct):
    parts: list[Any] | None = None


class _Message(msgspec.Struct):
    author: _Author
    content: _Content | None = None
    create_time: float | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(msgspec.Struct):
    message: _Message | None = None
    parent: str | None = None


class _Conversation(msgspec.Struct):
    mapping: dict[str, _Node]
    current_node: str | None = None
    create_time: float | None = None
    conversation_id: str | None = None
    id: str | None = None
    title: str | None = None


def read(file: ChatFile) -> Messages | None:
    return _messages(file) if file.has("mapping") else None


def _messages(file: ChatFile) -> Messages:
    for record in file.records():
        conversation = msgspec.convert(record, _Conversation)
        thread = conversation.conversation_id or conversation.id or conversation.title
        at = conversation.create_time
        for id, message in _shown_branch(conversation):
            at, role = message.create_time or at, message.author.role
            role = role if role in ("user", "assistant", "system") else "tool"
            yield {"role": role, "content": _text(message), "at": at, "id": id, "thread": thread}


def _shown_branch(conversation: _Conversation) -> list[tuple[str, _Message]]:
    """Editing a message starts a new branch. The others hold what the user took back."""
    nodes, id = dict(conversation.mapping), conversation.current_node
    if id not in nodes:
        id = next(reversed(nodes), None)
    branch = []
    while id in nodes:
        node = nodes.pop(id)  # A damaged file may have a cycle.
        if node.message:
            branch.append((id, node.message))
        id = node.parent
    return branch[::-1]


def _text(message: _Message) -> str:
    hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation")
    if hidden or message.recipient not in (None, "all") or not message.content:
        return ""
    # What was said aloud is a part with a `text`, and an image is a part with none.
    texts = (part.get("text") if isinstance(part, dict) else part for part in message.content.parts or ())
    return "\n".join(text for text in texts if isinstance(text, str))
