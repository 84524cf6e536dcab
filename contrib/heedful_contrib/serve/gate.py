"""Lets in only a request that has a key, a body of a bearable size, and its turn."""

import asyncio
import base64
import re
from collections import Counter

import attrs
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, QueryParams
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

import heedful
from heedful_contrib.keys import Key, Keys
from heedful_contrib.serve.lanes import Lanes
from heedful_contrib.serve.limits import Rates

MAX_BODY_BYTES = 4 * 1024 * 1024
_NAMED = re.compile(r"/v1/memories/([^/]+)")
_REFUSAL_SECONDS, _LONGEST_REFUSAL = 0.02, 0.5


@attrs.frozen
class Gate:
    """Puts the caller's `Key` in `request.auth`.

    A browser cannot send a bearer key, so *for_browsers* it also takes the key as the password of
    basic authentication. The API does not, since a browser repeats that password for any site.
    """

    app: ASGIApp
    keys: Keys
    rates: Rates
    lanes: Lanes
    max_requests: int
    for_browsers: bool = False
    _lookups: Lanes = attrs.field(init=False, factory=Lanes)
    _refusing: Counter[str] = attrs.field(init=False, factory=Counter)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        secret = self._secret(headers.get("authorization", ""))
        name = _memory_named(scope)
        key = await self._key(secret) if secret else None
        if key is None:
            cause = "this key is unknown or revoked" if secret else "send a key, as Authorization: Bearer KEY"
            challenge = 'Basic realm="heedful"' if self.for_browsers else "Bearer"
            raise HTTPException(
                401, f"{cause}; `heedful keys create` makes one", {"www-authenticate": challenge}
            )
        scope["auth"] = key
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB; split it")
        lane = name if name and key.allows(name) else f"key {key.id}"  # No key can fill another's lane.
        try:
            self.lanes.require_room(lane, self.max_requests)
            self.rates.spend(key.id, lane)
        except HTTPException:
            await self._pace_refusal(lane)
            raise
        async with self.lanes.turn(lane):
            # A body that declares no length is counted as it arrives.
            await RequestBodyLimitMiddleware(self.app, MAX_BODY_BYTES)(scope, receive, send)

    async def _key(self, secret: str) -> Key | None:
        if key := self.keys.found_lately(secret):
            return key
        async with self._lookups.turn(secret):  # Or a burst would take a thread for each.
            return self.keys.found_lately(secret) or await run_in_threadpool(find, self.keys, secret)

    async def _pace_refusal(self, lane: str) -> None:
        """Clients that ignore `Retry-After` would otherwise fill the processor with their refusals."""
        self._refusing[lane] += 1
        try:
            await asyncio.sleep(min(self._refusing[lane] * _REFUSAL_SECONDS, _LONGEST_REFUSAL))
        finally:
            self._refusing[lane] -= 1
            if not self._refusing[lane]:
                del self._refusing[lane]

    def _secret(self, authorization: str) -> str | None:
        scheme, _, credentials = authorization.partition(" ")
        if scheme.lower() == "bearer":
            return credentials.strip()
        if scheme.lower() == "basic" and self.for_browsers:
            try:
                name, _, password = base64.b64decode(credentials).decode().partition(":")
            except ValueError:
                return None
            return (password or name).strip()
        return None


def _memory_named(scope: Scope) -> str | None:
    """The memory in the API's path, or in the page's query string."""
    if named := _NAMED.search(scope["path"]):
        return named[1]
    return QueryParams(scope["query_string"]).get("memory") if "/ui" in scope["path"] else None


def find(keys: Keys, secret: str) -> Key | None:
    """A failure gives only its code, since a store's message says where it is and the caller is unknown."""
    try:
        return keys.find(secret)
    except heedful.HeedfulError as error:
        raise heedful.HeedfulError(error.code, "the store cannot be read; try `heedful doctor`") from None
