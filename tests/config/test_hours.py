import tomllib
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from visto.chat import away
from visto.config.hours import DAYS, Hours
from visto.config.loading import faults_in
from visto.config.schedule import Schedule
from visto.i18n import words

OFFICE = ", ".join(f'{day} = "09:00-18:00"' for day in DAYS[:5])
MINUTE = timedelta(minutes=1)


def read(text):
    return Hours.model_validate(tomllib.loads(f"hours = {text}")["hours"])


def team(days, zone="Europe/Madrid"):
    return Schedule(ZoneInfo(zone), read(f"{{ {days} }}"))


def at(text):
    return text and datetime.fromisoformat(text).astimezone(UTC)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('"9:00-18:00"', "09:00-18:00"),
        ('" 09:00 \u2013 18:00 "', "09:00-18:00"),
        ('"9.30\u201418.00"', "09:30-18:00"),
        ('"9-18"', "09:00-18:00"),
        ('"9h-12h30; 14h-18h,"', "09:00-12:30, 14:00-18:00"),
        ('["09:00-14:00", "16:00-19:00"]', "09:00-14:00, 16:00-19:00"),
        ('"0:00-24:00"', "00:00-24:00"),
        ('"18:00-00:00"', "18:00-24:00"),
        ('"22:00-6:00"', "22:00-06:00"),
        ('"10:00-02:00"', "10:00-02:00"),
        ('"Closed"', ""),
        ('""', ""),
    ],
)
def test_hours_are_read_as_people_type_them(typed, meant):
    hours = read(f'{{ mon = {typed}, tue = "9-18" }}')
    assert hours.model_dump()["mon"] == meant
    assert Hours.model_validate(hours.model_dump()) == hours


@pytest.mark.parametrize(
    ("text", "key", "fix"),
    [
        ("{}", "", "remove hours"),
        ('{ mon = "closed", closed = [2027-01-06] }', "", "would never be in"),
        ('"09:00-18:00"', "", "each day its own key"),
        ('{ mon-fri = "09:00-18:00" }', "", "each day its own key"),
        ('{ monday = "09:00-18:00" }', "monday", 'Did you mean "mon"?'),
        ('{ mon = "9am-5pm" }', "mon", "24-hour clock"),
        ('{ mon = "9:00-5:00" }', "mon", "Write 17:00 if it is after noon, or 05:00"),
        ('{ mon = "9:00-13:00, 2:00-6:00" }', "mon", "Write 14:00"),
        ('{ mon = "09:00" }', "mon", "no range"),
        ('{ mon = "09:00-25:00" }', "mon", "from 00:00 to 24:00"),
        ('{ mon = "09:60-18:00" }', "mon", "no time of day"),
        ('{ mon = "00:00-00:00" }', "mon", '"00:00-24:00"'),
        ('{ mon = "24:00-06:00" }', "mon", "under the next day"),
        ("{ mon = false }", "mon", "leave the day out"),
        ('{ mon = "9-18", closed = ["06/01/2027"] }', "closed", "year-month-day"),
        ('{ mon = "9-18", closed = ["2027-02-30"] }', "closed", "no date"),
        ('{ mon = "9-18", closed = [2027-01-06T09:00:00] }', "closed", "whole days"),
        ('{ mon = "9-18", closed = ["sun"] }', "closed", "leave it out of hours"),
    ],
)
def test_a_fault_in_hours_names_its_fix(text, key, fix):
    with pytest.raises(ValidationError) as caught:
        read(text)
    [fault] = faults_in(caught.value)
    assert fault.key == key
    assert fix in fault.message


@pytest.mark.parametrize(
    ("days", "now", "back", "deadline"),
    [
        (OFFICE, "2027-01-04T09:00+01", None, "2027-01-04T13:00+01"),
        (OFFICE, "2027-01-04T14:00+01", None, "2027-01-04T18:00+01"),
        (OFFICE, "2027-01-04T18:00+01", "2027-01-05T09:00+01", "2027-01-05T13:00+01"),
        (OFFICE, "2027-01-08T17:00+01", None, "2027-01-11T12:00+01"),
        (
            f'{OFFICE}, closed = [2027-01-06, "2027-01-07"]',
            "2027-01-05T19:00+01",
            "2027-01-08T09:00+01",
            "2027-01-08T13:00+01",
        ),
        (
            'tue = "09:00-14:00, 16:00-19:00"',
            "2027-01-05T14:30+01",
            "2027-01-05T16:00+01",
            "2027-01-12T10:00+01",
        ),
        ('tue = "11:00-15:00, 09:00-12:00"', "2027-01-05T10:00+01", None, "2027-01-05T14:00+01"),
        ('mon = "10:00-11:00"', "2027-01-04T12:00+01", "2027-01-11T10:00+01", "2027-02-01T11:00+01"),
        ('sun = "22:00-06:00"', "2027-01-04T01:00+01", None, "2027-01-04T05:00+01"),
        (
            'sun = "22:00-06:00", closed = 2027-01-03',
            "2027-01-04T01:00+01",
            "2027-01-10T22:00+01",
            "2027-01-11T02:00+01",
        ),
        ('mon = "18:00-24:00", tue = "00:00-06:00"', "2027-01-04T23:59+01", None, "2027-01-05T03:59+01"),
        # The clocks go forward on 28 March at 02:00, and back on 31 October at 03:00.
        (OFFICE, "2027-03-26T19:00+01", "2027-03-29T09:00+02", "2027-03-29T13:00+02"),
        ('sat = "23:00-06:00"', "2027-03-27T23:00+01", None, "2027-03-28T04:00+02"),
        ('sun = "02:30-09:00"', "2027-03-28T01:00+01", "2027-03-28T03:00+02", "2027-03-28T07:00+02"),
        ('sat = "23:00-06:00"', "2027-10-31T00:00+02", None, "2027-10-31T03:00+01"),
        ('sun = "02:00-09:00"', "2027-10-31T02:30+01", None, "2027-10-31T06:30+01"),
    ],
)
def test_when_the_team_is_back_and_has_had_four_hours(days, now, back, deadline):
    schedule = team(days)
    found = schedule.back_at(at(now))
    assert (found and found.astimezone(UTC), schedule.deadline(at(now), MINUTE)) == (at(back), at(deadline))


def test_hours_never_shorten_a_deadline_and_without_them_it_stays():
    now = at("2027-01-04T09:00+01")
    assert team(OFFICE).deadline(now, timedelta(days=3)) == now + timedelta(days=3)
    assert (Schedule().deadline(now, MINUTE), Schedule().back_at(now)) == (now + MINUTE, None)


@pytest.mark.parametrize(
    ("zone", "language", "when"),
    [
        ("Europe/Madrid", "en", "Monday, March 29, 2027, 09:00 (Madrid, UTC+2)"),
        ("Europe/Rome", "de", "Montag, 29. März 2027, 09:00 Uhr (Rom, UTC+2)"),
        ("Asia/Kolkata", "fr", "lundi 29 mars 2027 à 09:00 (Calcutta, UTC+5:30)"),
        ("America/St_Johns", "en", "UTC-2:30)"),
        ("Etc/GMT+5", "it", "lunedì 29 marzo 2027 alle 09:00 (UTC-5)"),
        ("UTC", "es", "lunes, 29 de marzo de 2027 a las 09:00 (UTC)"),
    ],
)
def test_the_visitor_is_told_the_zone_and_its_offset_on_that_day(zone, language, when):
    assert when in away.with_notice("", team(OFFICE, zone), at("2027-03-27T12:00Z"), words(language))
