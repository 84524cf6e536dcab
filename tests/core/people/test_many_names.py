"""With many names, a snapshot holds their lookups. The answers must be those of a memory without one."""

import random

import heedful
from heedful.text.lookup import MANY

FIRST = ["Ann", "José", "Hùng", "Hưng", "王"]


def answers(memory, names):
    return [
        memory.entities(),
        memory.tags(),
        memory.stats().entities,
        *([fact.id for fact in memory.facts(entity=name.upper(), tags=[name])] for name in names),
        *([hit.id for hit in memory.recall(f"news of {name}?", k=1).facts] for name in names),
        *(memory.resolve(name.replace("é", "e")) for name in names),
    ]


def test_answers_survive_snapshots_and_changes_between_them(tmp_path, clock):
    chance = random.Random(1)
    with heedful.open("memory://", clock=clock, config={"maintenance": {"checkpoint_every": 0}}) as plain:
        for round in range(3):
            names = [f"{chance.choice(FIRST)} N{chance.randrange(MANY)}" for _ in range(MANY + 200)]
            with heedful.open(tmp_path / "db", clock=clock) as saved:
                for memory in plain, saved:
                    memory.remember_many({"text": "a note", "entity": name, "tags": [name]} for name in names)
                    for name in names[:10]:
                        memory.forget_entity(name)
                    memory.remember("is back", entity=names[round], tags=[names[round]])
                assert answers(saved, names[:30]) == answers(plain, names[:30])
                saved.checkpoint()
            with heedful.open(tmp_path / "db", clock=clock) as saved:
                assert answers(saved, names[:30]) == answers(plain, names[:30])
                saved.verify()
