"""An OpenID provider on loopback, and a device that holds a passkey."""

import json
import secrets
import warnings
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from html import unescape
from operator import attrgetter
from re import search
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import cbor2
import flask
import httpx2
import pytest
from authlib.deprecate import AuthlibDeprecationWarning
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server

with warnings.catch_warnings():
    warnings.simplefilter("ignore", AuthlibDeprecationWarning)
    import oidc_provider_mock
    from oidc_provider_mock._app import OpenIDCode

# oidc-provider-mock 0.3.4 uses parts of Authlib's server that version 1.10 has replaced.
OpenIDCode.resolve_client_private_key = lambda self, client: RSAKey.import_key(
    self.get_jwt_config(None)["key"]
)
OpenIDCode.get_client_claims = lambda self, client: {"iss": self.get_jwt_config(None)["iss"]}
for name in "redirect_uri", "data":
    setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")))

WITH_PROVIDER = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def flash_of(response):
    found = search(r'data-testid="flash">([^<]*)', response.text)
    return found and unescape(found[1])


class Provider:
    """oidc-provider-mock, which also insists on PKCE here. `changes[path]` rewrites that path's JSON."""

    def __init__(self):
        self.changes, self.is_down, self._challenges = {}, False, set()
        self.app = oidc_provider_mock.app(require_client_registration=True, require_nonce=True)
        self.app.before_request(self._before)
        self.app.after_request(self._after)
        self.server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def register(self, url, method="client_secret_basic"):
        """The settings of a new client, for a Visto at `url`."""
        body = {"redirect_uris": [f"{url}/inbox/sign-in/oidc/callback"], "token_endpoint_auth_method": method}
        client = httpx2.post(f"{self.url}/oauth2/clients", json=body, trust_env=False).json()
        return {
            "issuer": self.url,
            "client_id": client["client_id"],
            "client_secret": client["client_secret"],
        }

    def user(self, sub, **claims):
        httpx2.put(f"{self.url}/users/{sub}", json=claims, trust_env=False).raise_for_status()
        return sub

    def answer(self, page, **form):
        """Fill in the provider's page. Returns the address that it sends the browser to."""
        return httpx2.post(page, data=form, trust_env=False).headers["location"]

    def _before(self):
        request = flask.request
        self.storage = flask.g.oidc_provider_mock_storage
        if self.is_down:
            return "Down", 503
        if request.args.get("code_challenge_method") == "S256":
            self._challenges.add(request.args["code_challenge"])
        return None

    def _after(self, response):
        request = flask.request
        if request.path == "/oauth2/token" and response.status_code == 200:
            verifier = request.form["code_verifier"]
            if len(verifier) < 43 or encoded(sha256(verifier.encode()).digest()) not in self._challenges:
                return flask.make_response({"error": "invalid_grant"}, 400)
        if response.status_code == 200 and (change := self.changes.get(request.path)):
            response.set_data(json.dumps(change(response.get_json())))
        return response


@contextmanager
def running_provider():
    provider = Provider()
    thread = Thread(target=provider.server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield provider
    finally:
        provider.server.shutdown()
        thread.join()


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Device:
    """Answers as an authenticator and its browser do, and can also do so wrongly."""

    def __init__(self, origin):
        self.origin, self.verifies_user, self.count = origin, True, 0
        self._key, self._id = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)

    def create(self, options):
        self.user, point = options["user"]["id"], self._key.public_key().public_numbers()
        key = cbor2.dumps({1: 2, 3: -7, -1: 1, -2: point.x.to_bytes(32), -3: point.y.to_bytes(32)})
        data = self._data(options["rp"]["id"], 0x40) + bytes(16) + len(self._id).to_bytes(2) + self._id + key
        made = cbor2.dumps({"fmt": "none", "attStmt": {}, "authData": data})
        client = self._client("create", options)
        return self._answer(clientDataJSON=encoded(client), attestationObject=encoded(made))

    def sign(self, options):
        data, client = self._data(options["rpId"], 0), self._client("get", options)
        signature = self._key.sign(data + sha256(client).digest(), ec.ECDSA(hashes.SHA256()))
        return self._answer(
            clientDataJSON=encoded(client),
            authenticatorData=encoded(data),
            signature=encoded(signature),
            userHandle=self.user,
        )

    def _data(self, host, flags):
        flags |= 0x05 if self.verifies_user else 0x01
        return sha256(host.encode()).digest() + bytes([flags]) + self.count.to_bytes(4)

    def _client(self, step, options):
        data = {"type": f"webauthn.{step}", "challenge": options["challenge"], "origin": self.origin}
        return json.dumps(data).encode()

    def _answer(self, **response):
        id = encoded(self._id)
        return json.dumps({"id": id, "rawId": id, "type": "public-key", "response": response})
