"""An erasure reaches all that its page names, and leaves no text in SQLite's files."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.cast.pages import Pages
from visto.testing import wait_until

ONE_SECRET = {f"agents.{agent}.identity_secret": "s" * 32 for agent in ("support", "helper")}


@pytest.fixture
def chats(visto, shop, model):
    """One `sub`, with each of the two agents."""
    model.say("Hello")
    visitors = [
        visto.visitor(name, identity=visto.identity("zelda", agent=name)) for name in visto.config.agents
    ]
    for visitor in visitors:
        visitor.say("xylophone quokka")
    return [visitor.conversation for visitor in visitors]


def erase_visitor(visto, member, conversation):
    """Returns the page on which they chose to."""
    pages = Pages(visto.url).sign_in(member)
    shown = pages.get(f"/conversations/{conversation}/data").text
    assert pages.post(f"/conversations/{conversation}/erase", whole="on").status_code == 303
    return shown


def left(member):
    return [item["id"] for item in member.get("/conversations").json()["items"]]


@pytest.mark.visto(ONE_SECRET)
def test_a_visitor_is_exported_and_erased_with_every_agent_that_shares_their_sign_in(
    database, visto, maya, chats
):
    export = Pages(visto.url).sign_in(maya).post(f"/conversations/{chats[0]}/export", whole="on").json()
    assert {conversation["id"] for conversation in export["conversations"]} == set(chats)
    assert "with: Hal (helper), Ana (support)." in erase_visitor(visto, maya, chats[0])
    assert left(maya) == []


@pytest.mark.visto(ONE_SECRET, {"agents.helper.identity_secret": "t" * 32})
def test_the_same_id_under_another_sign_in_stays_and_is_named_first(visto, maya, chats):
    assert "under the same ID stay with: Hal (helper)." in erase_visitor(visto, maya, chats[0])
    assert left(maya) == chats[1:]


@pytest.mark.visto(ONE_SECRET)
def test_a_limited_member_is_told_that_other_agents_conversations_stay(visto, maya, chats):
    shown = erase_visitor(visto, visto.member("ada@example.com", "admin", ["support"]), chats[0])
    assert ("agents that you cannot see stay" in shown, "helper" in shown) == (True, False)
    assert left(maya) == chats[1:]


def files_with(visto, text):
    file = Path(visto.database.removeprefix("sqlite:///"))
    # In another process: closing a file here would release the locks that SQLite holds on it.
    found = subprocess.run(["grep", "-l", text, *file.parent.glob(f"{file.name}*")], capture_output=True)
    return found.stdout.splitlines()


def test_no_file_holds_the_text_once_the_erasure_has_answered(visto, maya, visitor, refund):
    visitor.say("xylophone quokka " * 200)
    maya.post(f"/conversations/{visitor.conversation}/notes", {"text": "A quokka"})
    assert maya.get("/conversations", q="quokka").json()["items"]
    assert files_with(visto, "quokka")
    maya.http.delete(f"/conversations/{visitor.conversation}")
    assert files_with(visto, "quokka") == []


def test_a_long_reader_only_delays_that(visto, maya, visitor):
    visitor.say("xylophone quokka")
    with closing(sqlite3.connect(visto.database.removeprefix("sqlite:///"))) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM message")
        assert maya.http.delete(f"/conversations/{visitor.conversation}").status_code == 204
        assert files_with(visto, "quokka")
    wait_until(lambda: not files_with(visto, "quokka"))


@pytest.mark.visto({"server.retention": "1d"})
def test_retention_leaves_no_text_either(visto, visitor):
    visitor.say("xylophone quokka")
    visto.clock.advance("2d")
    wait_until(lambda: not files_with(visto, "quokka"))
