"""Who is on the team, and with which rights."""

from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from visto.db import Tx
from visto.db.tables import Member
from visto.errors import Problem
from visto.helpdesk import handling
from visto.i18n import N_
from visto.notify import account_mails
from visto.team import Permission, api_tokens, auth_tokens, managing
from visto.team.passkeys import stored as passkeys
from visto.web.inbox import templates
from visto.web.inbox.refusals import faulty
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.sign_in import ways
from visto.web.inbox.team import wording
from visto.web.inbox.visit import Visit
from visto.web.services import base_url_of

section = Section(Nav(N_("Team"), "/team", Permission.MANAGE_MEMBERS, icon="team", order=80))

_EMAIL_FAULTS = {
    "bad_email": N_("Enter an email address, such as name@example.com."),
    "already_member": N_("This person is already on the team."),
}


@section.get("/team", Permission.MANAGE_MEMBERS)
async def overview(visit: Visit) -> Response:
    members = await visit.store.read(lambda tx: managing.everyone(tx, visit.access))
    return await visit.page(
        "team/overview.html",
        members=members,
        with_passkey=await visit.store.read(passkeys.holders),
        site=ways.site_of(visit),
        redirect=ways.redirect_of(visit),
        agent_tokens=await visit.store.read(api_tokens.of_outside_agents, visit.access),
        base_url=base_url_of(visit.request),
        **_choices(visit),
    )


@section.post("/team", Permission.MANAGE_MEMBERS)
async def invite(visit: Visit) -> Response:
    email, role = visit.form.get("email", ""), visit.form.get("role", "")
    try:
        return await _give_link(
            visit, lambda tx: managing.invite(tx, visit.access, email, role, _agents(visit))
        )
    except Problem as problem:
        if problem.code not in _EMAIL_FAULTS:
            raise
        raise faulty(email=visit.words.gettext(_EMAIL_FAULTS[problem.code])) from None


@section.get("/team/{id}", Permission.MANAGE_MEMBERS)
async def one_member(visit: Visit, id: str) -> Response:
    def look(tx: Tx) -> dict[str, Any]:
        member = managing.member_for(tx, visit.access, id)
        may_change = managing.may_change(visit.access, member)
        held = api_tokens.of(tx, visit.access, id) if may_change else []
        keys = passkeys.of(tx, member) if may_change else []
        return {"member": member, "may_change": may_change, "tokens": held, "passkeys": keys}

    return await visit.page("team/member.html", **await visit.store.read(look), **_choices(visit))


@section.post("/team/{id}/rights", Permission.MANAGE_MEMBERS)
async def change(visit: Visit, id: str) -> Response:
    await visit.store.write(handling.change, visit.access, id, visit.form.get("role"), _agents(visit))
    return visit.done(visit.words.gettext("Saved. It applies at once."))


@section.post("/team/{id}/reset-password", Permission.MANAGE_MEMBERS)
async def reset_password(visit: Visit, id: str) -> Response:
    return await _give_link(visit, lambda tx: managing.reset_password(tx, visit.access, id))


@section.post("/team/{id}/remove", Permission.MANAGE_MEMBERS)
async def remove(visit: Visit, id: str) -> Response:
    await visit.store.write(handling.remove, visit.access, id)
    if id == visit.access.member.id:
        return visit.go(visit.url("/sign-in"))
    return visit.done(visit.words.gettext("Removed from the team."), to=visit.url("/team"))


def _agents(visit: Visit) -> list[str] | None:
    return None if visit.form.get("scope") == "all" else visit.form.getlist("agents")


def _choices(visit: Visit) -> dict[str, Any]:
    roles = (role for role in visit.config.grants if managing.may_give(visit.access, role))
    return {"wording": wording, "roles": {role: wording.role(role, visit.words) for role in roles}}


async def _give_link(visit: Visit, make: Callable[[Tx], tuple[Member, str]]) -> Response:
    chosen = visit.form.get("language", "")
    language = chosen if chosen in templates.languages() else visit.words.language
    member, secret = await visit.store.write(account_mails.make_and_send, visit.config, make, language)
    link = auth_tokens.link_to(base_url_of(visit.request), secret)
    return await visit.page("team/secret.html", secret=link, link_for=member.email)
