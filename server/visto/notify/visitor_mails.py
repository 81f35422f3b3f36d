"""What a visitor is told by mail, in the language of their conversation."""

from urllib.parse import urlsplit

from visto.approvals import versions, views, visitor_messages
from visto.config import Config
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Delivery
from visto.i18n import N_, words
from visto.notify import mail_opt_in
from visto.notify.notification import Link, Links, Notification
from visto.notify.team_mails import agent_name


def confirmation(tx: Tx, config: Config, links: Links, delivery: Delivery) -> Notification | None:
    """It may reach a stranger, so it holds not one word that the visitor chose."""
    conversation = tx.one(Conversation, delivery.conversation_id or "")
    opt_in, theirs = mail_opt_in.opt_in_of(tx, conversation), words(conversation.language)
    if not opt_in or opt_in.confirmed or opt_in.at != delivery.created_at:
        return None
    heading = theirs.gettext("Confirm your email address")
    sentence = N_("You asked to get the outcome of your request by email, in a chat with {agent} ({site}).")
    if conversation.had_person:
        sentence = N_("You asked to get the team’s answer by email, in a chat with {agent} ({site}).")
    line = theirs.gettext(
        sentence,
        agent=agent_name(config, conversation.agent, theirs),
        site=site_of(config, conversation.agent),
    )
    return Notification(
        theirs,
        heading,
        heading,
        [line],
        link=Link(theirs.gettext("Confirm my address"), mail_opt_in.confirm_link(links, opt_in)),
        footer=theirs.gettext(
            "If that was not you, ignore this email. Without your confirmation nothing follows."
        ),
    )


def outcome(tx: Tx, config: Config, links: Links, delivery: Delivery) -> Notification | None:
    approval = tx.one(Approval, delivery.approval_id or "")
    conversation = tx.one(Conversation, approval.conversation_id)
    if (
        mail_opt_in.has_seen(conversation, approval)
        or mail_opt_in.address_of(tx, conversation) != delivery.recipient
    ):
        return None
    theirs = words(conversation.language)
    mask = views.outward_mask(tx, approval)
    title = theirs.pick(versions.labels_of(approval).title)
    heading = theirs.gettext("The outcome of your request: {request}", request=title)
    footer = theirs.gettext(
        "You get this email because you had left your chat with {agent} ({site}).",
        agent=agent_name(config, conversation.agent, theirs),
        site=site_of(config, conversation.agent),
    )
    return Notification(
        theirs,
        heading,
        heading,
        visitor_messages.retell_outcome(tx, approval, theirs, mask.data).splitlines(),
        footer=footer,
        stop=Link(theirs.gettext("Stop these emails"), mail_opt_in.stop_link(links, conversation)),
    )


def site_of(config: Config, agent: str) -> str | None:
    origins = config.agents[agent].origins if agent in config.agents else []
    return urlsplit(origins[0] if origins else config.public_url).hostname
