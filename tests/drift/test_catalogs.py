import re

import pytest

from tools.catalogs import LOCALES, extract, read
from visto.agent.claims import wordings

LANGUAGES = ["en", "es", "de", "fr", "it"]


@pytest.fixture(scope="module")
def sources():
    return extract()


def placeholders(text):
    return set(re.findall(r"\{\w*\}|%\(\w+\)\w", text))


def forms(text):
    return [text] if isinstance(text, str) else [*text]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_catalog_has_every_sentence_with_its_placeholders(sources, language):
    assert {file.stem for file in (LOCALES / language).glob("*.po")} == set(sources)
    for domain, source in sources.items():
        catalog = [message for message in read(LOCALES / language / f"{domain}.po") if message.id]
        assert {one.id for one in catalog} == {one.id for one in source if one.id}, "Run `make catalogs`."
        for message in catalog:
            assert all(forms(message.string)) and not message.fuzzy, message.id
            assert placeholders(forms(message.string)[-1]) == placeholders(forms(message.id)[-1]), message.id


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_sentence_has_one_translation(language):
    """A language's files are merged, so a second translation would silently replace the first."""
    found = {}
    for file in (LOCALES / language).glob("*.po"):
        for message in read(file):
            found.setdefault(message.id, set()).add(message.string)

    assert {sentence: all for sentence, all in found.items() if sentence and len(all) > 1} == {}


@pytest.mark.parametrize(
    ("language", "other_register"),
    [
        ("es", r"\busted"),
        ("de", r"\b(du|dich|dir|dein\w*)\b"),
        ("fr", r"\b(tu|toi|ton|tes)\b"),
        ("it", r"\bLei\b"),
    ],
)
def test_a_language_keeps_one_register(language, other_register):
    files = [file for file in (LOCALES / language).glob("*.po") if file.stem != "phrases"]
    lists = set(map(str, vars(wordings).values()))  # A model may write in either register.
    messages = [message for file in files for message in read(file) if message.id and message.id not in lists]
    texts = [text for message in messages for text in forms(message.string)]

    assert [text for text in texts if re.search(other_register, text, re.IGNORECASE)] == []
