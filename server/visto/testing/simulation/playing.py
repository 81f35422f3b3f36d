"""Plays a script's conversations, one after the other."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

import httpx2

from visto.config import Agent, Config
from visto.knowledge.copying import Rows
from visto.testing.simulation.chat import Chat, Exchange, Impossible, set_stage
from visto.testing.simulation.expectations import is_in_trouble, unmet
from visto.testing.simulation.script import Conversation, Move, Script


@dataclass
class Played:
    conversation: Conversation
    exchanges: list[Exchange] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


Progress = Callable[[Played, bool], None]
"""Hears of a conversation as it starts, after each turn, and last with True."""


async def play(
    config: Config, script: Script, progress: Progress, knowledge: Rows | None = None
) -> list[Played]:
    results = [Played(conversation) for conversation in script.conversations]
    async with set_stage(config, knowledge) as stage:
        for played in results:
            conversation = played.conversation
            stage.targets.responses = script.responses | conversation.responses
            chat = Chat(stage, conversation)
            progress(played, False)
            await _play_one(script, config.agents[conversation.agent or ""], chat, played, progress)
            await chat.forget()
            progress(played, True)
    return results


async def _play_one(script: Script, agent: Agent, chat: Chat, played: Played, progress: Progress) -> None:
    exchanges = played.exchanges
    try:
        async for move in _moves(script, agent, chat, played):
            exchanges.append(exchange := await chat.make(move))
            found = [*unmet(agent, move.expect, [exchange])]
            if is_in_trouble(exchange):
                found = ["the agent could not answer; the log above says why"]
            played.failures += [f"turn {len(exchanges)}: {failure}" for failure in found]
            progress(played, False)
    except Impossible as cause:
        played.failures.append(f"turn {len(exchanges) + 1}: {cause}")
    else:
        played.failures += unmet(agent, played.conversation.expect, exchanges)


async def _moves(script: Script, agent: Agent, chat: Chat, played: Played) -> AsyncIterator[Move]:
    conversation = played.conversation
    for turn in conversation.turns:
        yield turn
    if conversation.customer and (settings := script.model or agent.model):
        from visto.testing.simulation.customer import Customer  # Its libraries take over a second to import.

        async with httpx2.AsyncClient(timeout=None) as http:
            language = conversation.language or agent.languages[0]
            customer = Customer(settings, http, conversation.customer, language)
            for _ in range(conversation.max_turns):
                if not (move := await customer.next_move(chat, played.exchanges)):
                    break
                yield move
