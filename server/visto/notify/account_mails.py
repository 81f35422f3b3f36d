"""Mails a member the link of an invitation or a reset.

The secret in the mail is made just before it is sent, so no delivery, log or backup holds it.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

from pydantic import BaseModel

from visto.config import Config
from visto.db import Tx, rates
from visto.db.tables import AuthToken, Delivery, Member
from visto.db.tables.deliveries import About
from visto.errors import RateLimited
from visto.i18n import N_, Words, words
from visto.notify import queue
from visto.notify.notification import Link, Notification
from visto.team import auth_tokens, links, members, passwords
from visto.team.auth_tokens import TokenKind

ABOUT = (About.INVITATION, About.RESET)
RESETS_PER_MEMBER, RESETS_PER_ADDRESS = 3, 10

_HOUR = timedelta(hours=1)


class _Body(BaseModel):
    link_id: str
    language: str
    """For a member who has not chosen one."""


def make_and_send(
    tx: Tx, config: Config, make: Callable[[Tx], tuple[Member, str]], language: str
) -> tuple[Member, str]:
    """Invite or reset, and queue the mail in the same transaction."""
    member, secret = make(tx)
    _send(tx, config, secret, language)
    return member, secret


def _send(tx: Tx, config: Config, secret: str, language: str) -> None:
    if not config.mail:
        return
    link, member = links.find(tx, config, secret)
    about = About.RESET if member.joined_at else About.INVITATION
    body = _Body(link_id=link.id, language=language).model_dump_json()
    queue.add_mail(tx, member.email, about, agent="", member_id=member.id, body=body)


def ask_for_reset(tx: Tx, config: Config, email: str, address: str, language: str) -> None:
    """Ends alike for every email, so nobody learns who is a member."""
    passwords.require_allowed(config)
    if not rates.allow(tx, "resets from", address, limit=RESETS_PER_ADDRESS, per=_HOUR):
        raise RateLimited(N_("Too many links were asked for. Try again in an hour."))
    has_room = rates.allow(tx, "resets for", members.normal_email(email), limit=RESETS_PER_MEMBER, per=_HOUR)
    member = members.find(tx, email)
    # An invited address may be a stranger's, who must not be able to renew the invitation.
    if has_room and member and member.joined_at:
        _send(tx, config, auth_tokens.issue(tx, member, TokenKind.RESET_LINK), language)


def write(tx: Tx, config: Config, delivery: Delivery) -> Notification | None:
    """The mail, with the inbox's address where its link will be. None once the link has ended."""
    if not (link := _link_of(tx, config, delivery)):
        return None
    member, body = tx.one(Member, link.member_id), _Body.model_validate_json(delivery.body or "")
    theirs = words(member.language or body.language)
    heading, lines, label, footer = _sentences(config, delivery, link, theirs)
    return Notification(
        theirs, heading, heading, lines, link=Link(label, f"{config.public_url}/inbox"), footer=footer
    )


def with_link(tx: Tx, config: Config, delivery: Delivery) -> Notification | None:
    tx.lock(Member, delivery.member_id or "")  # Or the copy could outlive a link that is being used.
    link, mail = _link_of(tx, config, delivery), write(tx, config, delivery)
    if not (link and mail and mail.link):
        return None
    url = auth_tokens.link_to(config.public_url, auth_tokens.copy(tx, link))
    return replace(mail, link=Link(mail.link.label, url))


def _link_of(tx: Tx, config: Config, delivery: Delivery) -> AuthToken | None:
    link = tx.get(AuthToken, _Body.model_validate_json(delivery.body).link_id) if delivery.body else None
    return link if link and links.works(tx, config, link) else None


def _sentences(
    config: Config, delivery: Delivery, link: AuthToken, theirs: Words
) -> tuple[str, list[str], str, str | None]:
    """The heading, the lines, the button and the footer."""
    site, maker = urlsplit(config.public_url).netloc, link.made_by
    three_days = theirs.gettext("The link works once, within three days.")
    if delivery.about is About.INVITATION:
        invited = theirs.gettext(
            "{member} has invited you to the support team at {site}.", member=maker, site=site
        )
        return (
            theirs.gettext("You are invited to Visto"),
            [invited, three_days],
            theirs.gettext("Accept the invitation"),
            theirs.gettext("If you did not expect this, you can ignore this email."),
        )
    if link.kind == TokenKind.RESET_LINK:
        asked = theirs.gettext("Someone asked for a new password for your account at {site}.", site=site)
        return (
            theirs.gettext("Choose a new password for Visto"),
            [asked, theirs.gettext("The link works once, within an hour.")],
            theirs.gettext("Choose a password"),
            theirs.gettext("If that was not you, you can ignore this email. Your password stays as it is."),
        )
    reset = theirs.gettext("{member} has reset how you sign in at {site}.", member=maker, site=site)
    return (
        theirs.gettext("Set up your Visto sign-in again"),
        [reset, three_days],
        theirs.gettext("Set up your sign-in"),
        None,
    )
