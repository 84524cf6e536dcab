"""The MCP server, which lists the tools and runs calls to them."""

from inspect import cleandoc
from typing import Any

import anyio
import msgspec
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

import heedful
from heedful_contrib.mcp.tools import Tool, offered
from heedful_contrib.plain import plain, to_json


def serve(
    memory: heedful.Memory, *, allow_approve: bool = False, review: bool = False, read_only: bool = False
) -> None:
    """Serve *memory* over standard input and output, until the client hangs up."""
    server = create_server(memory, allow_approve=allow_approve, review=review, read_only=read_only)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def create_server(
    memory: heedful.Memory, *, allow_approve: bool = False, review: bool = False, read_only: bool = False
) -> Server[Any]:
    """The SDK's server, for a transport of your own. Where the options disagree, the strictest wins."""
    tools = {tool.verb: tool for tool in offered(allow_approve, review, read_only)}
    listing = types.ListToolsResult(tools=[_described(tool) for tool in tools.values()])

    async def list_tools(*_: object) -> types.ListToolsResult:
        return listing

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await anyio.to_thread.run_sync(_checked(tools, call).run, memory)
        except heedful.HeedfulError as error:
            return types.CallToolResult(content=_text(f"{error.code}: {error}"), is_error=True)
        return types.CallToolResult(content=_text(to_json(result).decode()), structured_content=plain(result))

    return Server(
        "heedful",
        version=heedful.__version__,
        instructions=heedful.skill().split("---\n", 2)[-1].strip(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _checked(tools: dict[str, type[Tool]], call: types.CallToolRequestParams) -> Tool:
    if call.name not in tools:
        raise heedful.HeedfulError(
            "not_found", f"this server has no tool {call.name!r:.60}; its tools are {', '.join(tools)}"
        )
    tool = tools[call.name]
    try:
        # Models often quote a number, so "3" passes for 3.
        return msgspec.convert(call.arguments or {}, tool, strict=False)
    except msgspec.ValidationError as error:
        raise heedful.HeedfulError(
            "invalid_argument", f"{error}; {tool.verb} takes {', '.join(tool.__struct_fields__)}"
        ) from None


def _described(tool: type[Tool]) -> types.Tool:
    return types.Tool(
        name=tool.verb,
        description=cleandoc(tool.__doc__ or ""),
        input_schema=_schema(tool),
        output_schema=_schema(tool.returns),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "removes",
            open_world_hint=False,
        ),
    )


def _schema(record: type) -> dict[str, Any]:
    """The JSON schema of *record*. MCP needs an object at the root, where msgspec puts a reference."""
    definitions = msgspec.json.schema(record)["$defs"]
    root: dict[str, Any] = definitions.pop(record.__name__)
    root.pop("description", None)
    return root | ({"$defs": definitions} if definitions else {})


def _text(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=text)]
