"""The chat widget as a page object. It finds things by test id, so it works in every language."""

from typing import Self

from playwright.sync_api import FilePayload, Locator, Page, expect

from visto.testing.files import File, name_and_content
from visto.testing.mail import Mailbox
from visto.testing.waiting import TIMEOUT

PATIENCE = TIMEOUT * 1000


def find(within: Page | Locator, test_id: str, **data: str | None) -> Locator:
    # Not get_by_test_id: a suite may have pointed that at an attribute of its own.
    wanted = {"testid": test_id, **data}
    return within.locator("".join(f'[data-{name}="{value}"]' for name, value in wanted.items() if value))


def fill(form: Locator, fields: dict[str, str | bool]) -> None:
    for name, value in fields.items():
        field = form.locator(f'[name="{name}"]:not([type=hidden])')
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(str(value).lower() if isinstance(value, bool) else str(value))
        elif isinstance(value, bool):
            field.set_checked(value)
        else:
            field.fill(str(value))


class Widget:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = root = page.locator("visto-chat")
        self.launcher, self.unread = find(root, "launcher"), find(root, "unread")
        self.panel, self.transcript = find(root, "panel"), find(root, "transcript")
        self.composer, self.send = find(root, "composer"), find(root, "send")
        self.choices, self.form = find(root, "choice"), find(root, "form").last
        self.attachments = find(root, "attachment")
        self.typing, self.connection = find(root, "typing"), find(root, "connection")

    def open(self) -> Self:
        expect(self.root.locator("button").first).to_be_attached(timeout=PATIENCE)
        if self.launcher.is_visible() and self.launcher.get_attribute("aria-expanded") != "true":
            self.launcher.click()
        expect(self.composer).to_be_visible(timeout=PATIENCE)
        return self

    def say(self, text: str) -> Self:
        """Open the chat if need be, and send a message."""
        self.open().composer.fill(text)
        self.send.click()
        return self

    def attach(self, *files: File, field: str | None = None) -> Self:
        """Choose files for the next message, or for that field of the latest form."""
        within = self.field(field).locator("..") if field else self.open().root.locator(".composer")
        with self.page.expect_file_chooser() as chooser:
            find(within, "attach").click()
        named = map(name_and_content, files)
        chooser.value.set_files(
            [
                FilePayload(name=name, mimeType="application/octet-stream", buffer=content)
                for name, content in named
            ]
        )
        expect(within.locator("input[type=file]")).to_have_value("", timeout=PATIENCE)  # It has taken them.
        return self

    def choose(self, text: str) -> Self:
        self.choices.filter(has_text=text).last.click()
        return self

    def field(self, name: str) -> Locator:
        return self.form.locator(f'[name="{name}"]')

    def tick(self, label: str, **fields: str | bool) -> Self:
        """Tick an item of a list by its label, and fill the fields that belong to it."""
        row = find(self.form, "pick").filter(has_text=label).first
        (box := row.get_by_role("checkbox").first).check()
        path = (box.get_attribute("name") or "").rpartition(".")[0]
        fill(row, {f"{path}.{name}": value for name, value in fields.items()})
        return self

    def fill(self, **fields: str | bool) -> Self:
        """Fill fields of the latest form without sending it. A choice is given by its value or its label."""
        fill(self.form, fields)
        return self

    def submit(self, **fields: str | bool) -> Self:
        """Fill these fields of the latest form, leave the others as they are, and submit it."""
        fill(self.form, fields)
        find(self.form, "form-submit").click()
        return self

    def cancel(self) -> Self:
        find(self.form, "form-cancel").click()
        return self

    def confirm(self, action: str | None = None) -> Self:
        find(self.request(action, "unconfirmed"), "confirm").click()
        return self

    def withdraw(self, action: str | None = None) -> Self:
        find(self.request(action), "withdraw").click()
        return self

    def send_code(self, email: str) -> Self:
        """Give a guest's address, once the chat asks for it."""
        find(self.root, "prove-email").fill(email, timeout=PATIENCE)
        find(self.root, "prove-submit").click()
        return self

    def enter_code(self, code: str) -> Self:
        """The chat sends it as soon as it has six digits."""
        find(self.root, "prove-code").fill(code, timeout=PATIENCE)
        return self

    def prove(self, email: str, mail: Mailbox) -> Self:
        """Prove an address with the code that `visto.mail` gets."""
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
        expect(card := self.request(action)).to_have_attribute("data-state", state, timeout=PATIENCE)
        return card

    @property
    def outcome(self) -> Locator:
        return self.messages(kind="outcome").last
