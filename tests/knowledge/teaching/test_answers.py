from contextlib import closing
from threading import Event

import pytest

from tests.cast.help_site import HelpSite, page
from tests.cast.pages import Pages
from visto.backup import back_up
from visto.db import Store
from visto.knowledge import index
from visto.knowledge.meaning import background
from visto.knowledge.site import fetching
from visto.knowledge.teaching.merging import taught
from visto.testing import wait_until

PATH = "/agents/support/answers"
WRAP = "Do you wrap gifts?"


def test_an_answer_is_given_changed_and_deleted_from_the_next_message_on(database, teacher, visitor, maya):
    id = teacher.write(WRAP, "Yes, for **2 €**.")
    [message] = visitor.say("do you wrap gifts").messages
    assert (message["html"].count("<strong>"), message["source"]) == (1, {"title": WRAP})
    assert (
        teacher.http.put(f"{PATH}/{id}", json={"questions": [WRAP], "text": "For free."}).status_code == 200
    )
    assert visitor.say(WRAP).text == "For free."
    assert teacher.http.delete(f"{PATH}/{id}").status_code == 204
    assert "For free" not in visitor.say(WRAP).text
    events = [(one["event"], one["details"]) for one in maya.get("/audit").json()["items"][-3:]]
    assert events == [(f"answer_{what}", {"answer": id}) for what in ("created", "changed", "deleted")]


def test_a_saved_answer_replaces_a_files_with_the_same_heading_until_it_is_deleted(teacher, visitor):
    id = teacher.write("how long does SHIPPING take", "A week, during the strike.", language="en")
    for text in (
        "How long does shipping take?",
        "When will my parcel arrive?",
        "And how long does the shipping take?",
    ):
        assert visitor.say(text).text == "A week, during the strike."
    teacher.http.delete(f"{PATH}/{id}")
    assert "2 to 4" in visitor.say("When will my parcel arrive?").text


def test_a_translation_answers_in_its_language(visto, teacher):
    teacher.write("Klarna?", "Yes, we take Klarna.", language="en")
    teacher.write("Klarna?", "Ja, wir nehmen Klarna.", language="DE_de")
    assert visto.visitor("support", languages=["de"]).say("Klarna?").text == "Ja, wir nehmen Klarna."
    assert visto.visitor("support", languages=["en"]).say("Klarna?").text == "Yes, we take Klarna."


def test_faulty_answers_are_refused_with_their_cause(teacher):
    teacher.write(WRAP, "Yes.", language="en")
    for change, cause in [
        ({"questions": []}, "Write a question"),
        ({"questions": ["???"]}, "Write a question"),
        ({"questions": ["x" * 201]}, "200 characters"),
        ({"questions": [f"q{n}" for n in range(21)]}, "at most 20"),
        ({"questions": ["DO YOU WRAP GIFTS"]}, "already has"),
        ({"text": " \n"}, "Write the answer"),
        ({"text": "x" * 8001}, "8000"),
        ({"language": "klingon"}, "one of these languages"),
    ]:
        response = teacher.post("answers", **{"questions": ["Why?"], "text": "So.", **change})
        assert (response.status_code, cause in response.text) == (422, True), response.text
    assert [one["source"] for one in teacher.items("answers")].count("inbox") == 1
    assert teacher.http.delete(f"{PATH}/{teacher.find('opening hours')}").status_code == 404


def test_a_form_does_not_overwrite_a_colleagues_change(visto, teacher, maya):
    id, pages = teacher.write(WRAP, "Yes."), Pages(visto.url).sign_in(maya)
    path = f"/knowledge/support/answers/{id}"
    seen = pages.get(path).text.split('name="seen" value="')[1].split('"')[0]
    assert pages.post(path, questions=WRAP, text="Mine.", seen=seen).status_code == 303
    assert pages.post(path, questions=WRAP, text="Stale.", seen=seen).status_code == 409
    assert teacher.items("answers")[0]["text"] == "Mine."


