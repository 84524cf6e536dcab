"""Taking turns on a store that has no write lock."""

import time

_ROUND_TRIPS = 6  # Enough for a rival that has just lost to catch up and append.
_LONGEST_PAUSE = 1.0
_STREAK = 16


class WriterBackoff:
    """Whoever wrote last has nothing to catch up on, and would win every race. So it holds back.

    A rival that always loses leaves no trace, so even a writer that knows of none holds back now and then.
    """

    def __init__(self) -> None:
        self._wins = _STREAK  # Since the last loss.
        self._not_before = 0.0

    def wait(self) -> None:
        pause = self._not_before - time.monotonic()
        if pause > 0.001:
            time.sleep(pause)

    def note(self, *, won: bool, round_trip: float) -> None:
        self._wins = self._wins + 1 if won else 0
        if won and (self._wins < _STREAK or not self._wins % _STREAK):
            self._not_before = time.monotonic() + min(_ROUND_TRIPS * round_trip, _LONGEST_PAUSE)
