"""A member of the team, acting through the staff API."""

import json
from typing import Any

import httpx2

from visto.testing.states import check_states, is_out_of_reach, summary
from visto.testing.visitor import as_json, id_of
from visto.testing.waiting import TIMEOUT, listing, wait_until

PASSWORD = "a password for tests"

Json = dict[str, Any]


class ApiError(AssertionError):
    def __init__(self, response: httpx2.Response) -> None:
        request = response.request
        super().__init__(f"{request.method} {request.url.path}: {response.status_code} {response.text}")
        self.status = response.status_code
        is_json = "json" in response.headers.get("Content-Type", "")
        self.code: str | None = response.json().get("code") if is_json else None


class Member:
    """An approval is given by its id or as a dict. A dict's `version` is used; otherwise the current one."""

    password = PASSWORD

    def __init__(self, url: str, email: str, token: str) -> None:
        self.email, self.token = email, token
        self.http = httpx2.Client(
            base_url=f"{url}/api",
            headers={"Authorization": f"Bearer {token}"},
            limits=httpx2.Limits(max_keepalive_connections=0),  # A restart would leave them dead.
            timeout=TIMEOUT,
            trust_env=False,
            verify=False,  # It only speaks plain HTTP, and loading certificates is slow.
        )

    def get(self, path: str, **query: Any) -> httpx2.Response:
        return self.http.get(path, params=query or None)

    def post(self, path: str, body: Any = None) -> httpx2.Response:
        return self.http.post(path, json=json.loads(as_json(body)))

    def approvals(self, **query: Any) -> list[Json]:
        """Newest first."""
        found: list[Json] = _json(self.get("/approvals", **{"limit": 200, **query}))["items"]
        return found

    def approval(self, approval: Json | str) -> Json:
        return _json(self.get(f"/approvals/{id_of(approval)}"))

    def pending(self, timeout: float = TIMEOUT) -> Json:
        """Wait until a request is pending, and return the newest."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.approvals(state="pending"),
            lambda: f"a pending request.{listing('There are', [*map(summary, self.approvals())])}",
            timeout,
        )[0]

    def wait_for(self, approval: Json | str, *states: str, timeout: float = TIMEOUT) -> Json:
        __tracebackhide__ = True
        check_states(*states)
        wanted = " or ".join(f'"{state}"' for state in states)

        def reached() -> Json | None:
            __tracebackhide__ = True
            if is_out_of_reach(states, (now := self.approval(approval))["state"]):
                raise AssertionError(f"The request can no longer be {wanted}: {summary(now)}")
            return now if now["state"] in states else None

        return wait_until(reached, lambda: f"{wanted}: {summary(self.approval(approval))}", timeout)

    def approve(self, approval: Json | str) -> Json:
        return self._decide(approval, "approve", {})

    def reject(self, approval: Json | str, reason: str | None = None) -> Json:
        return self._decide(approval, "reject", {} if reason is None else {"reason": reason})

    def edit(self, approval: Json | str, /, **payload: Any) -> Json:
        return self._decide(approval, "edit", {"payload": payload})

    def resolve(self, approval: Json | str, as_: str, note: str | None = None) -> Json:
        """`as_` is "succeeded", "failed" or "retry"."""
        return self._decide(approval, "resolve", {"as": as_} | ({} if note is None else {"note": note}))

    def file_again(self, approval: Json | str, /, **payload: Any) -> Json:
        """For a failed or expired request. Returns the new one."""
        return _json(self.post(f"/approvals/{id_of(approval)}/file-again", {"payload": payload or None}))

    def conversations(self, **query: Any) -> list[Json]:
        found: list[Json] = _json(self.get("/conversations", **query))["items"]
        return found

    def handed_over(self, timeout: float = TIMEOUT) -> Json:
        """Wait until a conversation needs a person, and return it."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.conversations(needs_person=True), "a conversation that needs a person.", timeout
        )[0]

    def reply(self, conversation: Json | str, text: str) -> Json:
        return _json(self.post(f"/conversations/{id_of(conversation)}/messages", {"text": text}))

    def close(self) -> None:
        self.http.close()

    def _decide(self, approval: Json | str, verb: str, body: Json) -> Json:
        seen = approval if isinstance(approval, dict) and "version" in approval else self.approval(approval)
        return _json(self.post(f"/approvals/{seen['id']}/{verb}", {"version": seen["version"], **body}))


def _json(response: httpx2.Response) -> Json:
    __tracebackhide__ = True
    if not response.is_success:
        raise ApiError(response)
    body: Json = response.json()
    return body
