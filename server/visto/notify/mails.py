"""Writes a mail or a Slack message just before it is sent, or gives None if it is no longer needed."""

from dataclasses import replace

from visto.actions import Catalog
from visto.approvals import decisions
from visto.db import Tx
from visto.db.tables import Approval, Delivery
from visto.db.tables.deliveries import About, Route
from visto.i18n import N_, words
from visto.notify import account_mails, guest_mails, reply_mails, team_mails, visitor_mails
from visto.notify.notification import Link, Links, Notification, Purpose
from visto.team import Permission, access_of, members, profile

_HAND_OVER_MAILS = {
    About.NEEDS_PERSON: team_mails.hand_over,
    About.NEEDS_PERSON_SUMMARY: team_mails.hand_over_summary,
}


def write(tx: Tx, catalog: Catalog, links: Links, delivery: Delivery) -> Notification | None:
    config = catalog.config
    if not tx.get(Delivery, delivery.id):  # It was erased with its conversation.
        return None
    if delivery.about is About.CONFIRMATION:
        return visitor_mails.confirmation(tx, config, links, delivery)
    if delivery.about in account_mails.ABOUT:
        return account_mails.write(tx, config, delivery)
    if delivery.about is About.CODE:
        return guest_mails.write(tx, config, links.signer, delivery)
    if delivery.about is About.REPLY:
        return reply_mails.write(tx, config, links, delivery)
    if delivery.about is About.OUTCOME:
        return visitor_mails.outcome(tx, config, links, delivery)
    language = config.agents[delivery.agent].languages[0] if delivery.agent in config.agents else "en"
    if delivery.route is Route.SLACK:
        if write_hand_over := _HAND_OVER_MAILS.get(delivery.about):
            return write_hand_over(tx, config, links, delivery, words(language, config.server.time_zone))
        return team_mails.request(tx, catalog, links, delivery, words(language, config.server.time_zone))
    return _for_member(tx, catalog, links, delivery, language)


def _for_member(
    tx: Tx, catalog: Catalog, links: Links, delivery: Delivery, language: str
) -> Notification | None:
    access = access_of(tx, catalog.config, delivery.member_id or "")
    if not (access and members.takes_mail(access.member)):
        return None
    theirs, notification = words(access.member.language or language, profile.time_zone_of(access)), None
    reason = N_("You get this email because you may decide requests in Visto.")
    if write_hand_over := _HAND_OVER_MAILS.get(delivery.about):
        reason = N_("You get this email because you may reply to visitors in Visto.")
        if access.may_answer(delivery.agent):
            notification = write_hand_over(tx, catalog.config, links, delivery, theirs)
    elif not delivery.approval_id:
        if access.may(Permission.DECIDE) and access.sees(delivery.agent):
            notification = team_mails.summary(tx, access, links, delivery, theirs)
    elif decisions.is_awaited(tx, catalog, access, tx.one(Approval, delivery.approval_id)):
        notification = team_mails.request(tx, catalog, links, delivery, theirs)
    return notification and replace(
        notification,
        footer=theirs.gettext(reason),
        stop=Link(theirs.gettext("Stop these emails"), links.signed(Purpose.UNSUBSCRIBE, access.member.id)),
    )
