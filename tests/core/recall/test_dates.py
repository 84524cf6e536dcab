import pytest

from heedful.facts.times import EARLIEST, LATEST, to_datetime, to_micros
from heedful.recall.dates import spans_named

NOW = to_micros("2026-03-11T15:00:00Z", "now")  # A Wednesday.


def named(query):
    return [" ".join(str(to_datetime(edge).date()) for edge in span) for span in spans_named(query, NOW)]


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("what happened in May 2023?", "2023-05-01 2023-06-01"),
        ("on 7 July, 2023", "2023-07-07 2023-07-08"),
        ("the 3rd of Sept. 2021", "2021-09-03 2021-09-04"),
        ("December 31st,2022", "2022-12-31 2023-01-01"),
        ("2024-02-29", "2024-02-29 2024-03-01"),
        ("2024-12", "2024-12-01 2025-01-01"),
        ("在2023年5月8日", "2023-05-08 2023-05-09"),
        ("in 1969", "1969-01-01 1970-01-01"),
        ("in June", "2025-06-01 2025-07-01"),
        ("March 2", "2026-03-02 2026-03-03"),
        ("Yesterday", "2026-03-10 2026-03-11"),
        ("last\nweek", "2026-03-02 2026-03-09"),
        ("this week", "2026-03-09 2026-03-16"),
        ("last weekend", "2026-03-07 2026-03-09"),
        ("last month", "2026-02-01 2026-03-01"),
        ("last year", "2025-01-01 2026-01-01"),
        ("last Wednesday", "2026-03-04 2026-03-05"),
        ("the past 3 days", "2026-03-08 2026-03-12"),
        ("three months ago", "2025-12-01 2026-01-01"),
    ],
)
def test_a_date_is_read(query, span):
    assert named(query) == [span]


@pytest.mark.parametrize(
    "query", ["may I ask April", "31 June 2023", "2023-13-01", "port 20234", "in marches"]
)
def test_other_words_are_no_date(query):
    assert named(query) == []


def test_each_date_counts():
    assert named("2020 or 2022") == ["2020-01-01 2021-01-01", "2022-01-01 2023-01-01"]


def test_the_ends_of_the_calendar_are_no_error():
    assert spans_named("yesterday", EARLIEST) == spans_named("this year", LATEST) == []


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("since Monday", "2026-03-09 2026-03-11"),
        ("before 2021", "0001-01-01 2021-01-01"),
        ("after May 2023", "2023-06-01 9999-12-31"),
        ("what is planned for Friday?", "2026-03-13 2026-03-14"),
        ("what was planned on Friday?", "2026-03-06 2026-03-07"),
    ],
)
def test_the_words_around_a_date_say_which_side_is_meant(query, span):
    assert named(query) == [span]
