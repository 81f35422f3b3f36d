"""A press, decided by the functions and the rights of the inbox. A refusal is worded for whoever pressed."""

from datetime import timedelta

from visto.actions import Catalog
from visto.approvals import decisions, lists, transitions
from visto.db import Tx, rates
from visto.db.tables import Approval
from visto.db.tables.deliveries import About
from visto.errors import Conflict, Forbidden, NotFound, Problem
from visto.i18n import N_, Words
from visto.notify.slack_app import cards, messages
from visto.notify.slack_app.interactions import APPROVE, Press
from visto.protocol import State
from visto.team import Access, members

_BY_CODE = {
    "forbidden": N_("Your role in Visto does not allow you to decide this request."),
    "not_found": N_("This does not exist, or you cannot see it."),
    "expired": N_("This request has expired. Nothing was done."),
    "stale_version": N_(
        "This request has changed since you saw it. Nothing was done: please look at it again."
    ),
    "already_decided": N_("This request is no longer waiting. Nothing was changed."),
}


def check(tx: Tx, catalog: Catalog, press: Press, email: str) -> Access:
    """Raises the `Problem` that a decision would meet."""
    if not (member := members.vouched_for(tx, email)):
        raise Forbidden(N_("No member of Visto has your Slack account’s email address."), code="no_member")
    access = Access(member, catalog.config)
    approval = lists.approval_for(tx, access, press.seen.approval_id)
    decisions.check_open(tx, catalog, access, approval, press.seen.version, State.PENDING)
    if not messages.of(tx, approval.id):
        raise NotFound("This request was not posted to Slack.")
    if sentence := cards.of(tx, catalog, approval).inbox_only:
        raise Conflict(sentence, code="inbox_only")
    return access


def decide(tx: Tx, catalog: Catalog, press: Press, email: str) -> None:
    id, version, as_first = press.seen
    transitions.lock(tx, id)
    if not rates.allow(
        tx, "slack press", press.user, press.key, press.seen.text, limit=1, per=timedelta(hours=1)
    ):
        return  # Slack has delivered it before. A refusal undoes the count.
    access = check(tx, catalog, press, email)
    tx.via = {"via": "slack"}
    if press.choice == APPROVE:
        decisions.approve(tx, catalog, access, id, version, as_first)
    else:
        decisions.reject(tx, catalog, access, id, version, press.reason)


def note_message(tx: Tx, catalog: Catalog, press: Press, *, refresh: bool) -> None:
    """A press shows where a message is, and a refused one that it may be out of date."""
    if not (approval := transitions.lock(tx, press.seen.approval_id)):
        return
    known = [message for message in messages.of(tx, approval.id) if message.channel == press.channel]
    is_new = bool(known and press.ts and all(message.ts != press.ts for message in known))
    if is_new:
        messages.remember(tx, known[0].id, press.ts, None)
    if known and (is_new or refresh):
        messages.enqueue(tx, catalog.config, approval, About.CHANGED)


def words_for(tx: Tx, catalog: Catalog, press: Press, email: str | None) -> Words:
    approval, member = tx.get(Approval, press.seen.approval_id), members.find(tx, email) if email else None
    agent = approval.agent if approval else next(iter(catalog.config.agents))
    return cards.words_of(catalog.config, agent, member.language if member else None)


def say(tx: Tx, catalog: Catalog, press: Press, email: str | None, problem: Problem) -> str:
    words, approval = words_for(tx, catalog, press, email), tx.get(Approval, press.seen.approval_id)
    if problem.code == "already_decided" and approval and approval.state is not State.PENDING:
        if approval.state is State.REJECTED:
            return words.gettext(
                "{who} has already rejected this. Nothing was changed.", who=approval.decided_by
            )
        if approval.decider_id and approval.state not in (State.WITHDRAWN, State.EXPIRED):
            return words.gettext(
                "{who} has already approved this. Nothing was changed.", who=approval.decided_by
            )
    return words.gettext(_BY_CODE.get(problem.code, problem.detail))
