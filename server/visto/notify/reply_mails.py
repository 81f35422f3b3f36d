"""Mails the team's replies that a visitor has not seen.

A delivery's `position` is the number of its first reply. It takes in all later ones until it is sent.
"""

from enum import StrEnum
from typing import NamedTuple

from sqlmodel import col

from visto.actions.masks import Mask
from visto.chat import hand_over
from visto.config import Config
from visto.db import Tx
from visto.db.tables import Conversation, Delivery, Message
from visto.db.tables.deliveries import Progress
from visto.helpdesk import handling, views
from visto.i18n import words
from visto.notify import mail_opt_in
from visto.notify.notification import Link, Links, Notification, one_line
from visto.notify.team_mails import agent_name
from visto.notify.visitor_mails import site_of
from visto.protocol import Channel
from visto.team import Access


def reply(tx: Tx, access: Access, id: str, text: str, client_id: str | None = None) -> tuple[Message, bool]:
    """Reply in the chat, and by mail unless the visitor sees it there."""
    message, is_new = handling.reply(tx, access, id, text, client_id)
    if is_new:
        mail_opt_in.enqueue_reply(tx, access.config, tx.one(Conversation, id), message.seq)
    return message, is_new


def write(tx: Tx, config: Config, links: Links, delivery: Delivery) -> Notification | None:
    conversation = tx.one(Conversation, delivery.conversation_id or "")
    replies = _unseen(tx, conversation, delivery)
    if not replies or mail_opt_in.address_of(tx, conversation) != delivery.recipient:
        return None
    theirs, mask = words(conversation.language), Mask.of(tx, None, conversation)
    site, agent = site_of(config, conversation.agent), config.agents.get(conversation.agent)
    lines: list[str] = []
    last_name = None
    for message in replies:
        name = one_line((message.extras or {}).get("author") or "", 100)
        if name != last_name:
            lines.append(
                theirs.gettext("{name} wrote:", name=name) if name else theirs.gettext("The team wrote:")
            )
        lines += views.plain_lines(message.role, message.text, message.html, mask, with_addresses=True)
        last_name = name
    heading = theirs.gettext("The team has replied to you ({site})", site=site)
    no_reply = theirs.gettext("An answer to this email does not reach the chat.")
    footer = theirs.gettext(
        "You get this email because you had left your chat with {agent} ({site}).",
        agent=agent_name(config, conversation.agent, theirs),
        site=site,
    )
    return Notification(
        theirs,
        heading,
        heading,
        lines,
        link=Link(theirs.gettext("Answer in the chat"), agent.origins[0])
        if agent and agent.origins
        else None,
        footer=f"{no_reply} {footer}",
        stop=Link(theirs.gettext("Stop these emails"), mail_opt_in.stop_link(links, conversation)),
    )


def _unseen(tx: Tx, conversation: Conversation, delivery: Delivery) -> list[Message]:
    first = max(delivery.position, conversation.delivered + 1)
    replies = tx.all(mail_opt_in.replies_in(conversation.id).where(col(Message.seq) >= first))
    # Read second, so that a reply which was just stored is not found without its own delivery.
    later = mail_opt_in.reply_mails_of(conversation.id).where(col(Delivery.position) > delivery.position)
    following = tx.first(later.order_by(col(Delivery.position)).limit(1))
    return [one for one in replies if not following or one.seq < following.position]


class Outlook(StrEnum):
    """Whether the next reply would be mailed."""

    MAILED = "mailed"
    NO_ADDRESS = "no_address"
    STOPPED = "stopped"
    NO_MAIL = "no_mail"


class Standing(NamedTuple):
    outlook: Outlook
    address: str | None
    last_reply: int | None
    is_seen: bool
    mail: Progress | None
    """Of the last reply."""


def standing(tx: Tx, config: Config, conversation: Conversation) -> Standing | None:
    """What a member is shown. None where no visitor could be mailed, as for an intake."""
    if conversation.channel is not Channel.CHAT:
        return None
    address = mail_opt_in.address_of(tx, conversation) if config.mail else None
    if address or not config.mail:
        outlook = Outlook.MAILED if address else Outlook.NO_MAIL
    else:
        outlook = Outlook.STOPPED if mail_opt_in.has_stopped(tx, conversation) else Outlook.NO_ADDRESS
    if not (last := hand_over.last_reply(tx, conversation.id)):
        return Standing(outlook, address, None, False, None)
    mail = tx.first(
        mail_opt_in.reply_mails_of(conversation.id).order_by(col(Delivery.position).desc()).limit(1)
    )
    # A reply that found no address got no delivery, so an earlier one says nothing about it.
    covers = mail and (mail.ended_at or tx.now) >= last.at
    state = mail.state if mail and covers and (address or mail.ended_at) else None
    return Standing(outlook, address, last.seq, conversation.delivered >= last.seq, state)
