"""Made the data beside it. It runs in a checkout of 7831a74, the first release, with this folder copied in:

    python -m tests.released.make

Each database is copied while Visto serves and calls are under way, as a crash would leave it. The .json files
name what the test cannot read from a database: tokens, and which request is which. All of it is made up.
"""

import gzip
import json
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import select
from visto.store.tables import Delivery, OutboxEvent

from tests.cast.machine import postgresql_cluster
from tests.cast.pages import Pages
from visto.testing import Visto, wait_until

HERE = Path(__file__).parent
ACTIONS = "/agents/support/actions"
ORDER = {"connection": "shop", "params": {"order_id": {"type": "string"}}}


def fill(visto):
    shop, requests, tokens = visto.api(), {}, {}
    shop.on("GET /orders/{id}", {"total": 80})
    shop.on("POST", {"id": "done"})
    maya, omar = visto.member("maya@example.com"), visto.member("omar@example.com", "editor", ["support"])
    omar.http.patch("/me", json={"name": "Omar Ñúñez", "language": "es", "wants_mail": False})
    invited = maya.post("/members", {"email": "vera@example.com", "role": "viewer"}).json()
    for name, keys in {
        "gift": {"method": "POST", "path": "/gifts"},
        "tracking": {"method": "GET", "path": "/parcels/{order_id}", "answer": "It is {result.where}."},
    }.items():
        omar.post(ACTIONS, {"name": name, "definition": ORDER | keys}).raise_for_status()
    maya.http.patch(f"{ACTIONS}/cancel", json={"decide_within": "3d"}).raise_for_status()

    def file(name, action="refund", identity=None, **payload):
        visitor = visto.visitor(identity=identity, languages=["de"])
        usual = {"order_id": name, "amount": "12.50"} if action in ("refund", "returns") else {}
        request = visitor.submit(action, **usual | payload).approval
        requests[name], tokens[name] = request["id"], visitor.token
        return visitor, request["id"]

    expired = file("expired")[1]
    visto.clock.advance("25h")
    maya.wait_for(expired, "expired")
    maya.wait_for(omar.approve(file("succeeded", reason="Zerbrochen – 壊れた 🍽")[1]), "succeeded")
    maya.reject(file("rejected")[1], "Zu spät.")
    visitor, request = file("withdrawn")
    visitor.withdraw(request)
    for state, status in ("failed", 422), ("paused", 500):
        shop.fail("POST /cancellations", status)
        maya.wait_for(maya.approve(file(state, "cancel", order_id=state)[1]), state)
    maya.wait_for(file("spent", "voucher", visto.identity("lucia"), amount="15")[1], "succeeded")
    file("unconfirmed", "returns")
    visitor, request = file("procedure", "returns")
    visitor.confirm(request)
    file("gift", "gift", order_id="gift")
    file("forints", "refund_forints", amount="1500")
    visitor, request = file("pending")
    maya.edit(request, amount="8")
    visitor.say("Ist jemand da?")
    omar.post(f"/conversations/{visitor.conversation}/messages", {"text": "Ja, **gleich**."})
    omar.post(f"/conversations/{visitor.conversation}/notes", {"text": "Stammkundin."})
    intake = {"agent": "support", "source_id": "ticket-1", "action": "cancel", "payload": {"order_id": "7"}}
    requests["intake"] = maya.post("/intake", intake).json()["approval"]

    shop.fail("POST /refunds", 500)
    held_at = {"uncertain": "GET /refunds", "executing": "POST /refunds", "approved": "GET /orders/approved"}
    for name, route in held_at.items():
        request, stall = file(name)[1], shop.stall(route)
        maya.approve(request)
        stall.wait_until_reached()
    wait_until(lambda: not unsent(visto))
    visto.mail.down()
    visto.webhooks.down()
    file("unannounced")
    wait_until(lambda: sorted(unsent(visto)) == [("mail", "waiting", True), ("webhook", "waiting", True)])
    return {
        "at": visto.clock().isoformat(),
        "shop": shop.url,
        "webhook": f"{visto.webhooks.url}/support/0",
        "requests": requests,
        "visitors": tokens,
        "api_tokens": {member.email: member.token for member in (maya, omar)},
        "session": Pages(visto.url).sign_in(maya).cookies["visto_session"],
        "invitation": invited["link"].rpartition("/inbox")[2],
        "intake": intake,
    }


def unsent(visto):
    events, rows = visto.store.read_now(lambda tx: (tx.all(select(OutboxEvent)), tx.all(select(Delivery))))
    return [(row.route, row.state, row.tries > 0) for row in rows if not row.ended_at] + [()] * len(events)


def copy_sqlite(url):
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as source, TemporaryDirectory() as folder:
        source.execute("VACUUM INTO ?", [f"{folder}/copy"])
        (HERE / "sqlite.db.gz").write_bytes(gzip.compress(Path(folder, "copy").read_bytes(), mtime=0))


def copy_postgresql(url):
    dump = subprocess.check_output(["pg_dump", "--no-owner", "--inserts", url], text=True)
    plain = re.sub(r"^(--|\\).*\n", "", dump, flags=re.MULTILINE)  # Comments, and commands for psql.
    (HERE / "postgresql.sql.gz").write_bytes(gzip.compress(plain.encode(), mtime=0))


if __name__ == "__main__":
    with postgresql_cluster() as cluster, cluster.database() as url:
        for name, database, copy in ("sqlite", None, copy_sqlite), ("postgresql", url, copy_postgresql):
            with Visto(HERE / "visto.toml", database=database) as visto:
                visto.clock.advance(timedelta(days=36500))  # A test's clock only moves forward.
                known = fill(visto)
                copy(visto.database)
            (HERE / f"{name}.json").write_text(json.dumps(known, indent=2) + "\n")
