"""Turns what site generators add to Markdown into plain Markdown and HTML, line for line."""

import re
from html import escape

from visto.knowledge.documents.blocks import asks

_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_INDENTED_BOX = re.compile(r"(?:!!!|\?\?\?\+?|===) +(?=[a-z\"])[\w -]*(?:\"(.*)\")?$")  # MkDocs
_FENCED_BOX = re.compile(r":{3,} *(?:\{[^}]*\}|[\w-]+)?\[?(.*?)\]?$")  # Docusaurus, VitePress
_SCRIPT = re.compile(r"import (?:.* from )?['\"][^'\"]+['\"];?$|export (?:const|default) .*[;}]$")
_CONTENTS = re.compile(r"\[\[?_?toc_?\]\]?$|\*\[[^\]]+\]: |--8<--|[*-] TOC$", re.I)
_TAG = r"\{\{[<%][^{}\n]*[>%]\}\}|\{%[^{}\n]*%\}|</?[A-Z][a-z][\w.]*(?:\s[^<>\n]*)?/?>"
_ADDITION = re.compile(
    rf"(?P<code>`[^`\n]*`)|(?P<tag>{_TAG})|\{{/\*[^{{}}\n]*\*/\}}|\{{:[^{{}}\n]*\}}"
    r"|(?<=\))\{ ?(?:[.#]|\w+=)[^{}\n]*\}|:(?:material|octicons|fontawesome)-[\w-]+:"
    r"|\[\^(?P<note>\w+)\]:?|\[\[(?:[^\[\]|\n]*\|)?(?P<page>[^\[\]|\n]+)\]\](?!\()"
    r"|(?<=> )\[![A-Za-z]+\][+-]?"
)
_TITLE = re.compile(r"""\b(?:title|summary|question|label|header)=(["'])(.+?)\1|^\{\{. ?\w+ (")(.+?)\3""")
_BOX = re.compile(r"accordion|details|expand|collaps|faq|question|toggle|tab", re.I)
_COMPONENT = re.compile(r"</([A-Z][a-z][\w.]*)>")
_CRAMPED_HEADING = re.compile(r"^(#{2,6}(?=[^# \t])|#(?=[^# \t].*\?$))\s*")


def plain_lines(text: str) -> list[str]:
    components = set(_COMPONENT.findall(text))
    lines: list[str] = []
    boxes: list[bool] = []  # Whether each open one is a fold.
    fence = ""
    for line in text.split("\n"):
        while boxes and line.strip() and not line.expandtabs(4).startswith("    " * len(boxes)):
            if boxes.pop():
                lines[-1] += "</details>"
        line = line.expandtabs(4)[4 * len(boxes) :] if boxes else line
        if fence or _FENCE.match(line):
            fence = _fence_after(line, fence)
            lines.append(line)
        elif box := _INDENTED_BOX.match(line.rstrip()):
            lines.append(_title(box[1] or "", folds=line.startswith("?")))
            boxes.append(lines[-1].startswith("<details>"))
        else:
            lines.append(_plain(line, components))
    return lines


def _fence_after(line: str, fence: str) -> str:
    if not fence:
        return match[1] if (match := _FENCE.match(line)) else ""
    return "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence


def _plain(line: str, components: set[str]) -> str:
    if box := _FENCED_BOX.match(line.strip()):
        return _title(box[1].strip(), folds="details" in line) if line.strip(": ") else "</details>"
    if _SCRIPT.match(line) or _CONTENTS.match(line):
        return ""
    if line.startswith(": "):  # A definition, under its term.
        line = line[1:].lstrip()
    line = _CRAMPED_HEADING.sub(r"\1 ", line)
    return _ADDITION.sub(lambda found: _replacement(found, components), line)


def _replacement(found: re.Match[str], components: set[str]) -> str:
    if tag := found["tag"]:
        return _tag(tag, components)
    if found["note"]:
        return f"({found['note']})" if found.start() == 0 else f" ({found['note']})"
    return found["code"] or found["page"] or ""


def _tag(tag: str, components: set[str]) -> str:
    name = re.split(r"[\s>]", tag.lstrip("<{%/- "))[0]
    if tag[0] == "<" and name not in components and not tag.endswith("/>") and "=" not in tag:
        return tag  # Such as "<Your name>".
    if title := _TITLE.search(tag):
        return _title(title[2] or title[4], folds=bool(_BOX.search(name))) if _is_shown(name, title) else ""
    if name == "Details":
        return tag.lower()
    is_end = "/" in tag[:5] or name.startswith("end")
    return "</details>" if is_end and _BOX.search(name) else ""


def _is_shown(name: str, title: re.Match[str]) -> bool:
    """A shortcode's first value is a title only in a box. Elsewhere it is a path or an id."""
    return bool(title[2] or _BOX.search(name))


def _title(title: str, *, folds: bool) -> str:
    if not title:
        return ""
    if folds or asks(title):
        return f"<details><summary>{escape(title, quote=False)}</summary>"
    return f"**{title}**  "
