"""Lays a letter out as a mail, in plain text and in HTML."""

from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from pathlib import Path

import httpx2
from jinja2 import Environment, StrictUndefined, Template

from visto.notify.letter import Letter, one_line
from visto.store.tables import Delivery

SUBJECT_CHARS = 150

# Folding would turn the long address in List-Unsubscribe into encoded words, which no mail program follows.
_POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")


def compose(sender: Address, to: str, delivery: Delivery, letter: Letter) -> bytes:
    mail = EmailMessage(_POLICY.clone(utf8=not (to + sender.addr_spec).isascii()))
    mail["From"], mail["To"] = sender, Address("", *to.split("@"))
    mail.set_raw("Subject", _subject(letter.subject))
    mail["Date"] = format_datetime(delivery.tried_at or delivery.created_at)
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_raw("Message-ID", f"<{delivery.id}@{sender.domain}>")
    if letter.stop:
        mail.set_raw("List-Unsubscribe", f"<{httpx2.URL(letter.stop.url)}>")
        mail["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    mail.set_content(_text(letter))
    mail.add_alternative(_template().render(letter=letter), "html")
    mail["Content-Language"] = letter.words.language
    return mail.as_bytes()


def _subject(text: str) -> str:
    # A reader would decode "=?…?=", line breaks included. And EmailMessage's own folding can lose a space.
    return Header(one_line(text, SUBJECT_CHARS).replace("=?", "= ?"), header_name="Subject").encode()


def _text(letter: Letter) -> str:
    paragraphs = [
        [letter.heading],
        letter.lines,
        letter.warnings,
        [letter.pair(*row) for row in letter.data],
        [letter.pair(*row) for row in letter.context],
        letter.link or (),
        ["-- ", letter.footer, *([letter.pair(*letter.stop)] if letter.stop else [])]
        if letter.footer
        else (),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(Path(__file__).with_name("mail.html").read_text("utf-8"))
