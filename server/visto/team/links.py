"""Finds and uses up the one-time links of invitations and resets."""

from visto.config import Config
from visto.db import Tx
from visto.db.tables import AuthToken, Member
from visto.errors import NotFound
from visto.team import Access, auth_tokens, managing, members
from visto.team.auth_tokens import LINKS, TokenKind


def find(tx: Tx, config: Config, secret: str) -> tuple[AuthToken, Member]:
    found = auth_tokens.find(tx, secret, *LINKS)
    if not (found and works(tx, config, found)):
        raise _spent()
    return found, tx.one(Member, found.member_id)


def works(tx: Tx, config: Config, link: AuthToken) -> bool:
    """A link lasts only while it could be made again: visto.toml may have changed since."""
    member = tx.one(Member, link.member_id)
    if member.removed_at or (link.expires_at and link.expires_at <= tx.now):
        return False
    if link.kind == TokenKind.RESET_LINK:
        return config.sign_in.passwords
    if not link.made_by:
        return True
    maker = members.find(tx, link.made_by)
    return bool(maker and managing.may_change(Access(maker, config), member))


def signs_in_alone(config: Config, link: AuthToken) -> bool:
    """Without passwords, a link from the command line is the owner's way in when all else fails."""
    is_from_command_line = link.kind == TokenKind.PASSWORD_LINK and not link.made_by
    return link.kind == TokenKind.SIGN_IN_LINK or (is_from_command_line and not config.sign_in.passwords)


def use(tx: Tx, config: Config, secret: str) -> tuple[AuthToken, Member]:
    """Locks the member. Of two requests that race for a link, one gets `NotFound`."""
    found, _ = find(tx, config, secret)
    member = tx.lock(Member, found.member_id)
    if not (member and auth_tokens.revoke(tx, found)):
        raise _spent()
    return found, member


def _spent() -> NotFound:
    return NotFound("This link was used already, or has expired.")
