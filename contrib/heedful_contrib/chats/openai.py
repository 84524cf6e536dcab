"""Messages with a role and content, as OpenAI's and Anthropic's APIs take them.

The file is a list of messages, or a message a line, or holds conversations that each have `messages`.
"""

from typing import Any

import msgspec

from .files import ChatFile
from .messages import Messages, role_of, text_of


class _Message(msgspec.Struct):
    role: str = "tool"  # The Responses API lists tool calls and reasoning among the messages, with no role.
    content: str | list[Any] | None = None
    name: str | None = None
    id: str | int | None = None
    thread: str | int | None = None
    at: str | float | None = None
    timestamp: str | float | None = None
    created_at: str | float | None = None


class _Conversation(msgspec.Struct):
    messages: list[_Message]
    id: str | int | None = None


def read(file: ChatFile) -> Messages | None:
    nested = (record["messages"] for record in file.sample if isinstance(record.get("messages"), list))
    if file.has("role", "content"):
        return (_message(msgspec.convert(record, _Message), file.title) for record in file.records())
    if any(isinstance(each, dict) and "role" in each and "content" in each for all in nested for each in all):
        return _conversations(file)
    return None


def _conversations(file: ChatFile) -> Messages:
    for number, record in enumerate(file.records(), 1):
        conversation = msgspec.convert(record, _Conversation)
        thread = f"{file.title}:{number}" if conversation.id is None else str(conversation.id)
        yield from (_message(message, thread) for message in conversation.messages)


def _message(message: _Message, thread: str) -> dict[str, Any]:
    thread = thread if message.thread is None else str(message.thread)
    return {
        "role": role_of(message.role),
        "content": text_of(message.content),
        "name": message.name,
        "at": message.at or message.timestamp or message.created_at,
        "id": f"{thread}:{message.id}" if isinstance(message.id, int) else message.id,
        "thread": thread,
    }
