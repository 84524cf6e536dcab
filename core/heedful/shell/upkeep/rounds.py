"""Visits the memories of a workspace that have work due, and opens no other."""

import warnings

import attrs

from heedful.errors import HeedfulError, HeedfulWarning
from heedful.notice import intake
from heedful.notice.values import Outcome
from heedful.ports import Head
from heedful.shell.catalog import listed_heads
from heedful.shell.memory import Memory
from heedful.shell.sync.pool import Pool


@attrs.define
class Rounds:
    pool: Pool
    # For each memory: the head at its last visit, and when activity is next due if that head stays.
    _quiet: dict[str, tuple[Head, int | None]] = attrs.field(init=False, factory=dict)

    def scan(self) -> dict[str, list[Outcome]]:
        self.pool.require_open()
        heads, now, settled = listed_heads(self.pool.store), self.pool.environment.clock(), {}
        self._quiet = {name: quiet for name, quiet in self._quiet.items() if quiet[0] == heads.get(name)}
        for name in sorted(heads):
            due = self._quiet[name][1] if name in self._quiet else now
            if due is not None and due <= now and (outcomes := self._scan(name, heads[name])):
                settled[name] = outcomes
        return settled

    def _scan(self, name: str, head: Head) -> list[Outcome]:
        """A memory that cannot be scanned is skipped with a warning, and tried again when it changes."""
        try:
            session = self.pool.open(name, create=False)
            outcomes = Memory(session).scan()
            seen, due = session.read(lambda state, _: (session.replica.head, intake.next_due(state.tables)))
            self._quiet[name] = seen or head, due
        except HeedfulError as error:
            if error.code not in ("corrupt", "newer_format", "not_found"):
                raise
            warnings.warn(f"the memory {name!r} was not scanned: {error}", HeedfulWarning, stacklevel=4)
            outcomes, self._quiet[name] = [], (head, None)
        return outcomes
