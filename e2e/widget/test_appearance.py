import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, part
from visto.testing import wait_until

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
WHITE, NEARLY_BLACK = "rgb(255, 255, 255)", "rgb(23, 24, 29)"

# An iPhone's keyboard shrinks and moves the visual viewport, and leaves the page's size alone.
SHOW_KEYBOARD = """() => {
  Object.defineProperties(visualViewport, { height: { value: 300 }, offsetTop: { value: 40 } });
  visualViewport.dispatchEvent(new Event("resize"));
}"""
PAINTED = """(launcher) => ["backgroundColor", "color"].map((name) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.fillStyle = getComputedStyle(launcher)[name];
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data];
})"""
BLACK_TEXT, WHITE_TEXT = [0, 0, 0, 255], [255, 255, 255, 255]


@pytest.mark.browser_context_args(**PHONE, reduced_motion="reduce")
def test_on_a_phone_it_fills_the_screen_and_stays_above_the_keyboard(site, page):
    chat = site.visit(body="<button>Buy</button>").say("I want a refund")
    expect(chat.field("amount")).to_have_css("font-size", "16px")
    expect(chat.composer).to_have_css("font-size", "16px")
    assert chat.panel.bounding_box() == {"x": 0, "y": 0, "width": 360, "height": 700}
    assert chat.panel.evaluate("panel => panel.matches(':modal')")
    ask_about_shipping(chat.say("x" * 200))
    assert chat.transcript.evaluate("log => log.scrollWidth === log.clientWidth")

    chat.composer.tap()
    page.set_viewport_size({"width": 360, "height": 400})
    for visible in chat.composer, chat.messages().last:
        expect(visible).to_be_in_viewport(ratio=1)
    page.evaluate(SHOW_KEYBOARD)
    assert chat.panel.bounding_box() == {"x": 0, "y": 40, "width": 360, "height": 300}
    expect(chat.messages().last).to_be_in_viewport(ratio=1)

    part(chat, "close").tap()
    page.get_by_text("Buy").tap()


def test_theme_side_and_motion_follow_the_attributes_and_the_device(site, model, page):
    def animations():
        return chat.root.evaluate("host => host.shadowRoot.getAnimations().length")

    model.stall()
    chat = site.visit(agent="helper").say("Hello")
    expect(chat.panel).to_have_css("background-color", WHITE)
    expect(chat.typing).to_be_visible()
    assert chat.launcher.bounding_box()["x"] > page.viewport_size["width"] - 100
    assert animations() > 0
    page.emulate_media(color_scheme="dark", reduced_motion="reduce")
    expect(chat.panel).to_have_css("background-color", NEARLY_BLACK)
    wait_until(lambda: animations() == 0, "the animations to stop")

    expect(site.visit(theme="light").open().panel).to_have_css("background-color", WHITE)
    page.emulate_media(color_scheme="light")
    chat = site.visit(theme="dark", position="left").open()
    expect(chat.panel).to_have_css("background-color", NEARLY_BLACK)
    assert chat.panel.bounding_box()["x"] == 20
    assert chat.launcher.bounding_box()["x"] < 30


def as_in_2022(route):
    """Takes from Chromium what Safari 16 lacks: constructed style sheets and relative colours."""
    script = route.fetch().text().replace("@supports (color:", "@supports (no-such-property:")
    route.fulfill(
        body=f"delete ShadowRoot.prototype.adoptedStyleSheets;{script}", content_type="text/javascript"
    )


def test_it_has_its_styles_in_an_older_browser(site, page):
    page.route("**/widget.js", as_in_2022)

    expect(ask_about_shipping(site.visit()).panel).to_have_css("background-color", WHITE)


@pytest.mark.parametrize("is_older", [False, True])
def test_text_on_any_brand_colour_is_readable(site, page, is_older):
    if is_older:
        page.route("**/widget.js", as_in_2022)
    for color, painted, text in [
        ("gold", [255, 215, 0, 255], BLACK_TEXT),
        ("#777", [119, 119, 119, 255], BLACK_TEXT),  # White would contrast 4.48 to 1 here,
        ("747474", [116, 116, 116, 255], WHITE_TEXT),  # and black 4.49 to 1 here.
        ("rgb(0 0 128 / 10%)", [0, 0, 128, 255], WHITE_TEXT),
        ("no such colour", [59, 79, 216, 255], WHITE_TEXT),
    ]:
        assert site.visit(color=color).launcher.evaluate(PAINTED) == [painted, text], color
