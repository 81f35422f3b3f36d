import pytest

from visto.knowledge.files import MAX_ANSWERS, Answer, KnowledgeError, read_knowledge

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
    ["```sh\n# install\n<!-- x -->\n```", "    # code", "> # quoted", "#1 seller", "Type `<!--`.", "<br>"],
)
def test_what_only_looks_like_structure_stays_in_the_answer(read, text):
    assert [answer.text for answer in read(f"## One?\n\n{text}\n## Two?\nYes.")] == [text, "Yes."]


def test_an_answer_takes_its_links_along(read):
    first, second = read("## Terms?\nSee [our terms][T].\n## Café?\nYes.\n\n[t]: https://example.com/terms\n")
    assert first.text == "See [our terms][T].\n\n[t]: https://example.com/terms"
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
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "faq.md:6: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "faq.md:1: this is not UTF-8"),
        ("## A?\nB".encode("utf-16-le"), "faq.md:1: this is not UTF-8"),
        ("---\ntitle: x\n---\nWelcome!\n" + CLEAN, "faq.md:4: this text answers no question"),
        (CLEAN + "## Returns?\n", 'faq.md:9: "Returns\\?" has no answer'),
        ("### Returns?\n## Food\n### Café?\nYes.", 'faq.md:1: "Returns\\?" has no answer'),
        (CLEAN + "##Returns?\nNo.", "faq.md:9: a heading needs a plain space"),
        (CLEAN + "##\nNo.", "faq.md:9: this heading is empty"),
        (CLEAN + "\n<!-- later\n## Returns?\nNo.", "faq.md:10: a comment does not end"),
        (b"x" * 10_000_001, "at most 10 MB"),
    ],
    ids=lambda given: given[:20],
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(KnowledgeError, match=message):
        read(content)


def test_a_wrong_path_or_format_is_named(tmp_path, read):
    with pytest.raises(KnowledgeError, match="fqa: no such file or folder"):
        read_knowledge(tmp_path, ["fqa"])
    with pytest.raises(KnowledgeError, match=r"faq\.docx: knowledge is Markdown"):
        read(CLEAN, "faq.docx")


def test_the_limit_counts_answers_across_files(tmp_path, read):
    assert len(read("## Why?\nBecause.\n" * MAX_ANSWERS, "a.md")) == MAX_ANSWERS
    read(CLEAN, "b.md")
    with pytest.raises(KnowledgeError, match=r"b\.md:1: an agent has at most 5,000 answers"):
        read_knowledge(tmp_path, ["."])
