"""WebAuthn's messages: what a browser is asked, and checks of its answers. It is slow to import."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import webauthn
from webauthn import helpers
from webauthn.helpers import structs

from visto.db.tables import Member, Passkey
from visto.errors import Problem
from visto.i18n import N_
from visto.team.passkeys.sites import Site
from visto.team.passkeys.stored import NewKey

MAX_ANSWER_CHARS = 32_000
MAX_ID_BYTES = 1023

_TIMEOUT_MS = 300_000
_log = logging.getLogger("visto")


def ask_to_create(site: Site, challenge: str, member: Member, held: Sequence[Passkey]) -> str:
    options = webauthn.generate_registration_options(
        rp_id=site.host,
        rp_name="Visto",
        user_id=member.id.encode(),
        user_name=member.email,
        challenge=challenge.encode(),
        timeout=_TIMEOUT_MS,
        authenticator_selection=structs.AuthenticatorSelectionCriteria(
            resident_key=structs.ResidentKeyRequirement.REQUIRED,
            user_verification=structs.UserVerificationRequirement.REQUIRED,
        ),
        exclude_credentials=[
            structs.PublicKeyCredentialDescriptor(helpers.base64url_to_bytes(passkey.credential_id))
            for passkey in held
        ],
    )
    return webauthn.options_to_json(options)


def ask_to_sign(site: Site, challenge: str) -> str:
    options = webauthn.generate_authentication_options(
        rp_id=site.host,
        challenge=challenge.encode(),
        timeout=_TIMEOUT_MS,
        user_verification=structs.UserVerificationRequirement.REQUIRED,
    )
    return webauthn.options_to_json(options)


def read_created(site: Site, answer: str) -> tuple[NewKey, str]:
    """The key, and the challenge that it answers. The caller checks the challenge."""
    with _checking(answer):
        credential = helpers.parse_registration_credential_json(answer)
        challenge = _challenge_in(credential.response.client_data_json)
        verified = webauthn.verify_registration_response(
            credential=credential,
            expected_challenge=challenge.encode(),
            expected_rp_id=site.host,
            expected_origin=site.origin,
            require_user_verification=True,
        )
        if len(verified.credential_id) > MAX_ID_BYTES:
            raise ValueError("The credential's id is too long")
    id, key = map(helpers.bytes_to_base64url, (verified.credential_id, verified.credential_public_key))
    return NewKey(site.host, id, key, verified.sign_count), challenge


def credential_id_in(answer: str) -> str:
    with _checking(answer):
        return helpers.bytes_to_base64url(helpers.parse_authentication_credential_json(answer).raw_id)


def read_signed(site: Site, answer: str, passkey: Passkey) -> tuple[int, str]:
    """The new count of signatures, and the challenge that was signed. The caller checks the challenge."""
    with _checking(answer):
        credential = helpers.parse_authentication_credential_json(answer)
        if passkey.host != site.host or credential.response.user_handle != passkey.member_id.encode():
            raise ValueError("The passkey was made for another host or member")
        challenge = _challenge_in(credential.response.client_data_json)
        verified = webauthn.verify_authentication_response(
            credential=credential,
            expected_challenge=challenge.encode(),
            expected_rp_id=site.host,
            expected_origin=site.origin,
            credential_public_key=helpers.base64url_to_bytes(passkey.public_key),
            credential_current_sign_count=passkey.sign_count,
            require_user_verification=True,
        )
    return verified.new_sign_count, challenge


def _challenge_in(client_data: bytes) -> str:
    return helpers.parse_client_data_json(client_data).challenge.decode("ascii")


@contextmanager
def _checking(answer: str) -> Iterator[None]:
    try:
        if len(answer) > MAX_ANSWER_CHARS:
            raise ValueError("The answer is too long")
        yield
    except Exception as error:  # webauthn, cbor2 and cryptography each raise their own exception types.
        _log.warning("A passkey was refused: %.200s", error)
        sentence = N_(
            "The passkey could not be checked. Try again, and unlock it with your PIN, fingerprint or face."
        )
        raise Problem(sentence, code="bad_passkey") from None
