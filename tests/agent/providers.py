"""Stand-ins that refuse what the real providers are reported to refuse, in front of the scripted model."""

import json
from itertools import pairwise

from visto.testing import Response
from visto.testing.dialects import Mistral, dialect_of
from visto.testing.http import Listener
from visto.testing.model import Model

KEY = "sk-configured-0123456789"


def refusal(status, message, **more):
    return Response(status, {"error": {"message": message, "type": "invalid_request_error", **more}})


def openai(call):
    if call.headers["Authorization"] != f"Bearer {KEY}":
        return refusal(401, "Incorrect API key provided")
    if "max_tokens" in call.body:
        return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if call.path.endswith("/chat/completions") and call.body["model"].startswith("gpt-5.6"):
        return refusal(400, "Function tools with reasoning are not supported here. Use /v1/responses.")
    if call.path.endswith("/responses") and call.body.get("store") is not False:
        return refusal(400, "This organization keeps no data: store must be false.")
    return None


def azure(call):
    if call.headers["api-key"] != KEY:
        return refusal(401, "Access denied due to invalid subscription key.")
    dated = call.path == "/openai/deployments/chat/chat/completions" and "api-version" in call.query
    if not (dated or call.path in ("/openai/v1/chat/completions", "/openai/v1/responses")):
        return refusal(404, "Resource not found")
    return None


def alternating(call):
    roles = [message["role"] for message in call.body["messages"]]
    if "system" in roles[1:] or any(one == next_one != "tool" for one, next_one in pairwise(roles)):
        return refusal(400, "Conversation roles must alternate user/assistant/user/assistant/...")
    if call.path not in ("/v1/chat/completions", "/api/v1/chat/completions"):
        return refusal(404, "Not found")
    return None


def mistral(call):
    if "max_completion_tokens" in call.body:
        detail = {"loc": ["body", "max_completion_tokens"], "msg": "Extra inputs are not permitted"}
        return Response(422, {"object": "error", "message": {"detail": [detail | {"input": call.body}]}})
    return alternating(call)


def anthropic(call):
    if call.headers["x-api-key"] != KEY or call.path != "/v1/messages":
        return refusal(401, "invalid x-api-key")
    if json.dumps(call.body).count('"cache_control"') > 4:
        return refusal(400, "A maximum of 4 blocks with cache_control may be provided.")
    return None


def google(call):
    if call.headers["x-goog-api-key"] != KEY or not call.path.startswith("/v1beta/models/"):
        return refusal(400, "API key not valid.")
    if any(one["role"] == next_one["role"] for one, next_one in pairwise(call.body["contents"])):
        return refusal(400, "Please ensure that multiturn requests alternate between user and model.")
    return None


class StandIn:
    """`rule` gives a refusal or None. What is put in `first` is answered first, whatever is asked."""

    def __init__(self):
        self.rule, self.first, self.calls, self.refused = lambda _: None, [], [], []
        self.model = Model()
        self._listener = Listener(self._receive)
        self.url = self._listener.url

    def close(self):
        self.model.close()
        self._listener.close()

    def _receive(self, call):
        self.calls.append(call)
        if self.first:
            return self.first.pop(0)
        dialect = Mistral() if self.rule is mistral else dialect_of(call.path)
        prompt = dialect.read(call.body)
        if refused := self.rule(call) or (prompt.fault and refusal(400, prompt.fault)):
            self.refused.append(refused.body)
            return refused
        self.model.prompts.append(prompt)
        return streamed(dialect.stream(self.model._next(prompt), "m"))


def streamed(events):
    return Response(200, iter(events), {"Content-Type": "text/event-stream"})


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def chunk(finish=None, **delta):
    head = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
