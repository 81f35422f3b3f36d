"""Members, their rights, and how they prove who they are."""

from visto.config.root import Permission
from visto.team.access import Access, access_of

__all__ = ["Access", "Permission", "access_of"]
