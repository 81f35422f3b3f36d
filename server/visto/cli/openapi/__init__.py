"""Turns an OpenAPI 3 document into settings for visto.toml."""
