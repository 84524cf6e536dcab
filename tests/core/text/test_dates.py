from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heedful.text import dates

NOW = datetime(2026, 8, 12, 15, tzinfo=UTC)  # A Wednesday.
# Each phrase, with its first day and, if it has several, its last.
PAST = """
the day before yesterday                  2026-08-10
the night before last                     2026-08-10
this morning                              2026-08-12
yesterday afternoon                       2026-08-11
20 hours ago                              2026-08-11
a week ago today                          2026-08-05
a week ago yesterday                      2026-08-04
a couple of days ago                      2026-08-10
twenty-one days ago                       2026-07-22
two or three days ago                     2026-08-09 2026-08-10
a few days ago                            2026-08-07 2026-08-10
a fortnight ago                           2026-07-27 2026-08-02
on Monday                                 2026-08-10
on wed                                    2026-08-05
this past Friday                          2026-08-07
Tuesday last week                         2026-08-04
last week on Friday                       2026-08-07
the week before last                      2026-07-27 2026-08-02
the week before last week                 2026-07-27 2026-08-02
the year before last                      2024-01-01 2024-12-31
over the weekend                          2026-08-08 2026-08-09
the last two weeks                        2026-07-29 2026-08-12
all week                                  2026-08-10 2026-08-16
for the rest of the month                 2026-08-12 2026-08-31
until the end of the month                2026-08-31 2026-08-31
by end of year                            2026-12-31 2026-12-31
last quarter                              2026-04-01 2026-06-30
in Q1 2025                                2025-01-01 2025-03-31
last summer                               2025-06-01 2025-08-31
in the spring of 2021                     2021-03-01 2021-05-31
last August                               2025-08-01 2025-08-31
in March last year                        2025-03-01 2025-03-31
Dec '23                                   2023-12-01 2023-12-31
last Christmas                            2025-12-25
on New Year’s Eve                         2025-12-31
Monday, 3 March 2025                      2025-03-03
the twenty-first of May                   2026-05-21
5-Mar-2024                                2024-03-05
29 February                               2024-02-29
25/12/2024                                2024-12-25
12/25/2024                                2024-12-25
03.04.2024                                2024-04-03
on the 20th                               2026-07-20
the 5th of last month                     2026-07-05
two days before March 5                   2026-03-03
the Friday before 9 June 2023             2023-06-02
the week before 9 June 2023               2023-06-02 2023-06-08
the weekend after July 1                  2026-07-04 2026-07-05
the first week of May                     2026-05-01 2026-05-07
the last week of May 2023                 2023-05-25 2023-05-31
the second Tuesday of July                2026-07-14
the first half of 2025                    2025-01-01 2025-07-01
at the end of last month                  2026-07-22 2026-07-31
in mid-June                               2026-06-11 2026-06-20
the week of July 8                        2026-07-06 2026-07-12
July 1-3                                  2026-07-01 2026-07-03
between 1 and 3 July                      2026-07-01 2026-07-03
between 2026-07-01 and 2026-07-03         2026-07-01 2026-07-03
from March to May 2024                    2024-03-01 2024-05-31
from March 2024 to May                    2024-03-01 2024-05-31
from June 30 to 2 July                    2026-06-30 2026-07-02
from Monday to Friday                     2026-08-03 2026-08-07
2019-2021                                 2019-01-01 2021-12-31
in the 90s                                1990-01-01 1999-12-31
the 2023 budget                           2023-01-01 2023-12-31
"""
FUTURE = """
tomorrow night                            2026-08-13
the day after tomorrow                    2026-08-14
on Monday                                 2026-08-17
next Friday                               2026-08-14
Friday next week                          2026-08-21
a week from Friday                        2026-08-21
in 3 days                                 2026-08-15
in two weeks                              2026-08-24 2026-08-30
the week after next                       2026-08-24 2026-08-30
this coming weekend                       2026-08-15 2026-08-16
next month                                2026-09-01 2026-09-30
march 3rd at 5pm                          2027-03-03
in March                                  2027-03-01 2027-03-31
"""


def rows(table, prefer):
    return [(line[:42].strip(), prefer, line[42:].split()) for line in table.strip().splitlines()]


@pytest.mark.parametrize(("phrase", "prefer", "days"), rows(PAST, "past") + rows(FUTURE, "future"))
def test_a_phrase_is_read(phrase, prefer, days):
    [period] = dates.find(f"We met {phrase}, and talked.", NOW, prefer=prefer)
    assert (str(period.start.date()), str(period.end.date() - timedelta(1))) == (days[0], days[-1])


@pytest.mark.parametrize(
    "text",
    [
        "03/04/2024",
        "31 June 2023",
        "the last week of school",
        "two days before the wedding",
        "the Friday before the launch",
        "in my last year at school",
        "1.5 years ago",
        "two and a half years ago",
        "half a year ago",
        "every Monday",
        "on Mondays",
        "Black Friday",
        "not yesterday",
        "I built it in two weeks",
        "an email from April",
        "option 2 may be fine",
        "on the 5th floor",
        "port 2020",
        "in 2000 words",
        "it costs $2024",
        "version 2024.1",
        "the sun was out, so I sat",
        "5 mayúsculas",
    ],
)
def test_what_cannot_be_read_is_not_read_as_another_date(text):
    assert dates.find(text, NOW, prefer="past") == []


def test_a_period_says_where_it_stands_and_what_leads_it():
    text = "İris has lived here Since March 2019."
    [period] = dates.find(text, NOW)
    assert (text[period.first : period.last], period.lead, period.unit) == ("March 2019", "since", "month")


def test_a_day_is_the_speakers_own_however_long():
    zone = ZoneInfo("America/Los_Angeles")
    [period] = dates.find("yesterday", datetime(2026, 3, 9, 23, tzinfo=zone))
    assert period.start == datetime(2026, 3, 8, 8, tzinfo=UTC)
    assert period.end == datetime(2026, 3, 9, 7, tzinfo=UTC)


WORDS = st.sampled_from((PAST + FUTURE + " 999 decades 0 99th between and to").split())


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(WORDS, max_size=8), st.sampled_from([None, "past", "future"]))
def test_any_words_give_periods_in_order(words, prefer):
    text, read = " ".join(words), 0
    for period in dates.find(text, NOW, prefer=prefer):
        assert period.start < period.end
        assert read <= period.first < period.last <= len(text)
        read = period.last
