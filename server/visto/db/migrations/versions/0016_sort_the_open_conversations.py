"""Sort the open conversations: some wait for a person, and some only had requests, which are over"""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

# In version 0.1, this message was the only record of a hand-over.
PASSED = (
    "This conversation has been passed to the team. A person will answer here.",
    "Esta conversación se ha pasado al equipo. Una persona te responderá aquí.",
    "Diese Unterhaltung wurde an das Team weitergeleitet. Eine Person wird hier antworten.",
    "Cette conversation a été transmise à l’équipe. Une personne vous répondra ici.",
    "Questa conversazione è stata inoltrata al team. Una persona ti risponderà qui.",
)
FREE = "status = 'open' AND taken_by IS NULL AND needs_person_since IS NULL"
REQUESTS = "SELECT 1 FROM approval WHERE conversation_id = conversation.id AND confirmed"
UNANSWERED = f"""
    SELECT max(message.at) FROM message WHERE message.conversation_id = conversation.id
        AND (role = 'system' AND text IN :passed
            OR conversation.channel = 'intake' AND message.seq = 1 AND NOT EXISTS ({REQUESTS}))
        AND NOT EXISTS (
            SELECT 1 FROM audit_entry WHERE audit_entry.conversation_id = conversation.id
                AND audit_entry.at > message.at AND event IN
                ('conversation_taken_over', 'conversation_handed_back', 'conversation_closed')
        )
"""
WAITING = f"""
    UPDATE conversation SET had_person = true, needs_person_since = ({UNANSWERED})
    WHERE {FREE} AND channel IN ('chat', 'intake') AND ({UNANSWERED}) IS NOT NULL
"""
# It stays open if a member reopened it afterwards, or the target confirmed a call after its request ended.
OVER = f"""
    UPDATE conversation SET status = 'agent'
    WHERE {FREE} AND EXISTS ({REQUESTS}) AND NOT EXISTS ({REQUESTS} AND ended_at IS NULL)
        AND NOT EXISTS (
            SELECT 1 FROM audit_entry WHERE audit_entry.conversation_id = conversation.id
                AND event IN ('conversation_reopened', 'confirmed_late')
                AND NOT EXISTS ({REQUESTS} AND ended_at > audit_entry.at)
        )
"""


def upgrade() -> None:
    op.execute(sa.text(WAITING).bindparams(sa.bindparam("passed", PASSED, expanding=True)))
    op.execute(OVER)
