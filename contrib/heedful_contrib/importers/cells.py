"""Values as CSV cells that a spreadsheet shows as text, and back again without loss."""

import re

import msgspec

_FORMULA = tuple("=+-@＝＋－＠")
_QUOTED = "'[^']*'|\"[^\"]*\""
_PYTHON_LIST = re.compile(rf"\[(?:{_QUOTED})(?:, ?(?:{_QUOTED}))*+\]")


def guarded(text: str) -> str:
    """An apostrophe goes before what would be run as a formula, or trimmed."""
    return f"'{text}" if _needs_guard(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell.strip()


def tags_cell(tags: list[str]) -> str:
    """Tags with commas between them, or as JSON where that would not read back the same."""
    joined = ", ".join(tags)
    return joined if tags_of(joined) == tags else msgspec.json.encode(tags).decode()


def tags_of(cell: str) -> list[str]:
    try:
        return msgspec.json.decode(cell, type=list[str])
    except msgspec.DecodeError:
        if _PYTHON_LIST.fullmatch(cell):  # As pandas and the csv module write a list.
            return [quoted[1:-1] for quoted in re.findall(_QUOTED, cell)]
        return [tag.strip() for tag in re.split("[,;]", cell) if tag.strip()]


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA) or bare != bare.strip()
