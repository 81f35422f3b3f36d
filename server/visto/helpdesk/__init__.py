"""Conversations as the team has them: lists, search, transcripts, replies and notes."""
