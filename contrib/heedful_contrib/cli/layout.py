"""Fitting text and tables to a terminal's width, so that lines break between words."""

import re
import shutil
import textwrap
from collections.abc import Mapping

Columns = Mapping[str, list[str]]

_COMMAND = re.compile("`[^`]*`")
_GAP = 2
_LONGEST_WORD = 40  # A longer one, such as a URL or a run of Chinese, may be broken in a table.
_READABLE = 50


def width() -> int:
    return shutil.get_terminal_size().columns


def wrapped(line: str, indent: int | None = None, limit: int | None = None) -> str:
    """Break *line* between words, but not inside a `command`. Later lines are indented, by default by two."""
    if indent is None:
        indent = len(line) - len(line.lstrip(" ")) + 2
    joined = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), line)
    lines = textwrap.wrap(
        joined,
        limit or width(),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace("\0", " ")


def column_widths(columns: Columns) -> dict[str, int] | None:
    """Widths at which no word is broken, or None if the terminal is too narrow for them."""
    from rich.cells import cell_len

    whole = {name: max(map(cell_len, [name, *cells])) for name, cells in columns.items()}
    widths = {
        name: min(_LONGEST_WORD, max(map(cell_len, " ".join([name, *cells]).split())))
        for name, cells in columns.items()
    }
    spare = width() - sum(widths.values()) - _GAP * (len(columns) - 1)
    if spare < 0:
        return None
    # The widest column holds the prose. It gets a readable width first, and what the others leave last.
    *others, prose = sorted(columns, key=whole.__getitem__)
    wishes = [(prose, min(whole[prose], _READABLE)), *((name, whole[name]) for name in (*others, prose))]
    for name, wish in wishes:
        more = max(0, min(spare, wish - widths[name]))
        widths[name] += more
        spare -= more
    return widths


def print_table(columns: Columns, widths: Mapping[str, int]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
    for name in columns:
        grid.add_column(name, overflow="fold", width=widths[name])
    for row in zip(*columns.values(), strict=True):
        grid.add_row(*map(Text, row))  # As Text, a cell is never read as markup.
    Console(width=width()).print(grid)
