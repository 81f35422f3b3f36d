"""Turns JSON schemas into params."""

import html
import re
import warnings
from collections.abc import Iterator
from textwrap import shorten

from visto.cli.openapi.document import Document, Table, Unsupported, as_list, as_table
from visto.config.params import Param
from visto.masking import is_credential
from visto.protocol import Json

_OPTIONAL_DEPTH = 3
_MAX_DEPTH = 12
_MAX_SCHEMAS = 20_000
"""For one operation. References can multiply a small document into billions."""
_REPEATED_GROUP = re.compile(r"(?<!\\)\)([*+]|\{\d*,\})")


def sentence(text: Json, width: int = 300) -> str:
    """The first paragraph, without markup."""
    first = re.split(r"\n\s*\n|</p>", text.strip()[:5000])[0] if isinstance(text, str) else ""
    return shorten(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", first)), width, placeholder="…")


class Schemas:
    """For one operation."""

    def __init__(self, document: Document) -> None:
        self._document, self._left = document, _MAX_SCHEMAS
        self.left_out: list[str] = []
        """Optional fields that no param can stand for."""

    def flat(self, node: Json, depth: int = 0) -> Table:
        """With its `allOf` merged in, and the first of its alternatives."""
        self._left -= 1
        if depth > _MAX_DEPTH or self._left < 0:
            raise Unsupported("its schema is nested too deeply")
        schema = self._document.resolve(node)
        parts = [self.flat(part, depth + 1) for part in as_list(schema.get("allOf"))]
        forms = (self.flat(one, depth + 1) for one in as_list(schema.get("oneOf") or schema.get("anyOf")))
        # Stripe offers "" for unsetting a value, and OpenAPI 3.1 writes "nullable" as an alternative.
        form = next((one for one in forms if one.get("type") != "null" and one.get("enum") != [""]), {})
        merged: Table = {}
        properties: dict[str, list[Json]] = {}
        for part in (*parts, form, schema):
            required = [*merged.get("required", ()), *map(str, as_list(part.get("required")))]
            merged |= part | {"required": required}
            for name, field in as_table(part.get("properties")).items():
                properties.setdefault(name, []).append(field)
        fields = {name: each[0] if len(each) == 1 else {"allOf": each} for name, each in properties.items()}
        return merged | {"properties": fields}

    def fields(self, schema: Table, within: tuple[str, ...] = ()) -> Iterator[tuple[str, Table]]:
        """The params for a flat schema's properties, under the API's names."""
        for name, node in schema["properties"].items():
            is_required = name in schema["required"]
            try:
                if (field := self.flat(node)).get("readOnly") is True:
                    continue
                if not is_required and len(within) >= _OPTIONAL_DEPTH:
                    raise Unsupported("it is nested too deeply")
                if within and not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
                    raise Unsupported(f'"{name}" cannot be the name of a field')
                if within and is_credential(name):
                    raise Unsupported(f'inside an object, the credential "{name}" could not be hidden')
                yield name, self.param(field, (*within, name)) | ({} if is_required else {"required": False})
            except Unsupported:
                if is_required:
                    raise
                self.left_out.append(".".join((*within, name)))

    def param(self, schema: Table, path: tuple[str, ...]) -> Table:
        if len(path) > _MAX_DEPTH:
            raise Unsupported(f'"{path[0]}" is nested too deeply')
        kind, about = _type_of(schema), sentence(schema.get("description"))
        param: Table = {"type": kind}
        if kind == "object":
            param["fields"] = dict(self.fields(schema, path))
        elif kind == "array" and _type_of(items := self.flat(schema.get("items"))) != "array":
            param = {"type": "list", "of": self.param(items, path)}
        elif kind == "string" and schema.get("format") != "binary":
            param = _string(schema)
        elif kind in ("integer", "number"):
            param |= _limits(schema, kind)
        elif kind != "boolean":
            raise Unsupported(f'no type of param fits "{".".join(path)}"')
        if param.get("fields") == {}:
            raise Unsupported(f'"{".".join(path)}" is an object without known fields')
        if kind == "string" and schema.get("format") == "date-time":
            about = f"{about} A time such as 2026-03-31T12:00:00Z.".strip()
        return param | ({"description": about} if about else {})


def _type_of(schema: Table) -> str | None:
    given = schema.get("type")
    if kinds := [kind for kind in as_list(given) or [given] if isinstance(kind, str) and kind != "null"]:
        return kinds[0]
    if schema["properties"] or "items" in schema:
        return "object" if schema["properties"] else "array"
    return "string" if any(isinstance(value, str) for value in values_of(schema)) else None


def values_of(schema: Table) -> list[Json]:
    values = [schema["const"]] if "const" in schema else as_list(schema.get("enum"))
    return [value for value in values if isinstance(value, str | int | float) and value != ""]


def _string(schema: Table) -> Table:
    if schema.get("format") in ("date", "email"):
        return {"type": schema["format"]}
    if values := values_of(schema):
        return {"type": "string", "choices": [str(v).lower() if type(v) is bool else str(v) for v in values]}
    param: Table = {"type": "string"}
    if type(length := schema.get("maxLength")) is int and 0 < length < 2000:
        param["max_length"] = length
    return param | ({"pattern": schema["pattern"]} if _is_usable(schema.get("pattern")) else {})


def _is_usable(pattern: Json) -> bool:
    """A schema's pattern may match a part, and a param's must match all. Repeated groups can hang."""
    if not (isinstance(pattern, str) and re.fullmatch(r"\^.*\$", pattern)) or _REPEATED_GROUP.search(pattern):
        return False
    try:
        with warnings.catch_warnings(action="error"):
            Param(type="string", pattern=pattern)
    except (ValueError, Warning, OverflowError, RecursionError):
        return False
    return True


def _limits(schema: Table, kind: str) -> Table:
    limits: Table = {}
    for key, name, step in (("min", "Minimum", 1), ("max", "Maximum", -1)):
        exclusive = schema.get(f"exclusive{name}", False)  # A switch in OpenAPI 3.0, and the limit in 3.1.
        limit = schema.get(name.lower()) if isinstance(exclusive, bool) else exclusive
        if isinstance(limit, int | float) and not isinstance(limit, bool) and abs(limit) < 1e13:
            limits[key] = limit + step if exclusive is not False and kind == "integer" else limit
    return limits
