"""What a member does for themselves, and API tokens."""

from typing import Self

from pydantic import BaseModel, Field, StrictBool
from sqlmodel import col

from visto.clock import Moment
from visto.db import Tx
from visto.db.tables import AuthToken
from visto.protocol import Name
from visto.team import Access, Permission, api_tokens, profile
from visto.web.api.operations import Caller, Input, Listing, Operations, Paged
from visto.web.api.team import MemberView

operations = Operations("Profile")


class ProfileView(MemberView):
    permissions: list[Permission]


class Preferences(Input):
    name: str | None = Field(None, description="Visitors see it on your replies.")
    language: Name | None = Field(None, description="Of the inbox and of mails. Null follows the browser.")
    wants_mail: StrictBool = Field(True, description="Whether they get a mail for each request.")


class PasswordChange(Input):
    current: str
    new: str


class TokensQuery(Paged):
    member: str | None = Field(None, description="Another member's id. This needs `manage_members`.")


class NewToken(Input):
    name: str = Field(description="What it is for. For an outside agent, the name that the team sees.")
    mcp: StrictBool = Field(False, description="For an outside agent: it only opens `/mcp/{agent}`.")


class TokenView(BaseModel):
    id: str
    name: str | None
    created_at: Moment
    mcp: bool = Field(description="Whether it was made for an outside agent.")
    only_files: bool = Field(description="Whether it has called an MCP tool, and so can only file there.")

    @classmethod
    def of(cls, row: AuthToken) -> Self:
        return cls(
            id=row.id, name=row.name, created_at=row.created_at, mcp=row.for_mcp, only_files=row.only_files
        )


class TokenWithSecret(TokenView):
    token: str = Field(description="It cannot be read again.")


@operations.get("/me", None)
async def get_profile(caller: Caller) -> ProfileView:
    """Read the token's member."""
    return _view(caller.access)


@operations.patch("/me", None)
async def change_profile(caller: Caller, body: Preferences) -> ProfileView:
    """Change your name or language, or turn request mails on or off.

    What is left out stays as it is.
    """

    def change(tx: Tx) -> Access:
        if "name" in body.model_fields_set:
            profile.choose_name(tx, caller.access, body.name)
        if "language" in body.model_fields_set:
            profile.choose_language(tx, caller.access, body.language)
        if "wants_mail" in body.model_fields_set:
            profile.choose_mail(tx, caller.access, body.wants_mail)
        return caller.access.fresh(tx)

    return _view(await caller.store.write(change))


@operations.post("/me/password", None, conflicts=("passwords_off",))
async def change_password(caller: Caller, body: PasswordChange) -> None:
    """Change your password, and end your sessions.

    A wrong `current` counts as a failed sign-in.
    """
    await profile.change_password(caller.store, caller.access, body.current, body.new)


@operations.get("/tokens", None)
async def list_tokens(caller: Caller, query: TokensQuery) -> Listing[TokenView]:
    """List your API tokens, or another member's."""

    def look(tx: Tx) -> Listing[TokenView]:
        held = api_tokens.held_by(tx, caller.access, query.member or caller.access.member.id)
        page = query.paging.read(tx, held, col(AuthToken.created_at), col(AuthToken.id))
        return Listing[TokenView].of(page.map(TokenView.of))

    return await caller.store.read(look)


@operations.post("/tokens", None, status=201, conflicts=("too_many_tokens",))
async def create_token(caller: Caller, body: NewToken) -> TokenWithSecret:
    """Make an API token that has whatever rights you have, or one for an outside agent."""
    made, secret = await caller.store.write(api_tokens.create, caller.access, body.name, body.mcp)
    return TokenWithSecret(**dict(TokenView.of(made)), token=secret)


@operations.delete("/tokens/{id}", None)
async def revoke_token(caller: Caller, id: str) -> None:
    """Revoke a token: your own, or that of a member whom you may change."""
    await caller.store.write(api_tokens.revoke, caller.access, id)


def _view(access: Access) -> ProfileView:
    return ProfileView.of(access.member, permissions=sorted(access.permissions))
