"""What becomes of a turn that cannot be finished: an apology, and the team takes over."""

import logging
from datetime import timedelta

from sqlalchemy.exc import OperationalError

from visto.conversations import hand_over, log, turns
from visto.conversations.turns import Turn, TurnLost
from visto.i18n import N_, words
from visto.protocol import Role
from visto.store import Store, Tx, rates

ATTEMPTS = 3
TROUBLE = N_("Sorry, I am having trouble answering right now.")

logger = logging.getLogger("visto")


def may_try(tx: Tx, turn: Turn) -> bool:
    """Counted before the attempt, so that one which takes the process down counts too."""
    key = ("attempts at a turn", turn.conversation.id, str(turn.message.seq))
    return rates.allow(tx, *key, limit=ATTEMPTS, per=timedelta(days=1))


async def give_up(store: Store, turn: Turn) -> None:
    """The visitor's catalog may be what fails, and so may storing any message at all."""
    for language in dict.fromkeys([turn.message.language, "en", None]):
        try:
            return await store.write(_end, turn, language)
        except TurnLost:
            return None
        except OperationalError:  # The database is away, and the turn is still due when it is back.
            raise
        except Exception:
            logger.exception("The apology for a turn failed")
    return None


def _end(tx: Tx, turn: Turn, language: str | None) -> None:
    conversation = turns.hold(tx, turn)
    if language:
        log.post(tx, conversation.id, Role.AGENT, words(language).gettext(TROUBLE), language=language)
        hand_over.to_team(tx, conversation.id, words(language))
    else:
        hand_over.call_team(tx, conversation.id)
    turns.finish(tx, turn)
