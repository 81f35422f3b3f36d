from datetime import UTC, datetime, timedelta

import pytest

from visto.config.values import read_time_zone
from visto.i18n import words


@pytest.mark.parametrize(
    ("zone", "written"),
    [
        ("UTC", "Dec 31, 2026, 02:30 UTC"),
        ("america/los angeles", "Dec 30, 2026, 18:30 PST"),
        ("Asia/Dubai", "Dec 31, 2026, 06:30 UTC+04"),
    ],
)
def test_a_moment_names_the_zone_that_it_is_written_in(zone, written):
    assert words("en", read_time_zone(zone)).moment(datetime(2026, 12, 31, 2, 30, tzinfo=UTC)) == written


@pytest.mark.parametrize(
    ("seconds", "written"),
    [
        (0, "0 seconds"),
        (0.2, "1 second"),
        (59.5, "1 minute"),
        (149 * 60, "2 hr 29 min"),
        (7200, "2 hours"),
        (7201, "2 hr 1 min"),
        (86400 + 3601, "1 day 2 hr"),
    ],
)
def test_at_most_is_never_less_than_it_was(seconds, written):
    assert words("en").duration_at_most(timedelta(seconds=seconds)) == written


@pytest.mark.parametrize(
    ("typed", "hint"),
    [("Madrid", 'mean "Europe/Madrid"'), ("GMT+1", "Write one such as"), ("CEST", "Write one such as")],
)
def test_only_a_place_is_suggested_for_an_unknown_zone(typed, hint):
    with pytest.raises(ValueError, match=hint):
        read_time_zone(typed)
