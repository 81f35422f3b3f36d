"""Files for a test to upload."""

from io import BytesIO
from pathlib import Path

File = Path | tuple[str, bytes]
"""A file on disk, or a name and its content."""


def photo(name: str = "photo.jpg", color: str = "teal") -> tuple[str, bytes]:
    """A small JPEG of one colour."""
    from PIL import Image

    Image.new("RGB", (640, 480), color).save(content := BytesIO(), "JPEG")
    return name, content.getvalue()


def name_and_content(file: File) -> tuple[str, bytes]:
    return (file.name, file.read_bytes()) if isinstance(file, Path) else file
