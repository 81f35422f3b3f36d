import pytest

from visto.config.root import POSTGRESQL, with_driver
from visto.db import Store


@pytest.fixture
def url(database):
    return with_driver(database) if database.startswith(POSTGRESQL) else database


@pytest.fixture
def store(url):
    with Store(url) as store:
        yield store
