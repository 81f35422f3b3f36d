"""Reads an upload, and cleans it away from the event loop."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from threading import BoundedSemaphore

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from visto.chat.files import formats
from visto.chat.files.formats import Upload
from visto.errors import Problem, Unavailable
from visto.i18n import Words

_MAX_BODY_BYTES = formats.MAX_BYTES + 20_000  # With room for the multipart headers.
_HOW = 'Send multipart/form-data with one file, in the field "file".'

# A decoded photo takes hundreds of megabytes, so a process has one at a time. The others wait on disk.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="visto-files")
_PLACES = BoundedSemaphore(20)


def check_length(request: Request, words: Words) -> None:
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length) > _MAX_BODY_BYTES:
        raise formats.too_large(words)


@asynccontextmanager
async def cleaned(request: Request, words: Words) -> AsyncIterator[Upload]:
    """It keeps its place until the block ends, so a slow database cannot pile files up in memory."""
    form = await _form(request, words)
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise Problem(_HOW)
        if not _PLACES.acquire(blocking=False):
            raise Unavailable(words.gettext("Too many files were sent. Please try again later."))
        try:
            yield await asyncio.get_running_loop().run_in_executor(
                _THREAD, lambda: formats.clean(file.filename or "", file.file.read(), words)
            )
        finally:
            _PLACES.release()
    finally:
        await form.close()


async def _form(request: Request, words: Words) -> FormData:
    async def chunks() -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in request.stream():
            if (size := size + len(chunk)) > _MAX_BODY_BYTES:
                raise formats.too_large(words)
            yield chunk

    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Problem(_HOW)
    parser = MultiPartParser(request.headers, chunks(), max_files=1, max_fields=5, max_part_size=1000)
    try:
        return await parser.parse()
    except (MultiPartException, ValueError):
        raise Problem(_HOW) from None
