import asyncio
import gzip
from contextlib import closing
from threading import Barrier, BrokenBarrierError

import pytest
from fpdf import FPDF

from tests.cast.help_site import HelpSite, Reply, page, redirect
from visto.actions.connections import new_http_client
from visto.knowledge.site import crawling, walking
from visto.knowledge.site.scope import Scope, resolved

QUESTIONS = {"Which bulb fits?", "The E27 socket", "Can I wash a shade?"}


def crawl(url):
    async def run():
        async with new_http_client() as http:
            return await crawling.crawl(http, url)

    return asyncio.run(run())


def questions(found):
    return {answer.questions[0] for answers in found.pages.values() for answer in answers}


def sitemap(tag, *urls):
    entries = "".join(f"<url><loc> {url} </loc></url>" for url in urls)
    return (
        f'<?xml version="1.0"?><{tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{tag}>'
    )


def test_each_page_is_read_once_without_its_menu_and_what_repeats(site):
    found = crawl(site.url)
    answers = [answer for answers in found.pages.values() for answer in answers]
    assert [(*one.questions, one.text, one.url, one.is_passage, one.language) for one in answers] == [
        ("Which bulb fits?", f"Any [E27]({site.url}e27).", f"{site.url}bulbs#fit", False, "en"),
        ("The E27 socket", "It is 27 mm wide.", f"{site.url}e27", True, "en"),
        ("Can I wash a shade?", "By hand.", f"{site.url}shades", False, "en"),
    ]
    assert found.faults == []
    assert len(site.asked) == len(set(site.asked))


def test_the_same_answer_to_different_questions_is_not_taken_for_a_footer(site):
    site.pages = {f"/help/{n}": page(f"Does lamp {n} dim?", "<p>Yes.</p>") for n in range(4)}
    site.pages["/sitemap.xml"] = sitemap("urlset", *(f"{site.url}{n}" for n in range(4)))
    assert questions(crawl(site.url)) == {f"Does lamp {n} dim?" for n in range(4)}


def test_no_link_redirect_or_sitemap_leads_outside(site):
    with closing(HelpSite()) as other:
        outside = [other.url, "/account", "/helpers", "../cart", "%2e%2e/cart", "..%2fcart", "..\\cart"]
        links = "".join(f'<a href="{link}">x</a>' for link in [*outside, "away", "up", "old"])
        site.pages |= {
            "/help/e27": page("The E27 socket", f"<p>It is 27 mm wide. {links}</p>"),
            "/help/away": redirect(other.url),
            "/help/up": redirect("/account"),
            "/help/old": redirect("/help/new", 301),
            "/help/new": page("Cables", "<p>Two metres.</p>"),
            "/robots.txt": f"Sitemap: {other.origin}/sitemap.xml\nSitemap: {site.origin}/moved.xml",
            "/moved.xml": redirect(f"{other.origin}/sitemap.xml"),
            "/sitemap.xml": sitemap("urlset", other.url, f"{site.origin}/account"),
        }
        found = crawl(site.url)
    assert other.asked == []
    assert {path for path in site.asked if not path.startswith("/help/") or "cart" in path} == {
        "/robots.txt",
        "/moved.xml",
        "/sitemap.xml",
    }
    assert questions(found) == {*QUESTIONS, "Cables"}
    assert (
        f'{site.url}away: it redirects to {other.url}, which is outside the address in "knowledge".'
        in found.faults
    )


@pytest.mark.parametrize(
    ("link", "is_held"),
    [
        ("https://HELP.example:443/hilfe/größen?utm_source=x#a", True),
        ("/hilfe", True),
        ("http://help.example/hilfe/a", False),
        ("https://help.example.other.example/hilfe/a", False),
        ("https://user@help.example/hilfe/a", False),
        ("//help.example:8443/hilfe/a", False),
        ("/hilfe/..;/a", False),
        ("/hilfe/%252e%252e/a", False),
    ],
)
def test_an_address_belongs_to_a_site_by_its_origin_and_path(link, is_held):
    scope = Scope("https://help.example/hilfe/")
    assert scope.holds(resolved(link, scope.start)) is is_held


