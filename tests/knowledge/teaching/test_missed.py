from datetime import UTC, datetime

import pytest

from tests.cast.pages import Pages
from visto.knowledge.meaning import model_files
from visto.knowledge.meaning.encoder import Encoder
from visto.knowledge.teaching.grouping import grouped
from visto.knowledge.teaching.missed import Asked

XYLOPHONES = "Do you sell xylophones?"


def groups_of(texts, encoder):
    rest = {"times": 1, "unhelpful": 0, "language": "en", "conversation": "", "at": datetime.now(UTC)}
    groups = grouped([Asked(id=text, text=text, **rest) for text in texts], encoder)
    return [[one.text for one in group] for group in groups]


@pytest.mark.slow
def test_questions_are_grouped_by_meaning():
    gifts = ["Do you offer gift wrapping?", "is gift wrap available"]
    others = ["Do you sell gift cards?", "Are your pans oven safe?"]
    found = groups_of([others[0], gifts[0], others[1], gifts[1]], Encoder(model_files.cache_folder()))
    assert found == [gifts, others[:1], others[1:]]


def test_without_an_encoder_they_are_grouped_by_spelling():
    alike = [XYLOPHONES, "you sell a xylophone?"]
    assert groups_of(["Do you sell drums?", *alike], None) == [alike, ["Do you sell drums?"]]


def test_an_answered_or_dismissed_question_leaves_the_list_and_insights(database, teacher, visitor):
    for text in "Zebra quartz?", XYLOPHONES, "do you sell XYLOPHONES", "Quokka jazz?":
        visitor.say(text)
    assert [group["times"] for group in teacher.items("questions")] == [2, 1, 1]
    teacher.write("Do you have instruments?", "No.", settles=teacher.ids())
    teacher.post("questions/dismiss", ids=teacher.ids())
    assert teacher.missed() == [["Zebra quartz?"]]
    teacher.post(f"answers/{teacher.find('opening hours')}/wordings", text="zebra quartz")
    figures = teacher.member.get("/insights").json()
    assert (teacher.missed(), figures["unanswered"], figures["questions"]) == ([], 0, [])


def test_a_refused_answer_leaves_the_question_on_the_list(teacher, visitor):
    visitor.say(XYLOPHONES)
    assert teacher.post("answers", questions=[XYLOPHONES], text="", settles=teacher.ids()).status_code == 422
    assert teacher.missed() == [[XYLOPHONES]]


def test_questions_are_masked_and_erased_with_their_conversation(visto, teacher, visitor, maya):
    visitor.say("Zebra quartz password: hunter22")
    form = Pages(visto.url).sign_in(maya).get("/knowledge/support/new", about=teacher.ids()[0]).text
    assert teacher.missed() == [["Zebra quartz password: Hidden"]]
    assert "password: Hidden" in form and "hunter22" not in form
    maya.http.delete(f"/conversations/{visitor.conversation}").raise_for_status()
    assert teacher.missed() == []


def test_another_agents_question_cannot_be_dismissed_or_read(visto, teacher, visitor):
    visitor.say(XYLOPHONES)
    limited = visto.member("lim@example.com", "editor", ["helper"])
    limited.post("/agents/helper/questions/dismiss", {"ids": teacher.ids()})
    form = Pages(visto.url).sign_in(limited).get("/knowledge/helper/new", about=teacher.ids()[0])
    assert (form.status_code, "xylophones" in form.text, teacher.missed()) == (200, False, [[XYLOPHONES]])


def test_a_members_reply_fills_the_form_under_the_visitors_question(visto, visitor, maya):
    visitor.say(XYLOPHONES)
    visitor.say("Talk to a person")
    seq = maya.post(f"/conversations/{visitor.conversation}/messages", {"text": "Only <drums>."}).json()[
        "seq"
    ]
    pages = Pages(visto.url).sign_in(maya)
    form = pages.get("/knowledge/support/new", reply=f"{visitor.conversation}.{seq}").text
    assert f"{XYLOPHONES}</textarea>" in form and "Only &lt;drums&gt;.</textarea>" in form
    assert pages.get("/knowledge/support/new", reply=f"{visitor.conversation}.1").status_code == 404
