"""Matching by meaning, with the real model. `make test` downloads it, and without it these tests fail."""

import sqlite3
from contextlib import closing
from statistics import fmean
from threading import Event

import numpy as np
import pytest

from tests.knowledge.test_spelling import EXAMPLES, QUESTIONS, TOPICS, load, subject
from visto.knowledge.matching import Topic
from visto.knowledge.meaning import model_files
from visto.knowledge.meaning.encoder import Encoder
from visto.knowledge.meaning.index import MeaningIndex
from visto.knowledge.meaning.kept_vectors import KeptVectors
from visto.knowledge.spelling import SpellingIndex

pytestmark = pytest.mark.slow
OFF_TOPIC = QUESTIONS["en"]["other"]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(model_files.cache_folder())


@pytest.fixture(scope="module")
def index_of(encoder):
    return lambda topics: MeaningIndex(SpellingIndex(topics), encoder.encode, encoder.encode)


def shares(index, asked):
    """Of those that have an answer: right and wrong. Of the others: answered."""
    judged = [(right, index.judge(text, language).sure) for right, text, language in asked]
    known = [(right, found) for right, found in judged if right]
    return (
        fmean(found == right for right, found in known),
        fmean(found not in (right, None) for right, found in known),
        fmean(found is not None for right, found in judged if not right),
    )


def test_a_translation_is_nearer_than_another_question(encoder):
    order, translated, other = encoder.encode(
        ["Where is my order?", "Wo bleibt mein Paket?", "Do you take PayPal?"]
    )

    assert order @ translated > 0.75 > 0.65 > order @ other


def test_a_vector_does_not_depend_on_the_texts_beside_it(encoder):
    texts = [
        "Refund",
        "",
        "Where is my order? " * 200,
        "\u4f60\u597d",
        "Where is my parcel?",
        "Where is my order?",
    ]

    assert np.allclose(encoder.encode(texts), [encoder.encode([text])[0] for text in texts], atol=0.01)


def test_the_shop_is_answered_in_each_visitors_language(index_of):
    index = index_of(Topic(one.subject, one.examples, one.language, "Yes.") for one in TOPICS)
    asked = [
        (name != "other" and subject(name, language), text, language)
        for language, topics in QUESTIONS.items()
        for name, texts in topics.items()
        for text in texts
    ]

    right, wrong, off_topic = shares(index, asked)

    assert (right >= 0.5, wrong <= 0.02, off_topic <= 0.1) == (True, True, True), (right, wrong, off_topic)


def test_english_answers_are_found_from_other_languages(index_of):
    index = index_of(Topic(name, examples, "en") for name, examples in EXAMPLES["en"].items())
    asked = [
        (name != "other" and name, text, language)
        for language in ("es", "de", "fr", "it")
        for name, texts in QUESTIONS[language].items()
        for text in texts
    ]

    right, wrong, off_topic = shares(index, asked)

    assert (right >= 0.55, wrong <= 0.04, off_topic <= 0.25) == (True, True, True), (right, wrong, off_topic)


def test_topics_that_share_their_words_are_seldom_confused(index_of):
    topics = load("close_topics")
    index = index_of(Topic(name, texts[:5], "en") for name, texts in topics.items())
    found = [(name, index.judge(text, "en")) for name, texts in topics.items() for text in texts[5:]]

    assert fmean(one.sure not in (name, None) for name, one in found) <= 0.05
    assert fmean(name in one.nearest for name, one in found) >= 0.8


@pytest.mark.parametrize("count", [1, 2, 3])
def test_an_agent_with_few_answers_does_not_give_them_to_everything(index_of, count):
    headings = ["How long does shipping take?", "What is your return policy?", "Can I pay by card?"][:count]
    index = index_of(Topic(heading, [heading], "en") for heading in headings)

    assert index.judge("how many days until delivery", "en").sure == headings[0]
    assert len([text for text in OFF_TOPIC if index.judge(text, "en").sure]) <= 1


@pytest.mark.parametrize("text", ["", "???", "48213", "12,50 €", "ana@example.com"])
def test_nothing_is_near_to_what_has_no_words(index_of, text):
    assert index_of([Topic("refund", ["I want a refund"], "en")]).judge(text, "en").matches == []


def test_vectors_are_computed_once(encoder, tmp_path):
    file, texts = tmp_path / "new" / "vectors.sqlite", ["Refund", "Where is my order?", "Refund"]
    first = KeptVectors(encoder, file, Event()).encode(texts)

    assert np.array_equal(KeptVectors(None, file, Event()).encode(texts), first)
    with closing(sqlite3.connect(file)) as kept:
        assert kept.execute("SELECT count(*) FROM vector").fetchone() == (2,)


def test_a_broken_file_of_vectors_costs_only_time(encoder, tmp_path, caplog):
    (file := tmp_path / "vectors.sqlite").write_text("not a database, and long enough to be looked at")

    assert np.allclose(KeptVectors(encoder, file, Event()).encode(["Refund"]), encoder.encode(["Refund"]))
    assert "cannot be kept" in caplog.text
