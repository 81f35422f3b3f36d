"""The socket of an inbox page."""

import json
from contextlib import ExitStack

import pytest
from websockets.sync.client import connect

from tests.cast.pages import Pages


@pytest.fixture
def listen(visto):
    with ExitStack() as sockets:

        def listen(member, origin=visto.url, conversation=""):
            session = Pages(visto.url).sign_in(member).cookies["visto_session"] if member else ""
            address, headers = (
                f"ws{visto.url[4:]}/inbox/live?conversation={conversation}",
                {"Cookie": f"visto_session={session}"},
            )
            socket = connect(address, origin=origin, additional_headers=headers, proxy=None)
            sockets.enter_context(socket).recv(15)
            return socket

        yield listen


def heard_until(socket, last):
    heard = []
    for _ in range(30):
        heard += json.loads(socket.recv(15))["changed"] or []
        if last in heard:
            return heard
    raise AssertionError(f"{last} was not among {heard}")
