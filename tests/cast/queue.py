"""A long queue, filed faster than the socket could."""

from datetime import timedelta

from visto import approvals
from visto.actions import Asker, Catalog, Draft
from visto.actions.facts import Facts
from visto.chat import sessions
from visto.db import new_id
from visto.protocol import Channel


def file_refunds(visto, count):
    """Each has a conversation of its own. The orders count up from 10000, and the ids are oldest first."""

    def file(tx, number):
        action = Catalog(visto.config).offer(tx, "support", "refund")
        asker = Asker(sessions.start(tx, sessions.Session("support", Channel.CHAT, "en")).id)
        data = {"order_id": str(10000 + number), "amount": f"{1 + number % 90}.50"}
        draft = Draft(new_id(), action, data, asker, Facts(), tx.now)
        tx.now += timedelta(milliseconds=1)
        return approvals.file(tx, visto.config.agents["support"], draft, approvals.Terms("agent")).approval.id

    def file_all(tx):
        tx.now -= timedelta(milliseconds=count)
        return [file(tx, number) for number in range(count)]

    return visto.store.write_now(file_all)
