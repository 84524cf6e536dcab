"""Times as a person types them."""

from datetime import datetime


def localized(text: str) -> datetime | str:
    """A time of day with no offset is local. All else, a bare date too, is left for the API to read."""
    typed = text.strip().upper()
    try:
        moment = datetime.fromisoformat(typed)
        return moment.astimezone() if moment.tzinfo is None and len(typed) > len("2026-03-01") else text
    except (ValueError, OverflowError, OSError):
        return text
