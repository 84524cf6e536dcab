from datetime import UTC, datetime, timedelta


class Clock:
    """A clock that moves only when told to."""

    def __init__(self, now=datetime(2026, 6, 1, 12, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)
        return self.now
