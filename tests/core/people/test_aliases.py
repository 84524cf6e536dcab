"""One person under many names, and names that differ in their accents."""

import io

import pytest

import heedful
from tests.support.errors import refused


@pytest.fixture
def bob(mem):
    mem.remember("drinks tea", entity="Bob")
    mem.remember("works at Initech", entity="Robert Chen", key="employer")
    mem.remember("is on call", entity="U024BE7LH")
    mem.remember("drinks coffee", entity="Ann")
    mem.alias("Bob", "Robert Chen")
    mem.alias("U024BE7LH", "Bob")
    return mem


def ids(facts):
    return sorted(fact.id for fact in facts)


@pytest.mark.parametrize("name", ["Bob", "robert chen", "u024be7lh"])
def test_every_name_gives_the_same_answers(bob, name):
    assert (bob.resolve(name), bob.aliases(name)) == ("Robert Chen", ["Bob", "U024BE7LH"])
    assert [fact.entity for fact in bob.facts(entity=name)] == ["Bob", "Robert Chen", "U024BE7LH"]
    assert ids(bob.recall(about=[name]).facts) == ids(bob.recall(entities=[name]).facts) == [0, 1, 2]
    assert {0, 1, 2} <= set(ids(bob.recall(f"what do we know of {name}?").facts))
    assert (bob.forget_entity(name), bob.entities(), bob.aliases(name)) == (3, ["Ann"], [])


def test_a_person_is_one_entity(bob):
    assert (bob.entities(), bob.stats().entities) == (["Ann", "Robert Chen"], 2)
    assert bob.entities("u024") == ["Robert Chen"]


def test_a_key_has_one_holder_under_all_names(bob):
    assert [hint.id for hint in bob.remember("works at Hooli", entity="Bob", key="employer").similar] == [1]
    bob.remember("works at Globex", entity="U024BE7LH", key="employer", replace=True)
    assert [fact.text for fact in bob.facts(entity="Bob", key="employer")] == ["works at Globex"]


def test_a_link_is_one_link_under_all_names(bob):
    assert bob.link("Bob", "mentors", "Ann") == bob.link("Robert Chen", "mentors", "Ann")
    assert [edge.src for edge in bob.edges(entity="U024BE7LH")] == ["Bob"]
    assert bob.unlink("Robert Chen", "mentors", "Ann") and not bob.edges()


def test_unalias_undoes_exactly_its_alias(bob):
    assert bob.unalias("BOB") and not bob.unalias("Bob")
    assert (ids(bob.facts(entity="Robert Chen")), ids(bob.facts(entity="Bob"))) == ([1], [0, 2])


def test_an_alias_never_moves_or_loops(bob):
    generation = bob.generation()
    bob.alias("bob", "ROBERT CHEN")
    with refused("conflict", "already an alias of 'Robert Chen'"):
        bob.alias("Bob", "Ann")
    with refused("conflict", "unalias it first"):
        bob.alias("Robert Chen", "U024BE7LH")
    with refused("invalid_argument", "one name"):
        bob.alias("Ann", "ANN")
    assert bob.generation() == generation


def test_an_alias_opens_nothing_private(bob):
    secret = bob.notice("I'm allergic to peanuts.", actor="Robert Chen", visibility="private").suggestion
    bob.alias("Mallory", "Robert Chen")
    assert bob.inbox("Mallory") == [] and "peanuts" not in repr(bob.held_about("Mallory"))
    assert "peanuts" not in repr(bob.erase("Mallory", dry_run=True))
    with refused("not_found"):
        bob.approve(secret.id, by="Mallory")
    assert "peanuts" in repr(bob.held_about("Robert Chen"))


def test_aliases_outlast_upkeep_and_a_dump(bob, tmp_path):
    bob.maintain()
    bob.dump(dump := io.BytesIO())
    with heedful.open(tmp_path / "db") as copy:
        copy.load(io.BytesIO(dump.getvalue()))
        copy.checkpoint()
    with heedful.open(tmp_path / "db") as copy:
        copy.verify()
        assert ids(copy.facts(entity="U024BE7LH")) == [0, 1, 2]


def test_accents_tell_two_people_apart(mem):
    mem.remember("is allergic to nuts", entity="Hùng")
    mem.remember("loves peanuts", entity="Hưng")
    assert (ids(mem.facts(entity="hung")), ids(mem.facts(entity="HÙNG"))) == ([0, 1], [0])
    for verb in mem.forget_entity, mem.erase:
        with refused("invalid_argument", "Hùng or Hưng"):
            verb("Hung")
    assert (mem.forget_entity("Hưng"), mem.forget_entity("Hưng")) == (1, 0)
    assert (mem.entities(), mem.facts(entity="Hưng")) == (["Hùng"], [])


def test_a_name_is_found_with_or_without_its_accents(mem):
    mem.remember("plays chess", entity="José")
    mem.remember("plays go", entity="Muller")
    assert (ids(mem.facts(entity="Jose")), mem.resolve("jose"), mem.entities("jose")) == (
        [0],
        "José",
        ["José"],
    )
    assert ids(mem.facts(entity="Müller")) == [1]
    erasure = mem.erase("Müller")
    assert erasure.doubtful == [1] and "Muller" in erasure.remains[1] and mem.get(1)


def test_an_alias_joins_spellings_that_differ_in_accents(mem):
    mem.remember("plays chess", entity="José")
    mem.remember("plays go", entity="Jose")
    assert ids(mem.facts(entity="José")) == [0]
    mem.alias("Jose", "José")
    assert (ids(mem.facts(entity="José")), mem.entities()) == ([0, 1], ["José"])
