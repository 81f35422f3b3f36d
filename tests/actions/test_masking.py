import pytest

from visto.masking import mask, mask_text


@pytest.mark.parametrize(
    "name",
    ["api_key", "apiKey", "X-API-Key", "password", "new_password", "client_secret", "access_token", "PIN"],
)
def test_a_field_named_like_a_credential_is_hidden_at_any_depth(name):
    assert mask({"items": [{name: 1234, "id": 7}]}) == {"items": [{name: "Hidden", "id": 7}]}


@pytest.mark.parametrize(
    "name",
    ["order_id", "shipping", "author", "passenger", "keyboard", "secretary", "token_amount", "boarding_pass"],
)
def test_an_ordinary_field_is_shown(name):
    assert mask({name: "48213"}) == {name: "48213"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Use Bearer abc123.def-456, thanks", "Use Hidden, thanks"),
        ("key sk_live_a1b2c3d4e5", "key Hidden"),
        ("my password is hunter2.", "my password is Hidden."),
        ("Mi contraseña: girasol", "Mi contraseña: Hidden"),
        ("https://ana:pw@example.com/x", "https://Hidden@example.com/x"),
        ("my password is wrong", "my password is wrong"),
        ("12 MG Road, PIN 560001", "12 MG Road, PIN 560001"),
        ("order sk-20260113", "order sk-20260113"),
        ("the bearer of this card", "the bearer of this card"),
    ],
)
def test_free_text_loses_its_credentials_and_nothing_else(text, shown):
    assert mask_text(text) == shown


def test_a_known_value_is_hidden_in_any_spelling_but_not_inside_a_number():
    assert mask_text("12.50 for 12 at /p%40ss%20word", ["12", "p@ss word"]) == "12.50 for Hidden at /Hidden"


def test_a_long_known_value_is_hidden_however_it_is_grouped():
    assert mask_text("to de89 3704 0044 0532 0130 00.", ["DE89370400440532013000"]) == "to Hidden."
