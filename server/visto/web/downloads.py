"""Gives out a stored file, in such a way that no browser runs it."""

from urllib.parse import quote

from starlette.responses import Response

from visto.chat.files.formats import PDF, Upload


def download(file: Upload) -> Response:
    """An image was drawn by Visto and may be shown. A PDF is as the visitor sent it, so it is only saved."""
    disposition = "attachment" if file.type == PDF else "inline"
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(file.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    return Response(file.content, headers=headers, media_type=file.type)
