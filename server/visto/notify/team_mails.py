"""What the team is told of requests and hand-overs. Credentials and `sensitive` values read "Hidden"."""

from collections.abc import Iterator

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Catalog
from visto.actions.masks import Mask
from visto.approvals import Why, lists, signatures, transitions, versions, views
from visto.approvals.over_mcp import askers
from visto.config import Config
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Delivery
from visto.db.tables.deliveries import About
from visto.helpdesk import views as conversations
from visto.i18n import N_, Words
from visto.notify.notification import Link, Links, Notification, Row, one_line
from visto.protocol import Channel, Json, State
from visto.team import Access

VALUE_CHARS = 300
MOST_VALUES = 20
TOO_MANY = N_("There are too many for one email each. Until {time}, look for new ones in the inbox.")

_WORDING = {
    About.REQUESTED: (N_("Approval needed: {request}"), N_("Nothing happens until someone decides.")),
    About.SIGNED: (
        N_("Second approval needed: {request}"),
        N_("Nothing is sent until a second member approves."),
    ),
    About.EXPIRING: (
        N_("About to expire: {request}"),
        N_("Nobody has decided yet. If it expires, nothing is done and the visitor is told."),
    ),
    About.PAUSED: (
        N_("Needs attention: {request}"),
        N_("This request may or may not have been carried out. Please check, then resolve it."),
    ),
}


def agent_name(config: Config, agent: str, words: Words) -> str:
    return words.pick(config.agents[agent].name) if agent in config.agents else agent


def request(tx: Tx, catalog: Catalog, links: Links, delivery: Delivery, words: Words) -> Notification | None:
    approval = tx.one(Approval, delivery.approval_id or "")
    state, standing = transitions.state_of(tx, approval), signatures.standing(tx, catalog, approval)
    if not _still_holds(delivery.about, state, standing) or approval.expires_at != delivery.until:
        return None
    mask, labels = views.outward_mask(tx, approval), versions.labels_of(approval)
    payload = mask.payload(versions.current(tx, approval).payload)
    details, (heading, line) = labels.details(payload, words), _WORDING[delivery.about]
    if standing and standing.signed and state is State.PENDING:
        line = _WORDING[About.SIGNED][1]
    channel = tx.one(Conversation, approval.conversation_id).channel
    if channel is Channel.MCP and delivery.about is About.EXPIRING:
        line = N_("Nobody has decided yet. If it expires, nothing is done.")
    context = [
        (words.gettext("Agent"), agent_name(catalog.config, approval.agent, words)),
        *_asker(tx, approval, mask, words),
        *([(words.gettext("Expires"), words.moment(approval.expires_at))] if state is State.PENDING else []),
        *(_signers(standing, words) if standing else ()),
    ]
    data = [(label, one_line(value, VALUE_CHARS)) for _, label, value in details[:MOST_VALUES]]
    # Only facts that were given a type or a label leave the inbox.
    facts = mask.record(versions.current(tx, approval).facts)
    record = [labels.fact(name, facts, words) for name in labels.facts][:MOST_VALUES]
    data += [(label, one_line(value, VALUE_CHARS)) for _, label, value in record]
    is_cut = len(details) > MOST_VALUES or any(len(detail.value) > VALUE_CHARS for detail in details)
    return Notification(
        words,
        subject=words.gettext(heading, request=labels.summary(payload, words)),
        heading=words.gettext(heading, request=words.pick(labels.title)),
        lines=[words.gettext(line), *_explanations(delivery.about, state, standing, words)],
        warnings=[*_warnings(tx, approval, channel, is_cut, words)],
        data=data,
        context=context,
        link=Link(words.gettext("Open the request"), links.request(approval.id)),
    )


def _asker(tx: Tx, approval: Approval, mask: Mask, words: Words) -> Iterator[Row]:
    if not (agent := askers.of(tx, approval, outward=True)):
        yield words.gettext("Visitor"), describe_visitor(mask.record(approval.asker), words)
        return
    yield words.gettext("Outside agent"), one_line(agent.name, 100)
    if agent.note:
        yield words.gettext("The agent’s note, not checked"), one_line(agent.note, VALUE_CHARS)


def _still_holds(about: About, state: State, standing: signatures.Standing | None) -> bool:
    if about is About.SIGNED:
        return state in signatures.OPEN and bool(standing and standing.signed)
    return state is (State.PAUSED if about is About.PAUSED else State.PENDING)


