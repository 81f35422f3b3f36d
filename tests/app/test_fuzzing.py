"""Whatever is sent, the answer is neither a 500 nor silence."""

import json
import logging

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

pytestmark = pytest.mark.visto({"limits.messages_per_minute": 0, "limits.conversations_per_hour": 0})


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


TEXT = st.text(st.characters() | st.sampled_from("\0\ud800\u202e{}%'\"\\ .,€1"), max_size=30)
SCALAR = st.none() | st.booleans() | st.integers() | st.floats() | TEXT
JSON = st.recursive(
    SCALAR, lambda one: st.lists(one, max_size=3) | st.dictionaries(TEXT, one, max_size=3), max_leaves=5
)


def frame(type, **fields):
    """Each field is mostly of the right kind, so that the frame gets past the first check."""
    mixed = {
        name: st.integers(0, 5).flatmap(lambda n, s=one: s if n < 5 else JSON) for name, one in fields.items()
    }
    return st.fixed_dictionaries({"type": st.just(type), **mixed})


PAYLOAD = st.fixed_dictionaries(
    {"order_id": st.just("48213") | SCALAR}, optional={"amount": st.integers(1, 9) | SCALAR, "reason": TEXT}
)
HELLO = frame("hello", token=TEXT, after=st.integers(), languages=st.lists(TEXT), identity=st.none() | TEXT)
FRAME = st.one_of(
    frame("message", id=TEXT, text=TEXT | TEXT.map("refund 48213 {}".format)),
    frame("submit", id=TEXT, action=st.sampled_from(["refund", "order_status", "add_note"]), payload=PAYLOAD),
    frame("confirm", approval=TEXT),
    frame("withdraw", approval=TEXT),
    frame("language", language=TEXT),
    frame("contact", contact=st.dictionaries(TEXT, TEXT, max_size=3)),
    frame("history", before=st.integers()),
    frame("result", id=TEXT, result=JSON),
    frame("mail_me", email=TEXT),
    HELLO,
    JSON,
)


def errors(caplog):
    return [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


def test_any_frames_end_in_idle(database, visto, shop, caplog):
    @seeded(60)
    @given(
        HELLO,
        st.fixed_dictionaries({"type": st.just("ack"), "seq": st.integers()}),
        st.lists(FRAME.map(json.dumps) | st.binary(max_size=9), min_size=3, max_size=8),
    )
    def play(hello, ack, frames):
        visitor = visto.socket("support")
        visitor.send(hello)
        visitor.send({"type": "hello"})
        visitor.wait_for("welcome")
        visitor.send(ack)
        for one in frames:
            visitor.ask(one)
        visitor.close()

    play()

    assert errors(caplog) == []


@pytest.mark.filterwarnings("ignore:Do not use the `random` module")  # The server's thread does.
def test_any_call_of_the_api_gets_an_answer(database, visto, maya, visitor, refund, caplog):
    schema = schemathesis.openapi.from_dict(maya.get("/openapi.json").json())
    real = {"approvals": refund["id"], "conversations": visitor.conversation}
    operations = [found.ok() for found in schema.get_all_operations()]

    for operation in sorted(operations, key=lambda one: one.method.upper() == "DELETE"):

        @seeded(12)
        @given(
            st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]), st.booleans()
        )
        def call(case, is_real):
            if is_real:
                known = {"id": real.get(case.path.split("/")[2]), "agent": "support", "name": "refund"}
                case.path_parameters = {
                    name: known.get(name) or one for name, one in case.path_parameters.items()
                }
            headers = {"Authorization": f"Bearer {maya.token}"}
            case.call_and_validate(visto.url, headers=headers, checks=[not_a_server_error], timeout=15)

        call()

    assert len(operations) > 30
    assert errors(caplog) == []
