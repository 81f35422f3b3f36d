"""Serves the inbox's scripts and pictures, and all its styles as one sheet."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

FOLDER = Path(__file__).parent

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


async def serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _files():
        return PlainTextResponse("The inbox has no such file.", 404)
    is_current = request.path_params["version"] == version()
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-cache",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(_files()[name], 200, headers, _TYPES[Path(name).suffix])


@cache
def version() -> str:
    return sha256(b"".join(_files().values())).hexdigest()[:12]


@cache
def _files() -> dict[str, bytes]:
    shared_first = sorted(FOLDER.rglob("*.css"), key=lambda path: (path.parent.name != "styles", path))
    others = sorted([*FOLDER.rglob("*.js"), *FOLDER.rglob("*.svg")])
    files = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in others}
    return files | {"inbox.css": b"\n".join(path.read_bytes() for path in shared_first)}
