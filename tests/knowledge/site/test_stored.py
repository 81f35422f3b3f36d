"""A running Visto keeps its sites in the database."""

import asyncio
from datetime import timedelta
from threading import Event

import pytest

from tests.cast.help_site import Reply, page, redirect
from visto.actions.catalog import current_stamp
from visto.actions.connections import new_http_client
from visto.backup import back_up
from visto.db import Store
from visto.db.signals import SignalKind
from visto.knowledge.site import stored
from visto.knowledge.site.worker import Crawler
from visto.testing.waiting import wait_until


@pytest.fixture
def visto_options(visto_options, site):
    return {**visto_options, "settings": {"agents.support.knowledge": [site.url]}}


def stamp(tx, _):
    """What tells each node to build its index again."""
    return current_stamp(tx, "support")


class Stored:
    def __init__(self, visto):
        self._visto, self._agent = visto, visto.config.agents["support"]

    def read(self, function):
        return self._visto.store.read_now(function, self._agent)

    def settled(self):
        return wait_until(
            lambda: [one for one in self.read(stored.sources) if not one.is_reading], lambda: "a crawl"
        )[0]

    def ask_again(self):
        self._visto.store.write_now(stored.refresh, self._agent)

    def refreshed(self):
        self.ask_again()
        return self.settled()

    def texts(self):
        return {answer.questions[0]: answer.text for answer in self.read(stored.answers)}


@pytest.fixture
def kept(visto):
    kept = Stored(visto)
    kept.settled()
    return kept


def test_a_site_is_read_at_the_start_and_then_daily(database, visto, site, kept):
    source, version = kept.settled(), kept.read(stamp)
    assert (source.name, source.answers, source.pages, source.faults) == (site.url, 3, 3, ())
    assert kept.refreshed().read_at > source.read_at
    assert kept.read(stamp) == version

    site.pages["/help/shades"] = page("Shades", "<h2>Can I wash a shade?</h2><p>No.</p>")
    del site.pages["/help/e27"]
    visto.stop()
    visto.clock.advance(timedelta(hours=23))
    visto.start()
    assert kept.settled() and kept.texts()["Can I wash a shade?"] == "By hand."
    visto.clock.advance(timedelta(hours=2))
    assert kept.settled().faults == (f"{site.url}e27: it answered 404.",)
    assert kept.texts() == {"Which bulb fits?": f"Any [E27]({site.url}e27).", "Can I wash a shade?": "No."}
    assert kept.read(stamp) != version


OUTAGES = {
    "no connection": lambda site: site.close(),
    "503 everywhere": lambda site: site.pages.update(dict.fromkeys([*site.pages, "*"], Reply(status=503))),
    "404 everywhere": lambda site: site.pages.clear(),
    "a maintenance page": lambda site: site.pages.update(
        dict.fromkeys(site.pages, page("Sorry", "Back soon."))
    ),
    "a password page": lambda site: site.pages.update(dict.fromkeys(site.pages, redirect("/password"))),
    "the first page": lambda site: site.pages.update({"/help/": Reply(status=500)}),
    "the page that links to another": lambda site: site.pages.update({"/help/bulbs": Reply(status=403)}),
    "most pages": lambda site: site.pages.update(
        dict.fromkeys(["/help/bulbs", "/help/e27"], Reply(status=502))
    ),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_site_that_is_down_changes_nothing_and_says_so(site, kept, outage):
    before = kept.read(stored.answers), kept.read(stamp)
    OUTAGES[outage](site)
    source = kept.refreshed()
    assert (kept.read(stored.answers), kept.read(stamp)) == before
    assert source.answers == 3
    assert source.faults[0].startswith(site.url)


def test_a_site_that_was_down_is_tried_again_within_minutes(visto, site, kept):
    site.pages["/robots.txt"] = Reply(status=500)
    assert kept.refreshed().faults
    del site.pages["/robots.txt"]
    visto.clock.advance(timedelta(minutes=2))
    assert not kept.settled().faults


def test_a_refresh_during_a_crawl_comes_after_it_and_a_restart_loses_neither(visto, site, kept):
    reached, released = Event(), Event()

    def stall(_):
        reached.set()
        released.wait(30)
        return page("The E27 socket", "<p>Round.</p>")

    site.pages["/help/e27"] = stall
    kept.ask_again()
    assert reached.wait(30)
    visto.stop()
    reached.clear()
    visto.start()
    assert reached.wait(30)
    site.pages["/help/bulbs"] = site.pages["/help/bulbs"].replace("Any", "Every")
    kept.ask_again()
    released.set()
    kept.settled()
    assert (kept.texts()["The E27 socket"], kept.texts()["Which bulb fits?"][:5]) == ("Round.", "Every")


def test_of_two_nodes_one_crawls_and_the_agent_is_signalled(database, visto, site, kept):
    kept.ask_again()
    visto.stop()
    visto.clock.advance(timedelta(days=2))
    site.asked.clear()
    site.pages["/help/e27"] = page("Sockets", "<h2>Which socket?</h2><p>Now it is E14.</p>")
    signals = set()

    async def race(store):
        async with new_http_client() as http:
            with store.signals.listen(lambda: signals.add("support"), SignalKind.KNOWLEDGE, "support"):
                await asyncio.gather(*(Crawler(store, visto.config, http).work(site.url) for _ in range(2)))
                await store.settled()

    with Store(visto.config.database_url, visto.clock) as store:
        asyncio.run(race(store))
    assert (site.asked.count("/help/e27"), signals) == (1, {"support"})


def test_a_backup_holds_the_sites(database, visto, site, kept, tmp_path):
    back_up(visto.config.database_url, file := tmp_path / "copy.db")
    with Store(f"sqlite:///{file}") as copy:
        answers = copy.read_now(stored.answers, visto.config.agents["support"])
    assert len(answers) == 3
    assert answers == kept.read(stored.answers)


def test_check_reports_what_is_stored_and_crawls_only_when_live(visto, site, kept, command, tmp_path):
    (tmp_path / "faq.md").write_text("Hello.\n## Why?\nSo.\n## How?\n")
    (file := tmp_path / "visto.toml").write_text(f'[agents.support]\nknowledge = ["faq.md", "{site.url}"]')
    site.asked.clear()

    assert f"{site.url}: not read yet" in command("check", "-c", file).output
    lines = command("check", "-c", file, env={"VISTO_DATABASE": visto.database}).output.splitlines()
    assert lines[1].endswith("answers 5")
    assert lines[2:4] == [
        "    faq.md: questions 1, passages 1",
        '    ! faq.md:4: "How?" has no answer, and is left out.',
    ]
    assert lines[4].startswith(f"    {site.url}: pages 3, answers 3, read 20")
    assert site.asked == []

    assert f"{site.url}: pages 3, answers 3" in command("check", "--live", "-c", file).output
    site.pages.clear()
    failed = command("check", "--live", "-c", file)
    assert failed.exit_code == 1
    assert f"agents.support.knowledge: {site.url}: it answered 404" in failed.output


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("ftp://help.example/", "write a full address"),
        ("https://me:secret@help.example/", "without a user name"),
        ("https://help.example/*", "All that is below it is read"),
        ("help.example/faq", 'an address starts with "https://"'),
    ],
)
def test_check_names_a_mistyped_address(command, tmp_path, entry, message):
    (file := tmp_path / "visto.toml").write_text(f'[agents.support]\nknowledge = ["{entry}"]')
    assert message in command("check", "-c", file).output
