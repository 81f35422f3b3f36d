import tomllib
from pathlib import Path
from statistics import fmean

import pytest

from visto.knowledge.matching import Topic
from visto.knowledge.spelling import SpellingIndex


class Index(SpellingIndex):
    def judge(self, text, language):
        return self.verbatim(text, language) or super().judge(text, language)

    def rank(self, text, language, limit):
        return [match.subject for match in super().judge(text, language, limit).matches]


def load(name):
    return tomllib.loads((Path(__file__).parent / "shop" / f"{name}.toml").read_text(encoding="utf-8"))


EXAMPLES, QUESTIONS = load("examples"), load("questions")
ACTIONS = ("order_status", "refund", "cancel")


def subject(name, language):
    """An action is one subject in every language. Each translation of an answer is its own."""
    return name if name in ACTIONS else (name, language)


TOPICS = [
    Topic(subject(name, language), examples, language)
    for language, topics in EXAMPLES.items()
    for name, examples in topics.items()
]


@pytest.fixture(scope="module")
def shop():
    return Index(TOPICS)


@pytest.mark.parametrize("language", EXAMPLES)
def test_a_broken_order_with_its_number_and_amount_is_surely_a_refund(shop, language):
    assert shop.judge(QUESTIONS[language]["refund"][0], language).sure == "refund"


def test_every_button_leads_to_its_own_topic(shop):
    for topic in TOPICS:
        for example in topic.examples:
            assert shop.judge(example, topic.language).sure == topic.subject


def test_the_shop_answers_when_sure_and_offers_buttons_when_not(shop):
    judged = [
        (name, subject(name, language), shop.judge(text, language))
        for language, topics in QUESTIONS.items()
        for name, texts in topics.items()
        for text in texts
    ]
    known = [(right, found) for name, right, found in judged if name != "other"]
    assert fmean(found.sure == right for right, found in known) >= 0.4
    assert fmean(found.sure not in (right, None) for right, found in known) <= 0.05
    assert fmean(right in found.nearest for right, found in known) >= 0.9
    assert fmean(found.sure is not None for name, _, found in judged if name == "other") <= 0.08


def test_topics_that_share_their_words_are_seldom_confused():
    topics, wrong, offered = load("close_topics"), [], []
    for out in range(9):
        index = Index(Topic(name, texts[:out] + texts[out + 1 :], "en") for name, texts in topics.items())
        for name, texts in topics.items():
            found = index.judge(texts[out], "en")
            wrong.append(found.sure not in (name, None))
            offered.append(name in found.nearest)
    assert fmean(wrong) <= 0.05
    assert fmean(offered) >= 0.6


@pytest.mark.parametrize(
    ("text", "language", "name"),
    [
        ("cuanto cuesta el embio", "es", "shipping_cost"),
        ("cancel my subscripton", "en", "cancel"),
        ("WIE LANGE DAUERT VERSAND", "de", "shipping_time"),
    ],
)
def test_typos_accents_and_case_do_not_matter(shop, text, language, name):
    assert shop.judge(text, language).sure == subject(name, language)


def test_translations_do_not_compete(shop):
    assert shop.judge("pagar con PayPal", "es").sure == ("payment", "es")
    assert shop.rank("PayPal", "it", 10)[0] == ("payment", "it")
    assert ("payment", "en") not in shop.rank("PayPal", "it", 10)


def test_an_unlabelled_original_gives_way_to_its_translation():
    index = Index([Topic("original", ["PayPal?"], None), Topic("German", ["PayPal?"], "de")])
    assert index.judge("paypal", "de-AT").sure == "German"
    assert index.judge("paypal", "en").sure == "original"


def test_what_exists_only_in_another_language_is_found():
    index = Index([*TOPICS, Topic("sharpening", ["Do you sharpen Santoku knives?"], "en")])
    assert index.judge("can you sharpen my knives", "es").sure == "sharpening"
    assert index.rank("¿Afiláis cuchillos Santoku?", "es", 3)[0] == "sharpening"


def test_three_headings_are_enough():
    headings = ["How long does shipping take?", "What is your return policy?", "What are your opening hours?"]
    index = Index(Topic(heading, [heading], None) for heading in headings)
    assert index.judge("how long is shiping", "en").sure == headings[0]
    assert index.judge("opening hours on Sunday?", "en").sure == headings[2]
    assert index.judge("What is your name?", "en").sure is None


def test_a_number_can_be_all_that_tells_answers_apart():
    index = Index(Topic(model, [f"How do I descale kettle {model}?"], "en") for model in range(5000))
    assert index.judge("descaling the kettle 4321", "en").sure == 4321
    assert index.judge("how do I descale a kettle", "en").sure is None


@pytest.mark.parametrize("text", ["", "???", "48213", "12,50 €", "zzz xqj", "ana@example.com"])
def test_nothing_is_near_to_noise(shop, text):
    assert shop.judge(text, "en").nearest == []
    assert shop.rank(text, "en", 5) == []


@pytest.mark.parametrize(
    "topics", [[], [Topic("a", [], "en")], [Topic("a", ["", "?"], "en"), Topic("b", [], None)]]
)
def test_an_index_may_be_empty(topics):
    assert Index(topics).judge("refund", "en").nearest == []
