"""A customer's site, on another origin than Visto. Its pages note each of the widget's events."""

from playwright.sync_api import expect

from visto.chat import log
from visto.protocol import Role
from visto.testing import Response, Widget

EVENTS = ["ready", "open", "close", "message", "unread", "error", "approval:requested", "approval:resolved"]

# The first line is the one in docs/widget.md.
LISTEN = f"""
window.Visto ??= (...call) => (Visto.q ??= []).push(call);
window.heard = [];
for (const event of {EVENTS}) Visto("on", event, (detail) => heard.push([event, detail]));
window.violations = [];
addEventListener("securitypolicyviolation", (event) => violations.push(event.violatedDirective));
"""
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="/icon">
<title>A shop</title>
<script src="/site.js"></script>
<body>
<main><h1>A shop</h1>{body}</main>
{tag}
"""


class Site:
    def __init__(self, visto, page):
        self.page, self.source, self._server = page, visto.url, visto.site
        self.url = f"{visto.site.url}/shop"
        self._server.on("GET /icon", Response(204))

    def visit(self, *, body="", script="", headers=None, widget=True, **attributes):
        """Show a page whose script tag has these `data-` attributes. `script` runs before that has loaded."""
        data = " ".join(f'data-{name}="{text}"' for name, text in ({"agent": "support"} | attributes).items())
        self.tag = f'<script src="{self.source}/widget.js" {data} async></script>'
        self._serve("/site.js", LISTEN + script, "text/javascript")
        self._serve("/shop", PAGE.format(body=body, tag=self.tag if widget else ""), "text/html", headers)
        self.page.goto(self.url)
        return Widget(self.page)

    def call(self, *call):
        self.page.evaluate("call => Visto(...call)", list(call))

    def heard(self, event):
        return [entry[-1] for entry in self.page.evaluate("heard") if entry[0] == event]

    def wait_to_hear(self, event):
        self.page.wait_for_function("event => heard.some(([name]) => name === event)", arg=event)
        return self.heard(event)

    def stored(self):
        return self.page.evaluate("[localStorage, sessionStorage].flatMap((kept) => Object.values(kept))")

    def load_script_again(self):
        self.page.evaluate(
            """tag => new Promise((loaded) => {
              const parsed = document.createRange().createContextualFragment(tag);
              parsed.firstChild.onload = () => loaded();
              document.body.append(parsed);
            })""",
            self.tag,
        )

    def _serve(self, path, text, media_type, headers=None):
        self._server.on(
            f"GET {path}", Response(200, text.encode(), {"Content-Type": media_type, **(headers or {})})
        )


def part(chat, test_id):
    return chat.root.get_by_test_id(test_id)


def ask_for_refund(chat, **fields):
    chat.say("I want a refund").submit(**{"order_id": "48213", "amount": "12.50"} | fields)
    return chat.wait_for("pending")


def ask_about_shipping(chat):
    chat.say("How long does shipping take?")
    expect(chat.messages("agent").last).to_contain_text("2 to 4 working days")
    return chat


def agent_says(visto, member, text, **extras):
    """Posts to the only conversation, for replies that the cast's agents have no cause to give."""
    (conversation,) = member.get("/conversations").json()["items"]
    visto.store.write_now(lambda tx: log.post(tx, conversation["id"], Role.AGENT, text, extras=extras))


def expect_line(chat, state):
    expect(chat.connection).to_have_attribute("data-state", state)
