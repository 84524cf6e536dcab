"""Puts the API, MCP, the page and the worker together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route, Router

import heedful
from heedful_contrib.keys import Keys
from heedful_contrib.serve import api, failures, gate, openapi
from heedful_contrib.serve.gate import Gate
from heedful_contrib.serve.mcp import MCPEndpoint
from heedful_contrib.serve.page import create_page
from heedful_contrib.serve.routes import MEMORY, ROUTES
from heedful_contrib.serve.worker import working

_MCP_PATHS = f"{MEMORY}/mcp", f"{MEMORY}/mcp/", "/mcp", "/mcp/"  # Clients are set up with either ending.


def create_app(
    workspace: heedful.Workspace, *, worker: bool = True, maintain_every: float = 3600
) -> Starlette:
    """The service as an ASGI application. MCP and the worker need the server to run its lifespan.

    Args:
        workspace: The memories to serve, and their keys. It stays yours to close.
        worker: Whether this copy settles queued activity and runs `maintain`.
        maintain_every: The seconds between the worker's runs of `maintain`.
    """
    keys, mcp = Keys(workspace), MCPEndpoint(workspace)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with working(workspace, maintain_every) if worker else nullcontext():
            async with mcp.running():
                yield

    def health(_: Request) -> Response:
        gate.find(keys, "")  # Costs one call to the store, and fails if it is away.
        return failures.json_response({"status": "ok"})

    def document(_: Request) -> Response:
        return failures.json_response(openapi.document())

    with_key = Router(
        [
            *(api.endpoint(workspace, route) for route in ROUTES),
            # With no session there is nothing to stream, and an open GET would hold up a shutdown.
            *(Route(path, mcp, methods=["POST"]) for path in _MCP_PATHS),
        ],
        redirect_slashes=False,  # Behind a proxy that adds TLS, the redirect would lead to plain HTTP.
    )
    return Starlette(
        routes=[
            Route("/healthz", health),
            Route("/openapi.json", document),
            Route("/", Gate(RedirectResponse("ui/"), keys, for_browsers=True)),
            Route("/ui", Gate(RedirectResponse("ui/"), keys, for_browsers=True)),
            Mount("/ui", Gate(create_page(workspace), keys, for_browsers=True)),
            Mount("", Gate(with_key, keys)),
        ],
        middleware=[Middleware(failures.Logged)],
        exception_handlers=failures.HANDLERS,
        lifespan=lifespan,
    )
