"""The kinds of value that settings hold."""

import re
from collections.abc import Iterable
from datetime import timedelta
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    model_validator,
)

from visto import i18n

NO_CATALOG = "no catalog for the language"

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Fault(NamedTuple):
    key: str
    message: str


def suggest(name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    if close := get_close_matches(name, known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Use one of: {', '.join(known)}." if known else "None is declared."


class KeyFaults(ValueError):
    """Lets a table's validator name the keys that are wrong."""

    def __init__(self, faults: list[Fault]) -> None:
        super().__init__("; ".join(f"{key}: {message}" for key, message in faults))
        self.faults = faults


def fault_at(key: str, message: str) -> KeyFaults:
    return KeyFaults([Fault(key, message)])


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (unknown := [key for key in given if key not in known]):
            raise KeyFaults([Fault(key, f"unknown key. {suggest(key, known)}") for key in unknown])
        return given


def read_duration(text: object) -> timedelta:
    if isinstance(text, timedelta):
        return text
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([dhms])", text.strip()) if isinstance(text, str) else None
    seconds = float(match[1]) * _UNITS[match[2]] if match else 0
    if not 0 < seconds <= 365 * _UNITS["d"]:
        raise ValueError('write a duration such as "30s", "15m", "4h" or "3d", above zero and up to a year')
    return timedelta(seconds=seconds)


def write_duration(span: timedelta) -> str:
    seconds = span.total_seconds()
    unit = next((unit for unit, size in _UNITS.items() if seconds % size == 0), "s")
    return f"{seconds / _UNITS[unit]:g}{unit}"


def read_time_zone(name: object) -> ZoneInfo:
    if isinstance(name, ZoneInfo):
        return name
    if found := find_time_zone(str(name)):
        return found
    # Only places are suggested: "EST" is not "CEST", and "Etc/GMT+1" lies west of Greenwich.
    known = {key: zone for key, zone in _time_zones().items() if "/" in key and not key.startswith("etc/")}
    places = {key.rpartition("/")[2]: zone for key, zone in known.items()} | known
    close = get_close_matches(str(name).strip().lower().replace(" ", "_"), places, n=1, cutoff=0.8)
    hint = f'Did you mean "{places[close[0]]}"?' if close else 'Write one such as "Europe/Madrid".'
    raise ValueError(f'no time zone "{name}". {hint}')


def find_time_zone(name: str | None) -> ZoneInfo | None:
    found = name and _time_zones().get(name.strip().lower().replace(" ", "_"))
    return ZoneInfo(found) if found else None


@cache
def _time_zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in sorted(available_timezones() - {"localtime"})}


def known_language(code: str) -> str:
    if code not in i18n.languages():
        raise ValueError(f'{NO_CATALOG} "{code}". {suggest(code.lower(), i18n.languages())}')
    return code


def read_text(given: object) -> i18n.Text:
    if isinstance(given, str):
        return given
    if isinstance(given, dict) and given and all(isinstance(text, str) for text in given.values()):
        return {known_language(language): text for language, text in given.items()}
    raise ValueError('write a string, or a table by language such as { en = "…", es = "…" }')


def _url(text: str) -> str:
    parts = urlsplit(text := text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in text:
        raise ValueError('write a full address such as "https://example.com"')
    return text


def _base_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.query or parts.fragment or parts.username:
        raise ValueError("write the address without a query, a fragment or a user name")
    return text.rstrip("/")


def _name(text: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", text):
        raise ValueError("a name has up to 64 letters, digits, underscores and hyphens")
    return text


def _by_language(given: object) -> object:
    return {"en": given} if isinstance(given, list) else given


Duration = Annotated[timedelta, PlainValidator(read_duration), PlainSerializer(write_duration)]
TimeZone = Annotated[
    ZoneInfo,
    PlainValidator(read_time_zone, json_schema_input_type=str),
    PlainSerializer(str, return_type=str),
]
Language = Annotated[str, AfterValidator(known_language)]
Text = Annotated[i18n.Text, BeforeValidator(read_text)]
Examples = Annotated[dict[Language, list[str]], BeforeValidator(_by_language)]
Url = Annotated[str, AfterValidator(_url)]
BaseUrl = Annotated[Url, AfterValidator(_base_url)]
Name = Annotated[str, AfterValidator(_name)]
