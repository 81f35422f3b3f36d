"""Packs the widget's source into the files that a browser loads."""

import json
import re
from pathlib import Path

from visto.assets import WIDGET

# Whole-line comments and indentation. This is safe because no string in widget/ spans lines.
_FOR_READERS = re.compile(r"^\s*(?://.*\n|/\*(?:(?!\*/)[\s\S])*\*/\n)|^\s+", re.MULTILINE)
_CASTS = re.compile(r"/\*\* @type \{.*?\} \*/ ")
_BETWEEN_MODULES = re.compile(r'^import \{[^}]*\} from "\.\.?/\w+\.js";\n|^export ', re.MULTILINE)
_APART = ("loader.js", "parts.js")
_SHARED = "h, icon, refresh"
"""What widget/files imports from the chat."""


def loader() -> str:
    return _read(WIDGET / "loader.js").replace('"launcher.css"', json.dumps(_read(WIDGET / "launcher.css")))


def script() -> str:
    """The chat's modules as one, which compresses far better. So no two may declare the same name."""
    modules = "".join(_read(path) for path in sorted(WIDGET.glob("*.js")) if path.name not in _APART)
    return _BETWEEN_MODULES.sub("", modules) + f"export {{ start, {_SHARED} }};\n"


def files_script(sentences: dict[str, dict[str, str]]) -> str:
    """The code for photos and PDFs, with its styles and its sentences in each language."""
    modules = _BETWEEN_MODULES.sub("", "".join(map(_read, sorted(WIDGET.glob("files/*.js")))))
    modules = modules.replace('"files.css"', json.dumps(_read(WIDGET / "files" / "files.css")))
    modules = modules.replace("SENTENCES = {}", f"SENTENCES = {json.dumps(sentences, ensure_ascii=False)}")
    return f'import {{ {_SHARED} }} from "../chat.js";\n{modules}export {{ start }};\n'


def parts() -> str:
    """What only a form with objects or a shop's choices loads."""
    return _read(WIDGET / "parts.js")


def guests() -> str:
    """Loaded when a guest is first asked for an address."""
    return _read(WIDGET / "guests" / "prove.js")


def styles() -> str:
    return "".join(map(_read, sorted(WIDGET.glob("styles/*.css"))))


def _read(path: Path) -> str:
    return _CASTS.sub("", _FOR_READERS.sub("", path.read_text(encoding="utf-8")))
