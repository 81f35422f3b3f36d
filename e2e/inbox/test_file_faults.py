"""The notice about a faulty file comes and goes on a page that is open."""

from playwright.sync_api import expect

from visto.reloading import faults
from visto.reloading.faults import Effect, FileFault


def test_the_notice_comes_and_goes_without_loading_the_page(visto, page):
    visto.inbox(page).open_approvals()
    notice = page.get_by_test_id("file-fault")

    visto.store.write_now(faults.report, "node", [FileFault(Effect.NOT_IN_USE, "faq/<b>.md: too long")])
    expect(notice).to_contain_text("faq/<b>.md: too long")

    visto.store.write_now(faults.report, "node", [])
    expect(page.locator("#file-faults")).to_be_hidden()
