"""LangGraph with its SQLite checkpointer, in its own environment. It prints turns and cycles per second.

It is spared what Visto is not: there is no socket, no matching, no language and no HTTP call.
"""

import asyncio
import json
import operator
import sys
import time
from collections.abc import Awaitable, Callable
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

CONVERSATIONS = 100


class Chat(TypedDict):
    messages: Annotated[list[str], operator.add]


async def answer(state: Chat) -> Chat:
    if state["messages"][-1] == "refund":
        return {"messages": [f"The team said {interrupt('refund?')}."]}
    return {"messages": ["Two to four days."]}


async def turn(graph: Any, config: object) -> None:
    await graph.ainvoke({"messages": ["How long does shipping take?"]}, config, durability="sync")


async def cycle(graph: Any, config: object) -> None:
    await graph.ainvoke({"messages": ["refund"]}, config, durability="sync")
    await graph.ainvoke(Command(resume="yes"), config, durability="sync")


async def rate(step: Callable[[Any, object], Awaitable[None]], seconds: float) -> float:
    async def converse(thread: int) -> int:
        done = 0
        while time.perf_counter() < start + seconds:
            await step(graph, {"configurable": {"thread_id": str(thread)}})
            done += 1
        return done

    with TemporaryDirectory() as folder:
        async with AsyncSqliteSaver.from_conn_string(f"{folder}/graph.db") as saver:
            graph = StateGraph(Chat).add_node(answer).add_edge(START, "answer").compile(checkpointer=saver)
            await turn(graph, {"configurable": {"thread_id": "warm-up"}})
            start = time.perf_counter()
            return sum(await asyncio.gather(*map(converse, range(CONVERSATIONS)))) / (
                time.perf_counter() - start
            )


if __name__ == "__main__":
    print(json.dumps([asyncio.run(rate(step, float(sys.argv[1]))) for step in (turn, cycle)]))
