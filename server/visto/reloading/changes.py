"""Tells whether files have changed.

Their sizes and times decide that. The system's events only prompt an earlier look, since there are none on
some mounts, and none for a link that is turned to another folder.
"""

import asyncio
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from visto.knowledge.documents.formats import BY_SUFFIX
from visto.knowledge.files import Stamp, stamp_of

_SUFFIXES = {*BY_SUFFIX, ".po"}


def stamps_of(paths: Collection[Path]) -> dict[Path, Stamp]:
    """Of a folder, only the files that could be read count. So a database in it does not."""
    stamps: dict[Path, Stamp] = {}
    for path in paths:
        stamps[path] = stamp_of(path)
        if stamps[path] and path.is_dir():
            stamps |= {path: (0,), **{file: stamp_of(file) for file in _files_in(path)}}
    return stamps


def _files_in(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        yield from folder.glob("*/*.po")  # A language's folder may be a link, which the walk does not follow.
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in files if _could_be_read(name))


def _could_be_read(name: str) -> bool:
    return Path(name).suffix.lower() in _SUFFIXES and not name.startswith((".", "~$"))


async def watch(paths: Collection[Path], wake: Callable[[], object]) -> None:
    """Call `wake` at each event, until cancelled."""
    await asyncio.to_thread(import_module, "watchfiles")
    from watchfiles import awatch

    def matters(_change: object, path: str) -> bool:
        return Path(path) in paths or _could_be_read(Path(path).name)

    with suppress(OSError, RuntimeError):  # A path is gone, or the system has no watches left.
        present = filter(os.path.exists, paths)
        async for _ in awatch(*present, watch_filter=matters, step=200, force_polling=False):
            wake()
