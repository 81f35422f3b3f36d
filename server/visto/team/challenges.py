"""Values that a browser must bring back soon, and only once.

They are signed, so any node can check one, and handing one out stores nothing.
"""

import secrets
from datetime import datetime, timedelta

from visto.db import Tx, rates
from visto.db.ids import Signer

LIFETIME = timedelta(minutes=15)


def make(signer: Signer, now: datetime, *bound_to: str) -> str:
    """`bound_to` names the purpose, and a secret that only this browser has."""
    end, unique = str(int((now + LIFETIME).timestamp())), secrets.token_hex(16)
    return f"{end}.{unique}.{signer.sign('challenge', end, unique, *bound_to)}"


def use(tx: Tx, signer: Signer, challenge: str, *bound_to: str) -> bool:
    if len(parts := challenge.split(".")) != 3:
        return False
    end, unique, signature = parts
    is_live = signer.verify(signature, "challenge", end, unique, *bound_to) and tx.now.timestamp() < int(end)
    # It is remembered for longer than it lasts, since the nodes' clocks may differ.
    return is_live and rates.allow(tx, "challenge", unique, limit=1, per=2 * LIFETIME)
