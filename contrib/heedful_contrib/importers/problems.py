"""How the readers say what is wrong with a file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from heedful import HeedfulError, HeedfulWarning

NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8, or from a spreadsheet as CSV UTF-8"


def invalid(message: str) -> HeedfulError:
    return HeedfulError("invalid_argument", message)


def warn(message: str) -> None:
    warnings.warn(message, HeedfulWarning, stacklevel=3)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Have an error name the place that it is about."""
    try:
        yield
    except HeedfulError as error:
        raise HeedfulError(error.code, f"{place}: {error}") from None


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise HeedfulError("not_found", f"there is no file {error.filename}") from None
    except OSError as error:
        raise HeedfulError("unavailable", f"the file cannot be read: {error}") from None
