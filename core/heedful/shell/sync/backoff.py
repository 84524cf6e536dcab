"""Lets writers take turns on a store that has no write lock."""

import time

import attrs

_ROUND_TRIPS = 6  # Enough for a writer that has just lost a race to catch up and append.
_LONGEST_PAUSE = 1.0
_STREAK = 16


@attrs.define
class WriterBackoff:
    """Pauses the writer that won the last race. It has nothing to catch up on, so it would always win.

    A writer pauses after every win while it has lost recently. It cannot see a rival that always
    loses, so it also pauses once in every `_STREAK` wins.
    """

    _wins: int = _STREAK  # Since the last loss.
    _not_before: float = 0.0

    def wait(self) -> None:
        pause = self._not_before - time.monotonic()
        if pause > 0.001:
            time.sleep(pause)

    def note(self, *, won: bool, round_trip: float) -> None:
        self._wins = self._wins + 1 if won else 0
        if won and (self._wins < _STREAK or not self._wins % _STREAK):
            self._not_before = time.monotonic() + min(_ROUND_TRIPS * round_trip, _LONGEST_PAUSE)
