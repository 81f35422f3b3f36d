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
    __tracebackhide__ = True
    if not is_file(file):
        raise TypeError(f"A file is a Path, a (name, bytes) pair or photo(), not {file!r:.80}.")
    return (file.name, file.read_bytes()) if isinstance(file, Path) else file


def is_file(value: object) -> bool:
    is_pair = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], bytes)
    return is_pair or isinstance(value, Path)
