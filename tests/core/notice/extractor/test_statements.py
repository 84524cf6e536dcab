from datetime import UTC, datetime

from heedful.notice.extraction import Conversation, Link, Turn
from heedful.notice.extractor import BuiltinExtractor

NOW = datetime(2026, 3, 11, 12, tzinfo=UTC)  # A Wednesday.


def extract(*texts):
    """Kim's turns, and the assistant's where a text begins with "> "."""
    turns = [
        Turn(role="assistant", text=text[2:], speaker=None, at=NOW)
        if text.startswith("> ")
        else Turn(role="user", text=text, speaker="kim", at=NOW)
        for text in texts
    ]
    return BuiltinExtractor().extract(Conversation(turns=turns))


def test_a_message_is_split_into_statements_about_the_right_people():
    diet, allergy, home = extract(
        "im vegetarian and my wife Dana is allergic to shellfish. we live in Lisbon"
    )
    assert (diet.text, diet.entity) == ("im vegetarian", "kim")
    assert (allergy.entity, allergy.tags) == ("Dana", ("always",))
    assert allergy.links == (Link("kim", "wife", "Dana"),)
    assert (home.text, home.key) == ("we live in Lisbon", "home")


def test_a_correction_is_applied_to_the_words_of_the_fact():
    first, second = extract("i work at nike", "actually i meant adidas")
    assert (second.text, second.corrects) == ("i work at adidas", first)
