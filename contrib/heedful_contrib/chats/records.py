"""Reading JSON a record at a time, since an export may be one line of hundreds of megabytes."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import attrs

from heedful import HeedfulError

MAX_RECORD = 256 * 2**20
_CHUNK = 2**18
_BETWEEN = re.compile(r"[\s\ufeff]*")  # Joining files leaves a BOM between records.
_DECODER = json.JSONDecoder(strict=False)


@attrs.define
class Records:
    """The values of a JSON file. A list at the top gives its items, and JSON Lines gives its lines."""

    _stream: IO[str]
    line: int = attrs.field(default=1, init=False)  # Where the latest record, or the fault, begins.
    _buffer: str = attrs.field(default="", init=False)
    _start: int = attrs.field(default=0, init=False)

    def __iter__(self) -> Iterator[Any]:
        while mark := self._peek():
            yield from self._items() if mark == "[" else self._value()

    def _items(self) -> Iterator[Any]:
        self._start += 1
        while self._peek() != "]":
            yield from self._value()
            if (mark := self._peek()) == ",":
                self._start += 1
            elif mark != "]":
                raise _not_json("a comma is missing" if mark else "the file ends too soon")
        self._start += 1

    def _value(self) -> Iterator[Any]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._start)
                break
            except json.JSONDecodeError as error:
                # Only a fault at the very end of the buffer can be cured by reading on.
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not (cut_short and self._read_more()):
                    self._advance(error.pos)
                    hint = "; the file may be cut short" if cut_short else ""
                    raise _not_json(error.msg.removesuffix(" starting at") + hint) from None
            except (RecursionError, ValueError):
                raise _not_json("it is nested too deeply, or a number is too long") from None
        yield value
        self._advance(end)

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            space = _BETWEEN.match(self._buffer, self._start)
            assert space is not None
            self._advance(space.end())
            if self._start < len(self._buffer) or not self._read_more():
                return self._buffer[self._start : self._start + 1]

    def _advance(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._start, position)
        self._start = position

    def _read_more(self) -> bool:
        """The unread part doubles each time, so that a long record is not parsed over and over."""
        unread = len(self._buffer) - self._start
        if unread >= MAX_RECORD:
            raise HeedfulError(
                "limit_exceeded", "a JSON record is over the limit of 256 MiB; export fewer chats at a time"
            )
        if more := self._stream.read(max(_CHUNK, min(unread, MAX_RECORD - unread))):
            self._buffer, self._start = self._buffer[self._start :] + more, 0
        return bool(more)


def _not_json(cause: str) -> HeedfulError:
    return HeedfulError("invalid_argument", f"it is not valid JSON: {cause}")
