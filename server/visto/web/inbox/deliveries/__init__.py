"""Notifications that did not arrive, and the pages behind the links in a mail."""
