"""The recipes of docs/recipes.md, taken from that page."""

import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from tests.approvals.execution.cast import refusal, until
from visto.testing import Response, Visto
from visto.testing.http import Port

PAGE = (Path(__file__).parents[3] / "docs" / "recipes.md").read_text(encoding="utf-8")
STRIPE_KEY = "sk_test_recipes"

# Its own command listens on every interface, and keeps its data in one file for the whole machine.
LOCALSTRIPE = """
import socket, sys
from aiohttp import web
from localstripe import resources, server
resources.Store.dump_to_disk = lambda store: None
web.run_app(server.app, sock=socket.socket(fileno=int(sys.argv[1])), print=None)
"""


def block(heading, language):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    [text] = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    return text


def serve(heading, folder):
    (folder / "visto.toml").write_text(block(heading, "toml"), encoding="utf-8")
    return Visto(folder / "visto.toml", environment={"STRIPE_KEY": STRIPE_KEY})


@pytest.fixture(scope="module")
def stripe():
    with closing(Port()) as port, port.listen() as listening:
        command = [sys.executable, "-c", LOCALSTRIPE, str(listening.fileno())]
        client = httpx2.Client(base_url=f"{port.url}/v1", auth=(STRIPE_KEY, ""), timeout=60, trust_env=False)
        with subprocess.Popen(command, pass_fds=[listening.fileno()]) as server, client:
            yield client
            server.kill()


class TestStripeRefund:
    @pytest.fixture
    def visto(self, tmp_path):
        with serve("A Stripe refund", tmp_path) as visto:
            yield visto

    @pytest.fixture(autouse=True)
    def line(self, visto, stripe):
        """The network between Visto and localstripe, which can lose a reply."""

        def carry(call):
            headers = {name: value for name, value in call.headers.items() if name.lower() != "host"}
            answer = stripe.request(
                call.method, call.path, params=call.query, content=call.content, headers=headers, auth=None
            )
            return Response(answer.status_code, answer.json())

        visto.api().on("*", carry)
        return visto.api()

    @pytest.fixture
    def charge(self, stripe):
        card = {
            "card[number]": "4242424242424242",
            "card[exp_month]": 12,
            "card[exp_year]": 2040,
            "card[cvc]": 123,
        }
        customer = stripe.post("/customers", data={"source": stripe.post("/tokens", data=card).json()["id"]})
        payment = {"customer": customer.json()["id"], "amount": 5990, "currency": "eur"}
        return stripe.post("/charges", data=payment).raise_for_status().json()

    @pytest.fixture
    def ask(self, visto, charge):
        def ask(amount, customer=charge["customer"]):
            visitor = visto.visitor(identity=visto.identity(customer, stripe_customer=customer))
            return visitor.submit("refund", charge=charge["id"], amount=amount)

        return ask

    @pytest.fixture
    def refunded(self, stripe, charge):
        listing = {"charge": charge["id"]}
        return lambda: sorted(one["amount"] for one in stripe.get("/refunds", params=listing).json()["data"])

    def test_a_customer_gets_back_what_they_paid_and_no_more(self, ask, refunded, maya):
        assert ask("5", customer="cus_stranger").error["code"] == "not_allowed"
        first = maya.wait_for(maya.approve(ask("19.99").approval), "succeeded")
        assert first["result"]["id"].startswith("re_")

        assert ask("39.92").error["code"] == "not_allowed"
        rest = maya.approval(ask("39.91").approval)
        assert (rest["facts"]["paid"], rest["facts"]["refunded"]) == (59.9, 19.99)
        maya.wait_for(maya.approve(rest), "succeeded")
        assert refunded() == [1999, 3991]

    def test_a_lost_reply_is_reconciled(self, ask, refunded, line, maya):
        line.hang_up("POST /refunds")

        refund = maya.approve(ask("12.50").approval)

        assert maya.wait_for(refund, "succeeded", "paused")["state"] == "succeeded"
        assert refunded() == [1250]

    def test_another_refund_is_not_taken_for_a_lost_call(self, ask, refunded, line, maya, stripe, charge):
        stripe.post("/refunds", data={"charge": charge["id"], "amount": 1250})
        line.hang_up("POST /refunds", after=False)

        refund = maya.approve(ask("12.50").approval)

        assert (maya.wait_for(refund, "succeeded", "paused")["state"], refunded()) == ("paused", [1250])
        maya.wait_for(maya.resolve(refund["id"], "retry"), "succeeded")
        assert refunded() == [1250, 1250]

    def test_a_pending_refund_is_never_sent_again(self, visto, ask, line, maya):
        refund = ask("12.50").approval
        at_stripe = {"id": "re_1", "status": "pending", "metadata": {"visto": refund["id"]}}
        line.on("POST /refunds", at_stripe)
        line.on("GET /refunds", lambda _: {"data": [at_stripe]})

        paused = maya.wait_for(maya.approve(refund), "paused")

        for resolution in ("retry", "failed"):
            assert refusal(maya.resolve, paused, resolution) == (409, "still_pending")
        at_stripe["status"] = "succeeded"
        visto.clock.advance("1h")
        maya.wait_for(refund, "succeeded")
        assert len(line.calls_to("POST /refunds")) == 1

    def test_a_refund_made_in_stripe_meanwhile_returns_the_request(self, ask, refunded, maya, stripe, charge):
        refund = ask("50").approval
        stripe.post("/refunds", data={"charge": charge["id"], "amount": 5000})

        until(maya, maya.approve(refund), state="pending", why="facts_changed")

        assert refunded() == [5000]


def test_only_one_field_of_the_visitors_own_contact_changes(tmp_path):
    with serve("One field of a CRM contact", tmp_path) as visto:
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
    with serve(heading, tmp_path) as visto:
        tracker, form, admin = (
            visto.api(),
            visto.member("form@example.com", "form"),
            visto.member(role="admin"),
        )
        tracker.on("POST /teams/facilities/tasks", {"url": "https://tasks.example.com/7"})

        first, again = (form.post("/intake", json.loads(block(heading, "json"))) for _ in range(2))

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
