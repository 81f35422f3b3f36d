"""The main story in Firefox and WebKit. Selenium drives the builds that a Linux distribution has."""

import os
import shutil
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from e2e.test_story import STORIES
from tests.cast.demo import ENVIRONMENT, sample_shop
from tests.cast.machine import missing
from visto.demo import CONFIG
from visto.testing import wait_until

pytestmark = [
    pytest.mark.visto(environment=ENVIRONMENT),
    pytest.mark.filterwarnings("ignore:setting remote_server_addr"),  # Selenium's WebKitGTK class does that.
]


@pytest.fixture
def visto_config():
    return CONFIG


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def firefox(stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(stack):
    """WebKitGTK cannot run without a screen, so it gets a virtual one."""
    driver, options = program("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    options.binary_location = str(
        next(Path("/usr/lib").glob("*/webkit*/MiniBrowser"), "") or missing("MiniBrowser")
    )
    options.add_argument("--automation")
    serve = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    screen = stack.enter_context(subprocess.Popen(serve, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    environment = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver, env=environment))


class Window:
    def __init__(self, browser, url):
        browser.switch_to.new_window("window")
        browser.set_window_size(1280, 900)
        browser.get(url)
        self.browser, self._handle = browser, browser.current_window_handle

    def find(self, selector, text=""):
        """Waits for the last such element, in the page or in the widget, to show that text."""
        self.browser.switch_to.window(self._handle)

        def shown():
            with suppress(WebDriverException):  # The page is being redrawn.
                roots = [chat.shadow_root for chat in self.browser.find_elements(By.TAG_NAME, "visto-chat")]
                found = [
                    one
                    for root in [self.browser, *roots]
                    for one in root.find_elements(By.CSS_SELECTOR, selector)
                ]
                if (
                    found
                    and found[-1].rect["width"]
                    and text in " ".join(found[-1].get_property("textContent").split())
                ):
                    return found[-1]
            return None

        return wait_until(shown, f"{selector} with {text!r}", 60)

    def by_id(self, test_id, text=""):
        return self.find(f"[data-testid={test_id}]", text)


@pytest.fixture(params=[firefox, webkit])
def other_browser(request):
    with ExitStack() as stack:
        yield stack.enter_context(request.param(stack))


def test_a_refund_is_asked_for_approved_and_announced(visto, other_browser):
    lines, shop, maya = STORIES["de"], visto.api("shop"), visto.member()
    with sample_shop(visto) as site:
        visto.allow(site)
        inbox = Window(other_browser, f"{visto.url}/inbox/approvals")
        inbox.by_id("email").send_keys(maya.email)
        inbox.by_id("password").send_keys(maya.password, Keys.ENTER)
        inbox.find("body[data-connected=true]")

        chat = Window(other_browser, f"{site}/orders/48213?language=de")
        chat.by_id("launcher").click()
        chat.by_id("composer").send_keys(lines.complaint, Keys.ENTER)
        assert chat.find("[data-testid=form] [name=amount]").get_property("value") == "12,50"
        chat.by_id("form-submit").click()
        chat.find("[data-testid=request][data-state=pending]", "12,50 €")
        chat.by_id("composer").send_keys(lines.question, Keys.ENTER)
        chat.find("[data-testid=message][data-role=agent]", lines.answer)
        other_browser.refresh()
        chat.find("[data-testid=request][data-state=pending]")
        assert shop.calls_to("POST") == []

        inbox.by_id("pending-count", "1")
        inbox.by_id("approval", lines.complaint)
        inbox.find("[data-testid=approve]:not([aria-disabled=true])").click()
        inbox.find("[data-testid=decision][data-state=succeeded]")

        chat.find("[data-testid=message][data-kind=outcome]", lines.succeeded)
        assert [call.body for call in shop.calls_to("POST")] == [{"order_id": "48213", "amount": 12.5}]
