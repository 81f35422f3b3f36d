"""The stand-in for an outside API."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from visto.testing import Api, Response


@pytest.fixture
def api():
    with closing(Api()) as api:
        api.paid = []
        api.on("POST /pay", lambda call: api.paid.append(call.body) or {"ok": True})
        yield api


@pytest.fixture
def http(api):
    with httpx2.Client(base_url=api.url, trust_env=False, verify=False, timeout=30) as client:
        yield client


def test_it_answers_by_route_and_records_each_call(api, http):
    api.on("GET /orders/{id}", lambda call: {"id": call.params["id"]})
    api.on("GET /orders/gone", Response(410, b"Gone", {"X-Why": "old"}))

    assert http.get("/orders/a%2Fb?x=1").json() == {"id": "a/b"}
    assert http.get("/orders/gone").headers["X-Why"] == "old"
    assert http.delete("/orders/1").status_code == 404
    http.post("/pay", data={"to": "Lucía"})

    assert api.paid == [{"to": "Lucía"}]
    assert [call.query for call in api.calls_to("GET")] == [{"x": "1"}, {}]
    assert api.wait_for("/orders/{id}", 3).method == "DELETE"


@pytest.mark.parametrize("after", [False, True])
def test_it_fails_before_or_after_the_effect_and_then_recovers(api, http, after):
    api.fail("POST /pay", 503, after=after, times=2)
    assert [http.post("/pay").status_code for _ in range(3)] == [503, 503, 200]
    assert len(api.paid) == (3 if after else 1)


@pytest.mark.parametrize("after", [False, True])
def test_it_hangs_up_before_or_after_the_effect(api, http, after):
    api.hang_up(after=after)
    with pytest.raises(httpx2.RemoteProtocolError):
        http.post("/pay")
    assert len(api.paid) == len(api.calls) == after


@pytest.mark.parametrize("after", [False, True])
def test_it_stalls_one_call_and_serves_others_meanwhile(api, http, after):
    stall = api.stall("POST /pay", after=after)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(http.post, "/pay")
        stall.wait_until_reached()
        seen = (http.get("/other").status_code, held.done(), len(api.paid))
        stall.release()
        assert held.result().json() == {"ok": True}
    assert seen == (404, False, after)
    assert len(api.paid) == 1


def test_it_goes_down_and_comes_back_at_the_same_address(api, http):
    api.down()
    with pytest.raises(httpx2.ConnectError):
        http.post("/pay")
    api.up()
    assert http.post("/pay").status_code == 200


@pytest.mark.parametrize("route", ["post /pay", "POST pay", "/pay?x=1", "https://example.com/pay", ""])
def test_a_route_that_could_never_match_is_refused(api, route):
    with pytest.raises(ValueError, match="Write a route as"):
        api.calls_to(route)


def test_a_wait_says_what_came_instead(api, http):
    http.get("/other")
    with pytest.raises(AssertionError, match=r"(?s)call 1 to POST /pay.*/other"):
        api.wait_for("POST /pay", timeout=0)


def test_a_mistake_in_an_answer_fails_the_test(api, http):
    api.on("GET /", lambda call: call.params["missing"])
    with pytest.raises(httpx2.RemoteProtocolError):
        http.get("/")
    with pytest.raises(KeyError, match="missing"):
        api.close()


def test_graphql_calls_are_routed_by_operation_or_field():
    def ask(query):
        return httpx2.post(f"{api.url}/graphql", json={"query": query}, trust_env=False, timeout=30).json()

    with closing(Api()) as api:
        api.on("query order", {"data": "by field"})
        api.on("mutation Pay", {"data": "by name"})

        assert ask("{ mine: order(id: 1) { id } }") == {"data": "by field"}
        assert ask("mutation Pay { refundCreate { id } }") == {"data": "by name"}
        assert "no answer for mutation order" in ask("mutation { order { id } }")["error"]
        assert "no answer for POST /graphql" in ask("not { GraphQL")["error"]
        assert len(api.calls_to("mutation refundCreate")) == 1
        with pytest.raises(ValueError, match="whole reply"):
            api.on("query order", {"order": {}})
