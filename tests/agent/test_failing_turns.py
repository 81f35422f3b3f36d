"""A turn that cannot be finished ends in an apology and a hand-over."""

import pytest
from sqlalchemy.exc import IntegrityError

from visto.agent import runner
from visto.chat import log
from visto.i18n import Words
from visto.protocol import Role
from visto.testing import wait_until

APOLOGY = [
    "Sorry, I am having trouble answering right now.",
    "This conversation has been passed to the team. A person will answer here.",
]


def fail(*_, **__):
    raise RuntimeError("broken")


def handed_over(member):
    return member.get("/conversations", needs_person="true").json()["items"]


def texts(turn):
    return [message["text"] for message in turn.messages]


@pytest.mark.parametrize("step", ["end", "context_of"])
def test_a_fault_before_or_after_the_answer(database, visto, maya, monkeypatch, step):
    visitor = visto.visitor("helper")
    with monkeypatch.context() as broken:
        broken.setattr(runner, step, fail)
        assert texts(visitor.say("Hello")) == APOLOGY

    assert handed_over(maya)
    assert visitor.say("Hello again").text == "OK."


def test_a_fault_in_the_next_turn_keeps_this_turns_answer(database, visto, maya, model, monkeypatch):
    context_of, stall = runner.context_of, model.stall("First.")
    monkeypatch.setattr(
        runner, "context_of", lambda *given: fail() if given[-1].message.text == "Two" else context_of(*given)
    )
    visitor = visto.visitor("helper")
    visitor.send({"type": "message", "id": "m1", "text": "One"})
    stall.wait_until_reached()
    visitor.send({"type": "message", "id": "m2", "text": "Two"})
    visitor.wait_for("message", text="Two")

    stall.release()

    visitor.wait_for("message", text=APOLOGY[-1])
    assert texts(visitor) == ["One", "Two", "First.", *APOLOGY]


def test_a_commit_that_keeps_failing(database, visto, maya, model, monkeypatch):
    def refuse(*_):
        raise IntegrityError("INSERT", {}, ValueError("refused"))

    monkeypatch.setattr(runner, "end", refuse)
    visitor = visto.visitor("helper")
    visitor.send({"type": "message", "id": "m1", "text": "Hello"})

    def is_handed_over():
        visto.clock.advance("1s")
        return handed_over(maya)

    wait_until(is_handed_over, lambda: "a hand-over", 40)
    visitor.idle()
    assert [message["text"] for message in visitor.messages][-2:] == APOLOGY
    assert len(model.prompts) <= 4


def test_the_apology_is_in_english_if_the_catalog_is_what_fails(visto, model, monkeypatch):
    gettext, visitor = Words.gettext, visto.visitor("helper")
    monkeypatch.setattr(
        Words, "gettext", lambda self, *a, **k: (gettext if self.language == "en" else fail)(self, *a, **k)
    )
    model.fail()

    assert texts(visitor.say("¿Cuánto tarda el envío de mi pedido?")) == APOLOGY


def test_the_team_is_called_even_if_no_answer_can_be_stored(visto, maya, monkeypatch):
    post, visitor = log.post, visto.visitor("helper")
    monkeypatch.setattr(
        log,
        "post",
        lambda tx, id, role, *a, **k: (post if role is Role.VISITOR else fail)(tx, id, role, *a, **k),
    )

    assert visitor.say("Hello").messages == []
    assert handed_over(maya)
