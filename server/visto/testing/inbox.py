"""The team's pages as a page object. It finds things by test id, so it works in every language."""

from contextlib import suppress
from typing import Self

from playwright.sync_api import Locator, Page, Response, expect

from visto.testing.waiting import wait_until
from visto.testing.widget import PATIENCE, fill, find

# A live page trails the server by a moment, and a decision on an older version is refused.
# A request that someone else has decided is not waited for: the press gets the server's answer.
_IS_CURRENT = """async (card, inbox) => {
  const answer = await fetch(`${inbox}/approvals/${card.dataset.id}`, { headers: { "Visto-Script": "1" } });
  const stored = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById(card.id);
  return stored?.dataset.state !== card.dataset.state || stored.dataset.guard === card.dataset.guard;
}"""


class InboxError(AssertionError):
    """The inbox has refused what was pressed. `fields` has the faults that it marked, by name."""

    def __init__(self, button: str, response: Response) -> None:
        is_json = "json" in response.headers.get("content-type", "")
        answer = response.json() if is_json else {}
        self.status: int = response.status
        self.fields: dict[str, str] = answer.get("fields") or {}
        faults = "".join(f" {name}: {fault}" for name, fault in self.fields.items())
        super().__init__(
            f'The inbox refused "{button}" with {self.status}: {answer.get("message", "")}{faults}'
        )


class Inbox:
    """A request is chosen by `id` or `action`. With neither, the page must show just one.

    A press that the inbox refuses raises `InboxError`.
    """

    def __init__(self, page: Page, url: str) -> None:
        self.page, self._url = page, f"{url}/inbox"
        self.pending_count, self.flash = find(page, "pending-count"), find(page, "flash")
        self.messages, self.expired = find(page, "message"), find(page, "expired")

    def sign_in(self, email: str, password: str) -> Self:
        self.page.goto(f"{self._url}/sign-in")
        find(self.page, "email").fill(email)
        find(self.page, "password").fill(password)
        find(self.page, "sign-in").click()
        self.page.wait_for_url(lambda url: "/sign-in" not in url, timeout=PATIENCE)
        return self

    def open_approvals(self, id: str | None = None) -> Self:
        self.page.goto(f"{self._url}/approvals" + (f"/{id}" if id else ""))
        return self

    def open_request(
        self, action: str | None = None, *, id: str | None = None, state: str | None = None
    ) -> Self:
        """Open its card, unless that is on the screen already."""
        with suppress(AssertionError):  # After a decision, the next request is on its way.
            expect(self.page.locator("[data-busy], #opened[inert]")).to_have_count(0, timeout=PATIENCE)
        request = self.request(action, id=id, state=state)
        if not (id and self.page.url.startswith(f"{self._url}/approvals")):
            expect(request).to_be_attached(timeout=PATIENCE)
            id = request.get_attribute("data-id")
        if not self.page.locator(f'[id="request-{id}"]').is_visible():
            self.open_approvals(id)
        return self

    def search(self, text: str) -> Self:
        find(self.page, "search").fill(text)
        find(self.page, "search").press("Enter")
        expect(self.page.locator("[data-searching]")).to_have_count(0, timeout=PATIENCE)
        return self

    def open_conversation(self, id: str) -> Self:
        self.page.goto(f"{self._url}/conversations/{id}")
        return self

    def request(
        self, action: str | None = None, *, id: str | None = None, state: str | None = None
    ) -> Locator:
        """The open request's card, and the rows of the others that are undecided or paused."""
        return find(self.page, "approval", action=action, id=id, state=state)

    def decision(self, *, id: str | None = None, state: str | None = None) -> Locator:
        """Rows of the latest decisions."""
        return find(self.page, "decision", id=id, state=state)

    def approve(self, action: str | None = None, *, id: str | None = None) -> Self:
        return self._press(self._card(action, id, "pending"), "approve")

    def reject(self, action: str | None = None, *, id: str | None = None, reason: str = "") -> Self:
        card = self._card(action, id, "pending")
        find(card, "reject").click()
        find(card, "reject-reason").fill(reason)
        return self._press(card, "reject-submit")

    def edit(
        self, fields: dict[str, str | bool], action: str | None = None, *, id: str | None = None
    ) -> Self:
        card = self._card(action, id, "pending")
        find(card, "edit").click()
        fill(card, {f"payload.{name}": value for name, value in fields.items()})
        return self._press(card, "edit-submit")

    def resolve(self, as_: str, action: str | None = None, *, id: str | None = None, note: str = "") -> Self:
        """`as_` is "succeeded", "failed" or "retry"."""
        card = self._card(action, id, "paused")
        find(card, "resolve-note").fill(note)
        if as_ == "retry":  # A repeat always asks for a confirmation.
            self.page.once("dialog", lambda dialog: dialog.accept())
        return self._press(card, f"resolve-{as_}")

    def file_again(self, fields: dict[str, str | bool] | None = None, *, id: str) -> Self:
        """For a failed or expired request. Only a failed one takes `fields`."""
        card = self.open_request(id=id).request(id=id)
        if fields or card.get_attribute("data-state") == "failed":
            find(card, "edit").click()
        fill(card, {f"payload.{name}": value for name, value in (fields or {}).items()})
        return self._press(card, "file-again")

    def reply(self, text: str) -> Self:
        find(self.page, "reply").fill(text)
        return self._press(self.page, "reply-send")

    def hand_back(self) -> Self:
        return self._press(self.page, "hand-back")

    def _card(self, action: str | None, id: str | None, state: str) -> Locator:
        card = self.open_request(action, id=id, state=state).request(action, id=id, state=state)
        expect(card).to_be_visible(timeout=PATIENCE)
        wait_until(lambda: card.evaluate(_IS_CURRENT, self._url), "the page to show the latest version")
        if find(card, "seen").is_visible():  # It changed while on the page.
            find(card, "seen").click()
        return card

    def _press(self, within: Page | Locator, test_id: str) -> Self:
        __tracebackhide__ = True
        with self.page.expect_response(
            lambda response: (
                response.request.method == "POST" and not response.url.endswith(("/read", "/typing"))
            )
        ) as sent:
            find(within, test_id).click()
        if sent.value.status >= 400:
            raise InboxError(test_id, sent.value)
        return self
