"""Clients that write and never read, so that the server's buffer for them is full."""

import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import httpx2
import pytest
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from tests.app.conftest import CONFIG, Endpoint
from visto import metrics
from visto.testing import wait_until
from visto.testing.http import Port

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


def answers(door):
    with suppress(httpx2.ConnectError):
        return httpx2.get(f"{door.url}/healthz").status_code == 200


def test_a_host_under_plain_uvicorn_stops_too_and_lets_a_call_finish(installation, command):
    token, paying = installation.token(command), installation.shop.stall("POST /refunds")
    with ExitStack() as opened:
        port = opened.enter_context(closing(Port()))
        serve = ["-m", "uvicorn", "host:app", "--app-dir", CONFIG.parent, "--port", str(port.number)]
        host = opened.enter_context(subprocess.Popen([sys.executable, *serve], env=installation.environment))
        opened.callback(host.kill)
        door = Endpoint(f"{port.url}/chat", opened)
        wait_until(lambda: answers(door), "the host to start", 60)
        lines = [opened.enter_context(socket.create_connection(("127.0.0.1", port.number))) for _ in range(3)]
        flood_with_pings(door, lines[0])
        lines[1].sendall(flood_with_pings(door, lines[1]))
        lines[2].sendall(b"GET /chat/api/openapi.json HTTP/1.1\r\nHost: visto\r\n\r\n" * 500)
        visitor = door.visitor()
        refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
        door.member(token).approve(refund)
        paying.wait_until_reached()

        host.terminate()
        assert visitor.closed() == 1012
        paying.release()

        assert host.wait(60) in (0, -signal.SIGTERM)
    back = installation.start().ready().visitor(token=visitor.token)
    assert back.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(installation.shop.refunds) == 1
