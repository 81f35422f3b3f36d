"""Signing in to a mail server, and TLS, against servers of the test's own."""

import ssl
import subprocess
from contextlib import closing, contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.notify.setting import ask, failed
from visto.config.notifications import Mail
from visto.notify.smtp import starts_tls
from visto.testing import Visto
from visto.testing.mail import Mailbox
from visto.testing.ports import HOST, Port

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated", "ignore:Requiring AUTH")

PASSWORD = "p@ss/w#rd"


@contextmanager
def guarded(config, password=PASSWORD, scheme="smtp", **tls):
    def check(server, session, envelope, mechanism, login):
        said = f"535 Not {login.password.decode()}"
        is_right = login == (b"visto", PASSWORD.encode())
        return AuthResult(
            success=is_right, handled=False, message=None if is_right else said, auth_data=login
        )

    with closing(Port()) as port, closing(Mailbox()) as mailbox:
        options = {"authenticator": check, "auth_required": True, "auth_require_tls": False}
        server = Controller(mailbox, HOST, port.number, server_hostname="localhost", **options, **tls)
        server.start()
        mail = {"url": f"{scheme}://visto:{password}@{HOST}:{port.number}", "from": "visto@example.com"}
        try:
            with Visto(config, {"mail": mail}, real=["mail"]) as visto:
                yield visto, mailbox
        finally:
            server.stop()


def test_it_signs_in_with_a_password_as_it_was_typed(visto_config):
    with guarded(visto_config, PASSWORD) as (visto, mailbox):
        member = visto.member()
        ask(visto)
        assert mailbox.wait_for().to == [member.email]


def test_a_wrong_password_is_retried_and_never_shown(visto_config):
    with guarded(visto_config, "not-the-password") as (visto, _):
        member = visto.member()
        ask(visto)
        failed(member, state="retrying", cause="refused", detail="535 Not Hidden")


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_tls_is_used_and_the_certificate_is_checked(visto_config, tmp_path, monkeypatch, scheme, option):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:{HOST}"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with guarded(visto_config, scheme=scheme, **{option: context}) as (visto, mailbox):
        member = visto.member()
        ask(visto)
        assert "CERTIFICATE_VERIFY_FAILED" in failed(member)["detail"]
        assert mailbox.messages == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        member.post("/deliveries/retry")
        mailbox.wait_for(member.email)


@pytest.mark.parametrize(
    ("url", "starttls"),
    [
        ("smtp://user:password@mail.example.invalid", True),
        ("smtp://mail.example.invalid:25", None),
        ("smtp://user:password@localhost", None),
        ("smtps://user:password@mail.example.invalid", False),
    ],
)
def test_a_password_leaves_the_machine_only_under_tls(url, starttls):
    assert starts_tls(Mail.model_validate({"url": url, "from": "visto@example.com"}).url) is starttls
