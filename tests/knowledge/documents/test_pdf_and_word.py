import io
import zipfile
from textwrap import wrap

import docx
import pytest
from docx.shared import Pt
from fpdf import FPDF

from visto.knowledge.documents.pdf_lines import MAX_PAGES

FAQ = [
    (
        f"Can I have parcel number {n} sent to another address than the one on my invoice?",
        f"Yes, parcel {n} can go to any address in the same country. Tell us before it leaves our "
        "warehouse in Köln, which is usually on the day after you have paid. Later it costs 4 euros.",
    )
    for n in range(30)
]


class Leaflet(FPDF):
    def header(self):
        self.set_font("Helvetica", "", 8)
        self.text(10, 10, "Lumo Ltd - Customer information")
        self.set_y(25)

    def footer(self):
        self.set_font("Helvetica", "", 8)
        self.text(90, 288, f"Lumo, spring edition. Page {self.page_no()} of {{nb}}")


def leaflet(columns, style, size):
    pdf = Leaflet()
    pdf.add_page()
    pdf.set_font("Helvetica", "B", 20)
    pdf.cell(text="Questions and answers", new_x="LMARGIN", new_y="NEXT", h=14)
    with pdf.text_columns(ncols=columns, gutter=10, line_height=1.2) as text:
        for question, answer in FAQ:
            for words, font in ((question, (style, size)), (answer, ("", 10))):
                pdf.set_font("Helvetica", *font)
                with text.paragraph(bottom_margin=2) as paragraph:
                    paragraph.write(words)
    return bytes(pdf.output())


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize(("style", "size"), [("B", 13), ("B", 10), ("", 10)], ids=["large", "bold", "plain"])
def test_a_pdf_gives_its_questions_without_headers_and_footers(pairs, columns, style, size):
    assert pairs(leaflet(columns, style, size), "faq.pdf") == FAQ


def test_columns_that_were_written_across_the_page_are_read_one_after_the_other(pairs):
    pdf = FPDF()
    pdf.add_page()
    left, right = (
        [
            (style, line)
            for pair in half
            for style, text in zip(("B", ""), pair, strict=True)
            for line in wrap(text, 48)
        ]
        for half in (FAQ[:2], FAQ[2:4])
    )
    for row, lines in enumerate(zip(left, right, strict=True)):
        for x, (style, line) in zip((10, 110), lines, strict=True):
            pdf.set_font("Helvetica", style, 10)
            pdf.text(x, 40 + 5 * row, line)
    assert pairs(bytes(pdf.output()), "faq.pdf") == FAQ[:4]


def test_a_table_in_a_pdf_gives_its_questions(pairs):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("Helvetica", "", 10)
    rows = [("Do you repair lamps?", FAQ[0][1]), *FAQ[1:3]]
    with pdf.table(rows, first_row_as_headings=False, v_align="T", text_align="L", line_height=5, padding=3):
        pass
    assert pairs(bytes(pdf.output()), "faq.pdf") == rows


def test_terms_in_a_pdf_become_passages_and_an_empty_page_is_named(source):
    pdf = FPDF()
    pdf.add_page()
    lines = [
        ("B", 18, "Terms of sale"),
        ("B", 10, "1. Delivery"),
        ("", 10, "We hand each parcel to the carrier on the day after the pay-"),
        ("", 10, "ment has reached us. These go by lorry:"),
        ("", 10, "- stoves"),
        ("", 10, "- tables"),
        ("B", 10, "2. Returns"),
        ("", 10, "You have 30 days."),
    ]
    for row, (style, size, text) in enumerate(lines):
        pdf.set_font("Helvetica", style, size)
        pdf.text(20, 40 + 5 * row, text)
    pdf.add_page()
    found = source(bytes(pdf.output()), "terms.en.pdf")
    delivery = (
        "We hand each parcel to the carrier on the day after the payment has reached us. These go by lorry:"
    )
    assert [(one.is_passage, one.context, *one.questions, one.text) for one in found.answers] == [
        (True, "Terms of sale", "1. Delivery", f"{delivery}\n\n- stoves\n- tables"),
        (True, "Terms of sale", "2. Returns", "You have 30 days."),
    ]
    assert found.faults == ("terms.en.pdf: these pages have no text, and are left out: 2.",)


@pytest.mark.parametrize(
    ("pages", "fault"), [(1, "no text, only pictures"), (MAX_PAGES + 1, "at most 500 pages")]
)
def test_a_scan_and_a_book_are_refused(source, pages, fault):
    pdf = FPDF()
    for _ in range(pages):
        pdf.add_page()
    found = source(bytes(pdf.output()), "a.pdf")
    assert found.is_error
    assert fault in found.faults[0]


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("way", ["styles", "bold", "large", "numbered", "table"])
def test_a_word_file_gives_its_questions(pairs, way):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Lumo Ltd"
    document.add_heading("Questions and answers", 0)
    table = document.add_table(0, 2)
    for question, answer in FAQ[:3]:
        if way == "table":
            table.add_row().cells[0].text, table.rows[-1].cells[1].text = question, answer
            continue
        paragraph = document.add_paragraph(style={"styles": "Heading 2", "numbered": "List Number"}.get(way))
        for part in (question[:9], question[9:]):  # Word cuts text wherever it was edited.
            run = paragraph.add_run(part)
            run.bold, run.font.size = way == "bold", Pt(14) if way == "large" else None
        document.add_paragraph(answer)
        document.add_paragraph("")
    assert pairs(saved(document), "faq.docx") == FAQ[:3]


def test_bold_lines_are_the_headings_of_a_word_file_without_styles(pairs):
    document = docx.Document()
    for heading, text in (("Delivery", "Two days."), ("Returns", "Thirty days.")):
        document.add_paragraph().add_run(heading).bold = True
        document.add_paragraph(text)
    assert pairs(saved(document), "terms.docx") == [
        ("[Delivery]", "Two days."),
        ("[Returns]", "Thirty days."),
    ]


def test_a_word_file_that_unpacks_to_too_much_is_refused(source):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * 20_000_001)
    assert "at most 20 MB" in source(file.getvalue(), "a.docx").faults[0]
