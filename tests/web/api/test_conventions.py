import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from visto.approvals.visitor_messages import PRESET_REASONS
from visto.web.api.routes import every_operation


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def test_the_document_is_valid_public_and_whole(maya):
    document = maya.http.get("/openapi.json", headers={"Authorization": ""}).json()
    validate(document)
    described = [operation for path in document["paths"].values() for operation in path.values()]
    assert len(described) == len(every_operation())
    assert all(operation["summary"] for operation in described)


def test_answers_fit_the_document(maya, refund):
    maya.approve(refund["id"])
    maya.wait_for(refund, "succeeded")
    document = maya.get("/openapi.json").json()
    for path in "/approvals", "/audit", "/members", "/roles", "/me", "/tokens":
        content = document["paths"][f"/api{path}"]["get"]["responses"]["200"]["content"]
        schema = content["application/json"]["schema"] | {"components": document["components"]}
        Draft202012Validator(schema).validate(maya.get(path).json())


def test_the_manual_names_real_routes_and_the_ready_reasons():
    manual = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
    named = set(re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[\w/{}.-]+)", manual))
    assert named
    assert named <= {(operation.method, operation.path) for operation in every_operation()}
    assert all(reason in manual for reason in PRESET_REASONS)


def test_who_asks_is_checked_first_then_their_right_then_what_they_ask(maya, vera):
    def ask(member, **headers):
        return problem(member.http.post("/approvals/absent/approve", content="{", headers=headers))

    assert ask(maya, Authorization="") == ask(maya, Authorization="Bearer wrong") == (401, "unauthorized")
    assert ask(vera) == (403, "forbidden")
    assert ask(maya) == (422, "invalid")
    assert problem(maya.post("/approvals/absent/approve", {"version": 1})) == (404, "not_found")
    assert maya.http.get("/me", headers={"Authorization": ""}).headers["www-authenticate"] == "Bearer"


def test_an_unknown_route_or_method_is_a_problem_too(maya):
    assert problem(maya.get("/nothing/here")) == (404, "not_found")
    assert problem(response := maya.http.delete("/approvals")) == (405, "method_not_allowed")
    assert response.headers["allow"] == "GET"


def test_a_bad_body_names_its_fault_and_changes_nothing(maya, refund):
    faults = {
        b"": "version",
        b"[]": "JSON object",
        b"version=1": "JSON",
        b"\xff\xff\xff": "JSON",
        b'{"version": "1"}': "version",
        b'{"version": true}': "version",
        b'{"version": NaN}': "NaN",
        b'{"version": 2, "version": 1}': "given twice",
        b'{"version": 1, "raeson": "x"}': "raeson",
        b'{"version": 1, "reason": "\\u0000"}': "reason",
        b'{"version": 1, "reason": "\\ud800"}': "reason",
        b'{"version": 1, "reason": "%s"}' % (b"x" * 501): "500",
        b'{"version": %s}' % (b"9" * 5000): "digits",
        b"[" * 100_000: "nested",
    }
    for body, cause in faults.items():
        response = maya.http.post(f"/approvals/{refund['id']}/reject", content=body)
        assert problem(response) == (422, "invalid"), body[:50]
        assert cause in response.json()["detail"]
    too_large = maya.http.post(f"/approvals/{refund['id']}/reject", content=b" " * 1_000_001)
    assert problem(too_large) == (413, "too_large")
    assert maya.approval(refund)["state"] == "pending"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_may_be_saved_as_windows_saves_it(maya, refund, encoding):
    body = '{\r\n"version": 1, "reason": "Llegó tarde"}\r\n'.encode(encoding)
    assert maya.http.post(f"/approvals/{refund['id']}/reject", content=body).json()["reason"] == "Llegó tarde"


def test_a_bad_query_is_refused_rather_than_ignored(database, maya):
    for query in "limit=0", "limit=201", "state=waiting", "staet=pending", "cursor=x", "agent=a&agent=b":
        assert problem(maya.get(f"/approvals?{query}")) == (422, "invalid"), query
    for query in "state=&agent=&conversation=", "agent=%00":
        assert maya.get(f"/approvals?{query}").json() == {"items": [], "next": None}
