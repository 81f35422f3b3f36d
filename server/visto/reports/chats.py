"""Figures on a period's chats. Each is counted in an index, without reading a row."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col

from visto.db import Tx
from visto.db.tables import Conversation, Rating, TokenUse
from visto.db.tables.conversations import CHAT


class ChatFigures(BaseModel):
    conversations: int = Field(description="The chats that began in the period.")
    without_person: int = Field(description="Those never handed to the team, in which no member replied.")
    helpful: int
    unhelpful: int
    input_tokens: int = Field(description="As the provider counted them, in every channel.")
    output_tokens: int


def figures(tx: Tx, agents: Sequence[str], since: datetime) -> ChatFigures:
    begun = sa.select(sa.func.count()).where(
        CHAT, col(Conversation.agent).in_(agents), col(Conversation.created_at) >= since
    )
    rated = sa.select(sa.func.count()).where(col(Rating.agent).in_(agents), col(Rating.at) >= since)
    used = (col(TokenUse.agent).in_(agents), col(TokenUse.hour) >= since)
    queries = [
        *(begun.where(col(Conversation.had_person) == sa.literal(had)) for had in (False, True)),
        *(rated.where(col(Rating.is_helpful) == sa.literal(helped)) for helped in (True, False)),
        *(sa.select(sa.func.sum(one)).where(*used) for one in (col(TokenUse.input), col(TokenUse.output))),
    ]
    found = tx.execute(sa.select(*(query.scalar_subquery() for query in queries))).one()
    alone, with_person, helpful, unhelpful, read, written = (int(number or 0) for number in found)
    return ChatFigures(
        conversations=alone + with_person,
        without_person=alone,
        helpful=helpful,
        unhelpful=unhelpful,
        input_tokens=read,
        output_tokens=written,
    )
