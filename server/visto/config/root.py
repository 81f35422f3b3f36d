"""The top level of visto.toml: the server, limits, roles and the other sections."""

import re
from datetime import timedelta
from enum import StrEnum
from functools import cached_property
from ipaddress import ip_network
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, IPvAnyNetwork, PrivateAttr, field_validator

from visto.config.agents import Agent
from visto.config.connections import Connection
from visto.config.notifications import Mail, Slack
from visto.config.sign_in import SignIn
from visto.config.values import BaseUrl, Name, Settings, TimeZone

POSTGRESQL = ("postgresql://", "postgres://")
_LOOPBACK_AND_PRIVATE = ("127.0.0.0/8", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")


class Permission(StrEnum):
    READ = "read"
    FILE = "file"
    REPLY = "reply"
    DECIDE = "decide"
    EDIT_ACTIONS = "edit_actions"
    EDIT_KNOWLEDGE = "edit_knowledge"
    AUDIT = "audit"
    MANAGE_MEMBERS = "manage_members"
    ERASE = "erase"
    TEST_AS_CUSTOMER = "test_as_customer"
    MANAGE_OWNERS = "manage_owners"


_IMPLIED = {
    Permission.REPLY: {Permission.FILE},
    # An editor could switch an action's approval off, so `edit_actions` includes `decide`.
    Permission.EDIT_ACTIONS: {Permission.DECIDE},
    Permission.MANAGE_OWNERS: {Permission.MANAGE_MEMBERS},
}


class Role(Settings):
    permissions: frozenset[Permission]

    @property
    def grants(self) -> frozenset[Permission]:
        return self.permissions.union(*(_IMPLIED.get(permission, ()) for permission in self.permissions))


_EDITOR = frozenset(
    {Permission.READ, Permission.REPLY, Permission.EDIT_ACTIONS, Permission.EDIT_KNOWLEDGE, Permission.AUDIT}
)
BUILT_IN = {
    "owner": Role(permissions=frozenset(Permission)),
    "admin": Role(
        permissions=_EDITOR | {Permission.MANAGE_MEMBERS, Permission.ERASE, Permission.TEST_AS_CUSTOMER}
    ),
    "editor": Role(permissions=_EDITOR),
    "viewer": Role(permissions=frozenset({Permission.READ})),
}


def with_driver(url: str) -> str:
    return f"postgresql+psycopg://{url.partition('://')[2]}"


class Server(Settings):
    public_url: BaseUrl | None = None
    database: str = Field("sqlite:///visto.db", repr=False)
    locales: str | None = None
    matching: str = Field("meaning", min_length=1)
    retention: timedelta | None = None
    time_zone: TimeZone = Field(default_factory=lambda: ZoneInfo("UTC"))
    trusted_proxies: list[IPvAnyNetwork] = [*map(ip_network, _LOOPBACK_AND_PRIVATE)]

    @field_validator("retention", mode="plain")
    @classmethod
    def _whole_days(cls, text: object) -> timedelta:
        # At least a day, because `auto_approve` sums the requests of the last 24 hours.
        if not (isinstance(text, str) and (match := re.fullmatch(r"([1-9]\d{0,3}) ?d", text.strip()))):
            raise ValueError('write whole days from "1d" to "9999d", such as "90d"')
        return timedelta(days=int(match[1]))

    @field_validator("database")
    @classmethod
    def _supported(cls, url: str) -> str:
        is_file = url.startswith("sqlite:///") and url.removeprefix("sqlite:///") not in ("", ":memory:")
        if not (is_file or url.startswith(POSTGRESQL)):
            raise ValueError('write "sqlite:///FILE" or "postgresql://USER:PASSWORD@HOST/NAME"')
        return url


class Limits(Settings):
    message_chars: int = Field(4000, gt=0, le=100_000)
    messages_per_minute: int = Field(30, ge=0)
    conversations_per_hour: int = Field(60, ge=0)
    sockets_per_address: int = Field(200, ge=0)
    uploads_per_conversation: int = Field(20, ge=0)
    uploads_per_hour: int = Field(60, ge=0)
    model_turns_per_day: int = Field(5000, ge=0)
    mcp_calls_per_minute: int = Field(600, ge=0)
    mcp_pending_requests: int = Field(50, ge=0)


class Config(Settings):
    server: Server = Server()
    limits: Limits = Limits()
    mail: Mail | None = None
    slack: Slack | None = None
    sign_in: SignIn = SignIn()
    connections: dict[Name, Connection] = {}
    roles: dict[Name, Role] = {}
    agents: dict[Name, Agent] = Field(min_length=1)

    _folder: Path = PrivateAttr(default_factory=Path.cwd)
    _own_url: str = PrivateAttr("http://127.0.0.1:8000")

    @property
    def folder(self) -> Path:
        """Where the file is; its paths are relative to this."""
        return self._folder

    @property
    def model_folder(self) -> Path | None:
        """The operator's own folder with the encoder's model, if `matching` names one."""
        matching = self.server.matching
        return None if matching in ("meaning", "spelling") else self.folder / matching

    @property
    def database_url(self) -> str:
        if (url := self.server.database).startswith(POSTGRESQL):
            return with_driver(url)
        return f"sqlite:///{self.folder / url.removeprefix('sqlite:///')}"

    @property
    def public_url(self) -> str:
        return self.server.public_url or self._own_url

    def served_at(self, url: str) -> Self:
        """A copy whose links start with `url`, unless the file sets `public_url`."""
        copy = self.model_copy()
        copy._own_url = url
        return copy

    def in_place_of(self, running: "Config") -> Self:
        """A copy that keeps what cannot change while serving: the database, and the server's own address."""
        database = running.server.database
        database = database if database.startswith(POSTGRESQL) else running.database_url
        server = self.server.model_copy(update={"database": database})
        return self.model_copy(update={"server": server}).served_at(running._own_url)

    @cached_property
    def grants(self) -> dict[str, frozenset[Permission]]:
        """What each role may do, the built-in ones included."""
        return {name: role.grants for name, role in (BUILT_IN | self.roles).items()}

    @property
    def deciding_roles(self) -> list[str]:
        return [name for name, granted in self.grants.items() if Permission.DECIDE in granted]