def _explanations(
    about: About, state: State, standing: signatures.Standing | None, words: Words
) -> Iterator[str]:
    if about is About.SIGNED and state is State.PAUSED:
        yield words.gettext("A member wants it sent again. If it did happen, that may do it twice.")
    elif standing and not standing.signed and state is State.PENDING:
        yield words.gettext("Two members must approve this.")


def _signers(standing: signatures.Standing, words: Words) -> Iterator[Row]:
    for label, emails in ((N_("Approved by"), standing.signed), (N_("Can approve"), standing.awaited)):
        if emails:
            yield words.gettext(label), one_line(words.list(emails), VALUE_CHARS)


def summary(tx: Tx, access: Access, links: Links, delivery: Delivery, words: Words) -> Notification | None:
    assert delivery.until
    its_own = lists.visible(access).where(lists.IS_NO_TEST, col(Approval.agent) == delivery.agent)
    counting = its_own.with_only_columns(sa.func.count())
    named = {State.PENDING: N_("Waiting for a decision"), State.PAUSED: N_("Needs attention")}
    counts = {state: tx.execute(counting.where(lists.is_in(tx, state))).scalar_one() for state in named}
    data: list[Row] = [(words.gettext(named[state]), words.number(n)) for state, n in counts.items() if n]
    if not data:
        return None
    agent = agent_name(access.config, delivery.agent, words)
    heading = words.gettext("Many requests for {agent}", agent=agent)
    line = words.gettext(TOO_MANY, time=words.moment(delivery.until))
    link = Link(words.gettext("Open the inbox"), links.requests())
    return Notification(words, heading, heading, [line], data=data, link=link)


def describe_visitor(asker: dict[str, Json], words: Words) -> str:
    person = asker["visitor"] or asker["contact"] or {}
    told = " · ".join(filter(None, (person.get("name"), person.get("email"))))
    if asker["visitor"] and not person["id"]:
        return words.gettext("Guest, confirmed by code: {who}", who=one_line(told, 100))
    if asker["visitor"]:
        return words.gettext("Verified: {who}", who=one_line(told or person["id"], 100))
    return (
        words.gettext("Not verified: {who}", who=one_line(told, 100))
        if told
        else words.gettext("Not verified")
    )


def _warnings(tx: Tx, approval: Approval, channel: Channel, is_cut: bool, words: Words) -> Iterator[str]:
    if approval.why:
        yield Why(approval.why).say(words)
    if lists.repeats(tx, approval):
        yield words.gettext("Another request has the same data.")
    if channel is Channel.PLAYGROUND:
        yield words.gettext("It was made in the playground, but it is real.")
    if is_cut:
        yield words.gettext("The data is shortened here. The request’s page shows all of it.")


def hand_over(tx: Tx, config: Config, links: Links, delivery: Delivery, words: Words) -> Notification | None:
    conversation = tx.one(Conversation, delivery.conversation_id or "")
    if conversation.needs_person_since != delivery.created_at:
        return None
    [shown] = conversations.views(tx, None, [conversation])
    agent = agent_name(config, conversation.agent, words)
    heading = words.gettext("A visitor of {agent} needs a person", agent=agent)
    return Notification(
        words,
        heading,
        heading,
        [words.gettext("The conversation has been passed to the team, and waits for a reply.")],
        context=[(words.gettext("Visitor"), describe_visitor(shown.model_dump(), words))],
        link=Link(words.gettext("Open the conversation"), links.conversation(conversation.id)),
    )


def hand_over_summary(
    tx: Tx, config: Config, links: Links, delivery: Delivery, words: Words
) -> Notification | None:
    assert delivery.until
    waiting = col(Conversation.agent) == delivery.agent, col(Conversation.needs_person_since).is_not(None)
    if not (count := tx.execute(select(sa.func.count()).where(*waiting)).scalar_one()):
        return None
    agent = agent_name(config, delivery.agent, words)
    heading = words.gettext("Many visitors of {agent} need a person", agent=agent)
    return Notification(
        words,
        heading,
        heading,
        [words.gettext(TOO_MANY, time=words.moment(delivery.until))],
        data=[(words.gettext("Waiting for a person"), words.number(count))],
        link=Link(words.gettext("Open the inbox"), links.open_conversations()),
    )
