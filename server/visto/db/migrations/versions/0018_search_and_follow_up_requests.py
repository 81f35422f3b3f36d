"""Search and follow up requests"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0018"
down_revision = "0017"

SQLITE = [
    """CREATE VIRTUAL TABLE search_index_requests USING fts5(
        words, content=request_entry, content_rowid=position, tokenize=ascii, detail=none, columnsize=0
    )""",
    "CREATE VIRTUAL TABLE search_index_requests_words USING fts5vocab(search_index_requests, instance)",
    # Both indexes forget erased words in the same way.
    """INSERT INTO search_index_requests (search_index_requests, rank)
        SELECT k, v FROM search_index_config WHERE k = 'secure-delete'""",
    """CREATE TRIGGER search_index_requests_add AFTER INSERT ON request_entry BEGIN
        INSERT INTO search_index_requests (rowid, words) VALUES (new.position, new.words);
    END""",
    """CREATE TRIGGER search_index_requests_remove AFTER DELETE ON request_entry BEGIN
        INSERT INTO search_index_requests (search_index_requests, rowid, words)
        VALUES ('delete', old.position, old.words);
    END""",
]
POSTGRESQL = ["CREATE INDEX search_index_requests ON request_entry USING gin (words)"]
INDEXES = {
    "ix_approval_by_decider": (["decided_by", "created_at", "id"], "decided_by IS NOT NULL"),
    "ix_approval_by_record": (["facts_key", "created_at"], "facts_key IS NOT NULL"),
    "ix_approval_by_reference": (["reference_key", "created_at"], "reference_key IS NOT NULL"),
    "ix_approval_needs_attention": (["created_at", "id"], "needs_attention"),
    "ix_approval_unindexed": (["created_at"], "confirmed AND NOT is_indexed"),
}


def upgrade() -> None:
    for name in "needs_attention", "is_indexed":
        op.add_column("approval", sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False))
    for name in "facts_key", "reference_key", "filed_again_as":
        op.add_column("approval", sa.Column(name, sa.String()))
    # What failed before is history: nobody could mark it as dealt with.
    op.execute("UPDATE approval SET needs_attention = true WHERE state = 'paused'")
    op.execute(
        "UPDATE approval SET facts_key = (SELECT version.facts_key FROM version "
        "WHERE version.approval_id = approval.id AND version.number = approval.version)"
    )
    for name, (columns, only) in INDEXES.items():
        where = sa.text(only) if only else None
        op.create_index(name, "approval", columns, sqlite_where=where, postgresql_where=where)
    op.create_table(
        "request_entry",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False),
        sa.Column("approval_id", sa.String(), nullable=False),
        sa.Column("words", sa.String().with_variant(TSVECTOR(), "postgresql"), nullable=False),
        sa.ForeignKeyConstraint(
            ["approval_id"], ["approval.id"], name=op.f("fk_request_entry_approval_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("position", name=op.f("pk_request_entry")),
        sa.UniqueConstraint("approval_id", name=op.f("uq_request_entry_approval_id")),
    )
    for statement in SQLITE if op.get_bind().dialect.name == "sqlite" else POSTGRESQL:
        op.execute(statement)
