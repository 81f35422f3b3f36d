"""The mail with a guest's code."""

from visto.chat.guests import asking, codes
from visto.chat.sessions import Session
from visto.config import Config
from visto.db import Tx
from visto.db.ids import Signer
from visto.db.tables import Conversation, Delivery
from visto.db.tables.deliveries import About
from visto.errors import RateLimited
from visto.i18n import words
from visto.notify import mail_opt_in, queue
from visto.notify.notification import Notification
from visto.notify.team_mails import agent_name
from visto.notify.visitor_mails import site_of


def send_code(tx: Tx, session: Session, conversation: Conversation, email: str) -> None:
    if not mail_opt_in.count(tx, session, email):
        raise RateLimited(
            words(conversation.language).gettext(
                "Too many codes were asked for. Use the last one, or ask for a person from the team."
            )
        )
    codes.make(tx, conversation.id, email)
    queue.add_mail(tx, email, About.CODE, agent=conversation.agent, conversation_id=conversation.id)
    asking.say_sent(tx, conversation, email)


def write(tx: Tx, config: Config, signer: Signer, delivery: Delivery) -> Notification | None:
    """It may reach a stranger, so it holds not one word that the visitor chose."""
    conversation = tx.one(Conversation, delivery.conversation_id or "")
    code, theirs = codes.live(tx, conversation.id), words(conversation.language)
    if not code or (code.email, code.sent_at) != (delivery.recipient, delivery.created_at):
        return None
    heading = theirs.gettext("Your code is {code}", code=codes.digits_of(signer, code))
    line = theirs.gettext(
        "Enter it in your chat with {agent} ({site}). It is valid for {minutes} minutes.",
        agent=agent_name(config, conversation.agent, theirs),
        site=site_of(config, conversation.agent),
        minutes=codes.MINUTES,
    )
    footer = theirs.gettext("Give this code to nobody else. If you did not ask for it, ignore this email.")
    return Notification(theirs, heading, heading, [line], footer=footer)
