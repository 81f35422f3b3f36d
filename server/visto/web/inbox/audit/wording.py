"""What events, actors and agents are called in the log and its filters."""

from visto.i18n import N_, Words
from visto.reports.audit_log import NOT_MEMBERS
from visto.web.inbox.approvals.wording import STEPS, actor

__all__ = ["actor", "actor_called", "actors", "agents", "events"]

EVENTS = {name: label for name, label in STEPS.items() if name not in ("unconfirmed", "pending")} | {
    "action_switched": N_("Action’s switches set"),
    "action_created": N_("Action created"),
    "action_changed": N_("Action changed"),
    "action_deleted": N_("Action deleted"),
    "answer_created": N_("Answer written"),
    "answer_changed": N_("Answer changed"),
    "answer_deleted": N_("Answer deleted"),
    "wording_added": N_("Wording added to an answer"),
    "wording_removed": N_("Wording removed from an answer"),
    "questions_dismissed": N_("Questions dismissed"),
    "sites_refreshed": N_("Sites read again"),
    "member_added": N_("Member added"),
    "member_changed": N_("Member’s rights changed"),
    "member_removed": N_("Member removed"),
    "password_set": N_("Password set"),
    "password_link_created": N_("Password link created"),
    "sign_in_link_created": N_("Sign-in link created"),
    "reset_link_created": N_("Password reset asked for"),
    "passkey_added": N_("Passkey added"),
    "passkey_renamed": N_("Passkey renamed"),
    "passkey_removed": N_("Passkey removed"),
    "signed_in_by_passkey": N_("Signed in with a passkey"),
    "signed_in_by_provider": N_("Signed in with a company account"),
    "signed_in_by_link": N_("Signed in with a link"),
    "token_created": N_("API token created"),
    "token_limited": N_("API token limited to filing"),
    "token_revoked": N_("API token revoked"),
    "intake_received": N_("Text received from outside the chat"),
    "conversation_taken_over": N_("Conversation taken over"),
    "conversation_handed_back": N_("Conversation handed back"),
    "conversation_closed": N_("Conversation closed"),
    "conversation_reopened": N_("Conversation reopened"),
    "conversation_erased": N_("Conversation erased"),
    "conversation_exported": N_("Conversation exported"),
    "test_customer_played": N_("Chatted as a test customer"),
    "real_sending_chosen": N_("Chose to send for real from the playground"),
    "webhook_disabled": N_("Webhook disabled"),
    "webhook_enabled": N_("Webhook turned on"),
    "delivery_dismissed": N_("Notification dismissed"),
    "delivery_retried": N_("Notification sent again"),
}


def events(words: Words, chosen: str | None) -> dict[str, str]:
    names = ({chosen: chosen} if chosen else {}) | {
        name: words.gettext(text) for name, text in EVENTS.items()
    }
    return {"": words.gettext("Any event")} | dict(sorted(names.items(), key=lambda pair: pair[1].casefold()))


def agents(ids: list[str], words: Words) -> dict[str, str]:
    return {"": words.gettext("All agents")} | {id: id for id in ids}


def actors(words: Words) -> list[str]:
    return [actor(name, words) for name in NOT_MEMBERS]


def actor_called(typed: str | None, words: Words) -> str | None:
    """People type the name that the page shows."""
    called = {actor(name, words).casefold(): name for name in NOT_MEMBERS}
    return called.get((typed or "").casefold(), typed)
