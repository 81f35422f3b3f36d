"""Which address gets a visitor's outcomes and replies by mail, and the links that confirm or stop mail."""

from datetime import timedelta

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.approvals import filing, versions, visitor_messages
from visto.chat import log
from visto.chat.guests import addresses
from visto.chat.sessions import Session, check
from visto.clock import timestamp
from visto.config import Config
from visto.config.notifications import mailbox, public_mailbox
from visto.db import SignalKind, Tx, rates
from visto.db.tables import Approval, Conversation, Delivery, MailOptIn, Member, Message, Visitor
from visto.db.tables.deliveries import About, Progress
from visto.errors import Forbidden, Problem, RateLimited
from visto.i18n import N_, Words, words
from visto.notify import queue
from visto.notify.notification import Links, Purpose, dead_link
from visto.protocol import Channel, Json, Kind, Role

GRACE = timedelta(seconds=10)
"""A visitor who is between two pages has not left."""
BETWEEN_REPLY_MAILS = timedelta(minutes=10)
CONFIRM_WITHIN = timedelta(days=7)


def is_offered(config: Config, session: Session) -> bool:
    return bool(config.mail) and session.channel is Channel.CHAT and not _verified_email(session.identity)


def ask(tx: Tx, config: Config, session: Session, typed: str) -> None:
    """Mail a confirmation link. The address gets nothing else until someone has confirmed it."""
    theirs, conversation = words(session.language), tx.lock(Conversation, session.conversation)
    if not (config.mail and session.channel is Channel.CHAT):
        raise Forbidden(theirs.gettext("This chat sends no email."), code="not_allowed")
    waiting = filing.unfinished(tx, check(session, conversation).id) if conversation else []
    waiting = [approval for approval in waiting if approval.confirmed]
    if not (conversation and (waiting or conversation.had_person)):
        raise Problem(theirs.gettext("No request is waiting for an outcome."))
    if not (email := public_mailbox(typed)):
        raise Problem(theirs.gettext("Write an email address such as name@example.com."))
    if email != address_of(tx, conversation):
        if not count(tx, session, email):
            raise RateLimited(theirs.gettext("No email can be sent right now. You will get the answer here."))
        _keep(tx, conversation, email)
        queue.add_mail(tx, email, About.CONFIRMATION, agent=session.agent, conversation_id=conversation.id)
        if waiting:
            _say_sent(tx, waiting[-1], email, theirs)
        else:
            sentence = N_("A link is on its way to {email}. Confirm there to get the reply by email.")
            log.post(tx, conversation.id, Role.SYSTEM, theirs.gettext(sentence, email=email))


def confirm(tx: Tx, config: Config, conversation_id: str) -> None:
    """Confirm the address. `check_confirm_link` must have accepted the link in this transaction."""
    if not (opt_in := tx.one(MailOptIn, conversation_id)).confirmed:
        tx.update(MailOptIn, conversation_id, confirmed=True)
        give_back(tx, opt_in.email or "")
        its_own = select(Approval).where(col(Approval.conversation_id) == conversation_id)
        for approval in tx.all(its_own.where(col(Approval.confirmed), col(Approval.ended_at) >= opt_in.at)):
            enqueue_outcome(tx, config, approval)
        if first := tx.first(replies_in(conversation_id).where(col(Message.at) >= opt_in.at).limit(1)):
            enqueue_reply(tx, config, tx.one(Conversation, conversation_id), first.seq)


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


def enqueue_reply(tx: Tx, config: Config, conversation: Conversation, seq: int) -> None:
    """Have the replies from `seq` on mailed, by a mail that still waits or by a new one."""
    if not (config.mail and conversation.channel is Channel.CHAT and (email := address_of(tx, conversation))):
        return
    # Locked, so that the sender cannot take one until this reply is there for it to read.
    mails = tx.all(reply_mails_of(conversation.id).order_by(col(Delivery.position)).with_for_update())
    sent = [one.tried_at for one in mails if one.tried_at and one.state in (Progress.SENDING, Progress.SENT)]
    due_at = max([tx.now + GRACE, *(at + BETWEEN_REPLY_MAILS for at in sent)])
    last = mails[-1] if mails else None
    if last and last.due_at and last.state is Progress.WAITING and last.recipient == email:
        tx.update(Delivery, last.id, due_at=max(last.due_at, due_at))
    else:
        about: queue.Details = {"agent": conversation.agent, "conversation_id": conversation.id}
        queue.add_mail(tx, email, About.REPLY, **about | {"position": seq, "due_at": due_at})


def replies_in(conversation_id: str) -> SelectOfScalar[Message]:
    its_own = select(Message).where(col(Message.conversation_id) == conversation_id)
    return its_own.where(col(Message.role) == Role.STAFF).order_by(col(Message.seq))


def reply_mails_of(conversation_id: str) -> SelectOfScalar[Delivery]:
    its_own = select(Delivery).where(col(Delivery.conversation_id) == conversation_id)
    return its_own.where(col(Delivery.about) == About.REPLY)


def has_stopped(tx: Tx, conversation: Conversation) -> bool:
    return bool((opt_in := opt_in_of(tx, conversation)) and not opt_in.email)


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
