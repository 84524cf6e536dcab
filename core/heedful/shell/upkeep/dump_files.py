"""Reading and writing a dump, given as a path or as an open file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import IO, Any

from heedful import checks
from heedful.errors import HeedfulError
from heedful.shell import files

File = str | os.PathLike[str] | IO[bytes] | IO[str]
Source = File | Iterable[str] | Iterable[bytes]


def write_lines(file: File, lines: Iterable[bytes]) -> None:
    """A path is replaced atomically, by a file that only its owner can read."""
    try:
        if isinstance(file, str | os.PathLike):
            with files.output(file) as output:
                output.writelines(lines)
        else:
            stream: IO[Any] = _stream(file, "write")
            as_text = hasattr(stream, "encoding")
            for line in lines:
                stream.write(line.decode() if as_text else line)
    except (OSError, ValueError) as error:
        raise HeedfulError("unavailable", f"the dump cannot be written: {error}") from None


def read_lines(file: Source) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    number = 0
    try:
        with open(file, "rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as source:
            for number, line in enumerate(_lines(source), 1):
                if len(line) > checks.MAX_LINE_BYTES:
                    raise checks.too_large(f"line {number}", "4 MiB")
                text = line.decode("utf-8-sig") if isinstance(line, bytes) else line.removeprefix("\ufeff")
                if text and not text.isspace():
                    yield number, text
    except UnicodeDecodeError:
        raise checks.invalid(f"the dump is not UTF-8 text, at line {max(number, 1)}; copy it again") from None
    except FileNotFoundError as error:
        raise HeedfulError("not_found", f"there is no file {error.filename}") from None
    except (OSError, ValueError) as error:
        raise HeedfulError("unavailable", f"the dump cannot be read: {error}") from None


def _lines(source: Any) -> Iterator[str | bytes]:
    if hasattr(source, "readline"):  # Iterating over a file would read all of a line that is too long.
        while line := source.readline(checks.MAX_LINE_BYTES + 1):
            yield line
    elif isinstance(source, Iterable):
        for line in source:
            if not isinstance(line, str | bytes):
                raise checks.invalid(f"each line of a dump must be text or bytes, not {type(line).__name__}")
            yield line
    else:
        raise checks.invalid(f"file must be a path, an open file or its lines, not {type(source).__name__}")


def _stream(file: Any, method: str) -> Any:
    if not hasattr(file, method):
        raise checks.invalid(f"file must be a path or an open file, not {type(file).__name__}")
    return file
