import pytest

from tests.cast.demo import ENVIRONMENT, sample_shop
from visto.demo import CONFIG


@pytest.fixture
def visto_config():
    return CONFIG


@pytest.fixture
def visto_options():
    return {"environment": ENVIRONMENT, "settings": {"limits.messages_per_minute": 0}}


@pytest.fixture
def shop(visto):
    with sample_shop(visto) as url:
        visto.api("shop").site = url
        yield visto.api("shop")
