"""Packs the widget's source into the three files that a browser loads."""

import json
import re
from pathlib import Path

from visto.assets import WIDGET

# Whole-line comments and indentation. This is safe because no string in widget/ spans lines.
_FOR_READERS = re.compile(r"^\s*(?://.*\n|/\*(?:(?!\*/)[\s\S])*\*/\n)|^\s+", re.MULTILINE)
_BETWEEN_MODULES = re.compile(r'^import \{[^}]*\} from "\./\w+\.js";\n|^export ', re.MULTILINE)


def loader() -> str:
    return _read(WIDGET / "loader.js").replace('"launcher.css"', json.dumps(_read(WIDGET / "launcher.css")))


def script() -> str:
    """The chat's modules as one, which compresses far better. So no two may declare the same name."""
    modules = "".join(_read(path) for path in sorted(WIDGET.glob("*.js")) if path.name != "loader.js")
    return _BETWEEN_MODULES.sub("", modules) + "export { start };\n"


def styles() -> str:
    return "".join(map(_read, sorted(WIDGET.glob("styles/*.css"))))


def _read(path: Path) -> str:
    return _FOR_READERS.sub("", path.read_text(encoding="utf-8"))
