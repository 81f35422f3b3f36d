"""Picks the written answers that a model is shown."""

from itertools import chain, zip_longest

from visto.agent.knowledge import Answer
from visto.agent.library import Shelf
from visto.agent.model.prompt import KNOWLEDGE_CHARS, Memory
from visto.agent.situation import Situation
from visto.protocol import Role

MOST = 6


def relevant(shelf: Shelf, situation: Situation, memory: Memory) -> list[Answer]:
    """Best first: near this message, or near the one before, which it may be following up."""
    seq, language = situation.turn.message.seq, situation.words.language
    before = [
        message.text for message in memory.messages if message.role is Role.VISITOR and message.seq < seq
    ]
    rankings = [
        shelf.index.rank(situation.text, language, MOST),
        shelf.by_text.rank(situation.text, language, MOST // 2),
        *(shelf.index.rank(text, language, MOST // 3) for text in before[-1:]),
    ]
    found = [
        subject for subject in chain.from_iterable(zip_longest(*rankings)) if isinstance(subject, Answer)
    ]
    # Little enough is shown whole: a model can find what shares no word with the question.
    rest = shelf.answers if shelf.chars <= KNOWLEDGE_CHARS / 2 else []
    return [*dict.fromkeys([*[*dict.fromkeys(found)][:MOST], *rest])]
