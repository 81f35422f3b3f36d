from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, expect_line
from visto.testing import Reply

HEAVY_RULES = """<style>
html { font-size: 10px; direction: rtl }
* { box-sizing: content-box !important; color: red !important; font: italic 3rem/3 serif !important;
    letter-spacing: 4px !important; text-transform: uppercase !important }
body > :not(main), button, dialog, div, p, textarea {
    display: table !important; margin: 2em !important; opacity: 0.5 !important;
    transform: scale(2) !important }
:root { --brand: red; --page: red; --tone: red; --given: red; --seen-top: 99px }
</style>"""
OWN_PARTS = (
    '<div class="panel"><h2>Sale</h2><p class="bubble">Pans</p><button class="launcher">Buy</button></div>'
)
STYLES = """(parts) => parts.map((part) => {
  const style = getComputedStyle(part);
  return [...style].map((name) => `${name}: ${style.getPropertyValue(name)}`).join();
})"""
BLOCK_STORAGE = """
for (const [owner, name] of [[window, "localStorage"], [window, "sessionStorage"], [document, "cookie"]])
  Object.defineProperty(owner, name, { get() { throw new DOMException("Blocked", "SecurityError") } });
"""


def test_nothing_is_stored_or_connected_until_the_chat_is_opened(site, visto, page, context):
    loaded, sockets = [], []
    page.on("request", lambda request: loaded.append(request.url))
    page.on("websocket", lambda socket: sockets.append(socket))
    script = "Visto('setContact', {plan: 'pro'}); Visto('prefill', 'Hello')"
    chat = site.visit(script=script, identity=visto.identity("lucia"), language="de")
    expect(chat.launcher).to_be_visible()
    page.wait_for_load_state("networkidle")
    ours = [url.removeprefix(visto.url).split("?")[0] for url in loaded if url.startswith(visto.url)]
    assert ours == ["/widget.js", "/widget/agents/support"]
    assert sockets == site.stored() == []

    expect_line(chat.open(), "online")
    assert (len(sockets), bool(site.stored()), context.cookies()) == (1, True, [])


def test_it_is_styled_and_works_under_the_strictest_csp(site, visto, model, page):
    policy = (
        f"default-src 'none'; img-src 'self'; script-src 'self' {visto.url}; "
        f"connect-src {visto.url} {visto.url.replace('http', 'ws')}"
    )
    model.otherwise = Reply("| Size | Price |\n|:-|-:|\n| 28 cm | **€40** |")
    chat = site.visit(agent="helper", color="#0a6b4f", headers={"Content-Security-Policy": policy})
    expect(chat.say("Hello").messages("agent").get_by_role("cell")).to_have_text(["28 cm", "€40"])
    expect(chat.launcher).to_have_css("width", "56px")
    expect(chat.panel).to_have_css("position", "fixed")
    assert page.evaluate("violations") == []

    typed = f"{policy}; require-trusted-types-for 'script'; trusted-types visto"
    chat = site.visit(agent="helper", headers={"Content-Security-Policy": typed}).open()
    expect(chat.messages("agent").locator("strong")).to_have_text("€40")


def test_it_works_where_storage_is_blocked(site):
    chat = ask_about_shipping(site.visit(script=BLOCK_STORAGE))
    site.call("reset")
    expect(chat.messages()).to_have_count(0)
    ask_about_shipping(chat)


def test_the_page_and_the_widget_leave_each_others_styles_alone(site, page):
    def picture(chat):
        expect(chat.open().messages("agent")).to_be_visible()
        box = chat.panel.bounding_box()
        page.mouse.move(0, 0)
        return box, page.screenshot(clip=box | {"y": box["y"] + 20, "height": box["height"] - 40})

    page.emulate_media(reduced_motion="reduce")
    plain = picture(ask_about_shipping(site.visit()))
    assert picture(site.visit(body=HEAVY_RULES)) == plain

    site.visit(body=OWN_PARTS, widget=False)
    own = page.locator("html, body, main, main *:not(visto-chat *)")
    before = own.evaluate_all(STYLES)
    site.visit(body=OWN_PARTS).open()
    assert own.evaluate_all(STYLES) == before


def test_one_widget_keeps_its_chat_and_draft_through_turbo_visits(site, page):
    chat = ask_about_shipping(site.visit())
    chat.composer.fill("Half a thought")
    for visit in [
        "history.pushState({}, '', '/next')",
        "document.body.replaceWith(document.createElement('body'))",
        "document.body.replaceWith(document.body.cloneNode(true))",
        "document.body.innerHTML = '<h1>Next</h1>'",
    ]:
        page.evaluate(visit)
        site.load_script_again()
        expect(chat.root).to_have_count(1)
        expect(chat.messages("agent")).to_be_visible()
        expect(chat.composer).to_have_value("Half a thought")
    assert page.evaluate("document.activeElement.localName") == "body"
    expect(chat.say("What are your opening hours?").messages("agent").last).to_contain_text("from 9 to 17")

    site.tag = site.tag.replace(" async", ' data-language="fr" async')
    site.load_script_again()
    expect(chat.send).to_have_accessible_name("Envoyer")
