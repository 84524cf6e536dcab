"""After forget and maintain no file holds a trace, whatever another process does."""

import multiprocessing
import random

import pytest

from heedful.facts.vectors import quantize
from heedful.upkeep import sweep
from tests.faults.harness import Child, dump_of, news_of, posix_only, trials
from tests.support.files import bytes_under

MARK = "zqxjk"  # It begins every word that must go, so no stemming or folding hides one.
VECTOR = [random.Random(n).gauss() for n in range(32)]


def plant_fact(memory, entity=f"{MARK}entity"):
    id = memory.remember(
        f"{MARK}text " + f"{MARK}long " * 900,
        entity=entity,
        key=f"{MARK}key",
        thread=f"{MARK}thread",
        tags=[f"{MARK}tag", "shared"],
        metadata={f"{MARK}name": f"{MARK}value"},
        vector=VECTOR,
        request_id=f"{MARK}request",
    ).id
    memory.link("kim", f"{MARK}rel", f"{MARK}dst", provenance=id)
    return id


def plant_activity(memory, **origin):
    """One message at each stage: approved and researched, open and researched, and waiting."""
    origin = {"actor": f"{MARK}actor", "source_id": f"{MARK}source", "thread": f"{MARK}thread"} | origin
    for kind, stage in enumerate(["approved", "open"]):
        outcome = memory.notice(news_of(f"{MARK.title()}{stage.title()}"), event_kind=str(kind), **origin)
        job = memory.research(outcome.suggestion.id)
        memory.finish_job(job.id, result=f"{MARK}result")
        if stage == "approved":
            memory.approve(outcome.suggestion.id)
    memory.observe(f"{MARK}draft", **origin)
    memory.observe(f"{MARK}waiting", **origin)


def a_fact(memory):
    id = plant_fact(memory)
    return lambda: memory.forget(id)


def a_history(memory):
    id = memory.revise(plant_fact(memory), f"{MARK}revised").id
    memory.correct(id, f"{MARK}corrected")
    return lambda: memory.forget(id, history=True)


def an_approved_fact(memory):
    suggestion = memory.notice(news_of("ZqxjkNova"), actor=f"{MARK}actor").suggestion.id
    memory.notice(news_of("ZqxjkNova"), actor=f"{MARK}witness")  # Other news would be suggested anew.
    memory.research(suggestion)
    id = memory.approve(suggestion, by=f"{MARK}approver").id
    return lambda: memory.forget(id)


def an_entity(memory):
    plant_fact(memory, "ZqxjkNova")
    memory.link("ZqxjkNova", "hires", "kim")
    memory.research(memory.notice(news_of("ZqxjkNova")).suggestion.id)
    memory.research(memory.propose(f"likes {MARK}tea", entity="zqxjknova").suggestion.id)
    memory.observe("Any news of ZqxjkNova's runway?")
    memory.dismiss_entity("ZqxjkNova Inc")
    return lambda: memory.forget_entity("ZqxjkNova")


def an_actor(memory):
    plant_activity(memory)
    memory.notice(f"I am allergic to {MARK}nuts.", actor=f"{MARK}actor", visibility="private")
    return lambda: memory.forget_actor(f"{MARK}actor")


def a_source(memory):
    plant_activity(memory)
    return lambda: memory.forget_source(f"{MARK}source")


def text_that_led_nowhere(memory):
    memory.notice(f"{MARK}chatter", actor=f"{MARK}actor", source_id=f"{MARK}source")
    suggestion = memory.notice(f"I am allergic to {MARK}nuts.", actor="bob").suggestion.id
    return lambda: memory.dismiss(suggestion)


def traces(place):
    stored = bytes_under(place.folder)
    return MARK.encode() in stored.lower() or quantize(VECTOR).codes in stored


@posix_only
@pytest.mark.parametrize(
    "plant", [a_fact, a_history, an_approved_fact, an_entity, an_actor, a_source, text_that_led_nowhere]
)
def test_no_file_holds_what_was_forgotten(place, plant):
    cues, cue = multiprocessing.Pipe(duplex=False)

    def bystander(tell):
        cue.close()
        cues.recv()
        with place.open() as memory:
            tell(MARK.encode() in dump_of(memory).lower())
            cues.recv()
            memory.checkpoint()
            tell(MARK.encode() in dump_of(memory).lower())

    child = Child(bystander)
    with cues, cue, place.open() as memory:
        memory.remember_many([{"text": f"stays {n}", "entity": "kim", "tags": ["shared"]} for n in range(50)])
        forget = plant(memory)
        memory.remember("stays too", vector=VECTOR[::-1])
        memory.checkpoint()
        cue.send("open it")
        assert child.hear() and traces(place)
        forget()
        memory.maintain()
        assert not traces(place)
        cue.send("checkpoint")
        assert child.finish() == [False]
        assert not traces(place)
    with place.open() as memory:
        memory.verify()
        assert memory.stats().facts == 51


def test_a_busy_room_stays_bounded(place, clock, report):
    sizes, messages = [], trials(1, 8) * sweep.OUTCOMES_KEPT
    with place.open(clock=clock, config={"database": {"fsync": "on_snapshot"}}) as memory:
        for day in range(trials(3, 5)):
            for number in range(messages):
                memory.observe(f"ok {number}", actor="ann", source_id=f"{day} {number}")
            clock.advance(days=1)
            assert len(memory.scan()) == messages
            memory.maintain()
            sizes.append(sum(path.stat().st_size for path in place.files()))
    assert sizes[-1] < 1.05 * sizes[1]
    report({f"bytes after {day * messages} messages": size for day, size in enumerate(sizes, 1)})
