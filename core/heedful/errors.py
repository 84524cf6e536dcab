"""The one exception that heedful raises, and its codes."""

from typing import Literal

ErrorCode = Literal[
    "invalid_argument",
    "invalid_name",
    "not_found",
    "conflict",
    "limit_exceeded",
    "policy_refused",
    "closed",
    "read_only",
    "busy",
    "config",
    "missing_extra",
    "unavailable",
    "outcome_unknown",
    "embedder",
    "extractor",
    "corrupt",
    "newer_format",
]


class HeedfulError(Exception):
    """A failure with a stable *code*, and a message that names the cause and the cure."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class HeedfulWarning(UserWarning):
    """The call went on, but something needs a look: a setting, the clock, an embedder or a plugin."""


def missing_extra(extra: str, purpose: str) -> HeedfulError:
    """The error for a feature whose optional dependencies are not installed."""
    return HeedfulError(
        "missing_extra",
        f'{purpose} needs heedful[{extra}]: in heedful\'s source folder, run pip install ".[{extra}]"',
    )
