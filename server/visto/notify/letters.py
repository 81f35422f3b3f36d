"""Words a delivery when its turn comes, from what is true then. None: it should no longer be sent."""

from dataclasses import replace

from visto.actions import Catalog
from visto.approvals import decisions
from visto.i18n import N_, words
from visto.notify import hand_over_letters, team_letters, visitor_letters
from visto.notify.letter import Letter, Link
from visto.notify.links import Links, Purpose
from visto.store import Tx
from visto.store.tables import Approval, Delivery
from visto.store.tables.deliveries import About, Route
from visto.team import Permission, access_of, members

_HAND_OVER_LETTERS = {
    About.NEEDS_PERSON: hand_over_letters.one,
    About.NEEDS_PERSON_SUMMARY: hand_over_letters.summary,
}


def write(tx: Tx, catalog: Catalog, links: Links, delivery: Delivery) -> Letter | None:
    config = catalog.config
    if not tx.get(Delivery, delivery.id):  # It went with its conversation.
        return None
    if delivery.about is About.CONFIRMATION:
        return visitor_letters.confirmation(tx, config, links, delivery)
    if delivery.about is About.OUTCOME:
        return visitor_letters.outcome(tx, config, links, delivery)
    language = config.agents[delivery.agent].languages[0] if delivery.agent in config.agents else "en"
    if delivery.route is Route.SLACK:
        write_for_team = _HAND_OVER_LETTERS.get(delivery.about, team_letters.request)
        return write_for_team(tx, config, links, delivery, words(language))
    return _for_member(tx, catalog, links, delivery, language)


def _for_member(tx: Tx, catalog: Catalog, links: Links, delivery: Delivery, language: str) -> Letter | None:
    access = access_of(tx, catalog.config, delivery.member_id or "")
    if not (access and members.takes_mail(access.member)):
        return None
    theirs, letter = words(access.member.language or language), None
    reason = N_("You get this email because you may decide requests in Visto.")
    if write_hand_over := _HAND_OVER_LETTERS.get(delivery.about):
        reason = N_("You get this email because you may reply to visitors in Visto.")
        if access.may_answer(delivery.agent):
            letter = write_hand_over(tx, catalog.config, links, delivery, theirs)
    elif not delivery.approval_id:
        if access.may(Permission.DECIDE) and access.sees(delivery.agent):
            letter = team_letters.summary(tx, access, links, delivery, theirs)
    elif decisions.may_decide(tx, catalog, access, tx.one(Approval, delivery.approval_id)):
        letter = team_letters.request(tx, catalog.config, links, delivery, theirs)
    return letter and replace(
        letter,
        footer=theirs.gettext(reason),
        stop=Link(theirs.gettext("Stop these emails"), links.signed(Purpose.UNSUBSCRIBE, access.member.id)),
    )
