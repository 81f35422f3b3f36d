"""Brings locales/ in line with the sentences in the source: `make catalogs`, or with domains as arguments.

Translations are kept, new sentences are added untranslated and unused ones are dropped.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
LOCALES = ROOT / "locales"

# The first folder that holds a file names its domain.
DOMAINS = {
    "widget/files": "widget-files",
    "widget/guests": "widget-guests",
    "widget": "widget",
    "server/visto/demo": None,
    "server/visto/notify": "mail",
    "server/visto/web/inbox/approvals": "inbox-approvals",
    "server/visto/approvals/fact_wording.py": "inbox-approvals",
    "server/visto/web/inbox/conversations": "inbox-conversations",
    "server/visto/web/inbox/team": "inbox-team",
    "server/visto/team": "inbox-team",
    "server/visto/web/inbox/actions": "inbox-actions",
    "server/visto/web/inbox/playground": "inbox-actions",
    "server/visto/actions/editing": "inbox-actions",
    "server/visto/actions/restrictions.py": "inbox-actions",
    "server/visto/web/inbox/knowledge": "inbox-knowledge",
    "server/visto/knowledge/teaching": "inbox-knowledge",
    "server/visto/agent/trying.py": "inbox-knowledge",
    "server/visto/web/inbox/audit": "inbox-reports",
    "server/visto/web/inbox/insights": "inbox-reports",
    "server/visto/web/inbox/deliveries": "mail",
    "server/visto/web/inbox": "inbox",
    "server/visto/i18n/phrases.py": "phrases",
    "server/visto/i18n/detection.py": "phrases",
    "server/visto/agent/claims": "model",
    "server/visto/agent/model": "model",
    "server/visto/agent/guided/phrases.py": "phrases",
    "server/visto/agent": "agent",
    "server/visto": "chat",
}
EXTRACTORS = {
    ".py": "python",
    ".js": "javascript",
    ".html": "jinja2.ext:babel_extract",
    ".txt": "jinja2.ext:babel_extract",
}
KEYWORDS = {"_": None, "N_": None, "t": None, "gettext": None, "ngettext": (1, 2)}
HEADER = "# Visto. English is the source; the translations are model-written."


def extract() -> dict[str, Catalog]:
    """Every marked sentence, by domain."""
    found: dict[str, Catalog] = {}
    for file in sorted([*(ROOT / "server").rglob("*"), *(ROOT / "widget").rglob("*")]):
        domain = next((name for folder, name in DOMAINS.items() if file.is_relative_to(ROOT / folder)), None)
        if domain and file.suffix in EXTRACTORS:
            for _, sentence, comments, _ in extract_from_file(
                EXTRACTORS[file.suffix],
                file,
                KEYWORDS,
                comment_tags=["Translators:"],
                strip_comment_tags=True,
            ):
                found.setdefault(domain, Catalog()).add(sentence, auto_comments=comments)
    return found


def read(file: Path) -> Catalog:
    with file.open("rb") as lines:
        return read_po(lines)


def update(language: Path, domain: str, source: Catalog, known: list[Catalog]) -> None:
    catalog = Catalog(locale=language.name, project="Visto", header_comment=HEADER, fuzzy=False)
    for message in source:
        if message.id:
            earlier = (old[message.id].string for old in known if message.id in old)
            translated = next((text for text in earlier if text and all(text)), None)
            string = message.id if language.name == "en" else translated
            catalog.add(message.id, string, auto_comments=message.auto_comments)
    # A fixed date, so that a run which changes no sentence changes no file.
    catalog.creation_date = catalog.revision_date = datetime(2026, 12, 25, tzinfo=UTC)
    with (language / f"{domain}.po").open("wb") as file:
        write_po(file, catalog, width=110, no_location=True)


def main(wanted: list[str]) -> None:
    sources = extract()
    for language in sorted(LOCALES.iterdir()):
        known = [read(file) for file in sorted(language.glob("*.po"))]
        for domain in wanted or sources:
            update(language, domain, sources[domain], known)


if __name__ == "__main__":
    main(sys.argv[1:])
