"""The routes: a view for each page, and an action for each form."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import heedful
from heedful_contrib.ui import actions, evidence, views, wording
from heedful_contrib.ui.guards import SameOrigin
from heedful_contrib.ui.visit import Visit

User = str | Callable[[Request], str | None] | None

_STATUSES = {
    "invalid_argument": 400,
    "limit_exceeded": 400,
    "policy_refused": 403,
    "read_only": 403,
    "not_found": 404,
    "conflict": 409,
}


def create_app(memory: heedful.Memory, *, user: User = None) -> Starlette:
    """The page, to mount under any prefix. It signs no one in: whoever reaches it can use it.

    *user* names who is reviewing, or finds that out from the request. Decisions are recorded as
    theirs, and they see their own private suggestions.
    """
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(wording=wording, marked=evidence.marked, memory_name=memory.name)

    def visit(request: Request, fields: Mapping[str, Any]) -> Visit:
        return Visit(memory, user(request) if callable(user) else user, fields)

    def render(request: Request, name: str, context: Mapping[str, Any], status: int = 200) -> Response:
        def link(page: str, /, **query: object) -> str:
            return _address(request, page, query)

        template = templates.get_template(f"{name}.html")
        return HTMLResponse(template.render(context, link=link, view=name), status)

    def view_route(name: str, view: views.View) -> Route:
        def show(request: Request) -> Response:
            asked = visit(request, request.query_params)
            generation = memory.generation()  # First, so that a write during the view is seen as news.
            context = {"generation": generation, "user": asked.user} | view(asked)
            if "waiting" not in context:
                context["waiting"] = len(memory.inbox(asked.user))
            return render(request, name, context)

        return Route("/" if name == "inbox" else f"/{name}", show)

    def action_route(name: str, action: actions.Action, page: str) -> Route:
        async def act(request: Request) -> Response:
            async with request.form(max_files=0) as form:
                done = await run_in_threadpool(lambda: action(visit(request, form)))
            if _wants_json(request):
                return JSONResponse(msgspec.to_builtins(done))
            return RedirectResponse(_address(request, page, {}), 303)

        return Route(f"/do/{name}", act, methods=["POST"])

    def generation(request: Request) -> Response:
        return JSONResponse(visit(request, {}).memory.generation())  # So that *user* may refuse it too.

    def refuse(request: Request, error: Exception) -> Response:
        assert isinstance(error, heedful.HeedfulError)
        status = _STATUSES.get(error.code, 503)
        if _wants_json(request):
            return JSONResponse({"message": error.message}, status)
        return render(
            request, "error", {"error": error, "generation": "", "user": None, "waiting": 0}, status
        )

    return Starlette(
        routes=[
            *(view_route(name, view) for name, view in views.VIEWS.items()),
            *(action_route(name, *target) for name, target in actions.ACTIONS.items()),
            Route("/generation", generation),
            Mount("/static", StaticFiles(packages=[(__package__, "static")])),
        ],
        middleware=[Middleware(SameOrigin)],
        exception_handlers={heedful.HeedfulError: refuse},
    )


def _address(request: Request, page: str, query: Mapping[str, object]) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{quote(request.scope.get('root_path', ''))}/{page}{'?' if given else ''}{given}"


def _wants_json(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"
