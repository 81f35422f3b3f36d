import subprocess
import sys

import pytest

from visto.knowledge.files import MAX_ANSWERS, Answer, KnowledgeError, read_knowledge, read_sources

CLEAN = "## How long is shipping?\n## When will it come?\n\nTwo **days**.\n\n## Café?\n\nYes.\n"
ANSWERS = [
    Answer(("How long is shipping?", "When will it come?"), "Two **days**.", None, file="faq.md"),
    Answer(("Café?",), "Yes.", None, file="faq.md"),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="faq.md"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_knowledge(tmp_path, [name])

    return read


SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "no space after the signs": CLEAN.replace("## ", "##"),
    "a no-break space after the signs": CLEAN.replace("## ", "##\xa0"),
    "CR": CLEAN.replace("\n", "\r"),
    "trailing spaces": CLEAN.replace("\n", " \n"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "no blank lines": CLEAN.replace("\n\n", "\n").strip(),
    "front matter": "---\n# For the site\ntitle: FAQ\n---\n" + CLEAN,
    "TOML front matter": '+++\ntitle = "FAQ"\n+++\n' + CLEAN,
    "a title": "# Need help?\n\n" + CLEAN,
    "groups": "# FAQ\n## Orders\n" + CLEAN.replace("## ", "### ").replace("### Café", "## Food\n### Café"),
    "setext": "FAQ\n===\n\n" + CLEAN.replace("## ", "").replace("?\n", "?\n---\n"),
    "rules": "---\n" + CLEAN.replace(".\n", ".\n\n---\n"),
    "rules right under the text": CLEAN.replace(".\n", ".\n---\n"),
    "decorated headings": CLEAN.replace("## Café?", "## **Café?** {#cafe}").replace("come?", "come? ##"),
    "comments": "<!--\n## Old?\n\nNo.\n-->\n" + CLEAN.replace("Yes.", "Yes. <!-- ask Omar -->"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert read(SAVED[way]) == ANSWERS


@pytest.mark.parametrize(
    "text",
    [
        "```sh\n# install\n<!-- x -->\n```",
        "    # code",
        "> # quoted",
        "#1 seller",
        "Type `<!--`.",
        "Write <order number> to <a@example.com>.",
        "Use {{name}}: 2*3*4.",
    ],
)
def test_what_only_looks_like_structure_stays_in_the_answer(read, text):
    assert [answer.text for answer in read(f"## One?\n\n{text}\n## Two?\nYes.")] == [text, "Yes."]


@pytest.mark.parametrize("text", ["Yes, up to 300 € in Köln. 茶锯沪跨", "Sí, mañana.", "Œuf à 5 €", "Да"])
def test_utf_8_is_never_taken_for_another_encoding(read, text):
    assert read(f"## Why?\n{text}")[0].text == text


def test_an_answer_takes_its_links_along(read):
    first, second = read("## Terms?\nSee [our terms][T].\n## Café?\nYes.\n\n[t]: https://example.com/terms\n")
    assert first.text == "See [our terms](https://example.com/terms)."
    assert second.text == "Yes."


@pytest.mark.parametrize(
    ("name", "language"),
    [("faq.es.md", "es"), ("FAQ.FR.MD", "fr"), ("faq.de-DE.md", "de"), ("faq.pt_BR.markdown", "pt"),
     ("faq.v2.md", None), ("faq.old.md", None)],
)  # fmt: skip
def test_the_language_is_in_the_name(read, name, language):
    assert read(CLEAN, name)[0].language == language


def test_a_folder_is_read_once_without_its_clutter(tmp_path):
    faq = tmp_path / ".shop" / "faq"
    for name in ["more/faq.md", "._faq.md", "~$faq.md", ".trash/old.md", "logo.png", "faq.md~"]:
        (faq / name).parent.mkdir(parents=True, exist_ok=True)
        (faq / name).write_bytes(CLEAN.encode() if name == "more/faq.md" else b"\xff")
    (faq / "empty.md").touch()
    assert read_knowledge(faq.parent, ["faq", "faq/more/faq.md"]) == ANSWERS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("faq.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "faq.md: this is not text"),
        ("faq.md", CLEAN + "\n<!-- later\n## Returns?\nNo.", "faq.md:10: a comment does not end"),
        ("faq.md", b"x" * 10_000_001, "at most 10 MB"),
        ("faq.docx", CLEAN, "faq.docx: this is no Word file"),
        ("faq.pdf", CLEAN, "faq.pdf: this is no PDF"),
        ("faq.xlsx", CLEAN, "faq.xlsx: this kind of file is not read. Save it as"),
        ("faq.html", "<div>" * 3000 + "Yes.", "faq.html: its tags are nested too deeply"),
        ("faq.csv", 'question,answer\nWhy?,"Because\nHow?,So.', "faq.csv:2: this row cannot be read"),
        ("faq.csv", "question,answer\nWhy?,Well, because.", "faq.csv:2: this row has more cells"),
    ],
    ids=lambda given: given[:20],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(KnowledgeError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("content", "line"), [(CLEAN + "## Returns?\n", 9), ("### Returns?\n## Food\n### Café?\nYes.", 1)]
)
def test_a_question_without_an_answer_is_named_and_the_rest_is_read(source, content, line):
    found = source(content)
    assert found.faults == (f'faq.md:{line}: "Returns?" has no answer, and is left out.',)
    assert (found.answers[-1], found.is_error) == (ANSWERS[-1], False)


def test_a_wrong_path_is_named_and_a_site_is_passed_over(tmp_path):
    with pytest.raises(KnowledgeError, match="fqa: no such file or folder"):
        read_knowledge(tmp_path, ["fqa"])
    assert read_sources(tmp_path, ["https://help.example/"]) == []


def test_what_else_a_folder_holds_is_named_and_stops_nothing(tmp_path):
    (faq := tmp_path / "faq").mkdir()
    for name, content in {"faq.md": CLEAN, "logo.png": "x", "scan.pdf": "x", "empty.txt": ""}.items():
        (faq / name).write_text(content)
    assert read_knowledge(tmp_path, ["faq"]) == ANSWERS
    assert [
        fault.split(". ")[0] for source in read_sources(tmp_path, ["faq"]) for fault in source.faults
    ] == [
        "faq/empty.txt: it has no text to answer with.",
        "faq/logo.png: this kind of file is not read",
        "faq/scan.pdf: this is no PDF, or it is damaged or has a password",
    ]


def test_the_limit_counts_answers_across_files(tmp_path, read):
    assert len(read("## Why?\nBecause.\n" * MAX_ANSWERS, "a.md")) == MAX_ANSWERS
    read(CLEAN, "b.md")
    with pytest.raises(KnowledgeError, match=r"b\.md: an agent has at most 5,000 answers"):
        read_knowledge(tmp_path, ["."])


def test_markdown_is_read_without_the_libraries_of_other_formats(tmp_path):
    (tmp_path / "faq.md").write_text(CLEAN)
    script = (
        "import sys, pathlib, visto.knowledge.files as files, visto.knowledge.site.worker;"
        "assert files.read_knowledge(pathlib.Path(sys.argv[1]), ['faq.md']);"
        "print({'lxml', 'mammoth', 'protego', 'pypdfium2', 'yaml'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "set()\n"
