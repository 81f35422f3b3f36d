"""The shop's own sentences, by language."""

import tomllib
from pathlib import Path

LANGUAGES = {"en": "English", "es": "Español", "de": "Deutsch", "fr": "Français", "it": "Italiano"}

TEXTS: dict[str, dict[str, str]] = {
    language: tomllib.loads((Path(__file__).parent / "texts" / f"{language}.toml").read_text("utf-8"))
    for language in LANGUAGES
}
