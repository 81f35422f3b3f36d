"""Walks every page and every operation, so that a new route is covered from the day it is registered."""

import re
from typing import NamedTuple

import pytest

from tests.cast.pages import Pages
from tests.notify.setting import HOOK
from visto.testing import photo, wait_until
from visto.web.api.routes import every_operation
from visto.web.inbox.routes import every_view

# Each permission but `read`, with what it includes.
ALONE = {
    "file": set(),
    "reply": {"file"},
    "decide": set(),
    "edit_actions": {"decide"},
    "edit_knowledge": set(),
    "audit": set(),
    "erase": set(),
    "test_as_customer": set(),
    "manage_members": set(),
}

pytestmark = pytest.mark.visto(
    {
        "roles.nobody.permissions": [],
        **{f"roles.only_{permission}.permissions": [permission] for permission in ALONE},
        "agents.support.notify.webhooks": [HOOK],
        "agents.support.name": "Anastasia",
        "agents.support.notify.slack": "https://slack.example.invalid/hook",
    }
)

EDITOR = {"read", "file", "reply", "decide", "edit_actions", "edit_knowledge", "audit"}
ROLES = {
    "nobody": set(),
    "viewer": {"read"},
    **{f"only_{permission}": {permission, *included} for permission, included in ALONE.items()},
    "editor": EDITOR,
    "admin": EDITOR | {"manage_members", "erase", "test_as_customer"},
    "owner": EDITOR | {"manage_members", "erase", "test_as_customer", "manage_owners"},
}
# What each route must ask for, said apart from the routes themselves. The first match counts.
# "a b" takes both permissions, and "a|b" either.
NEEDS = {
    r"\w+ /(sign-in|link|openapi)": "public",
    r"\w+ (/?$|/(navigation|language|sign-out|profile|me|tokens)\b)|GET /agents$": None,
    r"\w+ /(team|members|roles)": "manage_members",
    r"\w+ /agents/{agent}/questions|POST /knowledge/{agent}/dismiss": "edit_knowledge read",
    r"\w+ /knowledge|\w+ /agents/{agent}/(sources|answers|wordings|try)": "edit_knowledge",
    r"\w+ /audit": "audit",
    r"GET /conversations/.*(export|data)|GET /visitor": "erase read",
    r"POST /conversations/.*/export": "erase read",
    r"GET /playground/": "edit_actions read",
    r"DELETE /conversations|\w+ /visitor|\w+ /conversations/.*(export|erase|data)": "erase",
    r"\w+ /(approvals|deliveries|webhooks|insights)|\w+ /conversations/.*/(approvals|file)": "decide",
    r"GET /(conversations|files)|POST /conversations/.*/read$": "read",
    r"POST /conversations": "reply",
    r"POST /intake": "file",
    r"GET /actions(/{agent}/{name})?$|GET /agents/{agent}/actions": "decide",
    r"\w+ /(actions|agents|playground)": "edit_actions",
}
VALUES = {
    "version": 1,
    "as": "failed",
    "text": "Hello",
    "action": "refund",
    "payload": {"order_id": "48213", "amount": "1.00"},
    "name": "refund",
    "definition": {"manual": True},
    "agent": "support",
    "source_id": "1",
    "id": "lucia",
    "questions": ["Why?"],
    "ids": [],
}


class Route(NamedTuple):
    method: str
    path: str
    operation: object

    def __repr__(self):
        return f"{self.method} {'/api' if self.operation else '/inbox'}{self.path}"

    def filters(self, query):
        """A page does not declare its filters, so it is tried with all."""
        if not self.operation:
            return query.keys()
        return self.operation.query.model_fields.keys() if self.operation.query else set()

    def admits(self, permissions):
        ways = self.needs.split("|") if self.needs else [""]
        return any(set(way.split()) <= permissions for way in ways)

    @property
    def needs(self):
        if self.operation and re.fullmatch(r"GET /approvals(/{id})?", f"{self.method} {self.path}"):
            return "decide|file"
        for pattern, permission in NEEDS.items():
            if re.match(pattern, f"{self.method} {self.path}"):
                return permission
        raise AssertionError(f"Say in NEEDS who may use {self}.")


