from contextlib import closing

import pytest

from tests.cast.help_site import HelpSite, page
from visto.knowledge.site import fetching


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(fetching, "GAP", 0)
    monkeypatch.setattr(fetching, "RETRY_GAP", 0)
    with closing(HelpSite()) as site:
        site.pages = {
            "/help/": page(
                "Help", '<ul><li><a href="bulbs">Bulbs</a><li><a href="shades#top">Shades</a></ul>'
            ),
            "/help/bulbs": page(
                "Bulbs", '<h2 id="fit">Which bulb fits?</h2><p>Any <a href="e27">E27</a>.</p>'
            ),
            "/help/e27": page("The E27 socket", "<p>It is 27 mm wide.</p>"),
            "/help/shades": page("Shades", "<h2>Can I wash a shade?</h2><p>By hand.</p>"),
        }
        yield site
