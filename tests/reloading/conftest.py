import pytest

SETTINGS = """
[server]
locales = "locales"
matching = "spelling"

[agents.support]
name = "Ana"
knowledge = ["faq"]
"""
SORRY = "Sorry, I do not have an answer to that."


def entry(source, translation):
    return f'msgid "{source}"\nmsgstr "{translation}"\n'


class Folder:
    """An operator's files."""

    def __init__(self, path):
        self.path, self.file = path, path / "visto.toml"
        self.write("visto.toml", SETTINGS)
        self.write("faq/delivery.md", "## How long does delivery take?\n\nThree days.\n")
        self.write("locales/de/mine.po", entry(SORRY, "Keine Ahnung."))

    def write(self, name, content):
        """As editors save: to another name, and then over the old file."""
        (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (draft := file.with_name(".draft")).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        draft.replace(file)

    def change(self, old, new):
        text = self.file.read_text()
        assert old in text
        self.write("visto.toml", text.replace(old, new))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("VISTO_DATABASE", raising=False)
    return Folder(tmp_path / "config")