ROUTES = [
    *(Route(operation.method, operation.path, operation) for operation in every_operation()),
    *(Route(view.method, view.path, None) for view in every_view()),
]
PRIVATE = sorted(
    (route for route in ROUTES if route.needs != "public"), key=lambda route: route.path == "/sign-out"
)


class Walker:
    def __init__(self, visto, role, agents=None):
        self.member = visto.member(f"{role}@walk.example.com", role, agents)
        self.pages = Pages(visto.url).sign_in(self.member)

    def ask(self, route, things=None, **query):
        """Without `things`, the path names something that does not exist."""

        def fill(name):
            key = route.path.split("/")[1] if name[1] == "id" else name[1]
            return things[key] if things else "absent"

        path = re.sub(r"\{(\w+)\}", fill, route.path)
        if not (operation := route.operation):
            form = {
                "csrf": self.pages.csrf,
                "version": "1",
                "as": "failed",
                "text": "Hello",
                "language": "en",
            }
            data = form if route.method == "POST" else None
            return self.pages.request(route.method, path, params=query or None, data=data)
        whose = {"id": VALUES["id"]} if route.path.startswith("/visitor") else {}  # It takes `id` or `email`.
        params = required(operation.query) | whose | query
        body = required(operation.body) if operation.body else None
        return self.member.http.request(route.method, path, params=params or None, json=body)


def required(model):
    names = (
        [field.alias or name for name, field in model.model_fields.items() if field.is_required()]
        if model
        else []
    )
    return {name: VALUES.get(name, "x") for name in names}


@pytest.fixture
def things(visto, lucia, maya):
    """One of each thing that a path can name, all of the agent "support"."""
    visto.slack.fail(times=100)
    refund = lucia.submit("refund", order_id="48213", amount="12.50", reason="A cracked teapot").approval
    lucia.say(files=[file := lucia.upload(photo())])
    colleague = visto.member("colleague@example.com", "editor", ["support"])
    member = colleague.get("/me").json()["id"]
    answer = maya.post("/agents/support/answers", {"questions": ["Why?"], "text": "So."}).json()["id"]
    return {
        "agents": answer,
        "knowledge": answer,
        "approvals": refund["id"],
        "conversations": lucia.conversation,
        "playground": lucia.conversation,
        "files": file,
        "deliveries": wait_until(lambda: maya.get("/deliveries").json()["items"])[0]["id"],
        "webhooks": maya.get("/webhooks").json()["items"][0]["id"],
        "members": member,
        "team": member,
        "tokens": colleague.get("/tokens").json()["items"][0]["id"],
        "agent": "support",
        "name": "refund",
    }


@pytest.mark.parametrize("role", ROLES)
def test_every_route_admits_exactly_the_roles_that_have_its_permission(visto, things, role):
    walker = Walker(visto, role)
    wrong = []
    for route in PRIVATE:
        is_allowed = route.admits(ROLES[role])
        # Whoever is allowed writes to nothing, so that the things last to the end of the walk.
        response = walker.ask(route, None if is_allowed and route.method != "GET" else things)
        was_let_in = response.status_code < 500 and response.status_code not in (401, 403)
        if not (was_let_in if is_allowed else response.status_code == 403):
            wrong.append((route, response.status_code))
    assert wrong == []


