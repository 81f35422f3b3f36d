"""Reads an OpenAPI document, and follows its references."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import httpx2
import yaml

from visto.config.connections import WITHOUT_PROXY, trusted_certificates
from visto.config.expressions import look_up
from visto.errors import Problem
from visto.protocol import Json

MAX_BYTES = 100_000_000
_MAX_HOPS = 50
_TOO_LARGE = f"The document is larger than {MAX_BYTES // 1_000_000} MB."

Table = dict[str, Json]


class Unsupported(Exception):
    """Why a part of the document cannot become an action or a param."""


class _Yaml(yaml.CSafeLoader):
    """OpenAPI's YAML has only JSON's values. By PyYAML's own rules, the country NO would be false."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


for _tag, _pattern in {
    "null": "null|Null|NULL|~|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _Yaml.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def as_table(value: Json) -> Table:
    return {str(name): item for name, item in value.items()} if isinstance(value, dict) else {}


def as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Document:
    root: Table
    url: str | None
    """Where it was fetched from."""

    def resolve(self, node: Json) -> Table:
        """What a `$ref` points to, under the keys that stand beside it. No other file is opened."""
        found = as_table(node)
        for _ in range(_MAX_HOPS):
            if not isinstance(reference := found.pop("$ref", None), str):
                return found
            if not reference.startswith("#/"):
                raise Unsupported(f'"{reference}" is in another file. Bundle the document into one')
            steps = unquote(reference[2:]).split("/")
            target = look_up(self.root, tuple(step.replace("~1", "/").replace("~0", "~") for step in steps))
            if target is None:
                raise Unsupported(f'"{reference}" leads nowhere')
            found = as_table(target) | found
        raise Unsupported("its references go round in a circle")


def open_document(source: str) -> Document:
    url = source if re.match("https?://", source, re.IGNORECASE) else None
    if not url and Path(source).stat().st_size > MAX_BYTES:
        raise Problem(_TOO_LARGE)
    root = as_table(_parse(_fetch(url) if url else Path(source).read_bytes()))
    if "swagger" in root:
        raise Problem("This is Swagger 2. Convert it to OpenAPI 3 first.")
    if not str(root.get("openapi")).startswith("3"):
        raise Problem('This is no OpenAPI 3 document: it lacks a line such as "openapi: 3.1.0".')
    return Document(root, url)


def _parse(content: bytes) -> Json:
    if re.match(rb"\W{0,3}\s*<", content):
        raise Problem("This is a web page. Name the JSON or YAML file that it shows.")
    try:
        try:
            return json.loads(content)
        except json.JSONDecodeError:
            return yaml.load(content, _Yaml)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Problem(f"This is neither JSON nor YAML: {' '.join(str(error).split())}") from None


def _fetch(url: str) -> bytes:
    content = bytearray()
    client = httpx2.Client(
        mounts=WITHOUT_PROXY, verify=trusted_certificates(), follow_redirects=True, timeout=30
    )
    try:
        with client, client.stream("GET", url) as response:
            if not response.is_success:
                raise Problem(f"The address answered with status {response.status_code}.")
            if "text/event-stream" in response.headers.get("Content-Type", ""):
                raise Problem("The address answered with a stream of events.")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise Problem(_TOO_LARGE)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Problem(f"The document could not be fetched: {error or type(error).__name__}") from None
    return bytes(content)
