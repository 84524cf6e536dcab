from datetime import UTC, datetime

import pytest

import heedful
from tests.support.errors import refused


@pytest.mark.parametrize(
    "text",
    [
        "2024/03/05",
        "2024.3.5",
        "2024-3-5",
        "5 Mar 2024",
        "05-MAR-2024",
        " 5th of march, 2024",
        "Tue, Mar. 5 2024",
    ],
)
def test_a_date_is_taken_in_any_spelling_that_has_one_meaning(mem, text):
    assert mem.get(mem.remember("x", valid_from=text).id).valid_from == datetime(2024, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2024/03/05 9:30", "2024-03-05T09:30"),
        ("March 5, 2024 at 12:30 a.m.", "2024-03-05T00:30"),
        ("5 Sept 2024, 9:30:15\u202fPM UTC", "2024-09-05T21:30:15Z"),
        ("Tue, 05 Mar 2024 09:30:00 -0700", "2024-03-05T09:30-07:00"),
    ],
)
def test_a_time_of_day(text, meant):
    assert heedful.parse_time(text) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    "text", ["3/5/2024", "13/5/2024", "5 Mar 24", "30 Feb 2024", "5 Mars 2024", "2024", ""]
)
def test_nothing_is_guessed(mem, text):
    with refused("invalid_argument", "valid_from cannot be read"):
        mem.remember("x", valid_from=text)
