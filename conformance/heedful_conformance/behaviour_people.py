"""What is stored of conversations and of people, and how it goes again."""

import io

import heedful
from heedful_conformance.memories import Memories, OnMemories, made_up_name
from heedful_conformance.promises import explained


@explained
class PeopleTests(OnMemories):
    def test_a_conversation_is_read_once_whichever_handle_is_given_it(self, memories: Memories) -> None:
        host, worker = memories.open(), memories.open()
        turns = [_user("I live in Lisbon."), {"role": "assistant", "content": "Try the pastries in Belem."}]
        host.notice_turns(turns, user="ann", thread="t", keep=True)
        assert worker.notice_turns(turns, user="ann", thread="t", keep=True) == []
        (suggestion,) = worker.inbox()
        worker.approve(suggestion.id)

        assert host.observe_turns([*turns, _user("I moved to Porto.")], user="ann", thread="t") == 1
        memories.clock.turn(minutes=1)
        worker.scan()
        (suggestion,) = host.inbox()
        host.approve(suggestion.id)
        for memory in _copies(memories, host):
            assert [("Porto" in fact.text) for fact in memory.facts(entity="ann")] == [True]
            assert "pastries" in memory.recall("pastries", turns=True).rendered
            assert memory.notice_turns(turns, user="ann", thread="t") == []

    def test_an_alias_and_an_opt_out_are_kept_like_the_rest(self, memories: Memories) -> None:
        memory, mark = memories.open(), made_up_name()
        memory.remember("likes tea", entity="Robert")
        memory.alias("Bob", "Robert")
        memory.opt_out("eve")
        for copy in _copies(memories, memory):
            assert [fact.text for fact in copy.recall(about=["Bob"]).facts] == ["likes tea"]
            copy.notice_turns([_user(f"I live in {mark}.")], user="eve", keep=True)
            assert (copy.notice(f"I work at {mark}.", actor="eve").reason, copy.inbox()) == ("opted_out", [])
        assert memories.still_stored([mark]) == []

    def test_erasing_a_person_leaves_no_byte_of_them(self, memories: Memories) -> None:
        """If `StoreSuite` passes its byte search, the store may be keeping an older snapshot."""
        memory, laggard = memories.open(), memories.open()
        marks = name, nickname, home, said, heard, queued = [made_up_name() for _ in range(6)]
        memory.remember("likes tea", entity="kim")
        memory.alias(nickname, name)
        turns = [
            _user(f"I live in {home}."),
            {"role": "assistant", "content": heard},
            _user(f"Well, {said}."),
        ]
        memory.notice_turns(turns, user=nickname, thread="t", keep=True)
        memory.approve(memory.inbox()[0].id)
        memory.observe_turns([_user(f"I work at {queued}.")], user=name, thread="u")
        memory.link("kim", "knows", name)
        laggard.checkpoint()
        assert memories.still_stored(marks) == marks
        memory.opt_out(name)

        assert {"facts", "turns", "edges", "aliases"} <= set(memory.erase(nickname).counts)
        assert memories.still_stored(marks) == []
        laggard.checkpoint()
        assert memories.still_stored(marks) == []
        for copy in _copies(memories, laggard):
            assert ([fact.text for fact in copy.export()], copy.held_about(name).counts) == (
                ["likes tea"],
                {},
            )
            assert copy.notice("I live in Lisbon.", actor=name).reason == "opted_out"


def _user(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


def _copies(memories: Memories, memory: heedful.Memory) -> list[heedful.Memory]:
    """The memory as another process gets it: from its log, from its snapshot, and from a dump."""
    replayed, loaded = memories.open(), memories.open("b")
    memory.checkpoint()
    memory.verify()
    memory.dump(dump := io.BytesIO())
    loaded.load(io.BytesIO(dump.getvalue()))
    return [replayed, memories.open(), loaded]
