"""Plays written conversations with the sample shop. tests/demo/conversations/README.md has their format."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from itertools import count

from visto.demo import CONFIG
from visto.knowledge.files import read_knowledge

ANSWERS = ["shipping", "countries", "return_policy", "payment", "warranty", "cleaning", "induction", "hours"]
_visitors = count()


@cache
def answer_ids():
    """By heading. The answers stand in the same order in every language."""
    ids = {}
    for file in sorted((CONFIG.parent / "faq").iterdir()):
        for id, answer in zip(ANSWERS, read_knowledge(file.parent, [file.name]), strict=False):
            ids |= dict.fromkeys(answer.questions, id)
    return ids


def read(folder):
    for file in sorted(folder.glob("*.toml")):
        for conversation in tomllib.loads(file.read_text(encoding="utf-8"))["conversations"]:
            yield {"language": file.stem, **conversation}


@dataclass
class Played:
    name: str
    lines: list = field(default_factory=list)
    missed: list = field(default_factory=list)
    """What a turn was expected to bring, and did not."""
    is_stuck: bool = False
    missing: list = field(default_factory=list)
    unasked: list = field(default_factory=list)

    @property
    def ends_rightly(self):
        return not (self.is_stuck or self.missing or self.unasked)

    def __str__(self):
        return "\n".join([self.name, *self.lines, f"  missing {self.missing}, unasked {self.unasked}"])


class Player:
    def __init__(self, visto, language):
        identity = visto.identity(f"visitor-{next(_visitors)}", email="lucia@example.com")
        self.visitor = visto.visitor(identity=identity, languages=[language])

    @property
    def form(self):
        for message in reversed(self.visitor.messages):
            if message.get("form") or message.get("closes_form"):
                return message.get("form")
        return None

    def requests(self, *states):
        cards = {one["approval"]["id"]: one["approval"] for one in self.visitor.frames if one.get("approval")}
        return [card for card in cards.values() if card["state"] in states]

    def move(self, turn):
        """Gives what came back, or None if the form or the button is not there."""
        if "say" in turn:
            return self.visitor.say(turn["say"])
        if "send" in turn:
            values = {one["name"]: one["value"] for one in (self.form or {}).get("fields", ())}
            return self.form and self.visitor.submit(self.form["action"], values | turn["send"])
        if turn["press"] == "cancel" and self.form:
            return self.visitor.ask({"type": "cancel"})
        cards = self.requests("unconfirmed", *(["pending"] if turn["press"] == "withdraw" else []))
        press = self.visitor.confirm if turn["press"] == "confirm" else self.visitor.withdraw
        return press(cards[-1]) if cards else None

    def unmet(self, turn, reply):
        messages = reply.messages
        got = {
            "answers": {answer_ids().get(one["source"]["title"]) for one in messages if one.get("source")},
            "request": {one["approval"]["action"] for one in messages if one.get("approval")},
        }
        checks = {
            "answers": lambda ids: {*ids} <= got["answers"],
            "request": lambda action: action in got["request"],
            "order": lambda id: any(id in one["text"] and "<strong>" in one["html"] for one in messages),
            "form": lambda action: (self.form or {}).get("action", False) == action,
            "person": lambda is_passed: is_passed == any(_is_a_hand_over(one) for one in messages),
            "says": lambda words: words in reply.text,
            "buttons": lambda labels: labels == reply.choices,
            "values": lambda values: values.items() <= _values(self.form).items(),
        }
        return {key: turn[key] for key, check in checks.items() if key in turn and not check(turn[key])}


def _values(form):
    return {one["name"]: one["value"] for one in form["fields"]} if form else {}


def _is_a_hand_over(message):
    return message["role"] == "system" and not (message.get("approval") or message.get("closes_form"))


def play(visto, conversation):
    # Each conversation has a visitor of its own, while the shop knows one customer.
    visto.api("shop").on("GET /customers/{id}/subscription", {"status": "active"})
    player = Player(visto, conversation["language"])
    played = Played(f"{conversation['language']}: {conversation['name']}")
    for turn in conversation["turns"]:
        played.lines.append(f"  > {turn.get('say') or turn}")
        if not (reply := player.move(turn)):
            played.is_stuck = True
            break
        played.lines.append(f"    {reply.text[:90]!r} {reply.choices or ''} {_values(player.form) or ''}")
        if unmet := player.unmet(turn, reply):
            played.missed.append(unmet)
            played.lines.append(f"    !! expected {unmet}")
    played.unasked = [{"action": card["action"], **card["payload"]} for card in player.requests("pending")]
    for wanted in conversation["ends_with"]:
        if found := [one for one in played.unasked if wanted.items() <= one.items()]:
            played.unasked.remove(found[0])
        else:
            played.missing.append(wanted)
    player.visitor.close()
    return played
