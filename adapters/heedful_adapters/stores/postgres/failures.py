"""Tells a driver's exceptions as `HeedfulError`s.

None is chained, since its detail may quote a row or a connection string.
"""

from sqlalchemy import exc

from heedful import HeedfulError
from heedful.errors import ErrorCode

SERIALIZATION_FAILURE = "40001"

_BUSY: tuple[ErrorCode, str] = ("busy", "Try again, or raise [database].timeout")
_DAMAGED: tuple[ErrorCode, str] = ("corrupt", "Restore the heedful_ tables from a backup")
_DIAGNOSES: dict[str, tuple[ErrorCode, str]] = {
    "55P03": _BUSY,  # lock_not_available
    "40P01": _BUSY,  # deadlock_detected
    "57014": ("busy", "Try again, or raise the server's statement_timeout"),
    "25006": ("read_only", "Connect to the primary, as a role that may write"),
    "42501": ("config", "Grant the role that right, or connect as another"),
    "3F000": ("config", "Create the schema, or name another in [database].schema"),
    "42939": ("config", "Name another in [database].schema"),  # reserved_name
    "42P07": ("config", "Rename that table, or give heedful a schema of its own in [database].schema"),
    "53100": ("unavailable", "Nothing was written; free some of the server's disk"),
    "42P01": _DAMAGED,  # undefined_table
    "42703": _DAMAGED,  # undefined_column
    "23505": _DAMAGED,  # unique_violation
    "XX001": _DAMAGED,  # data_corrupted
    "XX002": _DAMAGED,  # index_corrupted
}


def explained(location: str, error: exc.SQLAlchemyError) -> HeedfulError:
    """The error of a statement that is known to have written nothing."""
    if isinstance(error, exc.TimeoutError):
        return HeedfulError("busy", f"Every connection to {location} is in use. {_BUSY[1]}")
    code, cure = _diagnose(error)
    return HeedfulError(code, f"Postgres at {location}: {_summary(error)}. {cure}")


def outcome_unknown(location: str, error: exc.SQLAlchemyError) -> HeedfulError:
    return HeedfulError(
        "outcome_unknown",
        f"Postgres at {location} did not confirm a commit, which may have landed: "
        f"{_summary(error)}. Repeat the call with the same request_id",
    )


def is_refusal(error: exc.DBAPIError) -> bool:
    """Whether the server itself said that the statement failed. A lost connection says nothing."""
    return not error.connection_invalidated and sqlstate(error)[:2] not in ("", "08")


def sqlstate(error: exc.SQLAlchemyError) -> str:
    diagnostic = getattr(getattr(error, "orig", None), "diag", None)
    return getattr(diagnostic, "sqlstate", None) or ""


def _diagnose(error: exc.SQLAlchemyError) -> tuple[ErrorCode, str]:
    if diagnosis := _DIAGNOSES.get(sqlstate(error)):
        return diagnosis
    summary = _summary(error)  # libpq gives no SQLSTATE for a failure to connect.
    if 'database "' in summary and summary.endswith("does not exist"):
        return "not_found", "Create it with createdb, or name another"
    if "unsupported startup parameter" in summary:
        return "config", "A pooler refuses it: take it out of the URL. For a schema, set [database].schema"
    return "unavailable", "Nothing was written; check the server and the URL, and try again"


def _summary(error: exc.SQLAlchemyError) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0].rstrip(". ")
