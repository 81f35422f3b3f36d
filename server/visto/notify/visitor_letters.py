"""What a visitor is told by mail, in the language of their conversation."""

from urllib.parse import urlsplit

from visto.approvals import telling, versions, views
from visto.config import Config
from visto.i18n import words
from visto.notify import wishes
from visto.notify.letter import Letter, Link
from visto.notify.links import Links
from visto.notify.team_letters import agent_name
from visto.store import Tx
from visto.store.tables import Approval, Conversation, Delivery


def confirmation(tx: Tx, config: Config, links: Links, delivery: Delivery) -> Letter | None:
    """It may reach a stranger, so it holds not one word that the visitor chose."""
    conversation = tx.one(Conversation, delivery.conversation_id or "")
    wish, theirs = wishes.wish_of(tx, conversation), words(conversation.language)
    if not wish or wish.confirmed or wish.at != delivery.created_at:
        return None
    heading = theirs.gettext("Confirm your email address")
    line = theirs.gettext(
        "You asked to get the outcome of your request by email, in a chat with {agent} ({site}).",
        agent=agent_name(config, conversation.agent, theirs),
        site=_site(config, conversation.agent),
    )
    return Letter(
        theirs,
        heading,
        heading,
        [line],
        link=Link(theirs.gettext("Confirm my address"), wishes.confirm_link(links, wish)),
        footer=theirs.gettext(
            "If that was not you, ignore this email. Without your confirmation nothing follows."
        ),
    )


def outcome(tx: Tx, config: Config, links: Links, delivery: Delivery) -> Letter | None:
    approval = tx.one(Approval, delivery.approval_id or "")
    conversation = tx.one(Conversation, approval.conversation_id)
    if wishes.has_seen(conversation, approval) or wishes.address_of(tx, conversation) != delivery.recipient:
        return None
    theirs = words(conversation.language)
    title = theirs.pick(versions.labels_of(approval).title)
    heading = theirs.gettext("The outcome of your request: {request}", request=title)
    footer = theirs.gettext(
        "You get this email because you had left your chat with {agent} ({site}).",
        agent=agent_name(config, conversation.agent, theirs),
        site=_site(config, conversation.agent),
    )
    return Letter(
        theirs,
        heading,
        heading,
        telling.retell_outcome(tx, approval, theirs, views.outward_mask(tx, approval)).splitlines(),
        footer=footer,
        stop=Link(theirs.gettext("Stop these emails"), wishes.stop_link(links, conversation)),
    )


def _site(config: Config, agent: str) -> str | None:
    origins = config.agents[agent].origins if agent in config.agents else []
    return urlsplit(origins[0] if origins else config.public_url).hostname
