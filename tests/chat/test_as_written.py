"""Formatting changes no number, sign or address."""

import random
import re
from html.parser import HTMLParser

import pytest
from markdown_it import rules_block

from visto.chat.markup import from_chat, from_markdown, from_model, from_template, literal

RENDERERS = [from_chat, lambda text: from_model(text, lambda _: True), from_markdown]


class Shown(HTMLParser):
    """The text that a browser shows, with the numbers that it gives to a list's items."""

    def __init__(self, html):
        super().__init__()
        self.text, self._lists = "", []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        if tag in ("ol", "ul"):
            self._lists.append(int(dict(attributes).get("start", 1)) if tag == "ol" else None)
        elif tag == "li" and self._lists[-1] is not None:
            self.text += f" {self._lists[-1]}. "
            self._lists[-1] += 1
        elif tag == "br":
            self.text += "\n"

    def handle_endtag(self, tag):
        if tag in ("ol", "ul"):
            self._lists.pop()

    def handle_data(self, data):
        self.text += data


def words(html):
    return Shown(html).text.split()


@pytest.mark.parametrize("render", RENDERERS)
@pytest.mark.parametrize(
    "text",
    [
        "24. Dezember: geschlossen\n27. Dezember: offen",
        "Zeiten:\n1. Mai zu\n3. Oktober zu",
        "01. Januar\n02. Januar",
        "1) one\n2) two",
        "2026.",
        "- 5 €",
        "+ 34 600 11 22 33",
        "> 50 € ships free",
        ">= 3 items",
        "# 48213",
        "2*3*4 and 10~~20~~30",
        "/dam/_jcr_content/return_form_.pdf",
        "_ana_@example.com",
        "```48213\nx",
        "|a|\n|-|\n|1|2|",
    ],
)
def test_what_only_looks_like_markdown_is_shown_as_written(render, text):
    assert words(render(text)) == text.split()


@pytest.mark.parametrize("text", ["[Note]: /returns", r"\\server\share", "C:\\bills\\\nnext", "&#49; &amp;"])
def test_a_member_needs_to_know_no_markdown(text):
    assert words(from_chat(text)) == text.split()


@pytest.mark.parametrize("render", RENDERERS)
@pytest.mark.parametrize(
    "address",
    ["https://tienda.example/dam/_jcr_content/return_form_.pdf", "https://a.example/*/x/*/y/__z__/~~a~~.b"],
)
def test_an_address_is_one_whole_link(render, address):
    assert render(f"*See* {address}.") == f'<p><em>See</em> <a href="{address}">{address}</a>.</p>'


@pytest.mark.parametrize("render", RENDERERS)
@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'),
        ("- 2 days\n- 3 days", "<ul><li>2 days</li><li>3 days</li></ul>"),
        ("l'**ordine**, **30**-day", "<p>l'<strong>ordine</strong>, <strong>30</strong>-day</p>"),
        ("(_so_), [_a_](/b)", '<p>(<em>so</em>), <a href="/b"><em>a</em></a></p>'),
        ("**Mail:** **a@b.example**", "<p><strong>Mail:</strong> <strong>a@b.example</strong></p>"),
        ("## 1. Step\n> Quoted", "<h2>1. Step</h2><blockquote><p>Quoted</p></blockquote>"),
    ],
)
def test_what_is_meant_as_markdown_is_formatted(render, text, html):
    assert render(text).replace("\n", "") == html


def test_a_break_in_a_table_is_a_break_unless_it_is_a_value():
    table = "|When|\n|-|\n|**Mon**<br>9<BR/>{}|\n\n<br>"

    assert words(from_model(table.format("10"), bool)) == ["When", "Mon", "9", "10", "<br>"]
    assert words(from_template(table.format(literal("<br>"))))[-2:] == ["<br>", "<br>"]


def test_a_refused_table_is_read_only_once(monkeypatch):
    table, read = rules_block.table, []

    def counted(state, line, end, silent):
        read.append(is_table := table(state, line, end, silent))
        return is_table

    monkeypatch.setattr(rules_block, "table", counted)
    from_chat("|a|\n|-|\n|1|2|\n" * 50)

    assert sum(read) == 1


def test_no_letter_digit_or_address_is_lost_in_any_mixture():
    chance = random.Random(1)
    starts = [
        "",
        "",
        "- ",
        "* ",
        "+ ",
        "> ",
        "# ",
        "1. ",
        "2. ",
        "24. ",
        "07. ",
        "3) ",
        "  ",
        "```",
        "| ",
        ">" * 25,
    ]
    bits = ["A", "ñ", "12", "3", " ", " ", *"*_~`|\\[]:.-=#&;<>", "**", "__", "~~", "&#49;", "\n|-|\n"]
    for _ in range(1500):
        lines = ("".join([*chance.choices(starts, k=2), *chance.choices(bits, k=6)]) for _ in range(4))
        text = "\n".join(lines)
        assert re.findall(r"[^\W_]", Shown(from_chat(text)).text) == re.findall(r"[^\W_]", text), text

        path = "".join(chance.choices(["a", "1", "/", "_", "__", "*", "**", "~~", "-", ".x"], k=8))
        address = f"https://shop.example/{path}z"
        assert f'<a href="{address}">{address}</a>' in from_chat(f"_See_ {address} or **{address}**")
