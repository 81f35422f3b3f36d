import tomllib

import pytest

from tests.cast.line_items import ITEMS, by_item
from visto.actions import Invalid, fingerprint, validate
from visto.config import Action, Param
from visto.config.action_checks import action_faults
from visto.web.inbox.approvals import editing


@pytest.mark.parametrize(
    "typed",
    ["+49 30 901820", "0049 (0)30 / 90 18-20", "+49 030 901820", "\u202a+49\u00a030\u2011901820\u202c"],
)
def test_a_phone_number_is_sent_as_e164(typed):
    assert validate({"at": Param(type="phone")}, {"at": typed}) == {"at": "+4930901820"}


@pytest.mark.parametrize("typed", ["030 901820", "+1 555", "+999 1234567", "+49 30 901820 ext 4", 4930901820])
def test_a_phone_number_that_is_not_whole_is_refused(typed):
    with pytest.raises(Invalid, match="country code"):
        validate({"at": Param(type="phone")}, {"at": typed})


def test_an_empty_string_is_a_value_only_where_allowed():
    fields = tomllib.loads('a = {type="string", allow_empty=true}\nb = {type="string", required=false}')

    payload = validate({"to": Param(type="object", fields=fields)}, {"to": {"a": " ", "b": " "}})

    assert payload == {"to": {"a": ""}}


def test_the_order_of_ticked_items_does_not_tell_requests_apart():
    params = {"items": Param(type="list", of={"type": "string", "choices_from": ITEMS})}

    assert fingerprint(params, {"items": ["a", "b"]}) == fingerprint(params, {"items": ["b", "a"]})


def test_the_inbox_reads_rows_and_leaves_out_empty_ones():
    form = {"payload.lines.#0.item": "a", "payload.lines.#0.n": "2", "payload.lines.#1.item": ""}

    assert editing.changes(form, {"lines": [{"item": "a", "n": 2}]}) == {}
    assert editing.changes(form, {"lines": [{"item": "a", "n": 1}]}) == {"lines": [{"item": "a", "n": "2"}]}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"params": {"order_id": {"type": "string"}}, "require": None}, "anyone could see the choices"),
        ({"params": {"order_id": {"type": "string", "choices_from": ITEMS}}}, "cannot list the choices"),
        ({"params": {"amount": {"type": "money", "currency": "{facts.curency}"}}}, 'mean "currency"'),
        ({"params": {"to": {"type": "object", "fields": {"pin": {"type": "string"}}}}}, "param of its own"),
    ],
)
def test_a_faulty_configuration_is_refused(changes, fault):
    actions = {key.split(".")[-1]: Action(**one) for key, one in by_item(**changes).items()}

    assert fault in str([*action_faults(actions["give_back"], actions, ["shop"], [])])