def test_sitemaps_give_pages_that_nothing_links_to_and_robots_txt_is_obeyed(site):
    site.pages |= {
        "/robots.txt": f"User-agent: *\nDisallow: /\n\nUser-agent: Visto\nDisallow: /help/sha*\n"
        f"Sitemap: {site.origin}/all.xml",
        "/all.xml": sitemap("sitemapindex", f"{site.origin}/help.xml.gz"),
        "/help.xml.gz": Reply(
            gzip.compress(sitemap("urlset", f"{site.url}cables", f"{site.url}shades").encode())
        ),
        "/help/cables": page("Cables", "<p>Two metres.</p>"),
    }
    found = crawl(site.url)
    assert questions(found) == {"Which bulb fits?", "The E27 socket", "Cables"}
    assert "/help/shades" not in site.asked
    assert found.faults == [f"{site.url}: pages that robots.txt forbids: 1."]


def test_nothing_is_fetched_while_robots_txt_cannot_be_had(site):
    site.pages["/robots.txt"] = Reply(status=500)
    assert crawl(site.url).faults == [f"{site.url}: robots.txt is needed first, and it answered 500."]
    assert site.asked == ["/robots.txt"]


def test_a_linked_pdf_and_a_page_in_its_declared_charset_are_read(site):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("Helvetica")
    pdf.text(20, 40, "The warranty lasts five years.")
    site.pages |= {
        "/help/e27": page(
            "Files", '<a href="warranty.pdf">PDF</a><a href="koeln">K</a><a href="a.xls">X</a>'
        ),
        "/help/warranty.pdf": Reply(bytes(pdf.output()), headers={"Content-Type": "application/pdf"}),
        "/help/koeln": Reply(
            "<h1>Köln?</h1>5 €".encode("iso-8859-15"),
            headers={"Content-Type": "text/html; charset=ISO-8859-15"},
        ),
        "/help/a.xls": Reply(b"x", headers={"Content-Type": "application/vnd.ms-excel"}),
    }
    found = crawl(site.url)
    assert [one.text for one in found.pages[f"{site.url}warranty.pdf"]] == ["The warranty lasts five years."]
    assert [(*one.questions, one.text) for one in found.pages[f"{site.url}koeln"]] == [("Köln?", "5 €")]
    assert found.faults == [f"{site.url}a.xls: it is no page or PDF, but application/vnd.ms-excel."]


def test_a_busy_page_is_asked_for_again(site):
    replies = iter([Reply(status=429, headers={"Retry-After": "0"}), site.pages["/help/e27"]])
    site.pages["/help/e27"] = lambda _: next(replies)
    assert questions(crawl(site.url)) == QUESTIONS


def test_no_more_than_two_requests_are_open_at_once(site):
    three = Barrier(3)

    def wait_for_two_others(path):
        with pytest.raises(BrokenBarrierError):
            three.wait(0.3)
        return page(path, f"<p>About {path}.</p>")

    site.pages = {f"/help/{n}": wait_for_two_others for n in range(3)}
    site.pages["/help/"] = page("Help", "".join(f'<a href="{n}">{n}</a>' for n in range(3)))
    assert len(crawl(site.url).pages) == 3


def test_a_site_with_too_many_pages_is_refused_before_they_are_fetched(site):
    site.pages["/sitemap.xml"] = sitemap("urlset", *(f"{site.url}{n}" for n in range(walking.MAX_PAGES + 1)))
    found = crawl(site.url)
    assert (found.pages, site.asked) == ({}, ["/robots.txt", "/sitemap.xml"])
    assert "at most 2,000 pages" in found.faults[0]


def test_a_page_that_is_too_large_is_named(site):
    site.pages["/help/shades"] = "x" * 5_000_001
    found = crawl(site.url)
    assert questions(found) == QUESTIONS - {"Can I wash a shade?"}
    assert found.faults == [f"{site.url}shades: it is larger than 5 MB."]


def test_queries_without_end_do_not_keep_the_pages_from_being_read(site, monkeypatch):
    monkeypatch.setattr(walking, "MAX_PAGES", 20)
    site.pages["/help/shades"] += '<a href="?day=1">Next</a>'
    site.pages["*"] = lambda path: (
        page("Calendar", f'<a href="{path}1">{path}</a>') if "?" in path else Reply(status=404)
    )
    found = crawl(site.url)
    assert questions(found) >= QUESTIONS
    assert found.faults == [f"{site.url}: past 20 pages, addresses with a query are left out."]


def test_a_site_whose_text_needs_a_script_says_so(site):
    site.pages = {"/help/": '<div id="app"></div><script src="app.js"></script>'}
    assert "Text that only a script shows is not read" in crawl(site.url).faults[0]