def test_a_wording_outlasts_a_reload_and_a_new_crawl(visto, teacher, visitor, monkeypatch):
    monkeypatch.setattr(fetching, "GAP", 0)
    monkeypatch.setattr(fetching, "RETRY_GAP", 0)

    def crawl(heading, text):
        site.pages = {"/help/": page("Shades", f"<h2>{heading}</h2><p>{text}</p>")}
        assert teacher.post("sources/refresh").status_code == 204
        wait_until(
            lambda: any(text in one["text"] for one in teacher.items("answers")),
            lambda: teacher.items("sources"),
        )

    teacher.post(f"answers/{teacher.find('opening hours')}/wordings", text="Anybody in on Sundays?")
    with closing(HelpSite()) as site:
        visto.reload({"agents.support.knowledge": ["faq", site.url]})
        crawl("Can I wash a shade?", "By hand.")
        teacher.post(f"answers/{teacher.find('wash a shade')}/wordings", text="Dishwasher safe?")
        crawl("Can I wash a shade?", "With a damp cloth.")
        assert "With a damp cloth." in visitor.say("dishwasher safe").text
        assert "9 to 17" in visitor.say("Anybody in on Sundays?").text
        [source, *_] = teacher.items("sources")
        assert (source["name"], source["answers"], bool(source["read_at"])) == (site.url, 1, True)

        crawl("How do I clean it?", "Dust it.")
        assert "Dishwasher safe?" in Pages(visto.url).sign_in(teacher.member).get("/knowledge/sources").text


def test_a_wording_that_another_answer_has_is_refused_and_one_can_be_removed(teacher, visitor):
    path = f"answers/{teacher.find('opening hours')}/wordings"
    assert "already has" in teacher.post(path, text="when will my parcel arrive").text
    teacher.post(path, text="Zebra quartz?")
    [wording] = teacher.post(path, text="zebra QUARTZ").json()["wordings"]
    assert teacher.http.delete(f"/agents/support/wordings/{wording['id']}").status_code == 204
    assert "9 to 17" not in visitor.say("Zebra quartz?").text


def test_search_finds_words_in_the_text_and_lists_come_in_pages(teacher):
    id = teacher.write(WRAP, "Yes, in Packpapier.")
    assert teacher.find("packpap") == id
    first = teacher.member.get(PATH, limit=2).json()
    assert first["items"] + teacher.items("answers", cursor=first["next"]) == teacher.items("answers")
    assert teacher.member.get(PATH, cursor="-1").status_code == 422


@pytest.mark.parametrize(
    "text",
    ["how long does the shipping take", "Do you sell xylophones?", "I want a refund", "hello", "cancel"],
)
def test_trying_shows_what_a_visitor_gets(teacher, visitor, text):
    tried = teacher.post("try", text=text).json()["replies"]
    assert (teacher.member.get("/conversations").json()["items"], teacher.missed()) == ([], [])
    real = visitor.say(text).messages
    assert [(one["html"], one["choices"]) for one in tried] == [
        (m["html"], m.get("choices", [])) for m in real
    ]


def test_trying_runs_no_action_and_calls_nobody(teacher, shop):
    def said(text):
        return [one["text"] for one in teacher.post("try", text=text).json()["replies"]]

    assert said("Where is my order 48213?") == ["Here the agent would start “Order status”."]
    assert said("I want to talk to a person") == ["Here the agent would call the team."]
    assert shop.calls == []


def test_a_backup_holds_what_was_taught(database, visto, teacher, tmp_path):
    teacher.post(f"answers/{teacher.write(WRAP, 'Yes.')}/wordings", text="Gift paper?")
    back_up(visto.config.database_url, tmp_path / "copy.db")
    with Store(f"sqlite:///{tmp_path / 'copy.db'}") as copy:
        own = copy.read_now(taught, "support")
    assert (own.answers[0].questions, own.wordings[0].text) == ([WRAP], "Gift paper?")


def test_a_new_answer_is_matched_before_its_vectors_are_there(teacher, visitor, monkeypatch):
    visitor.say("And how long does the shipping take?")
    release, build = Event(), background.MeaningIndex
    monkeypatch.setattr(index, "LATER_WAIT_SECONDS", 0)
    monkeypatch.setattr(background, "MeaningIndex", lambda *parts: release.wait() and build(*parts))
    try:
        teacher.write("Do you sell xylophones?", "Yes, in maple.")
        assert visitor.say("you sell xylophones, right?").text == "Yes, in maple."
    finally:
        release.set()
