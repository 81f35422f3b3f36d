"""A help site on loopback, whose pages a test can change."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple


class Reply(NamedTuple):
    content: bytes = b""
    status: int = 200
    headers: dict = {}  # noqa: RUF012


def page(title, body, language="en"):
    """With a menu, and a line at its end that no markup gives away."""
    return f"""<!doctype html><html lang="{language}"><title>{title} | Lumo</title>
    <nav><a href="/">Shop</a><a href="/help/">Help</a></nav>
    <div><h1>{title}</h1>{body}<div><p>Lumo has been making lamps since 1998.</p></div></div>"""


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


class HelpSite:
    def __init__(self):
        self.pages = {}
        """By path: HTML, a Reply, or a function that gives one. "*" stands for all others."""
        self.asked = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.asked.append(self.path)
                reply = site.pages.get(self.path, site.pages.get("*", Reply(status=404)))
                reply = reply(self.path) if callable(reply) else reply
                reply = Reply(reply.encode()) if isinstance(reply, str) else reply
                self.send_response(reply.status)
                for name, value in ({"Content-Type": "text/html"} | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.content)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # Visto hangs up on what it does not want.
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/help/"
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
