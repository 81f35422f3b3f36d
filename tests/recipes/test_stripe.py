"""The recipe of docs/stripe.md, against localstripe."""

import subprocess
import sys
from contextlib import closing
from uuid import uuid4

import httpx2
import pytest

from tests.approvals.execution.cast import refusal, until, verdicts
from tests.recipes.pages import STRIPE_KEY, offered, serve, settled, signed_in
from visto.testing import Response
from visto.testing.http import Port

# Its own command listens on every interface, and keeps its data in one file for the whole machine.
LOCALSTRIPE = """
import socket, sys
from aiohttp import web
from localstripe import resources, server
resources.Store.dump_to_disk = lambda store: None
web.run_app(server.app, sock=socket.socket(fileno=int(sys.argv[1])), print=None)
"""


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
        with serve("stripe", tmp_path) as visto:
            yield visto

    @pytest.fixture(autouse=True)
    def line(self, visto, stripe):
        """The network between Visto and localstripe, which can lose a reply."""

        def carry(call):
            headers = {name: value for name, value in call.headers.items() if name.lower() != "host"}
            answer = stripe.request(
                call.method, call.path, params=call.query, content=call.content, headers=headers, auth=None
            )
            body = answer.json()
            if body.get("object") == "charge":  # Stripe has this field, and localstripe lacks it.
                body["amount_captured"] = body["amount"]
            return Response(answer.status_code, body)

        visto.api().on("*", carry)
        return visto.api()

    @pytest.fixture
    def email(self):
        return f"{uuid4().hex}@example.com"

    @pytest.fixture
    def charge(self, stripe, email, request):
        card = {
            "card[number]": "4242424242424242",
            "card[exp_month]": 12,
            "card[exp_year]": 2040,
            "card[cvc]": 123,
        }
        customer = stripe.post(
            "/customers", data={"email": email, "source": stripe.post("/tokens", data=card).json()["id"]}
        )
        payment = {
            "customer": customer.json()["id"],
            "amount": 5990,
            "currency": getattr(request, "param", "eur"),
        }
        return stripe.post("/charges", data=payment).raise_for_status().json()

    @pytest.fixture
    def ask(self, visto, charge, email):
        def ask(amount, email=email):
            return signed_in(visto, email).submit(
                "refund", customer=charge["customer"], charge=charge["id"], amount=amount
            )

        return ask

    @pytest.fixture
    def refunded(self, stripe, charge):
        listing = {"charge": charge["id"]}
        return lambda: sorted(one["amount"] for one in stripe.get("/refunds", params=listing).json()["data"])

    def test_a_customer_gets_back_what_they_paid_and_no_more(self, ask, refunded, maya):
        assert not ask("5", email="stranger@example.com").approvals
        first = maya.wait_for(maya.approve(ask("19.99").approval), "succeeded")
        assert first["result"]["id"].startswith("re_")

        assert ask("39.92").error["message"] == "At most €39.91 can be refunded."
        rest = maya.approval(ask("39.91").approval)
        assert (rest["facts"]["paid"], rest["facts"]["left"]) == (59.9, 39.91)
        maya.wait_for(maya.approve(rest), "succeeded")
        assert refunded() == [1999, 3991]

    @pytest.mark.parametrize("charge", ["jpy"], indirect=True)
    def test_a_guest_picks_a_payment_in_yen(self, visto, charge, email, refunded, maya):
        guest = visto.visitor()
        guest.say("I want my money back")
        guest.prove(email, visto.mail)
        [account] = offered(guest, "refund", "customer")
        [payment] = offered(guest, "refund", "charge", customer=account)

        refund = guest.submit("refund", customer=account, charge=payment, amount="990").approval

        assert (settled(maya, refund)["facts"]["paid"], refunded()) == (5990, [990])

    def test_a_stranger_sees_no_payments(self, visto, charge):
        stranger = signed_in(visto, "stranger@example.com")

        assert charge["id"] not in str(stranger.choices("refund", customer=charge["customer"]))

    def test_a_throttled_refund_is_sent_again(self, ask, refunded, line, maya):
        line.fail("POST /refunds", 429, {"error": {"code": "rate_limit", "type": "invalid_request_error"}})

        assert verdicts(settled(maya, ask("12.50").approval)) == ["unsent", "succeeded"]
        assert refunded() == [1250]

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
