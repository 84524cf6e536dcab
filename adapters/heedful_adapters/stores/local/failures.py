"""The errors of the stores on local files."""

from heedful import HeedfulError


def unavailable(location: str, cause: Exception) -> HeedfulError:
    reason = getattr(cause, "strerror", None) or cause
    return HeedfulError(
        "unavailable",
        f"cannot use {location} ({reason}): check the path, its permissions and the disk's free space",
    )


def outcome_unknown(location: str, cause: Exception) -> HeedfulError:
    return HeedfulError(
        "outcome_unknown",
        f"the disk did not confirm a write to {location} ({cause}): "
        "check the disk, then repeat the call with the same request_id",
    )


def busy(location: str, timeout: float) -> HeedfulError:
    return HeedfulError(
        "busy", f"{location} was still in use after {timeout:g} s: try again, or raise [database].timeout"
    )


def damaged(location: str, fault: object) -> HeedfulError:
    return HeedfulError(
        "corrupt", f"{location} is damaged ({fault}): `heedful recover` copies what is intact to a new store"
    )


def foreign(location: str, what: str) -> HeedfulError:
    return HeedfulError(
        "corrupt",
        f"{location} is not a heedful store ({what}), and was left as it is: "
        "choose another path or, if it once was one, run `heedful recover`",
    )


def newer_format(location: str, version: int) -> HeedfulError:
    return HeedfulError(
        "newer_format", f"{location} has layout {version}, which is newer than this heedful: upgrade heedful"
    )


def replaced(location: str) -> HeedfulError:
    return HeedfulError(
        "unavailable",
        f"{location} was removed or replaced while in use, and its -wal and -shm files belong to the old "
        "one: remove those two, or restore with SQLite's backup API",
    )


def not_found(location: str) -> HeedfulError:
    return HeedfulError("not_found", f"there is no store at {location}: check the path, or create one there")


def read_only(location: str) -> HeedfulError:
    return HeedfulError("read_only", f"{location} was opened read-only: open it again to write")


def closed(location: str) -> HeedfulError:
    return HeedfulError("closed", f"{location} was closed: open it again")


def too_many(limit: int) -> HeedfulError:
    return HeedfulError("limit_exceeded", f"one commit takes at most {limit:,} entries: split it")
