"""Help sites, as they were last crawled."""

from datetime import datetime

from sqlmodel import Field

from visto.db.tables.base import Table, json_column, part_of


class Site(Table, table=True):
    id: str = Field(primary_key=True)
    """Its address, as visto.toml has it."""
    version: str = ""
    """The digest of its pages."""
    answers: int = 0
    pages: int = 0
    read_at: datetime | None = None
    faults: list[str] = json_column(nullable=False)
    repeats: list[str] = json_column(nullable=False)
    """Digests of the text that is on most of its pages."""
    failures: int = 0
    """How many crawls in a row gave nothing."""
    claim: int = 0
    due_at: datetime
    """The end of the lease while it is being read, and otherwise the time of the next crawl."""
    is_reading: bool = False
    is_wanted_again: bool = False


class SitePage(Table, table=True):
    __tablename__ = "site_page"

    site_id: str = part_of("site.id", primary_key=True)
    url: str = Field(primary_key=True)
    answers: str
    """As JSON, which is written and parsed outside the transaction that stores it."""
    answer_count: int
    digest: str
