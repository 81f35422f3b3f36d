"""Which address gets a visitor's outcomes by mail, and the links that confirm or stop mail."""

from datetime import timedelta

from sqlmodel import col, select

from visto.approvals import filing, versions, visitor_messages
from visto.chat import log
from visto.chat.guests import addresses
from visto.chat.sessions import Session, check
from visto.clock import timestamp
from visto.config import Config
from visto.config.notifications import mailbox
from visto.db import SignalKind, Tx, rates
from visto.db.tables import Approval, Conversation, MailOptIn, Member, Visitor
from visto.db.tables.deliveries import About
from visto.errors import Forbidden, Problem, RateLimited
from visto.i18n import Words, words
from visto.notify import queue
from visto.notify.notification import Links, Purpose, dead_link
from visto.protocol import Channel, Json, Kind, Role

GRACE = timedelta(seconds=10)
"""A visitor who is between two pages has not left."""
CONFIRM_WITHIN = timedelta(days=7)


def is_offered(config: Config, session: Session) -> bool:
    return bool(config.mail) and session.channel is Channel.CHAT and not _verified_email(session.identity)


def ask(tx: Tx, config: Config, session: Session, typed: str) -> None:
    """Mail a confirmation link. The address gets nothing else until someone has confirmed it."""
    theirs, conversation = words(session.language), tx.lock(Conversation, session.conversation)
    if not (config.mail and session.channel is Channel.CHAT):
        raise Forbidden(theirs.gettext("This chat sends no email."), code="not_allowed")
    waiting = filing.unfinished(tx, check(session, conversation).id) if conversation else []
    if not (conversation and (waiting := [approval for approval in waiting if approval.confirmed])):
        raise Problem(theirs.gettext("No request is waiting for an outcome."))
    if not (email := mailbox(typed)):
        raise Problem(theirs.gettext("Write an email address such as name@example.com."))
    if email != address_of(tx, conversation):
        if not count(tx, session, email):
            raise RateLimited(theirs.gettext("No email can be sent right now. You will get the answer here."))
        _keep(tx, conversation, email)
        queue.add_mail(tx, email, About.CONFIRMATION, agent=session.agent, conversation_id=conversation.id)
        _say_sent(tx, waiting[-1], email, theirs)


def confirm(tx: Tx, config: Config, conversation_id: str) -> None:
    """Confirm the address. `check_confirm_link` must have accepted the link in this transaction."""
    if not (opt_in := tx.one(MailOptIn, conversation_id)).confirmed:
        tx.update(MailOptIn, conversation_id, confirmed=True)
        give_back(tx, opt_in.email or "")
        its_own = select(Approval).where(col(Approval.conversation_id) == conversation_id)
        for approval in tx.all(its_own.where(col(Approval.confirmed), col(Approval.ended_at) >= opt_in.at)):
            enqueue_outcome(tx, config, approval)


def stop(tx: Tx, conversation: Conversation) -> None:
    _keep(tx, conversation, None)


def enqueue_outcome(tx: Tx, config: Config, approval: Approval) -> None:
    conversation = tx.one(Conversation, approval.conversation_id)
    is_missed = conversation.channel is Channel.CHAT and not has_seen(conversation, approval)
    if config.mail and is_missed and (email := address_of(tx, conversation)):
        assert approval.ended_at
        if not queue.holds(tx, approval, About.OUTCOME, email):
            due_at = max(tx.now, approval.ended_at + GRACE)
            queue.add_mail(tx, email, About.OUTCOME, **queue.concerning(approval) | {"due_at": due_at})


def has_seen(conversation: Conversation, approval: Approval) -> bool:
    return conversation.delivered >= (approval.outcome_seq or 0)


def opt_in_of(tx: Tx, conversation: Conversation) -> MailOptIn | None:
    opt_in = tx.get(MailOptIn, conversation.id)
    return opt_in if opt_in and opt_in.visitor_id == conversation.visitor_id else None


