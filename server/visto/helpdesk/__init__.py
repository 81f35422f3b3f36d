"""Conversations as the team has them: lists, search, replies, notes, export, erasure and retention."""

from visto.helpdesk.housekeeping import Housekeeping

__all__ = ["Housekeeping"]
