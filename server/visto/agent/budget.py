"""An agent's model turns for a day, shared out so that no one address can use them up.

The first half is open to all, so an office behind one address is not held back on a quiet day. The second
half is kept for addresses that have used less than a tenth. Intake and the playground have no address.
"""

from datetime import timedelta

from visto.config import Config
from visto.conversations.seats import Seat
from visto.store import Tx, rates
from visto.store.ids import digest
from visto.store.tables import Conversation, Tally

_DAY = timedelta(days=1)


def count_message(tx: Tx, config: Config, seat: Seat) -> None:
    """Call it as a message arrives. The conversation is marked, so that it need not keep its address."""
    budget = config.limits.model_turns_per_day
    if not (budget and config.agents[seat.agent].model):
        return
    if not rates.allow(tx, "model share", seat.agent, seat.address, limit=max(1, budget // 10), per=_DAY):
        rates.count(tx, "past its model share", seat.conversation, per=_DAY)


def spend_turn(tx: Tx, config: Config, conversation: Conversation) -> bool:
    budget = config.limits.model_turns_per_day
    mark = tx.get(Tally, digest(["past its model share", conversation.id]))
    if budget and mark and mark.ends_at > tx.now:
        budget = max(1, budget // 2)
    return rates.allow(tx, "model turns", conversation.agent, limit=budget, per=_DAY)
