"""Copies heedful's tables and functions into a Convex project."""

import os
import warnings
from pathlib import Path

from heedful import HeedfulError, HeedfulWarning

_SOURCES = Path(__file__).with_name("functions")


def write_functions(directory: str | os.PathLike[str]) -> list[Path]:
    """Write heedful's files into a project's `convex/` folder, and return those that were not there.

    Nothing is overwritten. A file of ours that differs is a `conflict`, and then none is written.
    The project's own schema is left alone, with a warning if it lacks heedful's tables.
    """
    try:
        return _write(Path(directory))
    except OSError as error:
        raise HeedfulError(
            "unavailable", f"Cannot write to {directory}: {error.strerror}. Name the project's convex/ folder"
        ) from error


def _write(directory: Path) -> list[Path]:
    files = {directory / source.name: _content(source) for source in sorted(_SOURCES.glob("*.ts"))}
    schema = next((path for name in ("schema.ts", "schema.js") if (path := directory / name).exists()), None)
    if schema:
        del files[directory / "schema.ts"]
    if edited := [str(path) for path, ours in files.items() if path.exists() and _content(path) != ours]:
        raise HeedfulError(
            "conflict",
            f"Nothing was written: {', '.join(edited)} would be overwritten. "
            "Move it away, run this again, and carry over any edits",
        )

    directory.mkdir(parents=True, exist_ok=True)
    missing = [path for path in files if not path.exists()]
    for path in missing:
        path.write_bytes(files[path])
    if schema and b"heedfulTables" not in _content(schema):
        warnings.warn(
            f'{schema} was left as it is. Add `import {{ heedfulTables }} from "./heedfulTables";` to it, '
            "and `...heedfulTables,` inside its defineSchema({ })",
            HeedfulWarning,
            stacklevel=3,
        )
    return missing


def _content(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")  # Git may have changed the line ends.
