"""What the team is told when a conversation needs a person. The chat's text stays in the inbox."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.config import Config
from visto.helpdesk import views
from visto.i18n import Words
from visto.notify.letter import Letter, Link
from visto.notify.links import Links
from visto.notify.team_letters import TOO_MANY, agent_name, describe_visitor
from visto.store import Tx
from visto.store.tables import Conversation, Delivery


def one(tx: Tx, config: Config, links: Links, delivery: Delivery, words: Words) -> Letter | None:
    conversation = tx.one(Conversation, delivery.conversation_id or "")
    if conversation.needs_person_since != delivery.created_at:
        return None
    [shown] = views.views(tx, None, [conversation])
    agent = agent_name(config, conversation.agent, words)
    heading = words.gettext("A visitor of {agent} needs a person", agent=agent)
    return Letter(
        words,
        heading,
        heading,
        [words.gettext("The conversation has been passed to the team, and waits for a reply.")],
        context=[(words.gettext("Visitor"), describe_visitor(shown.model_dump(), words))],
        link=Link(words.gettext("Open the conversation"), links.conversation(conversation.id)),
    )


def summary(tx: Tx, config: Config, links: Links, delivery: Delivery, words: Words) -> Letter | None:
    assert delivery.until
    waiting = col(Conversation.agent) == delivery.agent, col(Conversation.needs_person_since).is_not(None)
    if not (count := tx.execute(select(sa.func.count()).where(*waiting)).scalar_one()):
        return None
    agent = agent_name(config, delivery.agent, words)
    heading = words.gettext("Many visitors of {agent} need a person", agent=agent)
    return Letter(
        words,
        heading,
        heading,
        [words.gettext(TOO_MANY, time=words.moment(delivery.until))],
        data=[(words.gettext("Waiting for a person"), words.number(count))],
        link=Link(words.gettext("Open the inbox"), links.open_conversations()),
    )
