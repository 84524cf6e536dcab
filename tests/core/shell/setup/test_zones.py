from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

import heedful
from heedful.shell.setup.environment import Environment

SUMMER = datetime(2026, 8, 12, 19, tzinfo=UTC)


def hours(zone):
    return SUMMER.astimezone(zone).utcoffset() / timedelta(hours=1)


@pytest.mark.parametrize(
    ("name", "offset"),
    [("Europe/Lisbon", 1), ("america/new york", -4), ("+05:30", 5.5), ("UTC-0300", -3), ("utc", 0), ("Z", 0)],
)
def test_a_zone_is_taken_as_people_write_it(name, offset):
    assert hours(Environment({}, timezone=name).zone()) == offset


def test_the_call_comes_before_open_and_that_before_the_setting_and_the_clock():
    def clock():
        return SUMMER.astimezone(ZoneInfo("Asia/Tokyo"))

    config = {"recall": {"timezone": "+02:00"}}
    assert hours(Environment({}, clock=clock).zone()) == 9
    assert hours(Environment(config, clock=clock).zone()) == 2
    assert hours(Environment(config, clock=clock, timezone="+03:00").zone()) == 3
    assert hours(Environment(config, clock=clock, timezone="+03:00").zone("+04:00")) == 4


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "../etc/passwd", "Europe", "a\0b", "+99:00", 2])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(heedful.HeedfulError, match="Europe/Lisbon") as raised:
        heedful.open("memory://", timezone=name)
    assert raised.value.code == "invalid_argument"


def test_an_unknown_zone_in_the_settings_names_the_setting():
    with pytest.raises(heedful.HeedfulError, match=r"\[recall\].timezone") as raised:
        heedful.open("memory://", config={"recall": {"timezone": "Lisbon"}})
    assert raised.value.code == "config"
