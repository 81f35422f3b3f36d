"""The team's pages as a page object. It finds things by test id, so it works in every language."""

from contextlib import suppress
from typing import Self

from playwright.sync_api import Locator, Page, Response, expect

from visto.testing.forms import Fields, Form
from visto.testing.locating import PATIENCE, find, texts, values
from visto.testing.states import is_out_of_reach, standing
from visto.testing.visitor import Frame, id_of
from visto.testing.waiting import Missing, NotYet, keep_trying, listing, wait_until

Request = Frame | str | None
"""An id, or a dict that has it."""

_LISTS = {"to do": "", "attention": "attention", "history": "history"}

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
        self.rows, self.conversations = page.locator("[data-row]"), find(page, "conversation")
        self.attachments = find(page, "attachment")

    def sign_in(self, email: str, password: str) -> Self:
        """Whoever was signed in on this page is signed out first."""
        __tracebackhide__ = True
        self.page.goto(f"{self._url}/sign-in")
        if not find(self.page, "email").count() and "/sign-in" not in self.page.url:
            self._forget_session()
            self.page.goto(f"{self._url}/sign-in")
        find(self.page, "email").fill(email)
        find(self.page, "password").fill(password)
        find(self.page, "sign-in").click()
        self.page.wait_for_url(lambda url: "/sign-in" not in url, timeout=PATIENCE)
        return self

    def open_approvals(self, id: Request = None) -> Self:
        self.page.goto(f"{self._url}/approvals" + (f"/{id_of(id)}" if id else ""))
        return self

    def open_list(self, name: str) -> Self:
        """Show "to do", "attention" or "history" as the `rows`."""
        __tracebackhide__ = True
        if name not in _LISTS:
            raise ValueError(f'The inbox has no list "{name}". There are: {", ".join(_LISTS)}.')
        self.page.goto(f"{self._url}/approvals?view={_LISTS[name]}")
        return self

    def open_request(
        self, action: str | None = None, *, id: Request = None, state: str | None = None
    ) -> Self:
        """Open its card, unless that is on the screen already."""
        __tracebackhide__ = True
        id = _chosen(action, id)
        if not id and "/inbox/approvals" not in self.page.url and not self.request().count():
            self.open_approvals()
        with suppress(AssertionError):  # After a decision, the next request is on its way.
            expect(self.page.locator("[data-busy], #opened[inert]")).to_have_count(0, timeout=PATIENCE)
        id = id or self._only(self.request(action, state=state), f"{state or 'open'} {action or 'request'}")
        if not self.page.locator(f'[id="request-{id}"]').is_visible():
            self.open_approvals(id)
        return self

    def search(self, text: str) -> Self:
        find(self.page, "search").fill(text)
        find(self.page, "search").press("Enter")
        expect(self.page.locator("[data-searching]")).to_have_count(0, timeout=PATIENCE)
        return self

    def open_conversations(self, *, needs_person: bool = False) -> Self:
        self.page.goto(f"{self._url}/conversations" + "?needs_person=true" * needs_person)
        return self

    def open_conversation(self, id: Frame | str | None = None) -> Self:
        """Without an id, the one that needs a person."""
        __tracebackhide__ = True
        if not id:
            waiting = self.open_conversations(needs_person=True).conversations
            id = self._only(waiting, "conversation that needs a person")
        self.page.goto(f"{self._url}/conversations/{id_of(id)}")
        return self

    def request(self, action: str | None = None, *, id: Request = None, state: str | None = None) -> Locator:
        """The open request's card, and the rows of the others that are undecided or paused."""
        return find(self.page, "approval", action=action, id=_chosen(action, id), state=state)

    def decision(self, *, id: Request = None, state: str | None = None) -> Locator:
        """Rows of the latest decisions."""
        return find(self.page, "decision", id=_chosen(None, id), state=state)

    def approve(self, action: str | None = None, *, id: Request = None) -> Self:
        __tracebackhide__ = True
        return self._press(self._card(action, id, "pending"), "approve")

    def reject(self, action: str | None = None, *, id: Request = None, reason: str = "") -> Self:
        __tracebackhide__ = True
        card = self._card(action, id, "pending")
        _unfold(card, "reject")
        find(card, "reject-reason").fill(reason)
        return self._press(card, "reject-submit")

    def edit(self, fields: Fields, action: str | None = None, *, id: Request = None) -> Self:
        __tracebackhide__ = True
        card = self._card(action, id, "pending")
        _unfold(card, "edit")
        Form(card, "payload.").fill(fields)
        return self._press(card, "edit-submit")

    def resolve(self, as_: str, action: str | None = None, *, id: Request = None, note: str = "") -> Self:
        """`as_` is "succeeded", "failed" or "retry"."""
        __tracebackhide__ = True
        if as_ not in ("succeeded", "failed", "retry"):
            raise ValueError(f'Resolve it as "succeeded", "failed" or "retry", not "{as_}".')
        card = self._card(action, id, "paused")
        _button(card, "resolve-note").fill(note)
        if as_ == "retry":  # A repeat always asks for a confirmation.
            self.page.once("dialog", lambda dialog: dialog.accept())
        return self._press(card, f"resolve-{as_}")

    def file_again(self, fields: Fields | None = None, *, id: Request = None) -> Self:
        """For a failed or expired request. Only a failed one takes `fields`, and needs no `id`."""
        __tracebackhide__ = True
        card = self._ended(id)
        if fields or card.get_attribute("data-state") == "failed":
            _unfold(card, "edit")
        Form(card, "payload.").fill(fields or {})
        return self._press(card, "file-again")

    def dismiss(self, *, id: Request = None) -> Self:
        """Mark a failed request as dealt with."""
        __tracebackhide__ = True
        return self._press(self._ended(id), "dismiss")

    def reply(self, text: str) -> Self:
        find(self.page, "reply").fill(text)
        return self._press(self.page, "reply-send")

    def hand_back(self) -> Self:
        return self._press(self.page, "hand-back")

    def _forget_session(self) -> None:
        __tracebackhide__ = True
        context = self.page.context
        if any(other != self.page and other.url.startswith(self._url) for other in context.pages):
            raise AssertionError(
                "A member is signed in on another page of this browser context, whose pages share cookies. "
                "Give each member their own: new_context().new_page()."
            )
        for cookie in context.cookies(f"{self._url}/"):
            if "visto" in cookie["name"]:
                context.clear_cookies(name=cookie["name"])

    def _only(self, found: Locator, what: str) -> str:
        """The id of the one that is found."""
        __tracebackhide__ = True

        def only() -> str:
            if len(ids := values(found, "data-id")) == 1:
                return ids[0]
            if ids:
                raise Missing(
                    f"The inbox shows more than one {what}. Choose with id=.{listing('There are', ids)}"
                )
            rows = zip(values(self.rows, "data-action"), values(self.rows, "data-state"), strict=False)
            raise NotYet(f"The inbox shows no {what}.{listing('Its requests', [*map(': '.join, rows)])}")

        return keep_trying(only)

    def _ended(self, id: Request) -> Locator:
        __tracebackhide__ = True
        if not id:
            failed = self.open_list("attention").page.locator("[data-row][data-state=failed]")
            id = self._only(failed, "failed request that needs attention")
        return self.open_request(id=id).request(id=id)

    def _card(self, action: str | None, id: Request, state: str) -> Locator:
        __tracebackhide__ = True
        card = self.open_request(action, id=id, state=state).request(action, id=id, state=state)

        def shown() -> None:
            if not card.is_visible():
                if not (now := values(self.request(action, id=id), "data-state")):
                    raise NotYet(f"The inbox shows no such request.{listing('It says', texts(self.flash))}")
                kind = Missing if is_out_of_reach([state], now[0]) else NotYet
                raise kind(f'The request is not "{state}": it is {standing(now[0])}.')

        keep_trying(shown)
        wait_until(lambda: card.evaluate(_IS_CURRENT, self._url), "the page to show the latest version")
        if find(card, "seen").is_visible():  # It changed while on the page.
            find(card, "seen").click()
        return card

    def _press(self, within: Page | Locator, test_id: str) -> Self:
        __tracebackhide__ = True
        button = _button(within, test_id)
        with self.page.expect_response(
            lambda response: (
                response.request.method == "POST" and not response.url.endswith(("/read", "/typing"))
            )
        ) as sent:
            button.click()
        if sent.value.status >= 400:
            raise InboxError(test_id, sent.value)
        return self


def _unfold(card: Locator, test_id: str) -> None:
    """It is open already after a refusal, and a press would fold it."""
    __tracebackhide__ = True
    if not (summary := _button(card, test_id)).evaluate("summary => summary.closest('details')?.open"):
        summary.click()


def _chosen(action: str | None, id: Request) -> str | None:
    __tracebackhide__ = True
    if not isinstance(action, str | None):
        raise TypeError('Give the name of an action, such as "refund", or a request as id=.')
    return id_of(id) if id else None


def _button(within: Page | Locator, test_id: str) -> Locator:
    __tracebackhide__ = True

    def offered() -> Locator:
        if (button := find(within, test_id)).count():
            return button
        if isinstance(within, Page):
            raise NotYet(f'{within.url} has no "{test_id}" for this member.')
        raise Missing(f'The card has no "{test_id}" for this member. It says: {" ".join(texts(within))}')

    return keep_trying(offered)