def address_of(tx: Tx, conversation: Conversation) -> str | None:
    if (opt_in := opt_in_of(tx, conversation)) and (opt_in.confirmed or not opt_in.email):
        return opt_in.email
    if conversation.visitor_id:
        return _verified_email(tx.one(Visitor, conversation.visitor_id).identity)
    return addresses.last_proved(tx, conversation.id)


def confirm_link(links: Links, opt_in: MailOptIn) -> str:
    return links.signed(Purpose.CONFIRM, opt_in.conversation_id, opt_in.email or "", timestamp(opt_in.at))


def check_confirm_link(tx: Tx, links: Links, conversation: Conversation, signature: str) -> None:
    if not (opt_in := opt_in_of(tx, conversation)) or opt_in.at + CONFIRM_WITHIN < tx.now:
        raise dead_link()
    links.check(signature, Purpose.CONFIRM, conversation.id, opt_in.email or "", timestamp(opt_in.at))


def stop_link(links: Links, conversation: Conversation) -> str:
    return links.signed(Purpose.STOP, conversation.id, conversation.visitor_id or "")


def check_stop_link(links: Links, conversation: Conversation, signature: str) -> None:
    links.check(signature, Purpose.STOP, conversation.id, conversation.visitor_id or "")


def _verified_email(identity: dict[str, Json] | None) -> str | None:
    return mailbox(identity["email"] or "") if identity else None


def count(tx: Tx, session: Session, email: str) -> bool:
    """Apply the limits on confirmations and codes, since the visitor may have typed a stranger's address."""
    limits = (
        (("confirmations in", session.conversation), 3, timedelta(days=1)),
        (("confirmations from", session.address), 10, timedelta(days=1)),
        (("confirmations to", _mailbox_key(email)), 3, timedelta(days=7)),
        (("confirmations of", session.agent), 100, timedelta(hours=1)),
    )
    return all(rates.allow(tx, *key, limit=limit, per=per) for key, limit, per in limits)


def give_back(tx: Tx, email: str) -> None:
    """The mail has reached someone who wanted it."""
    rates.give_back(tx, "confirmations to", _mailbox_key(email))


def _mailbox_key(email: str) -> str:
    """The address without case, dots and +tags, which commonly reach the same mailbox."""
    local, _, domain = email.lower().partition("@")
    return f"{local.partition('+')[0].replace('.', '')}@{domain}"


def _keep(tx: Tx, conversation: Conversation, email: str | None) -> None:
    tx.delete(MailOptIn, col(MailOptIn.conversation_id) == conversation.id)
    tx.insert(
        MailOptIn, conversation_id=conversation.id, visitor_id=conversation.visitor_id, email=email, at=tx.now
    )


def _say_sent(tx: Tx, approval: Approval, email: str, theirs: Words) -> None:
    text = theirs.gettext(
        "A link is on its way to {email}. Confirm there to get the outcome by email.", email=email
    )
    card = visitor_messages.card(approval, approval.state, versions.current(tx, approval).payload, theirs)
    log.post(tx, approval.conversation_id, Role.SYSTEM, text, kind=Kind.NOTICE, extras={"approval": card})


def look(tx: Tx, links: Links, purpose: Purpose, id: str, signature: str) -> str | None:
    """Check a link, and return its reader's language if that is known."""
    if purpose is Purpose.UNSUBSCRIBE:
        links.check(signature, purpose, id)
        return tx.one(Member, id).language
    if not (conversation := tx.get(Conversation, id)):
        raise dead_link()
    if purpose is Purpose.CONFIRM:
        check_confirm_link(tx, links, conversation, signature)
    else:
        check_stop_link(links, conversation, signature)
    return conversation.language


def follow(tx: Tx, config: Config, links: Links, purpose: Purpose, id: str, signature: str) -> None:
    conversation = tx.lock(Conversation, id)
    look(tx, links, purpose, id, signature)
    if purpose is Purpose.UNSUBSCRIBE:
        tx.update(Member, id, wants_mail=False)
        tx.signal(SignalKind.MEMBER, id)
    elif purpose is Purpose.CONFIRM:
        confirm(tx, config, id)
    elif conversation:
        stop(tx, conversation)
