"""What the tests of notifications share."""

import re

import httpx2
from sqlmodel import select

from visto.db.tables import Delivery, HandOver, Member, OutboxEvent
from visto.testing import wait_until

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
MAIL = {"mail": {"url": "smtp://mail.example.invalid", "from": "Visto <visto@example.com>"}}
SLACK = {"agents.support.notify.slack": "https://slack.example.invalid/hook"}
HOOK = {"url": "https://hooks.example.invalid/", "secret": SECRET}
WEBHOOK = {"agents.support.notify.webhooks": [HOOK]}
NO_LIMITS = {"limits": {"conversations_per_hour": 0, "messages_per_minute": 0}}
REFUND = "agents.support.actions.refund"


def rows(visto, table):
    return visto.store.read_now(lambda tx: tx.all(select(table)))


def settle(visto):
    """Wait until the outbox is empty and nothing is due or under way, so that what is absent stays absent."""

    def is_calm(tx):
        busy = [
            d for d in tx.all(select(Delivery)) if d.due_at and (d.due_at <= tx.now or d.state == "sending")
        ]
        return not (busy or tx.all(select(OutboxEvent)) or tx.all(select(HandOver)))

    wait_until(lambda: visto.store.read_now(is_calm), "the deliveries to settle", 60)


def ask(visto, amount="12.50", agent="support", hello=None, **more):
    """A new visitor's refund. They leave at once."""
    visitor = visto.visitor(agent, **(hello or {}))
    approval = visitor.submit("refund", order_id="48213", amount=str(amount), **more).approval
    visitor.close()
    return approval


def change(visto, member, **columns):
    id = next(row.id for row in rows(visto, Member) if row.email == member.email)
    visto.store.write_now(lambda tx: tx.update(Member, id, **columns))


def failed(member, **like):
    """Wait for a failed delivery with these fields."""

    def listed():
        return member.get("/deliveries").json()["items"]

    return wait_until(
        lambda: [item for item in listed() if like.items() <= item.items()], lambda: f"{like} in {listed()}"
    )[0]


def links(mail):
    return re.findall(r"http://\S+", mail.text)


def fetch(method, url, **options):
    with httpx2.Client(trust_env=False, verify=False, follow_redirects=True, timeout=30) as http:
        return http.request(method, url, **options)


def mails(visto, address):
    """All that has come once a visitor’s time to return is over."""
    settle(visto)
    visto.clock.advance("11s")
    settle(visto)
    return visto.mail.to(address)


def leave(visto, visitor):
    """The server must have noticed, or it would hand the outcome to a socket that is closing."""
    visitor.close()
    listeners = visto.store.signals._listeners
    wait_until(lambda: ("conversation", visitor.conversation) not in listeners)
