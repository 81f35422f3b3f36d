"""Signing in to a mail server, and TLS, against servers of the test's own."""

import asyncio
import ssl
import subprocess
from base64 import b64decode
from contextlib import closing, contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.notify.setting import ask, failed
from visto.config.notifications import Mail
from visto.errors import Problem
from visto.notify import smtp
from visto.testing import Visto
from visto.testing.api import Api, Response
from visto.testing.http import HOST, Port
from visto.testing.mail import Mailbox

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated", "ignore:Requiring AUTH")

FROM = {"from": "visto@example.com"}


class OAuthMailbox(Mailbox):
    async def auth_XOAUTH2(self, _server, words):
        is_right = b64decode(words[1]) == b"user=visto@example.com\x01auth=Bearer fresh-token\x01\x01"
        return AuthResult(success=is_right, handled=False)


def asking_for(password):
    def check(server, session, envelope, mechanism, login):
        is_right = login == (b"visto", password.encode())
        said = None if is_right else f"535 Not {login.password.decode()}"
        return AuthResult(success=is_right, handled=False, message=said, auth_data=login)

    return {"authenticator": check, "auth_required": True, "auth_require_tls": False}


@contextmanager
def serving(config, mail, **options):
    """`mail` is the table in visto.toml, whose `url` has {} for the server's place."""
    with closing(Port()) as port, closing(OAuthMailbox()) as mailbox:
        server = Controller(mailbox, HOST, port.number, server_hostname="localhost", **options)
        server.start()
        mail = FROM | mail | {"url": mail.get("url", "smtp://{}").format(f"{HOST}:{port.number}")}
        try:
            with Visto(config, {"mail": mail}, real=["mail"]) as visto:
                yield visto, mailbox, visto.member()
        finally:
            server.stop()


@pytest.fixture
def self_signed(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:{HOST}"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


@pytest.mark.parametrize(
    ("password", "mail"),
    [
        ("p@ss/w#rd 100%", {"url": "smtp://visto:p@ss/w#rd 100%@{}"}),
        ("k9%41tz%7e", {"username": "visto", "password": "k9%41tz%7e"}),
        (" contraseña ", {"url": "smtp://visto@{}", "password": " contraseña "}),
    ],
)
def test_it_signs_in_with_a_password_as_it_was_typed(visto_config, password, mail):
    with serving(visto_config, mail, **asking_for(password)) as (visto, mailbox, member):
        ask(visto)
        assert mailbox.wait_for().to == [member.email]


@pytest.mark.parametrize(
    ("mail", "said"),
    [
        ({"url": "smtp://visto:k9%41tz%7e@localhost"}, "to mail.username and mail.password"),
        ({"url": "smtp://visto:k9@localhost", "password": "k9"}, "given twice"),
        ({"url": "smtp://localhost", "password": "k9"}, "needs a username"),
    ],
)
def test_a_password_that_could_be_misread_is_refused(mail, said):
    with pytest.raises(ValueError, match=said) as refusal:
        Mail.model_validate(FROM | mail)
    assert "k9" not in str(refusal.value)


def test_a_wrong_password_is_retried_and_never_shown(visto_config):
    mail = {"url": "smtp://visto:not-the-password@{}"}
    with serving(visto_config, mail, **asking_for("right")) as (visto, _, member):
        ask(visto)
        failed(member, state="retrying", cause="refused", detail="535 Not Hidden")


def test_signing_in_can_be_tried_without_sending(visto_config):
    mail = {"username": "visto", "password": "right"}
    with serving(visto_config, mail, **asking_for("right")) as (visto, mailbox, _):
        asyncio.run(smtp.sign_in(visto.config))
        visto.restart({"mail.password": "not-the-password"})
        with pytest.raises(Problem, match="535 Not Hidden"):
            asyncio.run(smtp.sign_in(visto.config))
        assert mailbox.messages == []


def test_it_signs_in_with_oauth2_and_replaces_a_refused_token(visto_config):
    grants = [Response(401, {"error": "invalid_client"}), {"access_token": "stale-token"}]
    with closing(Api()) as issuer:
        issuer.on("POST /token", lambda _: grants.pop(0) if grants else {"access_token": "fresh-token"})
        auth = {"type": "oauth2", "token_url": f"{issuer.url}/token", "client_id": "a", "client_secret": "s3"}
        options = {"auth_required": True, "auth_require_tls": False}
        with serving(visto_config, {"auth": auth}, **options) as (visto, mailbox, member):
            ask(visto)
            assert "invalid_client" in failed(member, tries=1)["detail"]
            member.post("/deliveries/retry")
            ask(visto, 2)
            mailbox.wait_for(member.email)
            member.post("/deliveries/retry")
            mailbox.wait_for(member.email, count=2)
            assert len(issuer.calls) == 3


def test_a_server_on_this_machine_may_have_signed_its_own_certificate(visto_config, self_signed):
    with serving(visto_config, {}, tls_context=self_signed, require_starttls=True) as (
        visto,
        mailbox,
        member,
    ):
        ask(visto)
        assert mailbox.wait_for().to == [member.email]


def test_where_tls_is_asked_for_the_certificate_is_checked(visto_config, self_signed, tmp_path, monkeypatch):
    with serving(visto_config, {"url": "smtps://{}"}, ssl_context=self_signed) as (visto, mailbox, member):
        ask(visto)
        assert "CERTIFICATE_VERIFY_FAILED" in failed(member)["detail"]
        assert mailbox.messages == []
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
        member.post("/deliveries/retry")
        mailbox.wait_for(member.email)


AUTH = {"type": "oauth2", "token_url": "https://id.example.invalid", "client_id": "a", "client_secret": "s"}


@pytest.mark.parametrize(
    ("mail", "starts_tls", "checks_certificate"),
    [
        ({"url": "smtp://user:password@mail.example.invalid"}, True, True),
        ({"url": "smtp://mail.example.invalid", "username": "user", "password": "password"}, True, True),
        ({"url": "smtp://mail.example.invalid", "auth": AUTH}, True, True),
        ({"url": "smtp://mail.example.invalid:25"}, None, True),
        ({"url": "smtp://user:password@localhost"}, None, False),
        ({"url": "smtps://user:password@mail.example.invalid"}, False, True),
    ],
)
def test_a_credential_leaves_the_machine_only_under_checked_tls(mail, starts_tls, checks_certificate):
    assert smtp.security_of(Mail.model_validate(FROM | mail)) == (starts_tls, checks_certificate)
