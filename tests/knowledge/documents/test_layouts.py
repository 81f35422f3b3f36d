"""The same two questions, in each way that people and their tools lay them out. All are model-written."""

import json

import pytest

Q1, A1 = "Can I pay on delivery?", "Yes, in cash or by card."
Q2, A2 = "Where is my invoice?", "It is in the email that confirms your order."


def each(template, between="\n\n"):
    pairs = enumerate([(Q1, A1), (Q2, A2)], 1)
    return between.join(
        template.replace("@Q", q).replace("@A", a).replace("@N", str(n)) for n, (q, a) in pairs
    )


MARKDOWN = {
    "bold, with a line break": "# Help\n\n## Paying\n\n" + each("**@Q**  \n@A"),
    "bold paragraphs": each("**@Q**\n\n@A"),
    "bold, under a title that asks": "# Need help?\n\n" + each("__@Q__\n@A"),
    "bold, without blank lines": "## Paying\n" + each("**@Q**\n@A", "\n"),
    "bold, on the answer's line": "## Paying\n" + each("**@Q** @A"),
    "bold, with the mark outside": each("**@Q**\n@A").replace("?**", "**?"),
    "bold and br": each("<b>@Q</b><br>\n@A"),
    "italic": "## Paying\n" + each("*@Q*\n\n@A"),
    "plain": "# FAQ\n\n" + each("@Q\n\n@A"),
    "Q and A": "## Paying\n" + each("Q: @Q\nA: @A"),
    "Q and A in bold": each("**Q: @Q**\n\n**A:** @A"),
    "only the letters in bold": each("**Q:** @Q\n**A:** @A", "\n"),
    "Q and A on one line": each("Q: @Q A: @A", "\n"),
    "Q1 and A1": each("Q@N. @Q\nA@N. @A"),
    "Frage und Antwort": each("Frage: @Q\nAntwort: @A"),
    "P y R": each("P: @Q\nR: @A"),
    "Q in headings": each("### Q: @Q\n\nA: @A"),
    "Q and A in a list": each("- Q: @Q\n- A: @A", "\n"),
    "numbered": "## Paying\n\n" + each("@N. @Q\n\n   @A"),
    "numbered and bold": each("@N. **@Q**\n   @A", "\n"),
    "numbers inside the bold": each("**@N. @Q**\n\n@A"),
    "numbered, with the answer below the list": each("@N) @Q\n\n@A"),
    "nested bullets": "## Paying\n" + each("* @Q\n    * @A", "\n"),
    "quoted questions": "## Paying\n" + each("> @Q\n\n@A"),
    "quoted answers": "## Paying\n" + each("**@Q**\n> @A"),
    "definitions": "## Paying\n" + each("@Q\n:   @A"),
    "a table": "## Paying\n\n| Question | Answer |\n|---|---|\n" + each("| @Q | @A |", "\n"),
    "a numbered table": "| # | Frage | Antwort |\n|-|-|-|\n" + each("| @N | **@Q** | @A |", "\n"),
    "contents": "# FAQ\n\n" + each("- [@Q](#q@N)", "\n") + "\n\n"
    + each("## @Q\n\n@A\n\n[Back to top](#top)"),
    "anchors": each('<a name="q@N"></a>\n## <a id="a@N"></a>@Q\n\n@A'),
    "details": "# Help\n\n" + each("<details>\n<summary><b>@Q</b></summary>\n\n@A\n\n</details>"),
    "indented details": each("<details>\n    <summary>@Q</summary>\n\n    @A\n\n</details>"),
    "a heading in a summary": each("<details><summary>\n\n### @Q\n\n</summary>\n\n@A\n</details>"),
    "HTML headings": "## Help\n\n" + each('<h3 name="x">\n@Q\n</h3>\n\n@A'),
    "dl": "<dl>\n" + each("  <dt>@Q</dt>\n  <dd>@A</dd>") + "\n</dl>",
    "MkDocs": "# FAQ\n\n[TOC]\n\n" + each('??? question "@Q"\n\n    @A'),
    "MkDocs ids": each("## @Q { #q@N }\n\n!!! note\n    @A"),
    "Docusaurus": "---\nid: faq\nsidebar_position: 2\n---\n\nimport Tabs from '@theme/Tabs';\n\n"
    + each("## @Q {#q@N}\n\n{/* check this */}\n\n:::tip\n\n@A\n\n:::"),
    "VitePress": each("::: details @Q\n@A\n:::"),
    "Mintlify": "<AccordionGroup>\n" + each('  <Accordion title="@Q">\n    @A\n  </Accordion>')
    + "\n</AccordionGroup>",
    "Hugo": '+++\ntitle = "FAQ"\n+++\n' + each('{{% expand "@Q" %}}\n@A\n{{% /expand %}}'),
    "GitBook": each('## @Q\n\n{% hint style="info" %}\n@A\n{% endhint %}'),
    "Jekyll": "* TOC\n{:toc}\n\n" + each("## @Q\n{: .no_toc }\n\n@A\n{: .lead}"),
    "a list in front matter": "---\nfaqs:\n" + each("  - question: @Q\n    answer: @A", "\n") + "\n---\n",
}  # fmt: skip

