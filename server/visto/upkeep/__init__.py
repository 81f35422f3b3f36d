"""Backups, restores, and the move to PostgreSQL."""

from visto.upkeep.copies import back_up, move_to_postgresql
from visto.upkeep.restoring import pause_unfinished

__all__ = ["back_up", "move_to_postgresql", "pause_unfinished"]
