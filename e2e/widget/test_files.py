import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, expect_line, part
from visto.testing import photo

PDF = ("bill.pdf", b"%PDF-1.7\n%%EOF\n")
LINE = {"type": "object", "fields": {"item": {"type": "string"}, "proof": {"type": "file"}}}
HAND_OVER = """(target, [kind, name, bytes, text]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name));
  if (text) data.setData("text/plain", text);
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  target.dispatchEvent(kind === "paste" ? new ClipboardEvent(kind, options) : new DragEvent(kind, options));
}"""

pytestmark = pytest.mark.visto({"agents.support.actions.refund.params.photo": {"type": "file"}})


def hand_over(kind, target, file, text=""):
    target.evaluate(HAND_OVER, [kind, file[0], [*file[1]], text])


def sent(chat):
    return chat.transcript.locator(".visitor").get_by_test_id("attachment")


def test_its_code_is_loaded_at_first_use_and_needs_no_wider_policy(visto, site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    policy = (
        f"default-src 'none'; img-src 'self'; script-src 'self' {visto.url}; "
        f"connect-src {visto.url} {visto.url.replace('http', 'ws')}"
    )
    chat = site.visit(headers={"Content-Security-Policy": policy}, identity=visto.identity("lucia"))
    ask_about_shipping(chat)
    assert [url for url in asked if "/files/" in url] == []

    chat.attach(photo(), PDF).say("")
    expect(sent(chat)).to_have_text(["photo.jpg", "bill.pdf"])
    expect(chat.attachments).to_have_count(2)
    page.reload()
    expect(sent(chat).locator("canvas")).to_be_visible()
    with page.expect_download() as saving:
        sent(chat).last.click()
    assert (saving.value.suggested_filename, saving.value.path().read_bytes()) == PDF
    assert page.evaluate("violations") == []


def test_files_are_pasted_dropped_refused_and_removed(site):
    chat = site.visit().open()
    expect_line(chat, "online")
    hand_over("paste", chat.composer, photo("cells.jpg", "red"), text="Copied from a spreadsheet")
    hand_over("paste", chat.composer, photo())
    hand_over("drop", chat.transcript, PDF)
    expect(chat.attachments).to_have_text(["photo.jpg", "bill.pdf"])
    chat.attach(("notes.jpg", b"Just text"))
    expect(part(chat, "warning")).to_contain_text("notes.jpg: Send a photo")
    part(chat, "remove").first.click()
    chat.say("My order arrived broken")
    expect(sent(chat)).to_have_text(["bill.pdf"])
    expect(chat.form.get_by_test_id("attachment")).to_have_text("bill.pdf")


def test_a_forms_photo_outlasts_a_reload_and_reaches_the_card(visto, site, page, maya):
    chat = site.visit().say("I want a refund").submit(order_id="48213", amount="12.50")
    expect(chat.form).to_contain_text("This is required.")
    expect(chat.form.get_by_test_id("attach")).to_be_focused()
    chat.attach(photo("first.jpg"), field="photo")
    expect(chat.attachments.locator("canvas")).to_be_visible()
    page.reload()
    expect(chat.attachments).to_have_text(["first.jpg"])

    held = []
    page.route("**/files/support", lambda route: held.append(route))
    chat.attach(photo("second.jpg", "red"), field="photo").submit()
    expect(chat.attachments.last).to_contain_text("Uploading")
    assert maya.approvals() == []
    held[0].continue_()
    expect(chat.wait_for("pending")).to_contain_text("attached")
    expect(sent(chat)).to_be_visible()

    visto.inbox(page, maya)
    picture = page.get_by_test_id("approval").get_by_alt_text("second.jpg")
    expect(picture).to_have_js_property("naturalWidth", 640)


@pytest.mark.visto({"agents.support.actions.refund.params.lines": {"type": "list", "of": LINE}})
def test_a_line_of_a_list_has_its_own_file(site, maya):
    chat = site.visit().say("I want a refund").attach(photo(), field="photo")
    chat.form.get_by_label("Item").fill("Mug")
    hand_over("drop", chat.form.get_by_role("group", name="Proof"), PDF)
    expect(chat.attachments).to_have_text(["photo.jpg", "bill.pdf"])
    chat.submit(order_id="48213", amount="12.50").wait_for("pending")
    [line] = maya.pending()["payload"]["lines"]
    assert maya.get(f"/files/{line['proof']}").content == PDF[1]
