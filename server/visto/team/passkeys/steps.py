"""Adding a passkey and signing in with one. Each is a question to the browser, and then its answer."""

from visto.config import Config
from visto.db import SignalKind, Store, Tx, audit
from visto.db.ids import Signer
from visto.db.tables import Member, Passkey
from visto.errors import Problem, Unauthorized
from visto.i18n import N_
from visto.team import Access, auth_tokens, challenges, links, sign_in
from visto.team.auth_tokens import TokenKind
from visto.team.passkeys import messages, stored
from visto.team.passkeys.sites import Site

_ADDING, _SIGNING_IN = "add a passkey", "sign in by passkey"


async def ask_to_add(store: Store, site: Site, access: Access, session: str) -> str:
    site.require_usable()
    stored.require_room(held := await store.read(stored.of, access.member))
    challenge = challenges.make(store.signer, store.clock(), _ADDING, session)
    return messages.ask_to_create(site, challenge, access.member, held)


async def add(store: Store, site: Site, access: Access, session: str, answer: str, name: str) -> None:
    key, challenge = messages.read_created(site, answer)

    def add(tx: Tx) -> None:
        member = tx.lock(Member, access.member.id)
        if not (member and auth_tokens.find(tx, session, TokenKind.SESSION)):  # Reset or removed meanwhile.
            raise Unauthorized("Sign in first.")
        _use(tx, store.signer, challenge, _ADDING, session)
        stored.add(tx, member, key, name)

    await store.write(add)


async def ask_to_add_by_link(store: Store, config: Config, site: Site, secret: str) -> str:
    site.require_usable()
    _, member = await store.read(links.find, config, secret)
    challenge = challenges.make(store.signer, store.clock(), _ADDING, secret)
    return messages.ask_to_create(site, challenge, member, [])


async def add_by_link(
    store: Store, config: Config, site: Site, secret: str, answer: str, language: str
) -> str:
    """Use up an invitation or a reset. Returns the session's secret."""
    key, challenge = messages.read_created(site, answer)

    def add(tx: Tx) -> str:
        _use(tx, store.signer, challenge, _ADDING, secret)
        member = sign_in.start_afresh(tx, *links.use(tx, config, secret), None, language)
        stored.add(tx, member, key, "")
        return auth_tokens.issue(tx, member, TokenKind.SESSION)

    return await store.write(add)


def ask_to_sign_in(store: Store, site: Site, browser_key: str) -> str:
    site.require_usable()
    return messages.ask_to_sign(site, challenges.make(store.signer, store.clock(), _SIGNING_IN, browser_key))


async def sign_in_with(store: Store, site: Site, browser_key: str, answer: str) -> str:
    """Returns the session's secret."""
    if not (passkey := await store.read(stored.find, messages.credential_id_in(answer))):
        raise _unknown()
    sign_count, challenge = messages.read_signed(site, answer, passkey)

    def admit(tx: Tx) -> str:
        _use(tx, store.signer, challenge, _SIGNING_IN, browser_key)
        member, unchanged = tx.lock(Member, passkey.member_id), {"sign_count": passkey.sign_count}
        is_held = tx.update_if(Passkey, passkey.id, unchanged, sign_count=sign_count, used_at=tx.now)
        if not (member and is_held) or member.removed_at:
            raise _unknown()
        audit.record(tx, member.email, "signed_in_by_passkey", member=member.email, id=passkey.id)
        tx.signal(SignalKind.MEMBER, member.id)
        return auth_tokens.issue(tx, member, TokenKind.SESSION)

    return await store.write(admit)


def _use(tx: Tx, signer: Signer, challenge: str, *bound_to: str) -> None:
    if not challenges.use(tx, signer, challenge, *bound_to):
        raise Problem(
            N_("This took too long, or was begun in another browser. Try again."), code="expired_try"
        )


def _unknown() -> Problem:
    sentence = N_("This passkey belongs to nobody on the team. It may have been removed.")
    return Problem(sentence, code="unknown_passkey")
