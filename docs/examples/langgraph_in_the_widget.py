"""A LangGraph agent that talks in Visto's widget. Visto gives it the tools, and gets its writes approved.

pip install ag-ui-langgraph fastapi langchain langchain-openai uvicorn
OPENAI_API_KEY=… AGENT_KEY=… python langgraph_in_the_widget.py
"""

import os
import secrets
from typing import Annotated, Any

import uvicorn
from ag_ui_langgraph import LangGraphAgent, add_langgraph_fastapi_endpoint
from fastapi import Depends, FastAPI, Header, HTTPException
from langchain.chat_models import init_chat_model
from langchain_core.messages import AnyMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages
from typing_extensions import TypedDict

State = TypedDict("State", {"messages": Annotated[list[AnyMessage], add_messages], "ag-ui": dict[str, Any]})
model = init_chat_model(os.environ.get("MODEL", "openai:gpt-5-mini"))


async def answer(state: State) -> dict[str, list[AnyMessage]]:
    """A tool call ends the run. Visto answers it, and starts the next run with the result."""
    told = {entry.description: entry.value for entry in state["ag-ui"]["context"]}
    with_tools = model.bind_tools(state["ag-ui"]["tools"])
    return {"messages": [await with_tools.ainvoke([SystemMessage(told["instructions"]), *state["messages"]])]}


def only_visto(authorization: Annotated[str, Header()] = "") -> None:
    if not secrets.compare_digest(authorization.encode(), f"Bearer {os.environ['AGENT_KEY']}".encode()):
        raise HTTPException(401, "Wrong key")


graph = StateGraph(State).add_node(answer).add_edge(START, "answer").compile(checkpointer=InMemorySaver())
app = FastAPI(dependencies=[Depends(only_visto)])
add_langgraph_fastapi_endpoint(app, LangGraphAgent(name="support", graph=graph), "/agent")

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8100")))
