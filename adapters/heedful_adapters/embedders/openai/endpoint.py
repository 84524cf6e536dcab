"""One POST, with its key, time-out and retries. No error that leaves here shows a secret."""

import itertools
import os
import random
import re
import time
import weakref
from email.utils import mktime_tz, parsedate_tz

import httpx

from heedful import HeedfulError
from heedful.settings import EmbedderSettings

FIRST_WAIT = 0.25
PASSING_STATUSES = {408, 409, 429, 500, 502, 503, 504}
BROKEN_CONNECTION = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)


class _PassingFault(Exception):
    """A failure that may not happen again, with the seconds that the server asked us to wait."""

    def __init__(self, cause: str, retry_after: float = 0.0) -> None:
        self.cause = cause
        self.retry_after = retry_after


class Endpoint:
    def __init__(self, settings: EmbedderSettings, retries: int, max_wait: float) -> None:
        self._url = _checked_url(settings.url)
        self._key_variable = _checked_variable(settings.api_key_env)
        self._timeout = settings.timeout
        self._retries = retries
        self._max_wait = max_wait
        self._client = httpx.Client(timeout=settings.timeout)
        weakref.finalize(self, self._client.close)

    def post(self, body: object) -> bytes:
        waited = 0.0
        tries = itertools.count(1)
        while True:
            try:
                return self._try(body)
            except _PassingFault as fault:
                tried = next(tries)
                wait = max(fault.retry_after, FIRST_WAIT * 2 ** (tried - 1) * random.uniform(0.75, 1))
                waited += wait
                if tried > self._retries or waited > self._max_wait:
                    when = f"in {fault.retry_after:.0f} s" if fault.retry_after else "later"
                    raise self.failure(f"{fault.cause} on try {tried}", f"Try again {when}.") from None
            time.sleep(wait)

    def failure(self, cause: str, cure: str) -> HeedfulError:
        shown = self._url.copy_with(userinfo=b"", query=None, fragment=None)
        return HeedfulError("embedder", f"The embedder at {shown} {cause}. {cure}")

    def _try(self, body: object) -> bytes:
        key = self._key()
        response, content = self._exchange(body, {"Authorization": f"Bearer {key}"} if key else {})
        status = response.status_code
        if response.is_success:
            return content
        if status in (401, 403):  # These replies quote a part of the key, so they are not shown.
            raise self.failure(
                f"refused the request (HTTP {status})",
                "Set [embedder].api_key_env to the name of a variable that holds a valid key.",
            )
        cause = f"answered HTTP {status}: {self._quoted(content, key)}"
        if status in PASSING_STATUSES and b"insufficient_quota" not in content:
            raise _PassingFault(cause, _seconds(response.headers.get("Retry-After", "")))
        raise self.failure(cause, "Check the account, [embedder].model, and that [embedder].url is complete.")

    def _exchange(self, body: object, headers: dict[str, str]) -> tuple[httpx.Response, bytes]:
        deadline = time.monotonic() + self._timeout
        chunks = []
        try:
            with self._client.stream("POST", self._url, json=body, headers=headers) as response:
                for chunk in response.iter_bytes():
                    if time.monotonic() > deadline:  # httpx times each read, not the whole reply.
                        raise httpx.ReadTimeout("the reply is too slow")
                    chunks.append(chunk)
        except httpx.TimeoutException:
            cause = f"did not answer in {self._timeout:g} s"
            raise self.failure(cause, "Raise [embedder].timeout or lower [embedder].batch_size.") from None
        except BROKEN_CONNECTION:
            raise _PassingFault("broke the connection") from None
        except (httpx.HTTPError, UnicodeError) as error:
            cause = f"cannot be reached ({error})"
            raise self.failure(cause, "Check [embedder].url, and that the server runs.") from None
        return response, b"".join(chunks)

    def _key(self) -> str:
        """Read at each request: a memory opens without it, and a rotated key is picked up."""
        if self._key_variable is None:
            return ""
        key = os.environ.get(self._key_variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            fault = "holds characters that no key has" if key else "is not set"
            raise self.failure(f"needs a key, and ${self._key_variable} {fault}", "Set it to the key.")
        return key

    def _quoted(self, content: bytes, key: str) -> str:
        """The start of what the server said, on one line, less any secret that it echoes."""
        text = " ".join(content.decode(errors="replace").split())
        for secret in filter(None, (key, self._url.query.decode(), self._url.password)):
            text = text.replace(secret, "***")
        return repr(text[:300])


def _checked_url(text: str | None) -> httpx.URL:
    try:
        url = httpx.URL(text or "")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise HeedfulError(
        "config",
        "The openai embedder needs [embedder].url: the endpoint's whole http(s) address, "
        'such as "https://api.openai.com/v1/embeddings".',
    )


def _checked_variable(name: str | None) -> str | None:
    if name is not None and not name.isidentifier():  # Likely the key itself, so it is not shown.
        raise HeedfulError(
            "config",
            '[embedder].api_key_env takes the name of an environment variable, such as "OPENAI_API_KEY", '
            "not the key.",
        )
    return name


def _seconds(retry_after: str) -> float:
    """The wait that a Retry-After header asks for, as a number or a date; 0 if it is neither."""
    try:
        date = parsedate_tz(retry_after)
        return max(0.0, mktime_tz(date) - time.time() if date else float(retry_after))
    except (ValueError, OverflowError):
        return 0.0
