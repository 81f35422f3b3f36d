"""The manual's example, and the page objects that it does not use."""

import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cast.commands import PYTHON
from visto.testing import Api, Response

DOCS = Path(__file__).parents[1] / "docs"
SITE = b'<script src="https://chat.example.invalid/widget.js" data-agent="support" async></script>'
WITH_SLACK = """import pytest
slack = {"bot_token": "${BOT}", "app_token": "${APP}"}
pytestmark = pytest.mark.visto({"slack": slack, "agents.support.notify.slack_channel": "C0123456789"})
"""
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


def examples(language, page="testing.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def pytest_in(folder, *options):
    command = [PYTHON, "-m", "pytest", *options]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return run.stdout + run.stderr


def test_the_manuals_example_passes_in_a_new_project(browser_type_launch_args, tmp_path):
    (tmp_path / "visto.toml").write_text(examples("toml")[0])
    (tmp_path / "test_refund.py").write_text(test := examples("python")[0])

    assert "= 1 passed" in (report := pytest_in(tmp_path)), report
    assert len(test.splitlines()) <= 10
    assert not list(tmp_path.glob("*.db"))


def test_the_manuals_other_examples_pass_on_a_site_of_ones_own(browser_type_launch_args, tmp_path):
    (tmp_path / "visto.toml").write_text("\n".join(examples("toml")).replace(".com", ".invalid"))
    (tmp_path / "faq.md").write_text("## How long does shipping take?\n\nA week.\n")
    blocks = examples("python")[1:] + examples("python", "slack.md") + examples("python", "mcp.md")
    (tmp_path / "test_shop.py").write_text(WITH_SLACK + "\n".join(one for one in blocks if "def test" in one))

    with closing(Api()) as site:
        site.on("GET /", Response(200, SITE, {"Content-Type": "text/html"}))
        report = pytest_in(tmp_path, "--base-url", site.url)

    assert "= 6 passed" in report, report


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
