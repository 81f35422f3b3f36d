"""Every page of the inbox."""

from starlette.routing import BaseRoute, Route, WebSocketRoute

from visto.web.inbox import live, templates
from visto.web.inbox.actions import pages as actions
from visto.web.inbox.approvals import pages as approvals
from visto.web.inbox.audit import pages as audit
from visto.web.inbox.conversations import pages as conversations
from visto.web.inbox.conversations import privacy
from visto.web.inbox.deliveries import pages as deliveries
from visto.web.inbox.files import pages as files
from visto.web.inbox.insights import pages as insights
from visto.web.inbox.knowledge import editing as answers
from visto.web.inbox.knowledge import pages as knowledge
from visto.web.inbox.layout import pages as layout
from visto.web.inbox.playground import pages as playground
from visto.web.inbox.section import View
from visto.web.inbox.serving import Endpoint
from visto.web.inbox.sign_in import oidc, passkeys, resets
from visto.web.inbox.sign_in import pages as sign_in
from visto.web.inbox.team import pages as team
from visto.web.inbox.team import profile

SECTIONS = [
    approvals.section,
    conversations.section,
    privacy.section,
    files.section,
    deliveries.section,
    knowledge.section,
    answers.section,
    actions.section,
    playground.section,
    insights.section,
    audit.section,
    layout.section,
    profile.section,
    sign_in.section,
    oidc.section,
    passkeys.section,
    resets.section,
    team.section,
]


def every_view() -> list[View]:
    return [view for section in SECTIONS for view in section.views]


def inbox_routes() -> list[BaseRoute]:
    nav = sorted((entry for section in SECTIONS for entry in section.nav), key=lambda entry: entry.order)
    by_path: dict[str, list[View]] = {}
    for view in sorted(every_view(), key=lambda view: view.path.count("{")):
        by_path.setdefault(view.path, []).append(view)
    return [
        Route("/inbox/static/{version}/{name:path}", templates.serve),
        WebSocketRoute("/inbox/live", live.serve),
        *(Route(f"/inbox{path}", Endpoint(views, nav)) for path, views in by_path.items()),
        Route("/inbox/{unknown:path}", Endpoint([], nav)),
    ]
