"""Conversations and their numbered messages."""
