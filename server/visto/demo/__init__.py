"""A sample shop, and the ordinary visto.toml that serves it."""

from pathlib import Path

CONFIG = Path(__file__).parent / "visto.toml"
