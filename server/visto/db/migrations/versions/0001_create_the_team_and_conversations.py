"""Create the team and conversations"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "erased",
        sa.Column("id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_erased")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "member",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=True),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("agents", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("language", sa.String(), nullable=True),
        sa.Column("wants_mail", sa.Boolean(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_member")),
        sa.UniqueConstraint("email", name=op.f("uq_member_email")),
    )
    op.create_table(
        "setting",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_setting")),
    )
    op.create_table(
        "tally",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("used", sa.Integer(), nullable=False),
        sa.Column("ends_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_tally")),
    )
    with op.batch_alter_table("tally", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_tally_ends_at"), ["ends_at"], unique=False)

    op.create_table(
        "visitor",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("identity", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_visitor")),
    )
    op.create_table(
        "conversation",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("channel", sa.String(32), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("visitor_id", sa.String(), nullable=True),
        sa.Column("contact", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("taken_by", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("answered", sa.Integer(), nullable=False),
        sa.Column("filed_for", sa.Integer(), nullable=False),
        sa.Column("delivered", sa.Integer(), nullable=False),
        sa.Column("indexed", sa.Integer(), server_default="0", nullable=False),
        sa.Column("last_step", sa.Integer(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("turn_due_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["taken_by"], ["member.id"], name=op.f("fk_conversation_taken_by")),
        sa.ForeignKeyConstraint(["visitor_id"], ["visitor.id"], name=op.f("fk_conversation_visitor_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_conversation")),
    )
    with op.batch_alter_table("conversation", schema=None) as batch_op:
        batch_op.create_index(
            "ix_conversation_by_status", ["status", "updated_at", "id", "agent", "channel"], unique=False
        )
        batch_op.create_index(
            "ix_conversation_latest", ["updated_at", "id", "agent", "channel"], unique=False
        )
        batch_op.create_index(
            "ix_conversation_taken",
            ["taken_by", "updated_at", "id"],
            unique=False,
            sqlite_where=sa.text("taken_by IS NOT NULL"),
            postgresql_where=sa.text("taken_by IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_conversation_temporary",
            ["updated_at"],
            unique=False,
            sqlite_where=sa.text("channel = 'temporary'"),
            postgresql_where=sa.text("channel = 'temporary'"),
        )
        batch_op.create_index(batch_op.f("ix_conversation_turn_due_at"), ["turn_due_at"], unique=False)
        batch_op.create_index(
            "ix_conversation_unindexed",
            ["indexed"],
            unique=False,
            sqlite_where=sa.text("seq > indexed AND channel != 'temporary'"),
            postgresql_where=sa.text("seq > indexed AND channel != 'temporary'"),
        )
        batch_op.create_index(
            batch_op.f("ix_conversation_visitor_id_updated_at"), ["visitor_id", "updated_at"], unique=False
        )

    op.create_table(
        "pass",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["member_id"], ["member.id"], name=op.f("fk_pass_member_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pass")),
        sa.UniqueConstraint("digest", name=op.f("uq_pass_digest")),
    )
    with op.batch_alter_table("pass", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_pass_member_id"), ["member_id"], unique=False)

    op.create_table(
        "message",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("role", sa.String(32), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("html", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("client_id", sa.String(), nullable=True),
        sa.Column("awaits", sa.Boolean(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=True),
        sa.Column("extras", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("submission", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("credentials", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_message_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name=op.f("fk_message_member_id")),
        sa.PrimaryKeyConstraint("conversation_id", "seq", name=op.f("pk_message")),
        sa.UniqueConstraint(
            "conversation_id", "client_id", name=op.f("uq_message_conversation_id_client_id")
        ),
    )
    op.create_table(
        "note",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("after", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("client_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversation.id"], name=op.f("fk_note_conversation_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name=op.f("fk_note_member_id")),
        sa.PrimaryKeyConstraint("conversation_id", "number", name=op.f("pk_note")),
    )
    op.create_table(
        "page_call",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("payload", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_sent", sa.Boolean(), nullable=False),
        sa.Column("answer", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_page_call_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_page_call")),
    )
    with op.batch_alter_table("page_call", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_page_call_conversation_id"), ["conversation_id"], unique=False)

    op.create_table(
        "read_mark",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_read_mark_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["member_id"], ["member.id"], name=op.f("fk_read_mark_member_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("conversation_id", "member_id", name=op.f("pk_read_mark")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "search_entry",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("words", sa.String(), nullable=False),
        sa.Column("bits0", sa.BigInteger(), nullable=False),
        sa.Column("bits1", sa.BigInteger(), nullable=False),
        sa.Column("bits2", sa.BigInteger(), nullable=False),
        sa.Column("bits3", sa.BigInteger(), nullable=False),
        sa.Column("bits4", sa.BigInteger(), nullable=False),
        sa.Column("bits5", sa.BigInteger(), nullable=False),
        sa.Column("bits6", sa.BigInteger(), nullable=False),
        sa.Column("bits7", sa.BigInteger(), nullable=False),
        sa.Column("bits8", sa.BigInteger(), nullable=False),
        sa.Column("bits9", sa.BigInteger(), nullable=False),
        sa.Column("bits10", sa.BigInteger(), nullable=False),
        sa.Column("bits11", sa.BigInteger(), nullable=False),
        sa.Column("bits12", sa.BigInteger(), nullable=False),
        sa.Column("bits13", sa.BigInteger(), nullable=False),
        sa.Column("bits14", sa.BigInteger(), nullable=False),
        sa.Column("bits15", sa.BigInteger(), nullable=False),
        sa.Column("bits16", sa.BigInteger(), nullable=False),
        sa.Column("bits17", sa.BigInteger(), nullable=False),
        sa.Column("bits18", sa.BigInteger(), nullable=False),
        sa.Column("bits19", sa.BigInteger(), nullable=False),
        sa.Column("bits20", sa.BigInteger(), nullable=False),
        sa.Column("bits21", sa.BigInteger(), nullable=False),
        sa.Column("bits22", sa.BigInteger(), nullable=False),
        sa.Column("bits23", sa.BigInteger(), nullable=False),
        sa.Column("bits24", sa.BigInteger(), nullable=False),
        sa.Column("bits25", sa.BigInteger(), nullable=False),
        sa.Column("bits26", sa.BigInteger(), nullable=False),
        sa.Column("bits27", sa.BigInteger(), nullable=False),
        sa.Column("bits28", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_search_entry_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", name=op.f("pk_search_entry")),
    )
    with op.batch_alter_table("search_entry", schema=None) as batch_op:
        batch_op.create_index(
            "ix_search_entry_signature",
            [
                "at",
                "conversation_id",
                "agent",
                "bits0",
                "bits1",
                "bits2",
                "bits3",
                "bits4",
                "bits5",
                "bits6",
                "bits7",
                "bits8",
                "bits9",
                "bits10",
                "bits11",
                "bits12",
                "bits13",
                "bits14",
                "bits15",
                "bits16",
                "bits17",
                "bits18",
                "bits19",
                "bits20",
                "bits21",
                "bits22",
                "bits23",
                "bits24",
                "bits25",
                "bits26",
                "bits27",
                "bits28",
            ],
            unique=False,
        )

    op.create_table(
        "tool_call",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("arguments", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("answer", sa.String(), nullable=False),
        sa.Column("is_result", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_tool_call_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tool_call")),
    )
    with op.batch_alter_table("tool_call", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_tool_call_conversation_id"), ["conversation_id"], unique=False)

    op.create_table(
        "unanswered",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_unanswered_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conversation_id", "seq", name=op.f("pk_unanswered")),
    )
    with op.batch_alter_table("unanswered", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_unanswered_at"), ["at"], unique=False)
