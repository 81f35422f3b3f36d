"""How the team sees, exports and erases a guest."""

import pytest

from tests.cast.guests import GUESTS, LUCIA, SAM
from tests.notify.setting import rows
from visto.db.tables import GuestCode

pytestmark = pytest.mark.visto(GUESTS)


def test_the_team_is_told_that_it_is_a_guest(visto, visitor, maya):
    visitor.prove(LUCIA, visto.mail)
    visitor.submit("refund", order_id="48213", amount="1")
    seen = maya.get(f"/conversations/{visitor.conversation}").json()
    assert (seen["guest"], seen["verified"], seen["visitor"]) == (LUCIA, False, None)
    assert f"Guest, confirmed by code: {LUCIA}" in visto.mail.wait_for(maya.email).text


def test_an_address_reaches_each_conversation_in_which_it_was_proved(database, visto, maya, find):
    once, first_of_two, only_typed = (visto.visitor() for _ in range(3))
    once.prove(LUCIA, visto.mail)
    first_of_two.prove(LUCIA, visto.mail)
    first_of_two.prove(SAM, visto.mail)
    only_typed.send_code(LUCIA)
    theirs = [once.conversation, first_of_two.conversation]

    assert sorted(find(maya, guest=LUCIA)) == sorted(theirs)
    export = maya.get("/visitor/export", agent="support", email="Lucia@example.com").json()
    assert [one["id"] for one in export["conversations"]] == theirs

    def erase(member, **query):
        return member.http.delete("/visitor", params=query).status_code

    assert erase(visto.member("ida@example.com", "owner", ["helper"]), agent="support", email=LUCIA) == 404
    assert erase(maya, agent="support") == 422
    assert erase(maya, agent="support", email=LUCIA) == 204
    assert find(maya) == [only_typed.conversation]
    assert len(rows(visto, GuestCode)) == 1
