"""Whatever extractors, reviewers and people decide, a memory stays sound and each call ends well."""

import io
import random
from datetime import timedelta

import pytest

import heedful
from tests.support.extractors import assistant, user

PEOPLE = ["kim", "ann", "Dana"]


class Erratic:
    def __init__(self, chance):
        self.chance = chance

    def extract(self, conversation):
        pick, found = self.chance.choice, []
        for number, turn in enumerate(conversation.turns):
            times = [None, None, *(turn.at + timedelta(days=days) for days in (-9, 0, 9))]
            for _ in range(pick([0, 1, 2]) if turn.role == "user" else 0):
                cited = pick([None, *(fact.id for fact in conversation.facts), *found])
                fields = {
                    "entity": pick([None, *PEOPLE]),
                    "key": pick([None, "home"]),
                    pick(["valid_from", "valid_to"]): pick(times),
                    pick(["revises", "corrects", "ends"]): pick([None, cited]),
                    "implied": pick([False, True]),
                    "links": pick([(), (heedful.Link("kim", "knows", pick(PEOPLE)),)]),
                }
                found.append(heedful.Statement(text=f"thing {pick(range(9))}", turn=number, **fields))
        return found

    def review(self, suggestion):
        action = self.chance.choice(["approve"] * 4 + ["revise", "skip", "leave", "leave"])
        return heedful.Verdict(action, self.chance.choice([None, self.chance.randrange(20)]))


def steps(mem, chance):
    pick = chance.choice

    def call():
        turns = [
            pick([user, user, assistant])(f"line {chance.random()}", id=pick("abcdef")) for _ in range(4)
        ]
        options = {"user": pick(PEOPLE), "thread": pick([None, "t"]), "keep": pick([False, True])}
        return {"turns": turns, "visibility": pick(["room"] * 4 + ["private"]), **options}

    def settle(verb):
        for suggestion in mem.inbox("kim")[:: pick([2, -2])]:
            try:
                verb(suggestion.id, by="kim")
            except heedful.HeedfulError as error:
                assert error.code == "conflict"

    return [
        *[lambda: mem.notice_turns(**call())] * 4,
        lambda: mem.observe_turns(**call()),
        lambda: mem.notice(f"I live in {pick(['Rome', 'Oslo'])}.", actor=pick(PEOPLE)),
        mem.scan,
        lambda: settle(mem.approve),
        lambda: settle(pick([mem.approve, mem.dismiss])),
        lambda: mem.forget(chance.randrange(1 + mem.stats().facts + mem.stats().turns)),
        lambda: pick([mem.forget_source, mem.forget_actor])(pick(["a", "ann"])),
        mem.maintain,
    ]


@pytest.mark.filterwarnings("ignore::heedful.HeedfulWarning")
@pytest.mark.parametrize("seed", range(4))
def test_random_chats(seed, clock):
    chance = random.Random(seed)
    erratic = Erratic(chance)
    with heedful.open(
        "memory://", clock=clock, extractor=erratic, reviewer=erratic if seed % 2 else "rules"
    ) as mem:
        for step in chance.choices(steps(mem, chance), k=60):
            clock.advance(seconds=chance.choice([0, 5, 4000, 100_000]))
            step()
        mem.verify()
        mem.dump(file := io.BytesIO())
        with heedful.open("memory://", clock=clock) as copy:
            copy.load(io.BytesIO(file.getvalue()))
            assert (copy.inbox("kim"), copy.facts(closed=True)) == (mem.inbox("kim"), mem.facts(closed=True))
        assert mem.stats().facts + mem.stats().forgotten > 0
