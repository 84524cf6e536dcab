"""A memory for agents that notices, asks, and keeps facts on two clocks."""

from heedful.errors import HeedfulError, HeedfulWarning, missing_extra
from heedful.hooks import hookimpl

__all__ = ["HeedfulError", "HeedfulWarning", "hookimpl", "missing_extra"]
