from datetime import timedelta

import pytest


@pytest.fixture
def slack(visto, monkeypatch):
    monkeypatch.setattr("visto.notify.queue.SLACK_PAUSE", timedelta())
    return visto.slack


@pytest.fixture
def as_maya(slack, maya):
    return slack.user("Maya@Example.com")


@pytest.fixture
def as_omar(slack, omar):
    return slack.user(omar.email)
