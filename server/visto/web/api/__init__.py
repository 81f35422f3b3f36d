"""The staff API, under /api."""
