"""Which version of each file is in force after a change."""

import shutil

import pytest

from tests.reloading.conftest import SORRY, entry
from visto import i18n
from visto.config import ConfigError
from visto.reloading.changes import stamps_of
from visto.reloading.contents import Reading
from visto.reloading.faults import Effect

RETURNS = "## Can I return a pan?\n\nWithin a month.\n"
NO_PDF = b"%PDF-1.7 and no more"


@pytest.fixture
def again(folder):
    """Reads the files again, as a running server does."""
    readings = [Reading(folder.file)]

    def read():
        readings.append(Reading(folder.file, readings[-1].contents))
        return readings[-1]

    read.first = readings[0]
    return read


def answers(reading):
    return [answer.text for source in reading.contents.knowledge["support"] for answer in source.answers]


def name(reading):
    return reading.contents.config.agents["support"].name


def shown(reading):
    return [fault.shown for fault in reading.faults]


def test_a_file_that_is_saved_unchanged_is_no_change(folder, again):
    folder.change("[server]", "# A comment\n[server]")
    (folder.path / "faq/delivery.md").touch()

    assert again().contents == again.first.contents


def test_the_order_of_tables_is_a_change(folder, again):
    folder.write("visto.toml", "[agents.support]\n[agents.sales]\n")
    before = again()
    folder.write("visto.toml", "[agents.sales]\n[agents.support]\n")

    assert again().contents != before.contents


def test_files_come_change_and_go_and_only_changed_ones_are_read(folder, again):
    folder.write("faq/more/returns.md", RETURNS)
    added = again()
    assert answers(added) == ["Three days.", "Within a month."]
    assert added.contents.knowledge["support"][0] is again.first.contents.knowledge["support"][0]

    folder.write("faq/more/returns.md", RETURNS.replace("month", "year!"))
    (folder.path / "faq/delivery.md").unlink()

    assert (answers(last := again()), last.faults) == (["Within a year!."], [])


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ('["faq"]', '["faq"', "visto.toml"),
        ("[agents.support]", "[agents.support", "visto.toml:6"),
        ("knowledge", "knowlege", "visto.toml: agents.support.knowlege"),
        ('"faq"', '"fag"', "visto.toml: agents.support.knowledge"),
        ('"faq"', '"faq", "terms.pdf"', "visto.toml: agents.support.knowledge"),
        ('"locales"', '"nowhere"', "visto.toml: server.locales"),
        ('"locales"', '"${NOT_SET_ANYWHERE}"', "visto.toml: server.locales"),
    ],
)
def test_faulty_settings_stay_out_wholly_while_other_files_follow(folder, again, old, new, place):
    folder.write("terms.pdf", NO_PDF)
    folder.change("Ana", "Eva")
    folder.change(old, new)
    folder.write("faq/returns.md", RETURNS)
    folder.write("locales/de/mine.po", entry(SORRY, "Weiß nicht."))

    reading = again()

    assert (name(reading), shown(reading)) == ("Ana", [place])
    assert answers(reading) == ["Three days.", "Within a month."]
    assert "Weiß nicht." in reading.contents.catalogs["de/mine.po"]
    with pytest.raises(ConfigError):
        Reading(folder.file)


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_text("")])
def test_settings_that_are_gone_or_empty_stay(folder, again, spoil):
    spoil(folder.file)

    assert (reading := again()).contents == again.first.contents
    assert len(reading.faults) == 1


def test_a_path_that_only_faulty_settings_name_is_watched_and_mends_them(folder, again):
    folder.change('"faq"', '"returns.md"')
    assert folder.path / "returns.md" in again().paths

    folder.write("returns.md", RETURNS)

    assert (answers(reading := again()), reading.faults) == (["Within a month."], [])
    assert folder.path / "faq" not in reading.paths


def test_a_faulty_knowledge_file_keeps_its_answers_and_holds_nothing_up(folder, again):
    folder.write("faq/delivery.md", "x" * 10_000_001)
    assert shown(again())[0].startswith("faq/delivery.md")

    folder.write("faq/returns.md", RETURNS)
    folder.change("Ana", "Eva")

    assert (name(reading := again()), answers(reading)) == ("Eva", ["Three days.", "Within a month."])
    assert len(reading.faults) == 1


def test_a_lost_folder_keeps_its_answers_until_the_settings_drop_it(folder, again):
    shutil.rmtree(folder.path / "faq")
    again()
    folder.change("Ana", "Eva")
    assert (name(reading := again()), answers(reading), len(reading.faults)) == ("Eva", ["Three days."], 1)

    folder.change('"faq"', "")

    assert (answers(reading := again()), reading.faults) == ([], [])


def test_a_faulty_catalog_keeps_its_text_and_holds_nothing_up(folder, again):
    folder.write("locales/de/mine.po", entry(SORRY, "Weiß {nicht}."))
    folder.write("locales/nl/mine.po", entry(SORRY, "Geen idee."))
    folder.change("knowledge", 'languages = ["nl"]\nknowledge')

    reading = again()

    assert reading.contents.config.agents["support"].languages == ["nl"]
    assert "Keine Ahnung." in reading.contents.catalogs["de/mine.po"]
    assert [text.partition(": ")[0] for text in shown(reading)] == ["locales/de/mine.po:1"]
    assert "nl" not in i18n.languages()  # Reading alone changes nothing.


def test_a_catalog_that_is_needed_stays_when_it_is_deleted(folder, again):
    folder.write("locales/nl/mine.po", entry(SORRY, "Geen idee."))
    folder.change("knowledge", 'languages = ["nl"]\nknowledge')
    again()

    shutil.rmtree(folder.path / "locales/nl")
    folder.write("faq/returns.md", RETURNS)

    assert "nl/mine.po" in (reading := again()).contents.catalogs
    assert (len(reading.faults), len(answers(reading))) == (1, 2)


def test_another_database_waits_for_a_restart_and_the_rest_does_not(folder, again):
    folder.change("[server]", '[server]\ndatabase = "postgresql://visto:hunter2@db.invalid/visto"')
    folder.change("Ana", "Eva")

    for reading in (again(), again()):
        assert reading.contents.config.database_url == again.first.contents.config.database_url
        assert (name(reading), [fault.effect for fault in reading.faults]) == ("Eva", [Effect.NEEDS_RESTART])
        assert "hunter2" not in str(reading.faults)


def test_the_database_and_an_editors_litter_are_no_change_even_in_a_knowledge_folder(folder):
    folder.change('"faq"', '"."')
    paths = Reading(folder.file).paths
    before = stamps_of(paths)

    for litter in ("visto.db", "visto.db-wal", "faq/.delivery.md.swp", "faq/delivery.md~", ".git/a.txt"):
        folder.write(litter, "anything")
    assert stamps_of(paths) == before

    folder.write("faq/returns.md", RETURNS)
    assert stamps_of(paths) != before
