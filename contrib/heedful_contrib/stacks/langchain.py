"""LangChain middleware: `create_agent(model, middleware=[HeedfulMiddleware(mem, user="kim")])`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import heedful

from .link import Choice, Link, Turn, chosen

try:
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain_core.messages import BaseMessage, SystemMessage
    from langgraph.runtime import Runtime
except ModuleNotFoundError as error:
    raise heedful.missing_extra("langchain", "The LangChain middleware") from error

__all__ = ["HeedfulMiddleware"]

_ROLES = {"human": "user", "ai": "assistant"}


class HeedfulMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Adds what is remembered to the system message, and notices the exchange when the agent ends.

    The graph's state is left as it is, so no checkpoint holds a copy of what is remembered.

    Args:
        memory: A memory, or a workspace with a memory for each user. It stays yours to close.
        user: A name, or a function of the `Runtime`, such as `lambda runtime: runtime.context.user`.
        thread: Likewise. By default the run's `thread_id`.
        token_budget: The most that is added to the system message.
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
        self._user, self._thread = user, thread or _thread_id

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_memory(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_memory, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        user, thread = chosen(self._user, runtime), chosen(self._thread, runtime)
        self._link.notice(_turns(state["messages"]), user, thread)

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        remembered = self._link.recall(_turns(request.messages), chosen(self._user, request.runtime))
        if not remembered:
            return request
        own = request.system_message.content if request.system_message else ""
        if isinstance(own, str):
            return request.override(system_message=SystemMessage(f"{own}\n\n{remembered}".lstrip()))
        return request.override(system_message=SystemMessage([*own, {"type": "text", "text": remembered}]))


def _thread_id(runtime: Runtime[Any]) -> str | None:
    id = runtime.execution_info and runtime.execution_info.thread_id
    return str(id) if id else None


def _turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    return [
        {"role": _ROLES[each.type], "content": str(each.text), "name": each.name, "id": each.id}
        for each in messages
        # The summarizing middleware writes its summaries as human messages.
        if each.type in _ROLES and "lc_source" not in each.additional_kwargs
    ]
