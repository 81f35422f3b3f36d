"""A bare Starlette echo, a shop that answers at once, and a model that streams 50 chunks a second."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from visto.web.server import uvicorn_config

CHUNKS, CHUNKS_PER_SECOND = 250, 50
REPLY = """Parcels are packed in our own workshop, and usually reach you within four working days.
You can follow yours with the link that is in the mail about its dispatch.
If anything was damaged on the way, tell me the order number and I will ask the team for a refund."""
WORDS = REPLY.split()


async def echo(socket: WebSocket) -> None:
    await socket.accept()
    async for frame in socket.iter_json():
        await socket.send_json(frame)


async def refund(_: Request) -> Response:
    return JSONResponse({"id": "re_1"}, 201)


async def complete(_: Request) -> Response:
    return StreamingResponse(_chunks(), media_type="text/event-stream")


async def _chunks() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    start = loop.time()
    for number in range(1, CHUNKS + 1):
        await asyncio.sleep(start + number / CHUNKS_PER_SECOND - loop.time())
        choice = {
            "index": 0,
            "delta": {"content": f"{WORDS[(number - 1) % len(WORDS)]} "},
            "finish_reason": "stop" if number == CHUNKS else None,
        }
        chunk = {
            "id": "1",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "m",
            "choices": [choice],
        }
        yield f"data: {json.dumps(chunk)}\n\n"
    yield "data: [DONE]\n\n"


if __name__ == "__main__":
    routes = [
        WebSocketRoute("/echo", echo),
        Route("/refunds", refund, methods=["POST"]),
        Route("/chat/completions", complete, methods=["POST"]),
    ]
    uvicorn.Server(uvicorn_config(Starlette(routes=routes), "127.0.0.1", int(sys.argv[1]))).run()
