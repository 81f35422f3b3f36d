"""Deciding in Slack: one message for each request, kept up to date, and the presses of its buttons."""
