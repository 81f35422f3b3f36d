"""An operator's catalogs are checked before any visitor meets them."""

import pytest

from visto.i18n.catalogs import read_locales

SORRY = 'msgid "Sorry, I do not have an answer to that."\n'
LIMIT = 'msgid "Use at most {limit} characters."\n'


def catalog_faults(folder):
    return read_locales(folder, {})[1]


def write(folder, content, name="es/mine.po"):
    (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def test_check_names_a_no_break_space(tmp_path, command):
    file = write(tmp_path / "locales", SORRY.replace(" ", "\xa0", 1) + 'msgstr "Lo siento."\n')
    config = write(tmp_path, '[server]\nlocales = "locales"\n[agents.support]\nname = "Ana"\n', "visto.toml")

    result = command("check", "--config", config)

    assert result.exit_code == 1
    assert f"server.locales: {file}:1: a no-break" in result.output


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (LIMIT + 'msgstr "Máximo {límite}."', "1: the msgid has no {límite}"),
        (LIMIT + 'msgstr "Máximo {limit.real}."', "1: the msgid has no {limit.real}"),
        (LIMIT + 'msgstr "Máximo {limit:d}."', "1: the msgid has no {limit:d}"),
        (LIMIT + 'msgstr "Máximo {limit."', "1: a brace is not closed"),
        (SORRY + "msgstr “Lo siento.”", "2: write msgid"),
        (SORRY + 'msgstr "Lo siento.', "2: write msgid"),
        (SORRY + 'msgtext "Lo siento."', "2: not a gettext entry"),
        ((SORRY + 'msgstr "Escríbenos."').encode("cp1252"), "2: not UTF-8"),
        (SORRY.encode("utf-16"), "1: not UTF-8"),
        ('msgid ""\nmsgstr "Plural-Forms: nplurals=two;\\n"', "1: not a gettext catalog"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, fault):
    file = write(tmp_path, content)

    [found] = catalog_faults(tmp_path)

    assert found.startswith(f"{file}:{fault}")


@pytest.mark.parametrize(
    ("name", "fix"), [("pt_BR/mine.po", '"pt-BR"'), ("spanish/mine.po", '"pt-BR"'), ("es.po", "move it")]
)
def test_a_catalog_in_the_wrong_place_is_named(tmp_path, name, fix):
    write(tmp_path, SORRY + 'msgstr "Lo siento."', name)

    [found] = catalog_faults(tmp_path)

    assert fix in found


def test_what_editors_and_translators_leave_is_no_fault(tmp_path):
    write(
        tmp_path,
        "\ufeff" + (LIMIT + 'msgstr ""\n"Au plus\xa0: {limit}"\n').replace("\n", "\r\n"),
        "fr/mine.po",
    )
    write(tmp_path, "#, fuzzy\n" + LIMIT + 'msgstr "{old}"\n\n' + SORRY + 'msgstr ""\n')
    write(tmp_path, b"\0\5\26\7\xff", "es/._mine.po")

    assert catalog_faults(tmp_path) == []
