import socket

import httpx2
import pytest

from tests.cast.commands import refusal_of
from tests.cast.demo import ENVIRONMENT
from visto.config.expressions import paths_in_template
from visto.demo.shop.pages import TEXTS


@pytest.fixture
def http(shop):
    headers = {"Authorization": f"Bearer {ENVIRONMENT['SHOP_TOKEN']}"}
    with httpx2.Client(base_url=shop.site, headers=headers, trust_env=False, timeout=30) as client:
        yield client


def test_every_language_has_every_sentence():
    shapes = [{key: paths_in_template(text) for key, text in texts.items()} for texts in TEXTS.values()]
    assert shapes == [shapes[0]] * 5


def test_the_api_refunds_once_for_a_key_and_only_for_its_token(http):
    refund = {"order_id": "48213", "amount": 12.5, "reason": "<script>broken</script>"}

    def post(key, body=refund, **headers):
        return http.post("/shop/api/refunds", json=body, headers={"Idempotency-Key": key, **headers})

    assert post("a", Authorization="Bearer guess").status_code == 401
    assert post("a").json() == post("a").json() == {"id": "RF-48213-1", "order_id": "48213", "amount": 12.5}
    for amount in (72.46, 0, -1, 1.005, "much"):
        assert post("b", refund | {"amount": amount}).status_code == 422
    assert http.get("/shop/api/orders/48213").json()["refundable"] == 72.45
    assert "&lt;script&gt;broken" in http.get("/orders/48213").text


def test_only_a_recent_delivery_is_taken_back_and_only_once(http):
    orders = ["48377", "46950", "11111", "48213", "48213"]
    statuses = [http.post("/shop/api/returns", json={"order_id": id}).status_code for id in orders]
    assert statuses == [422, 422, 404, 200, 422]
    assert "RT-48213" in http.get("/orders/48213").text


def test_pages_keep_the_chosen_language_and_hide_a_strangers_order(http):
    assert "Mes commandes" in http.get("/", headers={"Accept-Language": "pt-BR,fr-CA;q=0.8"}).text
    http.get("/?language=it")
    stranger = http.get("/orders/77001", headers={"Accept-Language": "fr"})
    assert stranger.status_code == 404
    assert "Non hai nessun ordine" in stranger.text


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in refusal_of("demo", "--port", port)


def test_a_model_without_a_key_or_an_address_is_refused():
    assert "Set MODEL_KEY" in refusal_of("demo", "--port", 0, "--model", "any", MODEL_KEY="")
