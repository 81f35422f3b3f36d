"""The requests of outside agents. No visitor is there, and any answer may be lost on its way."""
