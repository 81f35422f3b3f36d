from collections import Counter

from tests.cast.demo import ENVIRONMENT, sample_shop
from visto.demo import CONFIG
from visto.knowledge.site import stored
from visto.testing import Visto
from visto.testing.waiting import wait_until


def test_the_help_pages_are_a_source_in_each_language(visto):
    with sample_shop(visto) as url, Visto(CONFIG, environment={**ENVIRONMENT, "SHOP_URL": url}) as reading:
        agent = reading.config.agents["support"]
        answers = wait_until(lambda: reading.store.read_now(stored.answers, agent), lambda: "the help pages")
        assert reading.store.read_now(stored.sources, agent)[0].faults == ()
    assert Counter(one.language for one in answers) == dict.fromkeys(agent.languages, 6)
    assert {one.questions[0]: one.url for one in answers}[
        "Do you sell gift cards?"
    ] == f"{url}/help/en/gift-cards#buying"


def test_the_kit_crawls_no_site_that_it_was_not_given(visto):
    assert visto.config.agents["support"].knowledge == ["faq"]