@pytest.mark.parametrize("permission", ALONE)
def test_without_read_no_route_shows_a_word_of_a_chat_or_a_note(visto, things, maya, lucia, permission):
    trying = visto.visitor("support", playground=maya.post("/agents/support/playground").json()["ticket"])
    things["playground"] = trying.conversation
    for visitor in (trying, lucia):
        visitor.say("xylophone quokka")
    path = f"/conversations/{lucia.conversation}"
    maya.post(f"{path}/notes", {"text": "The quokka is rude"})
    maya.post(f"{path}/messages", {"text": "Which quokka?"})
    maya.post(f"{path}/close")

    def telling(walker):
        query = {"conversation": trying.conversation}
        reads = [route for route in PRIVATE if route.method == "GET"]
        writes = [route for route in PRIVATE if re.search(r"/(close|reopen|hand-back|export)$", route.path)]
        answers = {
            route: walker.ask(route, things, **({} if route.operation else query)) for route in reads + writes
        }
        assert [route for route, answer in answers.items() if answer.status_code >= 500] == []
        return [route for route, answer in answers.items() if "quokka" in answer.text]

    assert len(telling(Walker(visto, "viewer"))) >= 5
    assert telling(Walker(visto, f"only_{permission}")) == []


def test_a_member_who_may_only_reply_can_end_their_takeover(visto, things):
    bot, path = visto.member("bot@example.com", "only_reply"), f"/conversations/{things['conversations']}"
    assert bot.post(f"{path}/messages", {"text": "Hello"}).status_code == 201
    after = bot.post(f"{path}/hand-back").json()
    assert (after["taken_by"], after["visitor"], after["excerpt"]) == (None, None, None)


def test_no_route_answers_a_stranger(visto, things):
    walker = Walker(visto, "owner")
    assert walker.member.http.delete(f"/members/{walker.member.get('/me').json()['id']}").status_code == 204
    for route in PRIVATE:
        response = walker.ask(route, things)
        if route.operation:
            assert response.status_code == 401, route
        else:
            assert response.headers.get("location", "").startswith("/inbox/sign-in"), route


def test_no_form_is_taken_without_its_token(visto, things, maya):
    walker, before = Walker(visto, "owner"), maya.get("/audit").json()
    walker.pages.csrf = Pages(visto.url).sign_in(maya).csrf
    forms = [route for route in PRIVATE if route.method == "POST" and not route.operation]
    assert {route: walker.ask(route, things).status_code for route in forms} == dict.fromkeys(forms, 403)
    assert maya.get("/audit").json() == before


def test_to_a_limited_member_another_agents_things_do_not_exist(database, visto, things, maya):
    walker, before = Walker(visto, "owner", ["helper"]), maya.get("/audit").json()
    named = [route for route in PRIVATE if "{" in route.path]
    assert {route: walker.ask(route, things).status_code for route in named} == dict.fromkeys(named, 404)
    filing = {"agent": "support", "source_id": "1", "text": "I want a refund"}
    assert walker.member.post("/intake", filing).status_code == 404
    assert walker.member.post("/deliveries/retry").json() == {"count": 0}
    assert maya.get("/audit").json() == before


def test_nothing_that_a_limited_member_reads_tells_of_another_agent(visto, things):
    signs = [things[key] for key in ("approvals", "conversations", "deliveries", "members")]
    signs += ["Anastasia", "support", "48213", "lucia@example.com", "colleague@"]
    queries = [{}, {"agent": "support"}, {"q": "teapot"}, {"status": "open"}, {"visitor": "lucia"}]
    queries += [{"conversation": things["conversations"]}, {"approval": things["approvals"]}]
    queries += [{"member": things["members"]}]

    def seen_by(walker):
        return {
            (route, sign)
            for route in PRIVATE
            if route.method == "GET" and "{" not in route.path
            for query in queries
            if query.keys() <= route.filters(query)
            for text in [walker.ask(route, **query).text]
            for sign in signs
            if sign in text and sign not in query.values()
        }

    assert seen_by(Walker(visto, "admin", ["helper"])) == set()
    queries[1:] = []
    assert {sign for _, sign in seen_by(Walker(visto, "owner"))} == set(signs)
