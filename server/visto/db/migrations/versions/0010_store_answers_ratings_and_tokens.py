"""Store the team's answers, visitors' ratings and the models' tokens"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

CHAT = sa.text("channel = 'chat'")
HAD_PERSON = """
    UPDATE conversation SET had_person = true
    WHERE needs_person_since IS NOT NULL OR taken_by IS NOT NULL
        OR id IN (SELECT conversation_id FROM message WHERE role = 'staff')
"""


def upgrade() -> None:
    op.create_table(
        "saved_answer",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("questions", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=True),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_saved_answer")),
    )
    op.create_index(op.f("ix_saved_answer_agent"), "saved_answer", ["agent"])
    op.create_table(
        "wording",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("answer_id", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_wording")),
    )
    op.create_index(op.f("ix_wording_agent"), "wording", ["agent"])
    op.create_table(
        "rating",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("is_helpful", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_rating_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", "seq", name=op.f("pk_rating")),
    )
    op.create_index(op.f("ix_rating_agent_is_helpful_at"), "rating", ["agent", "is_helpful", "at"])
    op.create_table(
        "token_use",
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("hour", sa.DateTime(timezone=True), nullable=False),
        sa.Column("input", sa.BigInteger(), nullable=False),
        sa.Column("output", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("agent", "hour", name=op.f("pk_token_use")),
    )
    op.add_column("unanswered", sa.Column("rated_seq", sa.Integer(), nullable=True))
    op.add_column(
        "conversation", sa.Column("had_person", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.execute(HAD_PERSON)
    op.create_index(
        "ix_conversation_begun",
        "conversation",
        ["agent", "had_person", "created_at", "channel"],
        sqlite_where=CHAT,
        postgresql_where=CHAT,
    )
