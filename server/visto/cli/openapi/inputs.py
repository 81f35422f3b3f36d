"""An operation's params, and where each goes: in the path, the query, a header or the body."""

import re

from visto.cli.openapi.document import Document, Table, Unsupported, as_table
from visto.cli.openapi.schemas import Schemas, values_of
from visto.masking import is_credential
from visto.protocol import Json

_PLACEHOLDERS = ("visitor", "contact", "facts", "conversation", "idempotency_key", "result")
_OWN_HEADERS = ("accept", "content-type", "content-length", "host", "authorization")
_FORM = "application/x-www-form-urlencoded"


class Inputs:
    def __init__(self, document: Document, method: str, path: str) -> None:
        self.schemas = Schemas(document)
        self.params: dict[str, Table] = {}
        self.takes_a_key = False
        self.usual = "query" if method == "GET" else "body"
        """Where params go unless the action says otherwise."""
        self._document, self._path = document, path.partition("#")[0]
        self._places: dict[str, Table] = {"path": {}, "query": {}, "header": {}, "body": {}}
        self._encoding: str | None = None

    def add_parameters(self, nodes: list[Json]) -> None:
        """A later one replaces an earlier one of the same name and place."""
        in_path = re.findall(r"\{([^{}]+)\}", self._path)
        given: dict[tuple[str, str], Table] = {("path", name): {} for name in in_path}
        given |= {
            (str(one.get("in")), str(one.get("name"))): one for one in map(self._document.resolve, nodes)
        }
        for (place, name), parameter in given.items():
            is_required = place == "path" or parameter.get("required") is True
            if place == "header" and re.fullmatch("(x-)?idempotency-key", name, re.IGNORECASE):
                self.takes_a_key = True
                self._places[place] |= {name: "{idempotency_key}"} if name[0] in "xX" else {}
            elif place == "header" and (
                not is_required or name.lower() in _OWN_HEADERS or is_credential(name)
            ):
                continue  # Credentials belong to the connection.
            elif place in ("query", "header") or (place == "path" and name in in_path):
                self._add_parameter(place, name, parameter, is_required)
            elif is_required and place != "path":
                raise Unsupported(f'it needs "{name}" in a {place}')

    def add_body(self, node: Json) -> None:
        content = as_table(self._document.resolve(node).get("content"))
        kinds = {kind.partition(";")[0].strip().lower(): as_table(media) for kind, media in content.items()}
        if not kinds:
            return
        usable = ("application/json", *(kind for kind in kinds if kind.endswith("+json")), "*/*", _FORM)
        if not (kind := next((kind for kind in usable if kind in kinds), None)):
            raise Unsupported(f"its body is {' or '.join(kinds)}, not JSON or a form")
        schema = self.schemas.flat(kinds[kind].get("schema"))
        if not schema["properties"] and schema.get("type") not in ("object", None):
            raise Unsupported("its body is not an object")
        self._encoding = "form" if kind == _FORM else None
        if kind.endswith("+json") and "*" not in kind:
            self._places["header"]["Content-Type"] = _literal(kind)
        for name, param in self.schemas.fields(schema):
            self._add("body", name, param)

    def settings(self) -> Table:
        """A query or a body is spelt out only where the default would differ."""
        places = self._places
        path = re.sub(r"\{([^{}]+)\}", lambda found: str(places["path"][found[1]]), self._path)
        rest = {name: f"{{{name}}}" for name in self.params if f"{{{name}}}" not in places["path"].values()}
        return {
            "path": path,
            "encoding": self._encoding,
            "params": self.params,
            "headers": places["header"],
            "query": places["query"],
            self.usual: None if places[self.usual] == rest else places[self.usual],
        }

    def _add_parameter(self, place: str, name: str, parameter: Table, is_required: bool) -> None:
        try:
            schema = self.schemas.flat(parameter.get("schema") or {"type": "string"})
            schema["description"] = parameter.get("description") or schema.get("description")
            param = self.schemas.param(schema, (name,))
        except Unsupported:
            if is_required:
                raise
            self.schemas.left_out.append(name)
            return
        if place != "query" and param["type"] == "object":
            raise Unsupported(f'"{name}" is an object in a {place}')
        fixed = values_of(schema) if "default" not in schema else values_of({"const": schema["default"]})
        if place == "header" and len(fixed) == 1:  # Such as the API's version.
            self._places[place][name] = _literal(str(fixed[0]))
            return
        style = parameter.get("style", "form" if place == "query" else "simple")
        key = f"{name}[]" if param["type"] == "list" and style == "deepObject" else name
        if (
            param["type"] == "list"
            and style != "deepObject"
            and not parameter.get("explode", style == "form")
        ):
            between = {"spaceDelimited": "spaces", "pipeDelimited": "|"}.get(str(style), "commas")
            about = f"{param.get('description', '')} Separate the values with {between}."
            param = {"type": "string", "description": about.strip()}
        if param["type"] == "object" and style != "deepObject":
            for inner, field in param["fields"].items():
                self._add(place, inner, field | ({} if is_required else {"required": False}))
        else:
            self._add(place, key, param | ({} if is_required else {"required": False}))

    def _add(self, place: str, key: str, param: Table) -> None:
        name = stem = re.sub(r"[^\w-]+", "_", key, flags=re.ASCII).strip("_")[:50] or "value"
        if name in self.params or name in _PLACEHOLDERS:
            name = f"{place}_{stem}"
        if name in self.params:
            name = f"{stem}_{len(self.params)}"
        self.params[name] = param
        self._places[place][key] = f"{{{name}}}"


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
