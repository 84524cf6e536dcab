"""A memory as a Pydantic AI capability: `Agent(model, capabilities=[HeedfulCapability(mem, user="kim")])`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

import heedful

from .link import Choice, Link, Turn, chosen

try:
    from pydantic_ai import AgentRunResult, RunContext
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import ModelMessage, TextContent, TextPart, UserPromptPart
except ModuleNotFoundError as error:
    raise heedful.missing_extra("pydantic-ai", "The Pydantic AI capability") from error

__all__ = ["HeedfulCapability"]


class HeedfulCapability(AbstractCapability[Any]):
    """Adds what is remembered to the instructions, and notices the exchange when the run ends.

    Args:
        memory: A memory, or a workspace with a memory for each user. It stays yours to close.
        user: A name, or a function of the `RunContext`. By default the run's `user_id`.
        thread: Likewise. By default the run's `conversation_id`.
        token_budget: The most that is added to the instructions.
        keep: Keep the turns themselves searchable too.
    """

    def __init__(
        self,
        memory: heedful.Memory | heedful.Workspace,
        *,
        user: Choice = None,
        thread: Choice = None,
        token_budget: int = 512,
        keep: bool = False,
    ) -> None:
        self._link = Link(memory=memory, token_budget=token_budget, keep=keep)
        self._user = user or (lambda ctx: ctx.user_id)
        self._thread = thread or (lambda ctx: ctx.conversation_id)

    @classmethod
    def get_serialization_name(cls) -> None:
        """An open memory cannot be written in an agent's spec."""

    def get_instructions(self) -> Callable[[RunContext[Any]], Awaitable[str]]:
        async def remembered(ctx: RunContext[Any]) -> str:
            asked: list[Turn] = [{"role": "user", "content": _text(ctx.prompt)}] if ctx.prompt else []
            turns = asked or list(_turns(ctx.messages))
            return await asyncio.to_thread(self._link.recall, turns, chosen(self._user, ctx))

        return remembered

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        turns = list(_turns(result.all_messages()))
        await asyncio.to_thread(self._link.notice, turns, chosen(self._user, ctx), chosen(self._thread, ctx))
        return result


def _turns(messages: Sequence[ModelMessage]) -> Iterator[Turn]:
    for part in (part for message in messages for part in message.parts):
        if isinstance(part, UserPromptPart):
            yield {"role": "user", "content": _text(part.content), "at": part.timestamp}
        elif isinstance(part, TextPart):
            yield {"role": "assistant", "content": part.content}


def _text(content: str | Sequence[object]) -> str:
    parts = [content] if isinstance(content, str) else content
    texts = (part.content if isinstance(part, TextContent) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))
