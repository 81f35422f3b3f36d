"""What a route may use."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from visto.actions import Catalog, Reader
from visto.agent import Previews
from visto.approvals import StaffFiling
from visto.config import Config
from visto.db import Store
from visto.knowledge.index import KnowledgeIndexes


@dataclass(frozen=True)
class Services:
    config: Config
    store: Store
    catalog: Catalog
    reader: Reader
    staff_filing: StaffFiling
    previews: Previews
    indexes: KnowledgeIndexes


def services_of(connection: HTTPConnection) -> Services:
    services: Services = connection.scope["visto.services"]
    return services


def prefix_of(connection: HTTPConnection) -> str:
    """The path that Visto is served under, such as "/chat", or "". Every link starts with it."""
    prefix: str = connection.scope["visto.prefix"]
    return prefix


def base_url_of(connection: HTTPConnection) -> str:
    """For links that a member passes on. Without a public address, it is the one that they came by."""
    asked = f"{connection.url.scheme}://{connection.url.netloc}{prefix_of(connection)}"
    return services_of(connection).config.server.public_url or asked
