"""Search with the database's full-text index"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0008"
down_revision = "0007"

# An entry's position is its time in milliseconds, or one more than the position before it.
COPY = """
    INSERT INTO search_entry (position, conversation_id, agent, words)
    SELECT position, conversation_id, agent, {words}
    FROM (
        SELECT conversation_id, number + max(moment - number) OVER (ORDER BY number) AS position
        FROM (
            SELECT conversation_id, {moment} AS moment,
                row_number() OVER (ORDER BY at, conversation_id) AS number
            FROM old_entry
        ) AS numbered
    ) AS placed
    JOIN old_entry USING (conversation_id)
    ORDER BY position
"""
SQLITE = [
    COPY.format(words="trim(words)", moment="strftime('%s', substr(at, 1, 19)) * 1000 + substr(at, 21, 3)"),
    # The words are folded already, and the ascii tokenizer leaves other scripts as they are.
    """CREATE VIRTUAL TABLE search_index USING fts5(
        words, content=search_entry, content_rowid=position, tokenize=ascii, detail=none, columnsize=0
    )""",
    "INSERT INTO search_index (search_index) VALUES ('rebuild')",
    "CREATE VIRTUAL TABLE search_index_words USING fts5vocab(search_index, instance)",
    """CREATE TRIGGER search_index_add AFTER INSERT ON search_entry BEGIN
        INSERT INTO search_index (rowid, words) VALUES (new.position, new.words);
    END""",
    """CREATE TRIGGER search_index_remove AFTER DELETE ON search_entry BEGIN
        INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.position, old.words);
    END""",
]
POSTGRESQL = [
    COPY.format(words="CAST(words AS tsvector)", moment="floor(extract(epoch FROM at) * 1000)"),
    "CREATE INDEX search_index ON search_entry USING gin (words)",
    "ANALYZE search_entry",
]


def upgrade() -> None:
    # These might not fit a tsvector, so they are indexed again.
    too_long = "SELECT conversation_id FROM search_entry WHERE length(words) > 100000"
    op.execute(f"UPDATE conversation SET indexed = 0 WHERE id IN ({too_long})")
    op.execute(
        "CREATE TABLE old_entry AS "
        "SELECT conversation_id, agent, at, words FROM search_entry WHERE length(words) <= 100000"
    )
    op.drop_table("search_entry")
    op.create_table(
        "search_entry",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("words", sa.String().with_variant(TSVECTOR(), "postgresql"), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversation.id"],
            name=op.f("fk_search_entry_conversation_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("position", name=op.f("pk_search_entry")),
        sa.UniqueConstraint("conversation_id", name=op.f("uq_search_entry_conversation_id")),
    )
    for statement in SQLITE if op.get_bind().dialect.name == "sqlite" else POSTGRESQL:
        op.execute(statement)
    op.drop_table("old_entry")
