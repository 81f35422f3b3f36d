"""Draws an image anew from its pixels: upright, in sRGB, and without anything else that its file held."""

import math
from collections.abc import Callable
from contextlib import closing, suppress
from io import BytesIO
from struct import error as StructError

from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import Base as Exif
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.WebPImagePlugin import WebPImageFile
from pillow_heif import HeifImageFile

from visto.chat.files.formats import JPEG, MAX_BYTES, PNG, TooLarge, damaged
from visto.i18n import Words

STORED_PIXELS = 6_000_000

# Not `Image.open`, which would try every format that Pillow knows.
_READERS: dict[str, Callable[[BytesIO], Image.Image]] = {
    "JPEG": JpegImageFile,
    "PNG": PngImageFile,
    "WEBP": WebPImageFile,
    "HEIC": HeifImageFile,
}
# Cameras write JPEG and HEIC. The other two take more memory for each pixel.
_MEGAPIXELS = {"JPEG": 65, "HEIC": 51, "PNG": 25, "WEBP": 16}
_LONGEST_SIDE = 30_000
_UNREADABLE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, StructError)


def redraw(kind: str, content: bytes, words: Words) -> tuple[str, bytes]:
    """Gives the media type and the new file. Of an animation, it keeps the first frame."""
    try:
        with closing(_READERS[kind](BytesIO(content))) as original:
            _check_size(original, _MEGAPIXELS[kind], words)
            image = _upright(_in_srgb(_shrunk(original), original.info.get("icc_profile")), original)
    except Image.DecompressionBombError:
        raise _too_many_pixels(words) from None
    except _UNREADABLE:
        raise damaged(words) from None
    # A screenshot's text stays sharp as a PNG.
    if kind == "PNG" and len(png := _saved(image, "PNG", compress_level=3)) <= MAX_BYTES // 2:
        return PNG, png
    return JPEG, _saved(image, "JPEG", quality=85)


def _check_size(image: Image.Image, megapixels: int, words: Words) -> None:
    """Only the header has been read by now."""
    if image.width * image.height > megapixels * 1_000_000 or max(image.size) > _LONGEST_SIDE:
        raise _too_many_pixels(words)


def _too_many_pixels(words: Words) -> TooLarge:
    return TooLarge(words.gettext("This image has too many pixels. Please send a smaller one."))


def _shrunk(image: Image.Image) -> Image.Image:
    scale = min(1, math.sqrt(STORED_PIXELS / (image.width * image.height)))
    size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
    if image.format == "JPEG":
        image.draft(None, size)  # Decodes at a half or a quarter of the size, if that is enough.
    if image.mode == "I;16":
        image = image.point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        pixels, image = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        image.paste(pixels, mask=pixels)
    elif image.mode not in ("RGB", "CMYK", "L"):
        image = image.convert("RGB")
    return image.resize(size, reducing_gap=2)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A phone's wider colours would look pale once their profile is gone."""
    if profile:
        with suppress(ImageCms.PyCMSError):  # Viewers ignore a profile that they cannot read, too.
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")


def _upright(image: Image.Image, original: Image.Image) -> Image.Image:
    """The result has no metadata. A HEIC is turned as it is decoded, and then reports no orientation."""
    bare = Image.frombytes("RGB", image.size, image.tobytes())
    with suppress(*_UNREADABLE):  # Broken metadata does not spoil a photo.
        bare.getexif()[Exif.Orientation] = original.getexif().get(Exif.Orientation, 1)
    ImageOps.exif_transpose(bare, in_place=True)
    return bare


def _saved(image: Image.Image, format: str, **options: int) -> bytes:
    image.save(file := BytesIO(), format, **options)
    return file.getvalue()
