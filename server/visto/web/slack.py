"""Slack's signed requests."""

import json
from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from visto.config import Config
from visto.notify.slack_app.setup import PATH
from visto.web.services import services_of

MAX_BODY_BYTES = 256_000
"""A press holds its whole message, in JSON inside a form."""


def slack_routes(config: Config) -> list[BaseRoute]:
    if not (config.slack and (secret := config.slack.signing_secret)):
        return []
    from slack_sdk.signature import Clock, SignatureVerifier  # It is slow to import.

    class Now(Clock):
        def __init__(self, request: Request) -> None:
            self._clock = services_of(request).store.clock

        def now(self) -> float:
            return self._clock().timestamp()

    async def actions(request: Request) -> Response:
        body, presses = await request.body(), services_of(request).slack_presses
        is_dated = len(request.headers.get("x-slack-request-timestamp", "")) <= 12  # A float must hold it.
        verifier = SignatureVerifier(secret.get_secret_value(), Now(request))
        if not (presses and is_dated and verifier.is_valid_request(body, request.headers)):
            return PlainTextResponse("The signature is wrong, or more than five minutes old.", 401)
        try:
            payload = json.loads(parse_qs(body.decode())["payload"][0])
        except (KeyError, ValueError, RecursionError):
            return PlainTextResponse('Send a form with JSON in the field "payload".', 400)
        answer = await presses.take(payload)
        return JSONResponse(answer) if answer else Response()

    return [Route(PATH, actions, methods=["POST"], max_body_size=MAX_BODY_BYTES)]
