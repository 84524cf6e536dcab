"""A memory as an MCP server."""

import heedful

try:
    from heedful_contrib.mcp.server import create_server, serve
except ModuleNotFoundError as error:
    raise heedful.missing_extra("mcp", "The MCP server") from error

__all__ = ["create_server", "serve"]
