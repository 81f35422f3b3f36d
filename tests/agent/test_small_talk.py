import pytest

from visto.agent.small_talk import SmallTalk, small_talk, without_greeting

FIVE = ["en", "es", "de", "fr", "it"]
SAID = {
    SmallTalk.GREETING: [
        "Hi there!",
        "¡Holaaa, buenos dias! 👋",
        "Grüß Gott",
        "BONJOUR",
        "Ciao",
        "Hello team",
    ],
    SmallTalk.THANKS: [
        "ok, thanks a lot",
        "Muchas gracias por tu ayuda",
        "Vielen Dank!",
        "merci beaucoup",
        "grazie",
    ],
    SmallTalk.GOODBYE: [
        "Thanks, bye",
        "adios",
        "Tschüß",
        "Merci, bonne journée",
        "grazie, ciao ciao",
        "no, thanks",
    ],
    SmallTalk.PERSON: [
        "Talk to a person",
        "Hablar con una persona",
        "Mit einer Person sprechen",
        "Parler à une personne",
        "Parlare con una persona",
        "human",
        "I need a real person now, please",
        "human pls",
        "can i speek to somone real",
        "quiero un agente",
        "This is useless, can I speak with someone from your team about order 48213?",
        "I don't want a bot. I want to talk to a human",
        "I don't want a bot I want to talk to a human",
        "Kann ich bitte mit einem echten Mitarbeiter darüber reden?",
        "je voudrais parler a quelqu’un",
        "mi passi un operatore per favore",
    ],
    None: [
        "",
        "👍",
        "ok",
        "48213",
        "Hello, where is my order?",
        "Thanks, and how much is shipping?",
        "good",
        "Is this a pan for one person?",
        "I spoke to someone yesterday",
        "Does your team speak German?",
        "I don't want to talk to a person",
        "No quiero hablar con una persona",
        "Kann jemand Englisch sprechen?",
        "Can someone else collect my parcel?",
        "Ich möchte nicht mit einem Mitarbeiter sprechen",
    ],
}


@pytest.mark.parametrize(("text", "kind"), [(text, kind) for kind, texts in SAID.items() for text in texts])
def test_small_talk_is_told_from_a_question(text, kind):
    assert small_talk(text, FIVE) is kind


def test_only_the_given_languages_count():
    assert small_talk("Hola", ["en"]) is None


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("¡Hola, buenos días! ¿Cuánto tarda el envío?", "¿Cuánto tarda el envío?"),
        ("Hi, #48213 is late", "#48213 is late"),
        ("Bonjour\u202f! Où est mon colis ?", "Où est mon colis ?"),
        ("History of my orders", "History of my orders"),
        ("Hello", "Hello"),
    ],
)
def test_a_greeting_is_taken_off_a_question(text, rest):
    assert without_greeting(text, FIVE) == rest
