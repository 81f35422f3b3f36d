"""Work is counted in steps of SQLite's machine, which unlike time are the same on every run."""

import pytest

from visto import approvals
from visto.actions import Asker, Catalog, Draft
from visto.actions.facts import Facts
from visto.approvals import lists, views
from visto.chat import sessions
from visto.db import Paging, new_id
from visto.helpdesk import request_search
from visto.protocol import Channel, State
from visto.reports import exports
from visto.team import Access, members


@pytest.fixture
def file(visto):
    """Files requests, of which every other has the same data: pending, or withdrawn if all in one chat."""

    def file(tx, count, chat=None):
        action = Catalog(visto.config).offer(tx, "support", "refund")
        for number in range(count):
            asker = Asker(chat or sessions.start(tx, sessions.Session("support", Channel.CHAT, "en")).id)
            data = {"order_id": "48213", "amount": "5.00" if number % 2 else f"{count + number / 100:.2f}"}
            draft = Draft(new_id(), action, data, asker, Facts(), tx.now)
            approvals.file(tx, visto.config.agents["support"], draft, approvals.Terms("agent"))
            if chat:
                approvals.withdraw(tx, chat, draft.id)

    return lambda *given: visto.store.write_now(file, *given)


def steps_of(tx, work):
    database, counted = tx.connection.connection.driver_connection, []
    database.set_progress_handler(lambda: counted.append(1), 10)
    try:
        work()
    finally:
        database.set_progress_handler(None, 0)
    return len(counted)


@pytest.fixture
def steps(visto, maya):
    def count(tx, read):
        access = Access(members.find(tx, maya.email), visto.config)
        return steps_of(tx, lambda: read(tx, access))

    return lambda read: visto.store.read_now(count, read)


def test_a_page_of_requests_costs_the_same_however_many_wait(file, steps):
    def page(tx, access):
        found = request_search.page(
            tx, access, lists.filtered(tx, access, state=State.PENDING), "", Paging(25)
        )
        views.each(tx, Catalog(access.config), found.items)

    file(60)
    few = steps(page)
    file(400)

    assert steps(page) < 2.5 * few  # Chance decides how many on the page have repeats to look up.


def test_an_export_grows_with_its_requests_and_no_faster(file, steps, visitor):
    def export(tx, access):
        exports._whole(tx, access, visitor.conversation)

    visitor.say("Hello")
    file(15, visitor.conversation)
    few = steps(export)
    file(135, visitor.conversation)

    assert steps(export) < 12 * few


def test_a_request_from_filing_to_its_card_costs_the_same_however_many_others_there_are(visto, maya, file):
    def one_more(tx, amount):
        catalog, access = Catalog(visto.config), Access(members.find(tx, maya.email), visto.config)
        asker = Asker(sessions.start(tx, sessions.Session("support", Channel.CHAT, "en")).id)
        data = {"order_id": "77001", "amount": amount}
        draft = Draft(new_id(), catalog.offer(tx, "support", "refund"), data, asker, Facts(), tx.now)

        def work():
            approvals.file(tx, visto.config.agents["support"], draft, approvals.Terms("agent"))
            views.view(tx, approvals.reject(tx, catalog, access, draft.id, 1, None), catalog)

        return steps_of(tx, work)

    file(40)
    few = visto.store.write_now(one_more, "1.00")
    file(400)

    assert visto.store.write_now(one_more, "2.00") < 1.5 * few
