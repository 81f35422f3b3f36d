"""Clients that write and never read, so that the server's buffer for them is full."""

import socket
from urllib.parse import urlsplit

import pytest
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from visto import metrics
from visto.testing import wait_until

FLOOD = 2**24
"""Several times what the kernel keeps for one connection."""


@pytest.fixture
def line(visto):
    with socket.create_connection(("127.0.0.1", urlsplit(visto.url).port), timeout=30) as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**17)
        yield line


def flood_with_pings(visto, line):
    """Returns the frame that would close the socket."""
    client = ClientProtocol(parse_uri(f"ws{visto.url[4:]}/ws/support"))
    client.send_request(client.connect())
    line.sendall(*client.data_to_send())
    client.receive_data(line.recv(4096))
    client.send_ping(b"x" * 122)
    client.send_close()
    ping, close = client.data_to_send()
    line.sendall(ping * (FLOOD // len(ping)))
    return close


def flood_and_close(visto, line):
    line.sendall(flood_with_pings(visto, line))
    sockets = metrics.SOCKETS.labels("support")
    wait_until(lambda: not sockets.collect()[0].samples[0].value, "the socket's end", 60)


def ask_for_pages(visto, line):
    line.sendall(b"GET /api/openapi.json HTTP/1.1\r\nHost: visto\r\n\r\n" * 500)
    connections = visto._serving.server_state.connections
    wait_until(
        lambda: any(one.transport.get_write_buffer_size() for one in [*connections]), "a full buffer", 60
    )


def test_unread_pongs_do_not_pile_up(visto, line):
    flood_and_close(visto, line)

    assert sum(map(len, iter(lambda: line.recv(2**20), b""))) < FLOOD / 2


@pytest.mark.parametrize("stall", [flood_and_close, flood_with_pings, ask_for_pages])
def test_a_restart_is_not_held_up_and_loses_nothing(visto, line, stall, maya, shop):
    visitor = visto.visitor()
    refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
    visitor.close()
    stall(visto, line)
    maya.approve(refund)

    visto.restart()

    assert len(maya.wait_for(refund, "succeeded")["attempts"]) == len(shop.refunds) == 1
