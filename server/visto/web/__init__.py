"""The visitor socket, the staff API and the inbox's pages."""
