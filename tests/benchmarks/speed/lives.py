"""Chats to replay. A file has `user: NAME`, then `# DATE` for each thread, and `U` or `A` before a turn."""

from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple


class Exchange(NamedTuple):
    user: str
    thread: str
    at: datetime
    asked: str
    answer: str

    @property
    def turns(self):
        return [{"role": "user", "content": self.asked}, {"role": "assistant", "content": self.answer}]


def read(folder):
    """The exchanges of each person."""
    return [list(_exchanges(path)) for path in sorted(Path(folder).glob("*.txt"))]


def _exchanges(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        mark, _, rest = line.replace("\\n", "\n").partition(" ")
        if mark == "user:":
            user = rest
        elif mark == "#":
            thread, at = rest, datetime.fromisoformat(rest).replace(hour=12, tzinfo=UTC)
        elif mark == "U":
            asked = rest
        elif mark == "A":
            at += timedelta(minutes=2)
            yield Exchange(user, thread, at, asked, rest)


def turns(life, count):
    """So many turns, with the life told again and again. Each telling is numbered, to make it new."""
    told = ((telling, turn) for telling in range(count) for exchange in life for turn in exchange.turns)
    return [turn | {"content": f"({telling}) {turn['content']}"} for telling, turn in islice(told, count)]
