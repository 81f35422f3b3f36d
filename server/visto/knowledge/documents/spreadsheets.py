"""CSV, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from visto.knowledge.documents import tables
from visto.knowledge.documents.blocks import Block, Document, Fault, Kind, Unreadable, asks
from visto.knowledge.documents.inline import escaped, one_line
from visto.knowledge.documents.languages import language_named
from visto.knowledge.documents.markdown import blocks_of
from visto.knowledge.documents.tables import ROW_DEPTH, Columns

_TOP = 20
"""The header is among this many rows."""
_MOST_COLUMNS = 200


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, at: int | None) -> str:
        return self.cells[at] if at is not None and at < len(self.cells) else ""


def read_csv(text: str) -> Document:
    text = re.sub(r"\A\"?sep=.\"?(?=\r|\n)", "", text)
    rows = [*_rows(text, max(",;\t|", key=lambda delimiter: _fit(text, delimiter)))]
    document = Document([])
    for at, header in enumerate(rows[:_TOP]):
        if named := tables.names_questions(header.cells):
            _read_answers(document, header, rows[at + 1 :], named)
            return document
    rows = rows[next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0) :]
    if (asking := tables.asking_column([row.cells for row in rows if len(row.cells) > 1])) is None:
        document.blocks += _records(rows)
        return document
    width = max(len(row.cells) for row in rows)
    answer = max(range(asking + 1, width), key=lambda at: sum(len(row.cell(at)) for row in rows))
    has_header = not asks(rows[0].cell(asking)) and len(rows[0].cell(answer).split()) < 3
    header = rows[0] if has_header else _Row(0, [str(number + 1) for number in range(width)])
    _read_answers(document, header, rows[has_header:], [Columns([asking], answer)])
    return document


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > _MOST_COLUMNS:
                raise Unreadable(f"a table has at most {_MOST_COLUMNS} columns. Remove some.", line)
            if cells:
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"this row cannot be read ({error}). Check its quotes, or save it from a spreadsheet."
        raise Unreadable(message, line) from None


def _fit(text: str, delimiter: str) -> tuple[bool, int]:
    """csv.Sniffer is misled by sentences, which are full of commas and apostrophes."""
    rows = [*islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter), _TOP)]
    questions = sum(cell.rstrip().endswith("?") for row in rows for cell in row[:-1])
    widths = [len(row) for row in rows if len(row) > 1]
    return any(map(tables.names_questions, rows)), questions + max(map(widths.count, widths), default=0)


def _read_answers(document: Document, header: _Row, rows: list[_Row], named: list[Columns]) -> None:
    language_at = tables.language_column(header.cells)
    used = {language_at, *(at for columns in named for at in (*columns.questions, columns.answer))}
    if unused := [f'"{name}"' for at, name in enumerate(header.cells) if name and at not in used]:
        document.faults.append(Fault(f"these columns are left out: {', '.join(unused)}.", header.line))
    wordings: dict[tuple[str, str | None], list[Block]] = {}
    for row in (row for row in rows if row.cells != header.cells):
        if len(row.cells) > len(header.cells) and named[-1].answer == len(header.cells) - 1:
            message = "this row has more cells than the header. Put its answer in quotes, or name the column."
            raise Unreadable(message, row.line)
        if (name := row.cell(language_at)) and not language_named(name):
            document.faults.append(Fault(f'"{name}" is no language, so this row serves all.', row.line))
        for columns in named:
            language, text = columns.language or language_named(name), row.cell(columns.answer)
            questions = [one for at in columns.questions for one in _wordings(row.cell(at))]
            if questions and text:
                wordings.setdefault((text, language), []).extend(
                    Block(Kind.HEADING, one, ROW_DEPTH, is_marked=True, language=language, line=row.line)
                    for one in questions
                )
            elif questions or text:
                lack = f'"{questions[0]}" has no answer' if questions else "this answer has no question"
                document.faults.append(Fault(f"{lack}, and is left out.", row.line))
    for (text, _), headings in wordings.items():
        document.blocks += [*headings, *_cell(text), Block(Kind.END)]


def _wordings(cell: str) -> list[str]:
    """Several wordings may share a cell, one to a line."""
    lines = [one_line(line) for line in cell.splitlines() if line.strip()]
    return lines if all(map(asks, lines)) else [one_line(cell)]


def _cell(text: str) -> list[Block]:
    """Help desks export HTML in a cell. Its headings belong to the answer."""
    blocks = (block for block in blocks_of(text, has_code=False) if block.kind is not Kind.END)
    return [block if block.is_body else Block(Kind.TEXT, f"**{escaped(block.text)}**") for block in blocks]


def _records(rows: list[_Row]) -> Iterator[Block]:
    """Any other table, such as shipping rates. Each row is a passage, under its first cell."""
    for row in rows[1:] if len(rows) > 1 else rows:
        named = ((rows[0].cell(at), cell) for at, cell in enumerate(row.cells) if cell)
        lines = (f"{name}: {cell}" if name and len(rows) > 1 else cell for name, cell in named)
        yield Block(Kind.HEADING, one_line(next(filter(None, row.cells)))[:200], ROW_DEPTH, line=row.line)
        yield from _cell("  \n".join(lines))
