"""Reading a section's `options`, whose keys each adapter defines."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from heedful import HeedfulError

Options = TypeVar("Options", bound=msgspec.Struct)


def read_options(section: str, options: Mapping[str, Any], kind: type[Options]) -> Options:
    try:
        return msgspec.convert(options, kind)
    except msgspec.ValidationError as error:
        known = ", ".join(kind.__struct_fields__)
        raise HeedfulError("config", f"[{section}].options: {error}. This {section} takes {known}.") from None
