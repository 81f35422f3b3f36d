"""The five checks. Visto's record is judged by the shop's books and by what people saw and did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tools.drill.shop import Arrival
from tools.drill.team import Click
from visto.protocol import FINAL, Json

_EVENTS = {"approve": "approved", "reject": "rejected", "edit": "edited"}
_FIRST_EVENTS = {"approve": "first_approval", "retry": "first_approval_of_retry"}
_NEEDS_TWO_ABOVE = 100


@dataclass
class Story:
    """All that is known of one request."""

    form: Json = None
    approvals: list[Json] = field(default_factory=list)
    audit: list[Json] = field(default_factory=list)
    told: list[Json] = field(default_factory=list)
    clicks: list[Click] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    effects: list[Arrival] = field(default_factory=list)

    def orders_before(self, call: Arrival) -> list[Click]:
        return [click for click in self.clicks if click.may_order_a_call and click.at < call.at]


@dataclass
class Chat:
    sent: list[str]
    seen: list[Json]
    transcript: list[Json]


@dataclass
class Evidence:
    kills: int
    database_kills: int
    """Those of the kills that hit PostgreSQL."""
    chats: list[Chat]
    stories: dict[str, Story] = field(default_factory=lambda: defaultdict(Story))

    def faults(self) -> dict[str, list[str]]:
        checks: dict[str, Callable[[Story], Iterator[str]]] = {
            "no effect without approval": _unapproved,
            "none twice": _repeated,
            "none with other data": _altered,
            "nothing acknowledged lost": _forgotten,
            "one true outcome or a pause": _untrue,
        }
        found = {
            name: [f"{ref}: {fault}" for ref, story in self.stories.items() for fault in check(story)]
            for name, check in checks.items()
        }
        found["nothing acknowledged lost"] += [fault for chat in self.chats for fault in _lost(chat)]
        return found


def _unapproved(story: Story) -> Iterator[str]:
    if not all(map(story.orders_before, story.arrivals)):
        yield "a call arrived before anyone had approved it"
    for call in story.arrivals:
        if call.path == "/twice" and call.body.get("amount", 0) > _NEEDS_TWO_ABOVE:
            signed = {(click.page["version"], click.member) for click in story.orders_before(call)}
            versions = Counter(version for version, _ in signed)
            if not versions or versions[max(versions)] < 2:
                yield "a call arrived before two members had approved one version"
    if story.arrivals and not any(entry["event"] == "approved" for entry in story.audit):
        yield "a call arrived, and the audit has no approval"


def _repeated(story: Story) -> Iterator[str]:
    if len(story.effects) > 1:
        yield f"it took effect {len(story.effects)} times"
    if len({call.key for call in story.arrivals}) > 1:
        yield "its calls had different keys"
    # A repeat is a fault even where, by luck, the first call had no effect.
    risky = [call for call in story.arrivals if call.path != "/keyed" and call.fate != "answers 429"]
    for number, call in enumerate(risky):
        retries = {click.page["version"] for click in story.orders_before(call) if click.verb == "retry"}
        if number > len(retries):
            yield "a call was repeated without a member's order"
    winners = Counter(
        click.page["version"] for click in story.clicks if click.status == 200 and not click.is_first
    )
    if max(winners.values(), default=0) > 1:
        yield "two decisions on one version both won"


def _altered(story: Story) -> Iterator[str]:
    was_edited = any(click.verb == "edit" and click.status != 409 for click in story.clicks)
    for call in story.arrivals:
        approved = [(click.page["action"], _body(click.page)) for click in story.orders_before(call)]
        if (call.path[1:], call.body) not in approved:
            yield f"{call.body} is not what a member saw and approved"
        if not was_edited and not (story.form and call.body == _body(story.form)):
            yield f"{call.body} is not what the visitor asked for"
        if any(call.body != _body(told["approval"]) for told in story.told if told["kind"] == "outcome"):
            yield f"the visitor was told other data than {call.body}"


def _forgotten(story: Story) -> Iterator[str]:
    if len(story.approvals) != 1:
        yield f"it is stored {len(story.approvals)} times"
    events = Counter(entry["event"] for entry in story.audit)
    # Visto asks the shop before it resolves a pause, and what it finds there ends the request instead.
    found = {entry["version"] for entry in story.audit if entry["event"] in ("reconciled", "verified")}
    won = Counter(
        (_FIRST_EVENTS if click.is_first else _EVENTS).get(click.verb, f"resolved_as_{click.verb}")
        for click in story.clicks
        if click.status == 200 and not (click.verb == "succeeded" and click.page["version"] in found)
    )
    for event in won - events:
        yield f"an acknowledged decision is not in the audit: {event}"


def _lost(chat: Chat) -> Iterator[str]:
    name, numbers = chat.sent[0], [message["seq"] for message in chat.transcript]
    if any(message not in chat.transcript for message in chat.seen) or numbers != [
        *range(1, len(numbers) + 1)
    ]:
        yield f"{name}: the transcript is not what the visitor was shown"
    if [message["id"] for message in chat.transcript if message["role"] == "visitor"] != chat.sent:
        yield f"{name}: their messages are not each stored once"
    if (replies := sum(message["role"] == "agent" for message in chat.transcript)) != 1:
        yield f"{name}: their greeting has {replies} replies"


def _untrue(story: Story) -> Iterator[str]:
    state = story.approvals[0]["state"] if story.approvals else "missing"
    kinds = Counter(told["kind"] for told in story.told)
    outcomes = [told["approval"]["state"] for told in story.told if told["kind"] == "outcome"]
    if state not in (*FINAL, "paused"):
        yield f"it is still {state}"
    if kinds["receipt"] != 1 or outcomes != [state] * (state in FINAL):
        yield f"it is {state}, with {kinds['receipt']} receipts and the outcomes {outcomes}"
    if kinds["notice"] != any(entry["event"] == "paused" for entry in story.audit):
        yield f"the visitor has {kinds['notice']} notices of a pause"
    if state in FINAL and bool(story.effects) != (state == "succeeded"):
        yield f"it is {state}, with {len(story.effects)} effects"


def _body(request: Json) -> Json:
    return {**request["payload"], "amount": float(request["payload"]["amount"])}
