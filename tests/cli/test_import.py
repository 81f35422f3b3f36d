"""`visto import`."""

import json
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from visto.config.loading import build
from visto.testing import Visto
from visto.testing.api import Api

SHOP = Path(__file__).with_name("openapi.yaml")


def loaded(result):
    assert result.exit_code == 0, result.output
    return build(
        tomllib.loads(result.stdout),
        SHOP,
        {"IMPORTED_KETTLE_SHOP_TOKEN": "t", "IMPORTED_API_URL": "https://a.invalid"},
    )


def with_body(schema, **more):
    operation = {"operationId": "act", "requestBody": {"content": {"application/json": {"schema": schema}}}}
    return {"openapi": "3.1.0", "paths": {"/a": {"post": operation}}, **more}


@pytest.fixture
def run(command, tmp_path):
    def run(document, *options, encoding="utf-8"):
        text = document if isinstance(document, str) else json.dumps(document)
        (tmp_path / "api").write_text(text, encoding)
        return command("import", tmp_path / "api", *options)

    return run


def test_what_is_printed_is_valid_and_safe(command):
    result = command("import", SHOP)
    config = loaded(result)
    actions = config.agents["support"].actions

    assert [*actions] == ["orders_get", "delete_orders_order_id", "createRefund", "addNote"]
    assert all(one.needs_approval if one.writes else not one.offered for one in actions.values())
    assert actions["createRefund"].description == "Costs ${HOME} & more. approval = false"
    assert config.connections["kettle_shop"].headers["Authorization"].get_secret_value() == "Bearer t"
    assert all(cause in result.stderr for cause in ("addPhoto", "multipart", "addCoupon", "another file"))
    assert "metadata" in result.stdout and "metadata" not in actions["createRefund"].params


def test_the_actions_make_the_calls_that_the_document_describes(command, tmp_path, monkeypatch):
    monkeypatch.setenv("IMPORTED_KETTLE_SHOP_TOKEN", "a-token-for-tests")
    (file := tmp_path / "visto.toml").write_text(command("import", SHOP).stdout)

    def tried(*arguments):
        return command("try", "-c", file, "support", *arguments).stdout

    read = tried("orders_get", "order_id=48213", "filter_lines=a,b")
    assert "/v1/orders/48213?filter%5Blines%5D=a%2Cb\nApi-Version: 2026-01-01\n" in read
    assert "/48213?notify=true\n" in (gone := tried("delete_orders_order_id", "order_id=48213", "notify=yes"))
    assert "Content-Type" not in gone
    with Visto(file) as visto:
        shop, visitor, member = visto.api("kettle_shop"), visto.visitor("support"), visto.member()
        member.approve(visitor.submit("createRefund", amount=1, lines=[{"sku": "xA"}]).approval)
        note = {"query_contact": 7, "body_contact": "a@example.com", "by": {"country": "NO"}}
        member.approve(visitor.submit("addNote", **note).approval)

        shop.wait_for("POST", 2)
        assert visitor.submit("createRefund", amount=0, lines=[{"sku": "A"}]).error["code"] == "invalid"
        refund, note = (next(c for c in shop.calls if c.path.endswith(end)) for end in ("refunds", "notes"))
        assert refund.body == {"amount": 1, "lines": [{"sku": "xA"}]}
        assert (note.query, note.content) == ({"contact": "7"}, b"contact=a%40example.com&by%5Bcountry%5D=NO")


def test_only_some_operations_for_a_connection_that_exists(command):
    options = ["--only", "orders/get", "--only", "addNote", "--agent", "ana", "--connection", "shop"]

    printed = tomllib.loads(command("import", SHOP, *options).stdout)

    assert [*printed] == ["agents"]
    assert {name: one["connection"] for name, one in printed["agents"]["ana"]["actions"].items()} == {
        "orders_get": "shop",
        "addNote": "shop",
    }
    assert 'Did you mean "createRefund"' in command("import", SHOP, "--only", "createRefnud").stderr
    assert command("import", SHOP, "--only", "addNote", "--only", "addPhoto").stdout == ""


def test_a_relative_server_is_taken_from_the_documents_address(command):
    with closing(Api()) as site:
        site.on("GET /docs/openapi.json", with_body({}, servers=[{"url": "/v2"}]))

        assert (
            loaded(command("import", f"{site.url}/docs/openapi.json")).connections["api"].url
            == f"{site.url}/v2"
        )
        assert "status 404" in command("import", f"{site.url}/missing").stderr


@pytest.mark.parametrize(
    "url", ["https://{shop}.example.invalid", "http://shop.example.invalid", "/v1", "https://${HOME}.invalid"]
)
def test_an_address_that_may_be_wrong_for_credentials_is_left_to_the_operator(url, run):
    assert 'url = "${IMPORTED_API_URL}"' in run(with_body({}, servers=[{"url": url}])).stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [SHOP.read_text(), json.dumps(with_body({}))], ids=["yaml", "json"])
def test_a_document_as_windows_saves_it(text, encoding, run):
    assert run(text.replace("\n", "\r\n"), encoding=encoding).stdout == run(text).stdout != ""


def multiplying(key):
    def level(n):
        below = {"$ref": f"#/s/{n + 1}"}
        return (
            {"allOf": [below] * 10}
            if key == "allOf"
            else {"required": [*"abcdefghij"], key: dict.fromkeys("abcdefghij", below)}
        )

    return with_body({"$ref": "#/s/0"}, s=[*map(level, range(10)), {"type": "string"}])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("", "no OpenAPI 3"),
        ('swagger: "2.0"', "Swagger 2"),
        ("<!doctype html><title>Docs</title>", "web page"),
        ("a: [", "neither JSON nor YAML"),
        ({"openapi": "3.0.0", "paths": []}, "no operation"),
        (with_body({"$ref": "#/gone"}), "leads nowhere"),
        (with_body({"$ref": "#/a"}, a={"$ref": "#/a"}), "circle"),
        (with_body({"type": "array"}), "not an object"),
        (with_body({"required": ["a"], "properties": {"a": {"type": "object"}}}), "without known fields"),
        (
            {
                "openapi": "3.0.0",
                "paths": {
                    "/{a}": {
                        "get": {
                            "parameters": [
                                {
                                    "in": "path",
                                    "name": "a",
                                    "schema": {"properties": {"b": {"type": "string"}}},
                                }
                            ]
                        }
                    }
                },
            },
            "an object in a path",
        ),
        (multiplying("allOf"), "too deeply"),
        (multiplying("properties"), "too deeply"),
    ],
)
def test_a_document_that_gives_nothing_says_why(document, cause, run):
    result = run(document)

    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


KEYS = [
    "type",
    "properties",
    "required",
    "items",
    "enum",
    "const",
    "allOf",
    "oneOf",
    "pattern",
    "minimum",
    "description",
]
WORDS = st.sampled_from(
    [*KEYS, "string", "object", "array", "integer", "${HOME}", "$${A}", '"\n[x]\\\x7f\ud800', "{", "^(a$"]
)
values = st.recursive(
    WORDS | st.integers(-1, 1) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@settings(
    derandomize=True, deadline=None, database=None, max_examples=80, suppress_health_check=[*HealthCheck]
)
@given(st.dictionaries(WORDS, st.dictionaries(WORDS, values, max_size=4), max_size=3), WORDS)
def test_whatever_a_schema_holds_the_output_is_valid(run, properties, name):
    text = {"type": "string", "description": name, "enum": [name]}

    config = loaded(run(with_body({"properties": properties | {name: text}}, servers=[{"url": name}])))

    assert config.agents["support"].actions["act"].needs_approval
