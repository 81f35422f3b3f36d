"""Tells a visitor when the team is back."""

from datetime import datetime, timedelta

from babel import dates

from visto.config.schedule import Schedule
from visto.i18n import Words


def with_notice(text: str, schedule: Schedule, now: datetime, words: Words) -> str:
    """The text, and outside the team's hours a line that says when to expect an answer."""
    if not (back := schedule.back_at(now)):
        return text
    notice = words.gettext(
        "The team is away right now. You can expect an answer from {day}, {time} ({zone}).",
        day=dates.format_date(back, "full", locale=words.locale),
        time=back.strftime("%H:%M"),
        zone=_zone(back, words),
    )
    return f"{text}\n{notice}"


def _zone(at: datetime, words: Words) -> str:
    """As in "Madrid, UTC+1". An abbreviation such as CST names several zones."""
    minutes = (at.utcoffset() or timedelta()) // timedelta(minutes=1)
    hours, rest = divmod(abs(minutes), 60)
    offset = f"UTC{'-' if minutes < 0 else '+'}{hours}:{rest:02}".removesuffix(":00") if minutes else "UTC"
    if "/" not in (name := str(at.tzinfo)) or name.startswith("Etc/"):
        return offset
    return f"{dates.get_timezone_location(at.tzinfo, locale=words.locale, return_city=True)}, {offset}"