TEXT = {
    "plain": "FREQUENTLY ASKED QUESTIONS\n\n" + each("@Q\n@A"),
    "without blank lines": each("@Q\n@A", "\n"),
    "indented": "FAQ\n===\n\n" + each("@N. @Q\n\n        @A"),
    "Q and A": each("Q: @Q\r\nA: @A", "\r\n\r\n"),
    "indented by a tab": each("@Q\n\n\t@A"),
    "a question on two lines": each("Q:  @Q\n\nA:  @A").replace("I pay ", "I pay\n    "),
    "underlined with tildes": each("@Q\n~~~~~~~~~~\n@A"),
    "underlined": each("@Q\n----------\n@A"),
}

STATED = {
    "@graph": [
        {"@type": "Organization", "name": "Lumo"},
        {"@type": "FAQPage", "mainEntity": [
            {"@type": "Question", "name": q, "acceptedAnswer": {"@type": "Answer", "text": f"<p>{a}</p>"}}
            for q, a in [(Q1, A1), (Q2, A2)]
        ]},
    ]
}  # fmt: skip
JSON_LD = f'<script type="application/ld+json">{json.dumps(STATED)}</script>'
ICON = '<svg aria-hidden="true" viewBox="0 0 10 6"><title>Open</title><path d="M9 1"/></svg>'

