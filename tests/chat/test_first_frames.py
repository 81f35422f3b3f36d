"""Two tabs of one visitor may start the conversation at the same moment."""

import time

from visto.db import rates
from visto.i18n import detection


def test_a_first_message_and_a_first_form_do_not_deadlock(database, visto, shop, monkeypatch):
    detection.warm_up()
    identity, allow = visto.identity("lucia", email="lucia@example.com"), rates.allow
    one, other = (visto.visitor("support", identity=identity) for _ in range(2))

    def allow_slowly(*given, **options):
        is_allowed = allow(*given, **options)
        time.sleep(0.4)
        return is_allowed

    monkeypatch.setattr(rates, "allow", allow_slowly)

    one.send({"type": "message", "id": "m1", "text": "Hello"})
    other.submit("refund", order_id="48213", amount="12.50")

    assert one.wait_for("message", text="Hello") and one.wait_for("message", kind="receipt")
    assert [frame for frame in one.frames + other.frames if frame["type"] == "error"] == []
