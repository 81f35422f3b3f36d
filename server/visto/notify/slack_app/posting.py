"""Sends a delivery: posts its message, updates it, or clears it after an erasure."""

from typing import NamedTuple

from visto.actions import Catalog
from visto.db import Store, Tx
from visto.db.ids import digest
from visto.db.tables import Approval, Delivery
from visto.db.tables.deliveries import About, Cause, Progress, SlackMessage
from visto.notify import slack, team_mails
from visto.notify.notification import Links
from visto.notify.queue import Undelivered
from visto.notify.slack_app import cards, messages
from visto.notify.slack_app.api import Api
from visto.protocol import Json, State

_WORTH_POSTING = (State.PENDING, State.PAUSED, State.FAILED)


class Wanted(NamedTuple):
    message: SlackMessage
    body: dict[str, Json]
    alert: str | None = None
    """Slack tells nobody of an update, so what needs a member is also said in a reply."""


async def send(store: Store, catalog: Catalog, links: Links, api: Api, delivery: Delivery) -> Progress:
    if not (wanted := await store.read(_wanted, catalog, links, delivery)):
        if delivery.about is About.ERASED:
            await store.write(messages.forget, delivery.body or "")
        return Progress.DROPPED
    message, body, alert = wanted
    place, shown = {"channel": message.channel}, digest(body)
    if not message.ts:
        posted = await api.post("chat.postMessage", place | body)
        if not isinstance(ts := posted.fields.get("ts"), str):
            raise Undelivered(Cause.REFUSED, "no_ts", is_final=True)
        await store.write(messages.remember, message.id, ts, shown)
        return Progress.SENT
    # A try that timed out may have reached Slack after a later update, so a repeat is always sent.
    is_current = shown == message.shown and delivery.tries == 1
    if not is_current:
        is_there = await _update(api, message, body)
        if not is_there or delivery.about is About.ERASED:
            await store.write(messages.forget, message.id)
            return Progress.SENT
        await store.write(messages.remember, message.id, message.ts, shown)
    if alert:
        reply = slack.envelope(alert, [slack.section(alert)])
        await api.post("chat.postMessage", place | reply | {"thread_ts": message.ts, "reply_broadcast": True})
    return Progress.DROPPED if is_current and not alert else Progress.SENT


async def _update(api: Api, message: SlackMessage, body: dict[str, Json]) -> bool:
    """False if someone has deleted the message."""
    changes = {"channel": message.channel, "ts": message.ts, "text": body["text"], "blocks": body["blocks"]}
    try:
        await api.post("chat.update", changes | {"parse": "none"})
    except Undelivered as failure:
        if failure.detail != "message_not_found":
            raise
        return False
    return True


def _wanted(tx: Tx, catalog: Catalog, links: Links, delivery: Delivery) -> Wanted | None:
    if not (message := tx.get(SlackMessage, delivery.body or "")):
        return None
    config, words = catalog.config, cards.words_of(catalog.config, message.agent)
    if delivery.about is About.ERASED:
        text = words.gettext("This conversation has been erased in Visto.")
        return Wanted(message, slack.envelope(text, [slack.section(text)])) if message.ts else None
    may_post = cards.channel_of(config, message.agent) == message.channel
    if not message.conversation_id or not (message.ts or may_post):
        return None
    if not message.approval_id:
        notification = team_mails.hand_over(tx, config, links, delivery, words)
        return Wanted(message, slack.message(notification)) if notification else None
    card = cards.of(tx, catalog, tx.one(Approval, message.approval_id))
    if not message.ts and card.view.state not in _WORTH_POSTING:
        return None
    return Wanted(message, card.message(links), _alert(card, delivery))


def _alert(card: cards.Card, delivery: Delivery) -> str | None:
    """It names no data, so that an erasure has only the request's own message to clear."""
    state, is_same_wait = card.view.state, card.is_pending and card.view.expires_at == delivery.until
    if delivery.about is About.EXPIRING and is_same_wait:
        return card.words.gettext("About to expire: {request}", request=card.title)
    still_holds = {
        About.REQUESTED: is_same_wait and card.view.why,
        About.SIGNED: card.is_signed,
        About.PAUSED: state is State.PAUSED,
        About.COMPLETED: state is State.FAILED,
    }
    return card.heading if still_holds.get(delivery.about) else None
