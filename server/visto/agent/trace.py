"""In the playground, the guided agent notes its steps where a model's tool calls go."""

import json
from collections.abc import Sequence

from visto.agent.situation import Saying, Situation
from visto.conversations import turns
from visto.conversations.playground import Move
from visto.masking import credentials_in, mask
from visto.protocol import Channel, Json, storable
from visto.store import Store, Topic, Tx
from visto.store.tables import ToolCall


async def note(
    store: Store, situation: Situation, move: Move, subject: str = "", given: Json = None, result: Json = None
) -> None:
    def record(tx: Tx) -> None:
        conversation = turns.hold(tx, situation.turn)
        tx.insert(
            ToolCall,
            conversation_id=conversation.id,
            question=situation.turn.message.seq,
            name=storable(f"{move}:{subject}"),
            arguments=mask(given),
            answer=json.dumps(mask(result, credentials_in(given))),
            is_result=False,  # A model that takes the next turn must remember no more than in a real chat.
            at=tx.now,
        )
        tx.signal(Topic.CONVERSATION, conversation.id)

    if situation.channel is Channel.PLAYGROUND:
        await store.write(record)


async def note_sayings(store: Store, situation: Situation, sayings: Sequence[Saying]) -> None:
    for saying in sayings:
        if form := saying.form:
            filled = {field["name"]: field["value"] for field in form["fields"] if field["value"] is not None}
            await note(store, situation, Move.FORM, form["action"], filled)
        elif saying.is_unanswered:
            await note(store, situation, Move.UNSURE, result=[*saying.choices])
