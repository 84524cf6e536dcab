"""The one reader of users' files: plain lines, JSON Lines, a JSON list, or CSV with a header."""

import csv
import io
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from typing import IO, Any

import attrs
import msgspec

from heedful import HeedfulError, HeedfulWarning

from .cells import unguarded

File = str | os.PathLike[str] | IO[bytes]

MAX_LINE_BYTES = 4 * 1024 * 1024
_HEAD = 10  # The lines within which a header must come, below any title.
_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8, or from a spreadsheet as CSV UTF-8"
_BOM = "\ufeff"  # Joining files leaves one at the start of a later line.
_RULE = re.compile(r":?-+:?")
_OPENS_AS_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_DOCUMENT = re.compile(r'\s*(\[|\{\s*$|\{(?!\s*"text")[^{\[]*"results"\s*:\s*\[)')


@attrs.frozen
class Row:
    """The fields that have a value, under names in lower case, and their *place*, such as "line 3"."""

    place: str
    fields: dict[str, Any]


class _Listing(msgspec.Struct):
    results: list[msgspec.Raw] | None = None


def invalid(message: str) -> HeedfulError:
    return HeedfulError("invalid_argument", message)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Have an error name the place that it is about."""
    try:
        yield
    except HeedfulError as error:
        raise HeedfulError(error.code, f"{place}: {error}") from None


@contextmanager
def opened(file: File) -> Iterator[Iterator[str]]:
    """The file's lines, with their ends. A line over the limit is refused before all of it is read."""
    try:
        with open(file, "rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
            try:
                yield _checked(iter(lambda: text.readline(MAX_LINE_BYTES + 3), ""))
            finally:
                text.detach()
    except FileNotFoundError as error:
        raise HeedfulError("not_found", f"there is no file {error.filename}") from None
    except OSError as error:
        raise HeedfulError("unavailable", f"the file cannot be read: {error}") from None


def rows(
    file: File, lines: Iterator[str], format: str | None, columns: Collection[str], *, plain: bool
) -> list[Row]:
    """Read *lines* as jsonl, csv or, if *plain* ones will do, as lines.

    With no *format* it goes by the file's name, and then by how it begins. A CSV header is told by
    its *columns*.
    """
    head = list(islice(lines, _HEAD))
    while head and not "".join(head[-_HEAD:]).strip() and (more := list(islice(lines, _HEAD))):
        head += more
    if not "".join(head).strip():
        return []
    if format is None and isinstance(file, str | os.PathLike):
        format = _SUFFIXES.get(os.path.splitext(file)[1].lower())
    if format == "jsonl" or (format is None and _OPENS_AS_JSON.match("".join(head))):
        return list(_json(chain(head, lines)))
    if format != "lines" and (header := _header(head, columns, certain=format == "csv" or not plain)):
        skipped, delimiter = header
        if "".join(head[:skipped]).strip():
            warnings.warn(
                f"ignored what is above the header, on line {skipped + 1}", HeedfulWarning, stacklevel=2
            )
        return list(_csv(chain(head[skipped:], lines), skipped, delimiter))
    if format == "csv" or not plain:
        raise invalid(
            f"line 1: no header names a text column, and the file begins {head[0].strip()[:60]!r}; "
            f"a CSV file needs a header such as {','.join(islice(columns, 3))}"
        )
    return [Row(f"line {number}", {"text": line.strip()}) for number, line in _filled(chain(head, lines))]


def _filled(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    numbered = enumerate((line.lstrip(_BOM) for line in lines), 1)
    return ((number, line) for number, line in numbered if line.strip())


def _checked(lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        try:
            size = len(line.encode()) - (2 if line.endswith("\r\n") else line.endswith(("\r", "\n")))
        except UnicodeEncodeError:
            raise invalid(f"line {number}: {_NOT_UTF8}") from None
        if number == 1 and line[:4].count("\0") > 1:  # UTF-16 with no BOM can pass for UTF-8.
            raise invalid(f"line 1: {_NOT_UTF8}")
        if size > MAX_LINE_BYTES:
            raise HeedfulError(
                "limit_exceeded", f"line {number} is over the limit of 4 MiB; put each row on its own line"
            )
        yield line


def _name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _row(place: str, pairs: Iterable[tuple[str, Any]]) -> Row:
    fields: dict[str, Any] = {}
    for heading, value in pairs:
        if value is None or value == "":
            continue
        if (name := _name(heading)) in fields:
            raise invalid(f"{place}: {name[:60]!r} is given twice; rename or remove one")
        fields[name] = value
    return Row(place, fields)


def _header(head: list[str], columns: Collection[str], *, certain: bool) -> tuple[int, str] | None:
    """How many lines lie above the header, and its delimiter.

    Unless it is *certain* that this is CSV, the word "text" amid prose does not make a header.
    """
    for above, line in enumerate(head):
        for delimiter in ",;\t|":
            names = {_name(cell.strip().strip('"')) for cell in line[:4096].split(delimiter)}
            known = names.intersection(columns)
            if known & {"text", "src"} and (certain or len(known) > 1 or (len(names) == 1 and not above)):
                return above, delimiter
    return None


def _csv(lines: Iterable[str], skipped: int, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        header = next(reader)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise invalid(
                    f"line {line}: it has {len(cells)} cells, but the header has {len(header)}; "
                    f'put "quotes" around text that holds {delimiter!r}'
                )
            row = _row(f"line {line}", zip(header, map(unguarded, cells), strict=False))
            if row.fields and not _is_layout(cells, header, delimiter):
                yield row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise HeedfulError(
                "limit_exceeded", f"line {line}: a cell is over the limit of 4 MiB; is a quote left open?"
            ) from None
        raise invalid(f"line {line}: it is not valid CSV ({error}); check its quotes") from None


def _is_layout(cells: list[str], header: list[str], delimiter: str) -> bool:
    """What joining files or pasting leaves: the header again, a code fence, or a Markdown table's rule."""
    if cells[0].startswith(_BOM):  # After a BOM, the csv module did not see the opening quote.
        cells = [cells[0].lstrip(_BOM).strip('"'), *cells[1:]]
    is_rule = delimiter == "|" and all(_RULE.fullmatch(cell.strip()) for cell in cells if cell.strip())
    return is_rule or cells in (header, ["```"])


def _json(lines: Iterable[str]) -> Iterator[Row]:
    numbered = _filled(lines)
    first, text = next(numbered, (1, "[]"))
    if _DOCUMENT.match(text):
        yield from _document(first, text, numbered)
    else:
        yield from (_object(f"line {number}", line) for number, line in chain([(first, text)], numbered))


def _object(place: str, text: str | msgspec.Raw) -> Row:
    try:
        return _row(place, msgspec.json.decode(text, type=dict[str, Any]).items())
    except (msgspec.DecodeError, RecursionError) as error:
        raise invalid(f'{place}: it is not a JSON object such as {{"text": "..."}}: {error}') from None


def _document(first: int, text: str, rest: Iterable[tuple[int, str]]) -> Iterator[Row]:
    """One JSON value over any number of lines: a list of rows, bare or under `results`."""
    data, last = bytearray(text.rstrip().encode()), first
    for number, line in rest:
        data += b"\n" * (number - last) + line.rstrip().encode()
        last = number
    try:
        document = msgspec.json.decode(data, type=list[msgspec.Raw] | _Listing)
    except (msgspec.DecodeError, RecursionError) as error:
        where = re.search(r"byte (\d+)", str(error))
        number = first + data.count(b"\n", 0, int(where[1])) if where else last
        raise invalid(f"line {number}: it is not a JSON list of rows, nor a row a line: {error}") from None
    items = document.results if isinstance(document, _Listing) else document
    offset, number = 0, first
    for count, item in enumerate([msgspec.Raw(data)] if items is None else items, 1):
        start = data.index(bytes(item), offset)
        number += data.count(b"\n", offset, start)
        yield _object(f"line {number}, row {count}", item)
        offset = start + len(item)
        number += data.count(b"\n", start, offset)
