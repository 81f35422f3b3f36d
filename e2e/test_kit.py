"""The manual's example, and the page objects that it does not use."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cast.commands import PYTHON
from visto.testing import Response

MANUAL = Path(__file__).parents[1] / "docs" / "testing.md"
LEAVE_SLOWLY = """void setTimeout(() => {
  document.addEventListener("visibilitychange", () => {});
  location.assign("/next");
  for (const end = Date.now() + 400; Date.now() < end; );
})"""
REDRAW_SLOWLY = """{
  const send = fetch;
  const late = (answer) => new Promise((resolve) => setTimeout(resolve, 2000, answer));
  window.fetch = (to, options) => send(to, options).then(to.endsWith("/approvals") ? late : null);
}"""


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_manuals_example_passes_in_a_new_project(browser_type_launch_args, tmp_path):
    (tmp_path / "visto.toml").write_text(example("toml"))
    (tmp_path / "test_refund.py").write_text(example("python"))

    run = subprocess.run([PYTHON, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert (run.returncode, "= 1 passed" in run.stdout) == (0, True), run.stdout + run.stderr
    assert len(example("python").splitlines()) <= 10
    assert not list(tmp_path.glob("*.db"))


def test_page_objects_edit_resolve_and_reply_in_any_language(visto, shop, page, new_context, maya):
    chat = visto.widget(page, language="de").say("Hallo").choose("Erstattung")
    chat.submit(order_id="48213", amount="20,00").wait_for("pending", "refund")
    inbox = visto.inbox(new_context(locale="fr").new_page(), maya)
    shop.hang_up("POST /refunds")

    inbox.edit({"amount": "12,50"}, "refund")
    expect(chat.request()).to_contain_text("20,00")  # An edit reaches the visitor once it is approved.
    inbox.approve("refund").resolve("succeeded", note="Vu sur le relevé.")

    chat.wait_for("succeeded")
    expect(chat.request()).to_contain_text("12,50")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]
    inbox.open_conversation(maya.approvals()[0]["conversation"]).reply("Gern geschehen.").hand_back()
    expect(chat.messages("staff")).to_contain_text("Gern geschehen.")


@pytest.mark.parametrize("edited", ["on the page", "elsewhere"])
def test_the_inbox_decides_the_latest_version_on_a_page_that_lags(visto, shop, page, maya, edited):
    request = visto.visitor().submit("refund", order_id="48213", amount="20").approval
    page.add_init_script(REDRAW_SLOWLY)
    inbox = visto.inbox(page, maya)

    if edited == "on the page":
        inbox.edit({"amount": "12.50"})
    else:
        maya.edit(request, amount=12.5)
    inbox.approve()

    maya.wait_for(request, "succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]


@pytest.mark.visto({"agents.helper.actions.refund.confirm": True})
def test_the_widget_confirms_and_withdraws(visto, shop, model, page):
    model.call("refund", order_id="48213", amount=5).say("Please confirm.")
    chat = visto.widget(page, "helper").say("Refund 5 € of 48213")

    chat.confirm("refund").wait_for("pending")
    chat.withdraw("refund").wait_for("withdrawn")

    assert shop.calls == []


def test_a_page_can_be_closed_while_it_navigates(visto, browser):
    visto.site.on("GET /next", Response(200, b"<h1>Next</h1>", {"Content-Type": "text/html"}))
    context = browser.new_context()
    page = visto.widget(context.new_page()).page
    page.evaluate(LEAVE_SLOWLY)
    visto.site.wait_for("GET /next")
    page.wait_for_timeout(100)  # For the answer to reach the browser, while the page is too busy to show it.

    context.close()

    assert page.is_closed()
