import json

from tests.approvals.execution.cast import refusal
from tests.recipes.pages import block, serve


def test_only_one_field_of_the_visitors_own_contact_changes(tmp_path):
    with serve("recipes", tmp_path, "One field of a CRM contact") as visto:
        crm, member, visitor = visto.api(), visto.member(), visto.visitor(identity=visto.identity("c/17"))
        crm.on("/contacts/{id}", {"id": "c/17", "properties": {"preferred_channel": "phone"}})
        for payload in ({"channel": "fax"}, {"channel": "post", "owner": "me"}):
            assert visitor.submit("set_channel", payload).error["code"] == "invalid"
        assert visto.visitor().submit("set_channel", channel="post").error["code"] == "not_allowed"

        request = visitor.submit("set_channel", channel="email").approval

        assert refusal(member.edit, request, channel="fax") == (422, "invalid")
        assert member.wait_for(member.approve(request), "succeeded")["facts"]["now"] == "phone"
        [call] = crm.calls_to("PATCH")
        assert (call.path, call.body) == ("/contacts/c%2F17", {"properties": {"preferred_channel": "email"}})


def test_a_form_sent_twice_creates_one_task(tmp_path):
    heading = "A task from an internal form"
    with serve("recipes", tmp_path, heading) as visto:
        tracker, form, admin = (
            visto.api(),
            visto.member("form@example.com", "form"),
            visto.member(role="admin"),
        )
        tracker.on("POST /teams/facilities/tasks", {"url": "https://tasks.example.com/7"})

        first, again = (form.post("/intake", json.loads(block("recipes", "json", heading))) for _ in range(2))

        assert (first.status_code, again.status_code, first.json()) == (201, 200, again.json())
        request = {"id": first.json()["approval"], "version": 1}
        assert refusal(form.approve, request)[0] == 403
        assert admin.wait_for(admin.approve(request), "succeeded")["result"]["url"].endswith("/7")
        assert [call.body for call in tracker.calls] == [
            {
                "name": "Replace the projector in room 4",
                "due_on": "2027-03-31",
                "requested_by": "sam@example.com",
            }
        ]
