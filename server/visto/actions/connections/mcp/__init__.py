"""Calls the tools of an MCP server, over streamable HTTP.

The official client is not used. It follows redirects and answers a tool's questions by calling the tool
again, and its errors do not say whether a call had left.
"""
