"""The connection that a document describes. What only the operator knows comes from the environment."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from visto.cli.openapi.document import Document, Table, Unsupported, as_list, as_table
from visto.cli.openapi.operations import Operation
from visto.cli.openapi.printing import Variable
from visto.config import Connection
from visto.config.connections import HEADER_NAME, THIS_MACHINE
from visto.i18n.spelling import fold
from visto.protocol import Json


def name_for(document: Document) -> str:
    title = fold(str(as_table(document.root.get("info")).get("title") or ""))
    words = [word for word in re.findall("[a-z0-9]{2,}", title) if word not in ("api", "rest", "the")]
    return "_".join(words[:2])[:30] or "api"


def connection_for(document: Document, name: str, operations: Sequence[Operation]) -> tuple[Table, list[str]]:
    # With the prefix, no document can choose a variable that holds another service's secret.
    prefix = f"IMPORTED_{name.upper()}"
    listed = (
        document.root.get("servers")
        or operations[0].own.get("servers")
        or operations[0].shared.get("servers")
    )
    given = str(as_table(next(iter(as_list(listed)), None)).get("url") or "/")
    url, notes = _address(document, given), []
    if not url:
        notes.append(f"Set {prefix}_URL to the API's full address. The document says {given}")
    ways = (
        way for one in operations for way in as_list(one.own.get("security", document.root.get("security")))
    )
    schemes = as_table(as_table(document.root.get("components")).get("securitySchemes"))
    wanted = [[*as_table(way)] for way in ways if way] or [[scheme] for scheme in schemes]
    found = (_credentials(document, [schemes.get(scheme) for scheme in way], prefix) for way in wanted)
    # Of several ways to sign in, a token in a header needs the least setting up.
    credentials = min(filter(None, found), key=lambda one: "auth" in one, default={})
    if credentials:
        notes.append(
            "Set the environment variables above. Check the address first: it gets your credentials."
        )
    elif wanted:
        notes.append("Visto cannot sign in as the document says. Add headers or auth that the API takes.")
    else:
        notes.append("The document names no way to sign in. If the API needs one, add headers or auth.")
    return {"url": url or Variable(f"{prefix}_URL"), **credentials}, notes


def _address(document: Document, given: str) -> str | None:
    """None if it has a part to fill in, such as the shop's name, or would carry credentials in the clear."""
    with suppress(ValueError):
        url = Connection(url=urljoin(document.url or "", given)).address
        if "{" not in url and (url.startswith("https:") or urlsplit(url).hostname in THIS_MACHINE):
            return url
    return None


def _credentials(document: Document, nodes: list[Json], prefix: str) -> Table | None:
    headers: Table = {}
    auth: Table = {}
    try:
        schemes = [*map(document.resolve, nodes)]
    except Unsupported:
        return None
    for scheme in schemes:
        kind, header = str(scheme.get("scheme") or scheme.get("type")).lower(), str(scheme.get("name"))
        flow = as_table(as_table(scheme.get("flows")).get("clientCredentials"))
        if kind == "basic":
            auth = {"type": "basic", **_from_environment(prefix, "username", "password")}
        elif kind == "apikey" and scheme.get("in") == "header" and HEADER_NAME.fullmatch(header):
            headers[header] = Variable(f"{prefix}_KEY{f'_{len(headers) + 1}' if headers else ''}")
        elif flow:
            token_url = _address(document, str(flow.get("tokenUrl"))) or Variable(f"{prefix}_TOKEN_URL")
            auth = {"type": "oauth2", "token_url": token_url}
            auth |= _from_environment(prefix, "client_id", "client_secret")
        elif kind in ("bearer", "oauth2", "openidconnect"):
            headers["Authorization"] = Variable(f"{prefix}_TOKEN", before="Bearer ")
        else:
            return None
    return {key: value for key, value in (("headers", headers), ("auth", auth)) if value}


def _from_environment(prefix: str, *keys: str) -> Table:
    return {key: Variable(f"{prefix}_{key.upper()}") for key in keys}
