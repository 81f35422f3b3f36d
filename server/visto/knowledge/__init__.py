"""Reads an agent's written answers, and finds the answer or the action that a message is about."""
