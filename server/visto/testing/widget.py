"""The chat widget as a page object. It finds things by test id, so it works in every language."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

from playwright.sync_api import Locator, Page, expect

from visto.testing.files import File
from visto.testing.forms import Form, attach
from visto.testing.locating import PATIENCE, find, texts, values
from visto.testing.mail import Mailbox
from visto.testing.states import check_action, check_states, is_out_of_reach, standing
from visto.testing.waiting import Missing, NotYet, keep_trying, listing

T = TypeVar("T")

_UNDER_WAY = """[data-testid=typing]:not([hidden]), [data-status=sending], [aria-busy=true], [data-asking],
  [data-testid=connection]:not([data-state=online], [data-state=refused]),
  [data-testid=form] > .buttons > [aria-disabled=true], [data-testid=form] [type=hidden][name]"""
_COMPLAINTS = "[data-testid=warning], [data-testid=connection], .fault"
_TAGS = "script[src*='widget.js']"


class Widget:
    """Where the chat cannot do what a method asks, the method fails and quotes what the chat shows."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = root = page.locator("visto-chat")
        self.launcher, self.unread = find(root, "launcher"), find(root, "unread")
        self.panel, self.transcript = find(root, "panel"), find(root, "transcript")
        self.composer, self.send = find(root, "composer"), find(root, "send")
        self.choices, self.form = find(root, "choice"), find(root, "form").last
        self.attachments = find(root, "attachment")
        self.typing, self.connection = find(root, "typing"), find(root, "connection")
        self._form = Form(self.form, patiently=self._patiently)

    def open(self) -> Self:
        __tracebackhide__ = True
        self._wait_until_loaded("button")
        if self.launcher.is_visible() and self.launcher.get_attribute("aria-expanded") != "true":
            self.launcher.click()
        expect(self.composer).to_be_visible(timeout=PATIENCE)
        return self

    def identify(self, identity: str | None) -> Self:
        """Sign in with a JWT from `visto.identity`, as the site would, or sign out with None."""
        __tracebackhide__ = True
        if identity is not None and identity.count(".") != 2:
            raise ValueError(f'"{identity}" is no JWT. Write identify(visto.identity("{identity}")).')
        self._wait_until_loaded(".visto")
        self.page.evaluate("identity => Visto('identify', identity)", identity)
        return self

    def say(self, text: str) -> Self:
        """Open the chat if need be, and send a message."""
        __tracebackhide__ = True
        self.open().composer.fill(text)
        self.send.click()
        return self

    def attach(self, *files: File, field: str | None = None) -> Self:
        """Choose files for the next message, or for that field of the latest form."""
        __tracebackhide__ = True
        if field:
            return self.fill(**{field: [*files]})
        attach(self.open().root.locator(".composer"), *files)
        return self

    def choose(self, text: str) -> Self:
        __tracebackhide__ = True
        button = self.open().choices.filter(has_text=text).last
        self._shown(
            button, lambda: f'The chat has no choice "{text}". There are: {texts(self.choices)}.'
        ).click()
        return self

    def field(self, name: str) -> Locator:
        return self.form.locator(f'[name="{name}"]')

    def tick(self, label: str, /, **fields: Any) -> Self:
        """Tick an item of a list by its label, and fill the fields that belong to it."""
        __tracebackhide__ = True
        self.fill()._form.tick(label, fields)
        return self

    def fill(self, /, **fields: Any) -> Self:
        """Fill fields of the latest form without sending it. A choice is given by its value or its label."""
        __tracebackhide__ = True
        self._shown(self.form, "The chat shows no form.")
        self._form.fill(fields)
        return self

    def submit(self, /, **fields: Any) -> Self:
        """Fill these fields of the latest form, leave the others as they are, and submit it."""
        __tracebackhide__ = True
        find(self.fill(**fields).form, "form-submit").click()
        return self

    def cancel(self) -> Self:
        __tracebackhide__ = True
        find(self.fill().form, "form-cancel").click()
        return self

    def confirm(self, action: str | None = None) -> Self:
        __tracebackhide__ = True
        button = find(self.request(action, "unconfirmed"), "confirm")
        self._shown(button, f"No {action or 'request'} waits to be confirmed.").click()
        return self

    def withdraw(self, action: str | None = None) -> Self:
        __tracebackhide__ = True
        self._shown(
            find(self.request(action), "withdraw"), f"No {action or 'request'} can be withdrawn."
        ).click()
        return self

    def rate(self, helpful: bool) -> Self:
        """Rate the latest answer that can be rated, once the agent has finished."""
        __tracebackhide__ = True
        expect(self.root.locator(_UNDER_WAY)).to_have_count(0, timeout=PATIENCE)
        button = find(self.root, "helpful" if helpful else "unhelpful").last
        self._shown(button, "No answer can be rated.").click()
        return self

    def send_code(self, email: str) -> Self:
        """Give a guest's address, once the chat asks for it."""
        __tracebackhide__ = True
        self._shown(find(self.root, "prove-email"), "The chat does not ask for an address.").fill(email)
        find(self.root, "prove-submit").click()
        return self

    def enter_code(self, code: str) -> Self:
        """The chat sends it as soon as it has six digits."""
        find(self.root, "prove-code").fill(code, timeout=PATIENCE)
        return self

    def prove(self, email: str, mail: Mailbox) -> Self:
        """Prove an address with the code that `visto.mail` gets."""
        __tracebackhide__ = True
        count = len(mail.codes(email)) + 1
        self.send_code(email).enter_code(mail.code(email, count))
        expect(find(self.root, "prove", step="proved")).to_be_attached(timeout=PATIENCE)
        return self

    def messages(self, role: str | None = None, kind: str | None = None) -> Locator:
        return find(self.root, "message", role=role, kind=kind)

    def request(self, action: str | None = None, state: str | None = None) -> Locator:
        """The latest such request's card."""
        return find(self.root, "request", action=action, state=state).last

    def wait_for(self, state: str, action: str | None = None) -> Locator:
        """Wait until the latest request is in that state, and return its card."""
        __tracebackhide__ = True
        check_states(state)
        card = self.request(action)

        def reached() -> Locator:
            if not (shown := values(card, "data-state")):
                filed = values(find(self.root, "request"), "data-action")
                raise Missing(
                    f'The chat has no request that could be "{state}".{check_action(action, filed)}'
                )
            if is_out_of_reach([state], shown[0]):
                raise Missing(f'The request can no longer be "{state}": it is {standing(shown[0])}.')
            if shown[0] != state:
                raise NotYet(f'The request is not "{state}": it is {standing(shown[0])}.')
            return card

        return self._patiently(reached)

    @property
    def outcome(self) -> Locator:
        return self.messages(kind="outcome").last

    def _wait_until_loaded(self, part: str) -> None:
        __tracebackhide__ = True

        def loaded() -> None:
            if self.root.locator(part).count():
                return
            if not (tags := values(self.page.locator(_TAGS), "src")):
                raise NotYet(f"{self.page.url} has no script tag for widget.js.")
            raise NotYet(
                f"The chat has not loaded from {tags[0]}. Unless that is at visto.url or server.public_url, "
                f'call visto.reroute(page, "{tags[0]}") before page.goto. If the site has a '
                "Content-Security-Policy, set Playwright's bypass_csp."
                + listing("Errors in the console", _errors(self.page))
            )

        keep_trying(loaded)

    def _shown(self, found: Locator, otherwise: str | Callable[[], str]) -> Locator:
        __tracebackhide__ = True

        def shown() -> Locator:
            if not found.is_visible():
                raise Missing(otherwise() if callable(otherwise) else otherwise)
            return found

        return self._patiently(shown)

    def _patiently(self, attempt: Callable[[], T]) -> T:
        """What is missing may still come while the chat is at work."""
        __tracebackhide__ = True

        def explained() -> T:
            try:
                return attempt()
            except NotYet as error:
                if not self.root.count() and not self.page.locator(_TAGS).count():
                    raise NotYet(f"The page is at {self.page.url}, which has no chat.") from None
                is_at_rest = self.connection.count() and not self.root.locator(_UNDER_WAY).count()
                raise (type(error) if is_at_rest else NotYet)(f"{error}{self._shows()}") from None

        return keep_trying(explained)

    def _shows(self) -> str:
        said = self.messages().evaluate_all(
            "all => all.map((one) => `${one.dataset.role}: ${one.textContent}`)"
        )
        complaints = self.root.locator(_COMPLAINTS).evaluate_all(
            "all => all.filter((one) => one.checkVisibility?.() ?? true)"
            ".map((one) => one.innerText && [one.dataset.field, one.innerText].filter(Boolean).join(': '))"
        )
        return listing("The chat ends with", [*said[-4:], *filter(None, complaints)])


def _errors(page: Page) -> list[str]:
    lines = page.console_messages() if hasattr(page, "console_messages") else []  # Playwright 1.56 added it.
    return [line.text for line in lines if line.type == "error"][-3:]
