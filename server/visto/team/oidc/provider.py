"""Talks to the provider. It is slow to import.

Nothing is cached: signing in is rare, and so a changed key or endpoint counts at once.
"""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self
from urllib.parse import urlencode

import httpx2
from authlib.common.urls import add_params_to_uri
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel, ValidationError

from visto.config.sign_in import DISCOVERY_PATH, Oidc, is_secure
from visto.team.oidc import failures
from visto.team.oidc.failures import Failure

TIMEOUT = 10
LEEWAY_SECONDS = 120

_GOOGLE = "https://accounts.google.com"
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["Ed25519"]
_CLIENT_ERRORS = ("invalid_client", "unauthorized_client")

Claims = Mapping[str, Any]


class Metadata(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None


@dataclass(frozen=True)
class Provider:
    http: httpx2.AsyncClient
    settings: Oidc
    metadata: Metadata

    @classmethod
    async def discover(cls, http: httpx2.AsyncClient, settings: Oidc) -> Self:
        url = settings.issuer + DISCOVERY_PATH
        try:
            found = Metadata.model_validate(_json_of(await _ask(http, "GET", url)))
        except ValidationError as error:
            raise _misconfigured(f"{url} lacks a valid {error.errors()[0]['loc'][0]}") from None
        if "{tenantid}" in found.issuer:
            raise _misconfigured(f'write the issuer as "{found.issuer}", with the id of your own tenant')
        if found.issuer.rstrip("/") != settings.issuer:
            raise _misconfigured(f'the provider calls itself "{found.issuer}". Write that as the issuer')
        endpoints = (
            found.authorization_endpoint,
            found.token_endpoint,
            found.jwks_uri,
            found.userinfo_endpoint,
        )
        for endpoint in filter(None, endpoints):
            if not is_secure(endpoint):
                raise _misconfigured(f"the provider's address {endpoint} does not use HTTPS")
        return cls(http, settings, found)

    def sign_in_url(self, redirect: str, state: str, nonce: str, verifier: str, *, ask_who: bool) -> str:
        query = {
            "response_type": "code",
            "scope": "openid email",
            "client_id": self.settings.client_id,
            "redirect_uri": redirect,
            "state": state,
            "nonce": nonce,
            "code_challenge": create_s256_code_challenge(verifier),
            "code_challenge_method": "S256",
        }
        if ask_who:
            query["prompt"] = "select_account" if self.settings.issuer == _GOOGLE else "login"
        return add_params_to_uri(self.metadata.authorization_endpoint, query)

    async def exchange(self, redirect: str, code: str, verifier: str) -> Claims:
        """The token endpoint's answer, which may be an `error` about the code."""
        grant = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
        both = ["client_secret_basic", "client_secret_post"]
        offered = self.metadata.token_endpoint_auth_methods_supported or both
        # A provider may offer both ways to send the secret, and allow each client only one.
        for method in [method for method in both if method in offered] or both:
            auth = ClientAuth(self.settings.client_id, self.settings.client_secret.get_secret_value(), method)
            url, headers, body = auth.prepare(
                "POST",
                self.metadata.token_endpoint,
                {"Content-Type": "application/x-www-form-urlencoded"},
                urlencode(grant | {"redirect_uri": redirect}),
            )
            answer = await _ask(self.http, "POST", url, headers, body)
            if answer.status_code != 401:
                tokens = _json_of(answer, 400, 403)
                if tokens.get("error") not in _CLIENT_ERRORS:
                    return tokens
        raise _misconfigured("the provider does not accept the client_id and the client_secret")

    async def keys(self) -> KeySet:
        found: Any = _json_of(await _ask(self.http, "GET", self.metadata.jwks_uri))
        try:
            return KeySet.import_key_set(found)
        except (JoseError, ValueError, KeyError, TypeError):
            raise _misconfigured(f"{self.metadata.jwks_uri} holds no keys that can be read") from None

    async def id_claims(self, tokens: Claims, nonce: str, now: datetime) -> Claims:
        token, issuer = await self._verified(str(tokens.get("id_token", ""))), self.metadata.issuer
        names = [issuer, issuer.removeprefix("https://")] if issuer == _GOOGLE else [issuer]
        params = {
            "nonce": nonce,
            "client_id": self.settings.client_id,
            "access_token": tokens.get("access_token"),
        }
        claims = CodeIDToken(
            token.claims, token.header, {"iss": {"essential": True, "values": names}}, params
        )
        try:
            claims.validate(int(now.timestamp()), LEEWAY_SECONDS)
        except JoseError as error:
            raise _misconfigured(f"the ID token is refused ({error})") from None
        return claims

    async def user_info(self, tokens: Claims, subject: object) -> Claims:
        if not (url := self.metadata.userinfo_endpoint):
            return {}
        answer = await _ask(self.http, "GET", url, {"Authorization": f"Bearer {tokens.get('access_token')}"})
        is_signed = answer.headers.get("content-type", "").startswith("application/jwt")
        claims = (await self._verified(answer.text.strip())).claims if is_signed else _json_of(answer)
        if claims.get("sub") != subject:
            raise _misconfigured("the userinfo is about someone else than the ID token")
        return claims

    async def _verified(self, token: str) -> jwt.Token:
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        try:
            return jwt.decode(token, await self.keys(), registry=registry)
        except (JoseError, ValueError) as error:
            cause = f"the token is missing, or not signed with one of the provider's public keys ({error})"
            raise _misconfigured(cause) from None


def error_code(given: object) -> str:
    """Only a code is repeated on a page or in the log, since free text could say anything."""
    return given if isinstance(given, str) and re.fullmatch(r"[a-z_]{1,50}", given) else "unknown_error"


async def _ask(
    http: httpx2.AsyncClient, method: str, url: str, headers: Mapping[str, str] | None = None, body: str = ""
) -> httpx2.Response:
    try:
        async with asyncio.timeout(TIMEOUT):
            answer = await http.request(method, url, headers=headers, content=body or None, timeout=None)
    except TimeoutError:
        raise Failure(failures.UNREACHABLE, f"{url} did not answer within {TIMEOUT} s") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Failure(failures.UNREACHABLE, f"{url} could not be reached ({type(error).__name__})") from None
    if answer.is_server_error or answer.status_code == 429:
        raise Failure(failures.UNREACHABLE, f"{url} answered HTTP {answer.status_code}")
    return answer


def _json_of(answer: httpx2.Response, *expected_errors: int) -> Claims:
    if not (answer.is_success or answer.status_code in expected_errors):
        raise _misconfigured(f"{answer.url} answered HTTP {answer.status_code}")
    with suppress(ValueError):
        if isinstance(found := answer.json(), dict):
            return found
    raise _misconfigured(f"{answer.url} did not answer with a JSON object")


def _misconfigured(cause: str) -> Failure:
    return Failure(failures.MISCONFIGURED, cause)
