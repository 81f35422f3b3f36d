"""The way to the provider and back: the authorization code flow, with PKCE."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

import httpx2

from visto.config.sign_in import Oidc
from visto.db import SignalKind, Store, Tx, audit, rates
from visto.db.tables import Member
from visto.team import auth_tokens, challenges, members
from visto.team.auth_tokens import LINKS, TokenKind
from visto.team.oidc import failures
from visto.team.oidc.failures import Failure
from visto.team.oidc.provider import Claims, Provider, error_code

TRIES_PER_ADDRESS = 200
"""In 15 minutes. Each try makes calls to the provider, and a whole office may share an address."""

_PURPOSE = "sign in by provider"


@dataclass(frozen=True)
class Flow:
    store: Store
    http: httpx2.AsyncClient
    settings: Oidc
    redirect: str
    browser_key: str
    """A secret in the browser's cookie. The state is bound to it, and the other secrets derive from both."""

    async def begin(self, address: str, *, ask_who: bool) -> tuple[str, str]:
        """The provider's page, and the state that it will send back."""
        window = timedelta(minutes=15)
        if not await self.store.write(rates.allow, _PURPOSE, address, limit=TRIES_PER_ADDRESS, per=window):
            raise Failure(failures.TOO_MANY, "too many tries from one address")
        provider = await Provider.discover(self.http, self.settings)
        state = challenges.make(self.store.signer, self.store.clock(), _PURPOSE, self.browser_key)
        return provider.sign_in_url(self.redirect, state, *self._secrets(state), ask_who=ask_who), state

    async def finish(self, answer: Mapping[str, str], language: str) -> str:
        """Takes the query that the provider sent the browser back with. Returns the session's secret."""
        state = answer.get("state", "")
        if answer.get("error") == "access_denied":
            raise Failure(failures.CANCELLED, "the provider answered access_denied")
        if not await self.store.write(challenges.use, self.store.signer, state, _PURPOSE, self.browser_key):
            raise Failure(failures.EXPIRED, "the state is old, used, or from another browser or host")
        if "error" in answer or not answer.get("code"):
            raise _refusal(answer)
        provider, (nonce, verifier) = await Provider.discover(self.http, self.settings), self._secrets(state)
        if "error" in (tokens := await provider.exchange(self.redirect, answer["code"], verifier)):
            raise _refusal(tokens)
        claims = await provider.id_claims(tokens, nonce, self.store.clock())
        if not claims.get("email") or _verification_in(claims) is None:
            info = await provider.user_info(tokens, claims["sub"])
            claims = info if info.get("email") else claims  # Never one's address with the other's flag.
        return await self.store.write(_admit, _verified_email(claims), language)

    def _secrets(self, state: str) -> tuple[str, str]:
        """The nonce, and PKCE's verifier, which needs at least 43 characters."""
        nonce, *halves = (self.store.signer.sign(_PURPOSE, part, state, self.browser_key) for part in "123")
        return nonce, "".join(halves)


async def fault_of(http: httpx2.AsyncClient, settings: Oidc, redirect: str) -> str | None:
    """Read the provider's metadata and keys, and try the client's secret with a code that cannot work."""
    try:
        provider = await Provider.discover(http, settings)
        await provider.keys()
        await provider.exchange(redirect, secrets.token_hex(), secrets.token_hex())
    except Failure as failure:
        return failure.cause
    return None


def _refusal(answer: Claims) -> Failure:
    code = error_code(answer.get("error"))
    cause = f"the provider answered {code}: {str(answer.get('error_description', ''))[:300]}"
    is_down = code in ("temporarily_unavailable", "server_error")
    return Failure(failures.UNREACHABLE, cause) if is_down else Failure(failures.REFUSED, cause, code=code)


def _verification_in(claims: Claims) -> object:
    """Microsoft Entra has no `email_verified`. Its `xms_edov` says that the domain's owner is verified."""
    return claims.get("email_verified", claims.get("xms_edov"))


def _verified_email(claims: Claims) -> str:
    if not (isinstance(email := claims.get("email"), str) and email.strip()):
        raise Failure(failures.NO_EMAIL, "neither the ID token nor the userinfo has an email")
    if str(_verification_in(claims)).lower() not in ("true", "1"):
        cause = "email_verified is not true. Microsoft Entra needs the optional claim xms_edov in its place"
        raise Failure(failures.UNVERIFIED, cause, email=email[:100])
    return email


def _admit(tx: Tx, email: str, language: str) -> str:
    found = members.vouched_for(tx, email)
    if not (member := found and tx.lock(Member, found.id)) or member.removed_at:
        raise Failure(failures.NO_MEMBER, "the email is no member's", email=email[:100])
    if not member.joined_at:  # This accepts the invitation, whose link someone else may have kept.
        member = tx.update(Member, member.id, language=member.language or language)
        auth_tokens.revoke_all(tx, member, *LINKS)
    audit.record(tx, member.email, "signed_in_by_provider", member=member.email)
    tx.signal(SignalKind.MEMBER, member.id)
    return auth_tokens.issue(tx, member, TokenKind.SESSION)
