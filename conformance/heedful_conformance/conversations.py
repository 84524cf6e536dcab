"""What users of `notice_turns` count on, whichever store is underneath. `BehaviourSuite` includes it."""

import io
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import heedful
from heedful_conformance.memories import Memories, made_up_name
from heedful_conformance.promises import explained


class _Verbatim:
    """Each user's turn is one statement. One that begins with "lives" fills the key "home"."""

    def extract(self, conversation: heedful.Conversation) -> list[heedful.Statement]:
        return [
            heedful.Statement(text=turn.text, turn=number, key="home" if turn.text[:5] == "lives" else None)
            for number, turn in enumerate(conversation.turns)
            if turn.role == "user"
        ]


@explained
class Conversations:
    def test_a_history_is_taken_in_once_by_racing_handles(self, memories: Memories) -> None:
        history = _turns("lives in Oslo", "Noted.", "lives in Bergen", "Noted.", "likes tea")
        handles = [_open(memories) for _ in range(3)]
        with ThreadPoolExecutor(3) as pool:
            list(
                pool.map(lambda each: each.notice_turns(history, user="kim", thread="t", keep=True), handles)
            )
        memory = _open(memories)
        assert [fact.text for fact in memory.facts(closed=True)] == [turn["content"] for turn in history[::2]]
        assert (len(memory.facts()), memory.stats().turns, memory.inbox()) == (2, 5, [])

    def test_kept_and_waiting_turns_travel_in_a_dump(self, memories: Memories) -> None:
        memory, history = _open(memories), _turns("lives in Oslo", "Try the fjord cruise.", "lives in Bergen")
        memory.notice_turns(history[:2], user="kim", thread="t", keep=True)
        memory.observe_turns(history, user="kim", thread="t", keep=True)
        memory.maintain()
        memory.dump(file := io.BytesIO())
        _open(memories, "b").load(io.BytesIO(file.getvalue()))
        copy = _open(memories, "b")
        assert copy.recall("fjord", turns=True) == memory.recall("fjord", turns=True)
        assert "fjord" in copy.recall("fjord", turns=True).rendered
        assert copy.observe_turns(history, user="kim", thread="t", keep=True) == 0
        assert (
            [outcome.text for outcome in copy.scan()]
            == [fact.text for fact in copy.facts()]
            == ["lives in Bergen"]
        )
        copy.verify()

    def test_turns_are_erased_with_their_fact_and_when_their_time_is_up(self, memories: Memories) -> None:
        memory, forgotten, passing = _open(memories), made_up_name(), made_up_name()
        said = _turns(f"owns {forgotten}", f"So you own {forgotten}.")
        [outcome] = memory.notice_turns(said, user="kim", thread="a", keep=True)
        memory.notice_turns(_turns("likes tea", f"Try {passing}."), user="kim", thread="b")
        assert _stored(memories, memory, forgotten, passing) == [forgotten, passing]
        assert outcome.fact is not None
        memory.forget(outcome.fact)
        assert _stored(memories, memory, forgotten, passing) == [passing]
        memories.clock.turn(hours=1)
        assert _stored(memories, memory, forgotten, passing) == []
        assert _open(memories).notice_turns(said, user="kim", thread="a", keep=True) == []
        memory.verify()


def _open(memories: Memories, corner: str = "a") -> heedful.Memory:
    return memories.open(corner, extractor=_Verbatim(), reviewer="rules")


def _turns(*texts: str) -> list[dict[str, Any]]:
    return [{"role": "assistant" if n % 2 else "user", "content": text} for n, text in enumerate(texts)]


def _stored(memories: Memories, memory: heedful.Memory, *words: str) -> list[str]:
    """Those of *words* that the store still holds after maintenance."""
    memory.maintain()
    return memories.still_stored(words)
