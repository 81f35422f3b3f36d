import re
import tomllib
from collections import defaultdict
from pathlib import Path

import click
import pytest

from visto.cli import main
from visto.config.loading import build
from visto.config.values import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(*names):
    return "\n".join((ROOT / "docs" / f"{name}.md").read_text() for name in names)


def test_every_setting_is_documented():
    tables = [table for table in Settings.__subclasses__() if table.__module__.startswith("visto.config")]
    keys = {field.alias or name for table in tables for name, field in table.model_fields.items()}
    code = " ".join(
        re.findall(r"`([^`\n]+)`", text_of("configuration", "conversations", "models", "procedures"))
    )

    assert len(keys) > 80
    assert {key for key in keys if not re.search(rf"\b{key}\b", code)} == set()


def test_every_command_and_option_is_documented():
    def words(command):
        yield from (option.opts[-1] for option in command.params if isinstance(option, click.Option))
        for name, below in getattr(command, "commands", {}).items():
            yield from (name, *words(below))

    page = text_of("commands")

    assert [word for word in words(main) if word not in page] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs/configuration.md"], ids=lambda one: one.name
)
def test_the_leading_example_is_valid(page):
    example = re.search(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)[1]
    environment = defaultdict(str, dict.fromkeys(re.findall(r"\$\{(\w+)", example), "x" * 32))

    assert build(tomllib.loads(example), page, environment).agents["support"].actions["refund"].needs_approval


def test_the_example_of_choices_is_valid_below_the_leading_one():
    page = ROOT / "docs/configuration.md"
    leading, *others = re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)
    example = leading + next(one for one in others if "choices_from" in one)
    environment = defaultdict(str, dict.fromkeys(re.findall(r"\$\{(\w+)", example), "x" * 32))

    assert "return_items" in build(tomllib.loads(example), page, environment).agents["support"].actions


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]+`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
