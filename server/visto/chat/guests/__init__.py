"""Visitors without an account, who prove an email address with a mailed code."""
