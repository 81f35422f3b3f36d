"""`visto serve` as an operator runs it."""

import logging
import resource
import signal
import sys

import pytest

from visto.logs import JsonLines
from visto.testing import wait_until


def test_a_shutdown_lets_a_call_finish_and_sends_sockets_elsewhere(installation, command):
    token, node = installation.token(command), installation.start().ready()
    visitor, paying = node.visitor(), installation.shop.stall("POST /refunds")
    refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
    node.member(token).approve(refund)
    paying.wait_until_reached()

    node.process.terminate()
    assert visitor.closed() == 1012
    paying.release()

    assert node.ended() in (0, -signal.SIGTERM)
    back = installation.start().ready().visitor(token=visitor.token)
    assert back.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(installation.shop.refunds) == 1


def test_the_log_is_json_with_ids_but_without_text_or_secrets(installation, command):
    token, node = installation.token(command), installation.start().ready()
    visitor = node.visitor()
    visitor.say("My secret recipe has saffron")
    refund = visitor.submit("refund", order_id="48213", amount="12.50", reason="no saffron").approval
    node.member(token).approve(refund)

    [done] = wait_until(lambda: [line for line in node.log if line["message"] == "approval succeeded"])

    assert (done["approval"], done["conversation"]) == (refund["id"], visitor.conversation)
    for secret in ("saffron", "shop-token-for-tests", token, visitor.token):
        assert secret not in "".join(node.lines)


def test_a_logged_exception_keeps_its_place_and_drops_its_words():
    words = "my card is 4242"
    try:
        int(words)
    except ValueError:
        record = logging.LogRecord(
            "visto", logging.ERROR, "", 0, "Failed: %s", ("password=x9",), sys.exc_info()
        )

    line = JsonLines().format(record)

    assert all(part in line for part in ("ValueError", "test_process.py", "password=Hidden"))
    assert words not in line


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit another process.")
def test_a_full_disk_gives_errors_and_no_false_acknowledgement(installation, tmp_path):
    node = installation.start().ready()
    visitor = node.visitor()
    visitor.say("hello")
    room = max(file.stat().st_size for file in tmp_path.glob("visto.db-wal")) + 200_000
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))

    for n in range(60):
        visitor.send({"type": "message", "id": str(n), "text": f"{n} " + "word " * 700})
    refusal = visitor.wait_for("error", id="59")
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    visitor.send({"type": "message", "id": "last", "text": "hello"})
    visitor.wait_for("message", id="last")

    assert refusal["code"] == "unavailable"
    refused = {frame["id"] for frame in visitor.frames if frame["type"] == "error"}
    acknowledged = {message.get("id") for message in visitor.messages}
    assert refused == {str(n) for n in range(60)} - acknowledged
    node.kill()
    stored = installation.start().ready().visitor(token=visitor.token).messages
    assert {message.get("id") for message in stored} == acknowledged
