"""HTML to blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import indent

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from visto.knowledge.documents import elements, tables
from visto.knowledge.documents.blocks import Block, Kind, Unreadable
from visto.knowledge.documents.inline import Run, address, cleaned, markdown_of, one_line

_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
_BOLD = re.compile(r"font-weight: ?(?:bold|[6-9]00)")
_WHITE = re.compile(r"[ \t\r\n\f]+")
_PLAIN = Run("")


def parse(html: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        root = document_fromstring(cleaned(html).encode(), parser)
    except etree.ParserError:  # It is empty.
        root = document_fromstring("<p></p>")
    if parser.error_log.filter_from_fatals():
        raise Unreadable("its tags are nested too deeply. Close the ones that were left open.")
    return root


def read_fragment(html: str, base: str | None = None) -> list[Block]:
    return blocks_in(parse(f"<html><body>{html}"), base)


def blocks_in(element: HtmlElement, base: str | None) -> list[Block]:
    """Links are resolved against `base`."""
    reader = _Reader(base)
    reader.read_inside(element, _PLAIN, 1)
    reader.end_paragraph()
    return reader.blocks


@dataclass
class _Fold:
    depth: int
    level: int
    """Of the innermost open element that holds its title."""
    position: int
    is_details: bool


class _Reader:
    def __init__(self, base: str | None) -> None:
        self.blocks: list[Block] = []
        self._base = base
        self._runs: list[Run] = []
        self._folds: list[_Fold] = []

    def read_inside(self, element: HtmlElement, style: Run, level: int) -> None:
        self._add(element.text, style)
        for child in element:
            self._read(child, style, level + 1)
            self._add(child.tail, style)

    def end_paragraph(self) -> None:
        if self._runs:
            texts = (text.strip() for text in markdown_of(self._runs).split("\n\n"))
            self.blocks += [Block(Kind.TEXT, text) for text in texts if text]
            self._runs = []

    def _add(self, text: str | None, style: Run) -> None:
        if text and (self._runs or not text.isspace()):
            self._runs.append(style._replace(text=_WHITE.sub(" ", text)))

    def _read(self, element: HtmlElement, style: Run, level: int) -> None:
        tag = element.tag
        if (is_fold := elements.is_fold(element)) or tag in elements.HEADINGS:
            self._heading(element, level, is_fold=is_fold)
        elif elements.is_unseen(element):
            pass
        elif tag == "br":
            self._runs.append(style._replace(text="\n", link=None))
        elif tag == "img":
            self._picture(element, style)
        elif tag in elements.INLINE:
            self.read_inside(element, self._styled(element, style), level)
        else:
            self.end_paragraph()
            if (whole := self._whole(element)) is None:
                self.read_inside(element, self._styled(element, style), level)
                self.end_paragraph()
            else:
                self.blocks += whole
        self._end_folds(level, is_details=tag == "details")

    def _styled(self, element: HtmlElement, style: Run) -> Run:
        if element.tag == "a" and not (href := element.get("href", "#")).startswith("#"):
            return style._replace(link=address(href, self._base))
        if element.tag in ("code", "kbd", "tt"):
            return style._replace(is_code=True)
        css = element.get("style", "")
        signs = (
            "**" if _BOLD.search(css) else None if "font-weight" in css else _EMPHASIS.get(str(element.tag))
        )
        return style._replace(emphasis=signs) if signs and style.emphasis in ("", "*") else style

    def _picture(self, image: HtmlElement, style: Run) -> None:
        """A chat shows no pictures, so one that has a description becomes a link."""
        alt = one_line(image.get("alt", ""))
        if "emoji" in image.get("class", ""):
            self._add(alt, style)
        elif alt and (link := style.link or address(image.get("src", ""), self._base)):
            self._add(f" {alt} ", style._replace(link=link))

    def _heading(self, element: HtmlElement, level: int, *, is_fold: bool) -> None:
        self.end_paragraph()
        if not (text := elements.title_of(element)):
            return
        if is_fold:
            depth = 10 * level
            self._folds = [fold for fold in self._folds if fold.depth < depth]
            self._folds.append(_Fold(depth, level - 1, len(self.blocks), element.tag == "summary"))
        else:
            self._folds = [fold for fold in self._folds if fold.is_details or fold.depth < 10 * level]
            depth = int(str(element.tag)[1]) + (self._folds[-1].depth if self._folds else 0)
        kind = Kind.FOLD if is_fold else Kind.HEADING
        self.blocks.append(Block(kind, text, depth, elements.anchor_of(element)))

    def _end_folds(self, level: int, *, is_details: bool) -> None:
        """A fold ends with the first element around its title that holds more than the title."""
        while self._folds and (fold := self._folds[-1]).level >= level:
            self.end_paragraph()
            if len(self.blocks) == fold.position + 1 and not is_details:
                fold.level = level - 1
                return
            self.blocks.append(Block(Kind.END, depth=self._folds.pop().depth))

    def _whole(self, element: HtmlElement) -> list[Block] | None:
        """The blocks of an element that Markdown has a form for. None if it only holds others."""
        if element.tag == "pre":
            code = element.text_content().strip("\n")
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            return [Block(Kind.CODE, f"{fence}\n{code}\n{fence}")] if code.strip() else []
        if element.tag in ("ul", "ol", "dl") and elements.is_contents(element, self._base):
            return []
        if element.tag not in ("ul", "ol", "table", "blockquote") or elements.is_layout(element):
            return None
        if element.tag == "table":
            return tables.blocks_of([[*self._cells(row)] for row in element.iter("tr")])
        if element.tag == "blockquote":
            text = indent(self._markdown(element, "\n\n"), "> ", lambda _: True)
        else:
            text = "\n".join(self._items(element))
        return [Block(Kind.TEXT, text)] if text else []

    def _items(self, items: HtmlElement) -> Iterator[str]:
        start = items.get("start", "")
        number = int(start) if re.fullmatch("[0-9]{1,6}", start) else 1
        for item in items:
            if item.tag in ("ul", "ol"):
                yield indent("\n".join(self._items(item)), "    ")
            elif not elements.is_unseen(item) and (text := self._markdown(item, "\n")):
                marker = f"{number}. " if items.tag == "ol" else "- "
                yield marker + indent(text, " " * len(marker)).lstrip()
                number += 1

    def _cells(self, row: HtmlElement) -> Iterator[str]:
        for cell in row.iterchildren("td", "th"):
            yield self._markdown(cell, "\n\n")
            span = cell.get("colspan", "")
            yield from [""] * (int(span) - 1 if re.fullmatch("[0-9]{1,2}", span) else 0)

    def _markdown(self, element: HtmlElement, separator: str) -> str:
        return separator.join(block.text for block in blocks_in(element, self._base) if block.is_body)
