"""Where the widget and the catalogs are: inside the package once built, beside `server/` in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "locales").is_dir() else _PACKAGE.parents[1]

WIDGET = _ROOT / "widget"
LOCALES = _ROOT / "locales"
