"""An agent's daily budget of model turns, divided so that one address cannot use it up."""

from datetime import timedelta

from visto.chat.sessions import Session
from visto.config import Config
from visto.db import Tx, rates
from visto.db.ids import digest
from visto.db.tables import Conversation, Tally

_DAY = timedelta(days=1)


def count_message(tx: Tx, config: Config, session: Session) -> None:
    """Count a message as it arrives. The conversation gets a flag, so that the address need not be stored."""
    budget = config.limits.model_turns_per_day
    if not (budget and config.agents[session.agent].model):
        return
    if not rates.allow(
        tx, "model share", session.agent, session.address, limit=max(1, budget // 10), per=_DAY
    ):
        rates.count(tx, "past its model share", session.conversation, per=_DAY)


def spend_turn(tx: Tx, config: Config, conversation: Conversation) -> bool:
    budget = config.limits.model_turns_per_day
    mark = tx.get(Tally, digest(["past its model share", conversation.id]))
    if budget and mark and mark.ends_at > tx.now:
        budget = max(1, budget // 2)
    return rates.allow(tx, "model turns", conversation.agent, limit=budget, per=_DAY)
