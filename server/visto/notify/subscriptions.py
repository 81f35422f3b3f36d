"""What the signed links in a mail do."""

from visto.config import Config
from visto.notify import wishes
from visto.notify.links import Links, Purpose, dead_link
from visto.store import Topic, Tx
from visto.store.tables import Conversation, Member


def look(tx: Tx, links: Links, purpose: Purpose, id: str, signature: str) -> str | None:
    """Check a link, and return its reader's language if that is known."""
    if purpose is Purpose.UNSUBSCRIBE:
        links.check(signature, purpose, id)
        return tx.one(Member, id).language
    if not (conversation := tx.get(Conversation, id)):
        raise dead_link()
    if purpose is Purpose.CONFIRM:
        wishes.check_confirm_link(tx, links, conversation, signature)
    else:
        wishes.check_stop_link(links, conversation, signature)
    return conversation.language


def follow(tx: Tx, config: Config, links: Links, purpose: Purpose, id: str, signature: str) -> None:
    conversation = tx.lock(Conversation, id)
    look(tx, links, purpose, id, signature)
    if purpose is Purpose.UNSUBSCRIBE:
        tx.update(Member, id, wants_mail=False)
        tx.signal(Topic.MEMBER, id)
    elif purpose is Purpose.CONFIRM:
        wishes.confirm(tx, config, id)
    elif conversation:
        wishes.stop(tx, conversation)
