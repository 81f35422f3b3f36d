"""What is an answer, what is a passage, and how their text is shown."""

import re
from html import escape, unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visto.chat.markup import from_markdown
from visto.knowledge.documents import passages
from visto.knowledge.documents.html import read_fragment


def shown(markdown):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", from_markdown(markdown))).split())


@pytest.mark.parametrize("heading", ["Returns", "How do I return it?"])
@pytest.mark.parametrize(
    "text",
    [
        "Changed your mind?\n\nSend it back.",
        "Send it back.\n\n**Lost the label?**\nPrint another.",
        "**Shoes**\n\nWithin 30 days.\n\n**Hats**\n\nNever.",
        "Check first:\n\n- Is it unworn?\n- Is the tag on?\n\nThen send it.",
        "Lumo Returns\n12 Mill Lane\nLeeds\nreturns@lumo.example",
        "Monday to Friday: 9 to 17\nSaturday: 10 to 14",
        "| Item | Days |\n|---|---|\n| Shoes | 30 |",
        "A. By post\n\nB. In a shop",
        "Pack it.\n\n---\n\nSend it. See [the terms](/terms) or [call](tel:+34600112233).",
    ],
)
def test_a_markdown_answer_stays_whole_and_as_it_was_written(pairs, heading, text):
    assert pairs(f"## {heading}\n\n{text}\n") == [(heading, text)]


def test_lines_that_were_wrapped_to_fit_are_joined(pairs):
    wrapped = (
        "You can send any order back within thirty days of the day on which it was\n"
        "delivered, as long as it is unused. Parcels from outside the European\n"
        "Union need a customs form, which we put in the box with your invoice.\n"
        "Keep the receipt."
    )
    assert pairs(f"## Returns\n{wrapped}") == [("Returns", wrapped.replace("\n", " "))]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('Yes.<br>Ask <a href="mailto:a@b.example">us</a>.', "Yes.\nAsk [us](mailto:a@b.example)."),
        ("See [the terms](../terms.md) and [fees](#fees).", "See the terms and fees."),
        ("Look: ![](a.png) ![Sizes](https://a.example/s.png)", "Look: [Sizes](https://a.example/s.png)"),
        ('<a href="javascript:go()">Go</a><script>go()</script>', "Go"),
        ("<p>**See [us](https://a.example/)**</p>", "**See [us](https://a.example/)**"),
        ("Press <kbd>Esc</kbd> &amp; wait.", "Press `Esc` & wait."),
        ("> [!NOTE]\n> Free.[^1]\n\n[^1]: In Spain.", "> Free. (1)\n\n(1) In Spain."),
        ("Yes.\n\n<details><summary>More</summary>\n\nTruly.\n</details>", "Yes.\n\n**More**\n\nTruly."),
        ("Yes.\n\n:::warning[Careful]\nIt is hot.\n:::", "Yes.\n\n**Careful**\nIt is hot."),
        ("<ol start=3><li>Pack<ul><li>well</ul><li>Send</ol>", "3. Pack\n   - well\n4. Send"),
        (
            "<table><tr><td>A<td>B<tr><td>1|2<td>3<br>4</table>",
            "| A | B |\n| --- | --- |\n| 1\\|2 | 3<br>4 |",
        ),
    ],
)
def test_markup_that_a_chat_cannot_show_is_converted(pairs, written, text):
    [(_, found)] = pairs(f"## Why?\n\n{written}\n")
    assert from_markdown(found) == from_markdown(text)


WORDS = st.sampled_from(
    [
        "a",
        "é",
        " ",
        " ",
        "*",
        "**",
        "_",
        "`",
        "[",
        "](",
        ")",
        "#",
        "<b",
        ">",
        "&amp;",
        "\\",
        "~~",
        "!",
        ":",
        "5",
        "|",
    ]
)
TAGS = st.sampled_from(["span", "b", "i", "code", "s", 'a href="https://a.example/x_(1)"'])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(TAGS, st.lists(WORDS, max_size=4).map("".join)), max_size=5))
def test_the_text_of_a_page_is_shown_sign_for_sign(runs):
    html = "".join(f"<{tag}>{escape(text)}</{tag.split()[0]}>" for tag, text in runs)
    markdown = "".join(block.text for block in read_fragment(f"<p>{html}</p>"))
    assert shown(markdown).replace(" ", "") == "".join(text for _, text in runs).replace(" ", "")


def test_an_article_becomes_passages_under_its_headings(source):
    page = """<html lang="de-AT"><title>AGB | Lumo</title><h1>Terms</h1><p>These apply to all.</p>
    <h2>Delivery</h2><h3>Islands</h3><p>One day more.</p><p><b>Ferries</b></p><p>Not in a storm.</p>"""
    found = source(page, "terms.html").answers
    assert [(one.context, *one.questions, one.text) for one in found] == [
        ("", "Terms", "These apply to all."),
        ("Terms › Delivery", "Islands", "One day more."),
        ("Terms › Delivery › Islands", "Ferries", "Not in a storm."),
    ]
    assert {(one.is_passage, one.language, one.file, one.url) for one in found} == {
        (True, "de", "terms.html", None)
    }


