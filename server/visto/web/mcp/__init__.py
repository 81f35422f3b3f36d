"""Visto as an MCP server. Only `endpoint` is loaded at the start; the library is loaded at the first call."""
