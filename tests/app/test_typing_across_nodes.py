import pytest

from tests.cast.live import heard_until
from tests.helpdesk.test_typing import TYPING, typed


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_typing_crosses_nodes(database, listen, other, maya, visitor):
    visitor.say("Hello")
    typed(other.member(maya.token), visitor).raise_for_status()
    visitor.wait_for("typing")

    page = listen(maya, conversation=visitor.conversation)
    there = other.visitor(token=visitor.token)
    there.wait_for("message", role="agent")
    there.send(TYPING)
    heard_until(page, "visitor_typing")
