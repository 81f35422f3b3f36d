"""Where `visto serve` last listened, for the commands that print links."""

from visto.config import Config
from visto.store import Tx
from visto.store.tables import Setting

_NAME = "served at"
_LOOPBACK_OF = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def url_of(host: str, port: int) -> str:
    host = _LOOPBACK_OF.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def remember(tx: Tx, url: str) -> None:
    tx.insert_if_new(Setting, name=_NAME, value=url)
    tx.update(Setting, _NAME, value=url)


def known_url(tx: Tx, config: Config) -> str | None:
    """What links start with; None if the file does not say, and Visto has never served."""
    last = tx.get(Setting, _NAME)
    return config.server.public_url or (last.value if last else None)