SENTENCES = [
    f"Rule {n} is **firm. Very firm** and [written down. Here](https://a.example/{n})." for n in range(120)
]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(SENTENCES),
        "\n\n".join(SENTENCES),
        "\n".join(f"{n}. {one}" for n, one in enumerate(SENTENCES, 1)),
        "| Rule |\n|---|\n" + "\n".join(f"| {one} |" for one in SENTENCES),
    ],
    ids=["paragraph", "paragraphs", "list", "table"],
)
def test_a_long_text_is_cut_between_sentences_and_nothing_is_lost(pairs, text):
    found = pairs(f"## Terms\n\n{text}")
    assert {heading for heading, _ in found} == {"[Terms]"}
    assert max(len(piece) for _, piece in found) <= passages.SIZE
    whole = " ".join(shown(piece) for _, piece in found)
    assert re.findall(r"Rule (\d+) is firm. Very firm and written down. Here\.", whole) == [
        *map(str, range(120))
    ]


def test_a_question_gets_the_start_of_a_long_article_and_the_rest_are_passages(pairs):
    found = pairs("## Which rules apply?\n\n" + " ".join(SENTENCES))
    assert [heading for heading, _ in found[:2]] == ["Which rules apply?", "[Which rules apply?]"]
    assert " ".join(text for _, text in found) == " ".join(SENTENCES)


def test_a_help_desk_article_answers_its_title_with_all_its_steps(pairs):
    page = """<main><ol class="breadcrumbs"><li><a href="/hc">Lumo</a></ol><div class="article-container">
    <aside class="article-sidebar"><h3>Articles in this section</h3><a href="/hc/2">Can I swap it?</a></aside>
    <article><header class="article-header"><h1>How do I return it?</h1><div class="article-author">Jo</div>
    <button>Follow</button></header><div class="article-body"><h2>Pack it</h2><p>Use the box.</p>
    <h2>Send it</h2><p>Any post office takes it.</p></div><footer><div class="article-votes">
    Was this article helpful?</div></footer>
    <div class="article-relatives"><h2>Related</h2>More</div></article></div></main>"""
    assert pairs(page, "article.html")[0] == (
        "How do I return it?",
        "**Pack it**\n\nUse the box.\n\n**Send it**\n\nAny post office takes it.",
    )


def test_text_after_the_last_fold_is_not_part_of_its_answer(pairs):
    page = """<h1>Help</h1><details><summary>Why?</summary>Because.</details>
    <details><summary>How?</summary>So.</details><details><summary>My parcel is late</summary>Wait.</details>
    <p>Write to us.</p>"""
    assert pairs(page, "a.html") == [
        ("Why?", "Because."),
        ("How?", "So."),
        ("My parcel is late", "Wait."),
        ("[Help]", "Write to us."),
    ]


@pytest.mark.parametrize("key", ["question", "title"])
def test_a_question_in_front_matter_is_answered_by_the_file(pairs, key):
    assert pairs(f'---\n{key}: "Why: so?"\norder: 4\n---\n\nBecause.') == [("Why: so?", "Because.")]


def test_text_above_the_first_heading_is_a_passage(pairs):
    assert pairs("---\ntitle: Help\n---\nWelcome.\n## Why?\nSo.") == [("[Help]", "Welcome."), ("Why?", "So.")]
    assert pairs("We close in August.", "summer-break.en.txt") == [("[summer break]", "We close in August.")]


def test_a_heading_over_only_a_picture_does_not_take_the_next_answer(source):
    found = source("## Which size?\n![](sizes.png)\n## Why?\nSo.")
    assert [one.questions for one in found.answers] == [("Why?",)]
    assert found.faults == ('faq.md:1: "Which size?" has no answer, and is left out.',)


def test_a_spreadsheet_gives_languages_and_wordings_and_names_what_it_leaves_out(source):
    table = (
        "Pregunta;Respuesta;Idioma;Notas\n¿Envío a España?;Sí, 5 €.;Español;preguntar a Íñigo\n"
        '"¿Y a Cádiz?\n¿Y a León?";Sí, 5 €.;es\nWhy?;So.;en-GB\nWhen?;;en\n'
    )
    found = source(table.encode("cp1252"), "faq.csv")
    assert [(one.questions, one.text, one.language) for one in found.answers] == [
        (("¿Envío a España?", "¿Y a Cádiz?", "¿Y a León?"), "Sí, 5 €.", "es"),
        (("Why?",), "So.", "en"),
    ]
    assert found.faults == (
        'faq.csv:1: these columns are left out: "Notas".',
        'faq.csv:6: "When?" has no answer, and is left out.',
    )


def test_a_spreadsheet_may_have_columns_for_each_language(source):
    found = source("question_en,answer_en,Question (DE),Answer (DE)\nWhy?,So.,Warum?,Darum.", "faq.csv")
    assert [(*one.questions, one.text, one.language) for one in found.answers] == [
        ("Why?", "So.", "en"),
        ("Warum?", "Darum.", "de"),
    ]


def test_any_other_table_gives_a_passage_for_each_row(pairs):
    assert pairs("Country;Days;Price\nSpain;2;4,95 €\n", "rates.csv") == [
        ("[Spain]", "Country: Spain\nDays: 2\nPrice: 4,95 €")
    ]


def test_a_statement_among_numbered_questions_is_one_of_them(pairs):
    text = "1. How?\n\n   So:\n   1. Pack.\n   2. Send.\n\n2. It is late.\n\n   Wait.\n\n3. Why?\n\n   Snow."
    assert pairs(text, "faq.txt") == [
        ("How?", "So:\n1. Pack.\n2. Send."),
        ("It is late.", "Wait."),
        ("Why?", "Snow."),
    ]


def test_a_table_of_contents_answers_nothing(pairs):
    found = pairs("Why?\nHow?\n\nWhy?\nBecause.\n\nHow?\nSo.", "faq.txt")
    assert found == [("[faq]", "Why?\nHow?"), ("Why?", "Because."), ("How?", "So.")]
