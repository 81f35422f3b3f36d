"""Telling the team, other systems and visitors who have left, by mail, Slack and webhooks."""
