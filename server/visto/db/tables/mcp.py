from visto.db.tables.base import Table, part_of


class McpRequest(Table, table=True):
    """What is known of a request that an outside agent has filed over MCP, or a member in its place."""

    __tablename__ = "mcp_request"

    approval_id: str = part_of("approval.id", primary_key=True)
    fingerprint: str
    """Of the data as it was sent. The request's own may differ, since a record can set its currency."""
    note: str | None = None
    has_seen_end: bool = False
    """Whether the agent has asked for it by id since it ended, which shows that no answer was lost."""