HTML = {
    "headings": "<h1>Help</h1>" + each("<h2>@Q</h2><p>@A</p>"),
    "unclosed tags": "<H1>Help</H1>" + each("<H2>@Q</H2><P>@A"),
    "bold": each("<p><strong>@Q</strong></p><p>@A</p><p>&nbsp;</p>"),
    "bold and br": "<h1>FAQ</h1><p>" + each("<b>@Q</b><br>\n@A", "<br><br>") + "</p>",
    "bold that touches its answer": each("<p><b>@Q</b>@A</p>"),
    "bold by style": each('<p><span style="font-weight: 700">@Q</span></p><p><span>@A</span></p>'),
    "plain divs": "<h1>FAQ</h1>" + each("<div><div>@Q</div><div>@A</div></div>"),
    "dl": "<dl>" + each("<dt>@Q<dd>@A") + "</dl>",
    "contents": "<dl>" + each('<dt><a href="#q@N">@Q</a>') + "</dl>" + each("<h2>@Q</h2><p>@A</p>"),
    "a list": "<ol>" + each("<li><strong>@Q</strong><p>@A</p></li>") + "</ol>",
    "a list with headings": "<ul>" + each("<li><h3>@Q</h3><p>@A</p></li>") + "</ul>",
    "a table": "<table><tr><th>Question<th>Answer" + each("<tr><td>@Q<td>@A") + "</table>",
    "a table without a header": "<table>" + each("<tr><th>@Q</th><td><p>@A</p></td></tr>") + "</table>",
    "a table for the layout": "<table><tr><td></td><td>" + each("<h2>@Q</h2>@A") + "</td></tr></table>",
    "JSON-LD alone": JSON_LD + '<div id="app"></div>',
    "JSON-LD and the same text": JSON_LD + each("<div><span>@Q</span></div><div>@A</div>"),
    "JSON-LD and closed panels": JSON_LD + each('<h3><button aria-expanded="false">@Q</button></h3>'
    '<div hidden></div>'),
    "microdata": each(
        '<div class="question" itemscope><h3 itemprop="name">@Q</h3><div itemprop="acceptedAnswer">'
        '<p>@A</p></div></div>'
    ),
    "Bootstrap": '<div class="accordion">' + each(
        '<div class="accordion-item"><h2 class="accordion-header"><button class="accordion-button collapsed" '
        'data-bs-toggle="collapse" aria-expanded="false">@Q</button></h2>'
        '<div class="accordion-collapse collapse">'
        '<div class="accordion-body">@A</div></div></div>'
    ) + "</div>",
    "buttons and panels": each('<button class="accordion">@Q</button>'
    '<div class="panel" style="display:none"><p>@A</p></div>'),
    "checkboxes": each('<div><input type="checkbox" id="c@N"><label for="c@N">@Q</label><div>@A</div></div>'),
    "Webflow": each(
        '<div class="faq_accordion"><div class="faq_question"><div class="text-bold">@Q</div>'
        '<div class="icon">+</div>'
        '</div><div class="faq_answer"><p>@A</p></div></div>'
    ),
    "Shopify": '<a class="skip-to-content-link" href="#Main">Skip</a>'
    '<div class="announcement-bar">Free socks!</div>'
    '<sticky-header><header><h1><a href="/">Lumo</a></h1><details><summary>Menu</summary><nav>Shop</nav>'
    '</details></header>'
    '</sticky-header><main id="Main"><section class="shopify-section">'
    '<h2 class="collapsible-content__heading">FAQ</h2>'
    + each(
        '<div class="accordion"><details id="Details-@N">'
        f'<summary>{ICON}<h3 class="accordion__title h4">@Q</h3>{ICON}'
        '</summary><div class="accordion__content rte" role="region"><p>@A</p></div></details></div>'
    ) + '</section></main><footer><h2>Want news?</h2><form><input></form>© Lumo</footer>',
    "WordPress": '<div id="page" class="site has-sidebar"><div id="header"><ul class="menu"><li>'
    '<a href="/">Home</a></ul></div>'
    '<div class="content sidebar-right"><article class="page tag-related"><header class="entry-header">'
    '<h1>FAQ</h1>'
    '<div class="entry-meta">By Jo</div></header><div class="schema-faq wp-block-yoast-faq-block">'
    + each('<div class="schema-faq-section" id="faq-@N"><strong class="schema-faq-question">@Q</strong> '
           '<p class="schema-faq-answer">@A</p></div>')
    + '</div><div class="sharedaddy"><h3>Share this:</h3></div></article><div id="comments"><p>Nice!</p>'
    '</div></div>'
    '<aside><h2>Archives</h2><p>May</p></aside><div class="cookie-notice">We bake.</div></div>',
    "Elementor": each(
        '<div class="elementor-accordion-item">'
        '<div class="elementor-tab-title" role="button" aria-expanded="false">'
        '<span aria-hidden="true"><i class="fas"></i></span><a class="elementor-accordion-title">@Q</a></div>'
        '<div class="elementor-tab-content"><p>@A</p></div></div>'
    ),
    "Docusaurus": '<nav class="navbar">Docs</nav><main><article><nav aria-label="Breadcrumbs">Home</nav>'
    '<div class="tocCollapsible '
    'theme-doc-toc-mobile"><button>On this page</button></div><div class="markdown"><header><h1>FAQ</h1>'
    '</header>'
    + each('<h2 class="anchor" id="q@N">@Q<a href="#q@N" class="hash-link">\u200b</a></h2><p>@A</p>')
    + '</div><footer><a href="https://git.example/edit">Edit this page</a></footer></article></main>',
    "MkDocs": '<header class="md-header">Docs</header><main><div class="md-sidebar md-sidebar--primary">'
    '<nav>A</nav></div>'
    '<article class="md-typeset"><h1>FAQ</h1>'
    + each('<h2 id="q@N">@Q<a class="headerlink" href="#q@N">&para;</a></h2><p>@A</p>')
    + '<aside class="md-source-file">May 4</aside><form class="md-feedback">Was this page helpful?</form>'
    '</article></main>',
    "ASP.NET": '<form><input type="hidden"><h1>FAQ</h1>' + each("<h2>@Q</h2><p>@A</p>") + "</form>",
}  # fmt: skip

CSV = {
    "commas": "question,answer\n" + each('@Q,"@A"', "\n"),
    "semicolons, from Windows": ("sep=;\r\nFrage;Antwort;Geprüft\r\n" + each("@Q;@A;ja", "\r\n")).encode(
        "cp1252"
    ),
    "tabs, in UTF-16": ("Réponse\tQuestion\r\n" + each("@A\t@Q", "\r\n")).encode("utf-16"),
    "no header": each("@Q;@A", "\n"),
    "an unknown header": "Nr,Kunde will wissen,Wir sagen\n" + each('@N,@Q,"@A"', "\n"),
    "a title and empty rows": "\ufeffOur FAQ,,\n,,\n,Question,Answer\n" + each(',@Q,"@A"', "\n,,\n"),
    "a help desk's export": "Article ID,Title,Body\n" + each('@N,@Q,"<p class=""x"">@A</p>"', "\n"),
}

LAYOUTS = {
    f"{name}.{suffix}": content
    for suffix, layouts in {"md": MARKDOWN, "txt": TEXT, "html": HTML, "csv": CSV}.items()
    for name, content in layouts.items()
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_question_gets_its_own_answer_and_nothing_else(pairs, name):
    assert pairs(LAYOUTS[name], name) == [(Q1, A1), (Q2, A2)]
