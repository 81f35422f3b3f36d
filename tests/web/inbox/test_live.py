import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.cast.live import heard_until


def test_a_member_hears_only_of_what_they_may_see(database, visto, listen, maya, vera, visitor):
    limited = listen(visto.member("lena@example.com", "editor", ["helper"]))
    owner, viewer = listen(maya), listen(vera)
    hidden = visitor.submit("refund", order_id="48213", amount="1").approval
    theirs = visto.visitor("helper")
    shown = theirs.submit("refund", order_id="48213", amount="1").approval

    assert f"approval:{hidden['id']}" in heard_until(owner, f"approval:{shown['id']}")
    keys = {change.partition(":")[2] for change in heard_until(limited, f"approval:{shown['id']}")}
    assert not keys & {hidden["id"], visitor.conversation, "support"}
    assert "approval" not in heard_until(viewer, f"conversation:{theirs.conversation}")


def test_after_missed_signals_a_page_is_told_to_read_everything(visto, listen, maya):
    socket = listen(maya)
    visto.store.signals.wake_all()
    assert any(json.loads(socket.recv(15))["changed"] is None for _ in range(3))


@pytest.mark.parametrize(("method", "verb"), [("DELETE", ""), ("POST", "/reset-password")])
def test_removal_and_a_reset_close_the_socket(database, listen, maya, omar, method, verb):
    socket = listen(omar)
    maya.http.request(method, f"/members/{omar.get('/me').json()['id']}{verb}")
    with pytest.raises(ConnectionClosed) as closed:
        heard_until(socket, "nothing")
    assert closed.value.rcvd.code == 4401


def test_the_socket_is_for_members_on_the_inboxs_own_pages(visto, listen, maya):
    with pytest.raises(ConnectionClosed):
        listen(None)
    with pytest.raises(InvalidStatus):
        listen(maya, origin=visto.site.url)
