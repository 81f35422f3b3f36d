"""What a route may use."""

from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from visto.actions import Catalog, Reader
from visto.agent import Previews
from visto.approvals import StaffFiling
from visto.config import Config
from visto.db import Store
from visto.knowledge.indexes import KnowledgeIndexes
from visto.notify.slack_app.presses import Presses


class Uses:
    """Counts the requests and frames that are being answered."""

    count = 0

    def __enter__(self) -> None:
        self.count += 1

    def __exit__(self, *_: object) -> None:
        self.count -= 1


@dataclass(frozen=True)
class Services:
    """All for one configuration. A reload makes new ones, so keep them for one request or frame only."""

    config: Config
    store: Store
    catalog: Catalog
    reader: Reader
    staff_filing: StaffFiling
    previews: Previews
    indexes: KnowledgeIndexes
    slack_presses: Presses | None = field(default=None, kw_only=True)
    in_use: Uses = field(default_factory=Uses, kw_only=True)


def services_of(connection: HTTPConnection) -> Services:
    """A request keeps those that it began with. A socket gets the newest."""
    services: Services = connection.scope["visto.services"]()
    return services


def prefix_of(connection: HTTPConnection) -> str:
    """The path that Visto is served under, such as "/chat", or "". Every link starts with it."""
    prefix: str = connection.scope["visto.prefix"]
    return prefix


def base_url_of(connection: HTTPConnection) -> str:
    """For links that a member passes on. Without a public address, it is the one that they came by."""
    asked = f"{connection.url.scheme}://{connection.url.netloc}{prefix_of(connection)}"
    return services_of(connection).config.server.public_url or asked
