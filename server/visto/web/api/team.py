"""The team's members and roles."""

from collections.abc import Callable
from typing import Annotated, Self

from pydantic import BaseModel, Field

from visto.clock import Moment
from visto.config.values import Language
from visto.db import Tx
from visto.db.tables import Member
from visto.helpdesk import handling
from visto.notify import account_mails
from visto.protocol import Name
from visto.team import Permission, auth_tokens, managing
from visto.web.api.operations import Caller, Input, Listing, Operations, Paged

operations = Operations("Team")

_Agents = Annotated[
    list[Name] | None, Field(max_length=1000, description="The agents they are limited to; null is all.")
]


class MemberView(BaseModel):
    id: str
    email: str
    name: str | None
    role: str
    agents: _Agents
    language: str | None
    wants_mail: bool
    has_password: bool
    created_at: Moment
    joined_at: Moment | None = Field(description="Null while they are only invited, and get no mail.")

    @classmethod
    def of(cls, member: Member, **more: object) -> Self:
        stored = {name: getattr(member, name) for name in MemberView.model_fields if name != "has_password"}
        return cls.model_validate(stored | more | {"has_password": member.password_hash is not None})


class MemberWithLink(MemberView):
    link: str = Field(description="Sets up their sign-in, once, within three days. It is not stored.")
    mailed: bool = Field(description="Whether a mail with a link is on its way to them.")


class RoleView(BaseModel):
    name: str
    permissions: list[Permission]


class Invitation(Input):
    email: str
    role: Name
    agents: _Agents = None
    language: Language | None = Field(None, description="Of the invitation's mail. By default your own.")


class Rights(Input):
    role: Name | None = None
    agents: _Agents = None


@operations.get("/members", Permission.MANAGE_MEMBERS)
async def list_members(caller: Caller, query: Paged) -> Listing[MemberView]:
    """List the members, newest first.

    A member who is limited to some agents sees only those whose agents are all among their own.
    """
    found = await caller.store.read(managing.page, caller.access, query.paging)
    return Listing[MemberView].of(found.map(MemberView.of))


@operations.post("/members", Permission.MANAGE_MEMBERS, status=201, conflicts=("already_member",))
async def invite_member(caller: Caller, body: Invitation) -> MemberWithLink:
    """Invite a member.

    With a mail server, they get a link by mail. Nobody can give a permission or an agent that they lack.
    """
    return await _with_link(
        caller,
        lambda tx: managing.invite(tx, caller.access, body.email, body.role, body.agents),
        body.language,
    )


@operations.get("/members/{id}", Permission.MANAGE_MEMBERS)
async def get_member(caller: Caller, id: str) -> MemberView:
    """Read a member."""
    return MemberView.of(await caller.store.read(managing.member_for, caller.access, id))


@operations.patch("/members/{id}", Permission.MANAGE_MEMBERS, conflicts=("last_owner",))
async def change_member(caller: Caller, id: str, body: Rights) -> MemberView:
    """Change a member's role or agents.

    What is left out stays as it is. A link that they have not used yet stops working.
    """
    agents = body.agents if "agents" in body.model_fields_set else managing.UNCHANGED
    return MemberView.of(await caller.store.write(handling.change, caller.access, id, body.role, agents))


@operations.delete("/members/{id}", Permission.MANAGE_MEMBERS, conflicts=("last_owner",))
async def remove_member(caller: Caller, id: str) -> None:
    """Remove a member, and end their sessions, links and tokens."""
    await caller.store.write(handling.remove, caller.access, id)


@operations.post("/members/{id}/reset-password", Permission.MANAGE_MEMBERS, conflicts=("own_password",))
async def reset_password(caller: Caller, id: str) -> MemberWithLink:
    """Make a link with which another member sets a new password or passkey.

    Their old password, passkeys, sessions, links and tokens end at once. With a mail server, it is mailed.
    """
    return await _with_link(caller, lambda tx: managing.reset_password(tx, caller.access, id))


@operations.get("/roles", Permission.MANAGE_MEMBERS)
async def list_roles(caller: Caller) -> Listing[RoleView]:
    """List the built-in and the declared roles."""
    grants = caller.services.config.grants
    return Listing(
        items=[RoleView(name=role, permissions=sorted(grants[role])) for role in grants], next=None
    )


async def _with_link(
    caller: Caller, make: Callable[[Tx], tuple[Member, str]], language: str | None = None
) -> MemberWithLink:
    config = caller.services.config
    language = language or caller.access.member.language or next(iter(config.agents.values())).languages[0]
    member, secret = await caller.store.write(account_mails.make_and_send, config, make, language)
    return MemberWithLink.of(
        member, link=auth_tokens.link_to(caller.base_url, secret), mailed=bool(config.mail)
    )
