"""Notices changes to visto.toml, knowledge files and catalogs, and reads them again."""
