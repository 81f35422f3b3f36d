import random
import struct
import zlib
from io import BytesIO

import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from visto.chat.files.formats import TooLarge, Unsupported, clean
from visto.chat.files.images import STORED_PIXELS
from visto.i18n import words

SECRET = "Calle Mayor 1"
PDF = b"%PDF-1.7\n1 0 obj<<>>endobj\n%%EOF\n"


def saved(image, format, **options):
    content = BytesIO()
    if format == "HEIC":
        pillow_heif.from_bytes(image.mode, image.size, image.tobytes()).save(content, **options)
    else:
        image.save(content, format, **options)
    return content.getvalue()


def cleaned(content, name="a"):
    return clean(name, content, words("en"))


def opened(content):
    return Image.open(BytesIO(cleaned(content).content))


def is_near(pixel, wanted):
    return all(abs(one - other) < 12 for one, other in zip(pixel, wanted, strict=True))


def sideways(format):
    """Upright, its red half is at the top."""
    image = Image.new("RGB", (128, 64), "blue")
    image.paste("red", (0, 0, 64, 64))
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: SECRET})
    exif.get_ifd(0x8825)[1] = "N"
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", SECRET)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    more = {"JPEG": {"comment": SECRET}, "PNG": {"pnginfo": text}}.get(format, {})
    return saved(image, format, exif=exif.tobytes(), icc_profile=profile, **more)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIC"])
def test_a_photo_is_stored_upright_and_without_metadata(format):
    original = sideways(format)
    assert SECRET.encode() in original
    upload = cleaned(original)
    image = Image.open(BytesIO(upload.content))
    assert (image.size, image.get_format_mimetype()) == ((64, 128), upload.type)
    assert is_near(image.getpixel((32, 16)), (255, 0, 0)) and is_near(image.getpixel((32, 112)), (0, 0, 255))
    assert SECRET.encode() not in upload.content
    assert not image.getexif() and not {"icc_profile", "xmp", "comment"} & image.info.keys()


@pytest.mark.parametrize(
    ("mode", "colour", "format", "seen"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("LA", (0, 255), "PNG", (0, 0, 0)),
        ("I;16", 32768, "PNG", (128, 128, 128)),
        ("P", (0, 128, 0), "PNG", (0, 128, 0)),
        ("1", 1, "PNG", (255, 255, 255)),
        ("L", 90, "JPEG", (90, 90, 90)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
    ],
)
def test_every_kind_of_pixel_keeps_its_look(mode, colour, format, seen):
    assert is_near(opened(saved(Image.new(mode, (16, 16), colour), format)).getpixel((8, 8)), seen)


def test_a_large_photo_is_shrunk_and_a_long_screenshot_is_not():
    width, height = opened(saved(Image.new("L", (4000, 3000)), "JPEG")).size
    assert 0.99 * STORED_PIXELS < width * height <= STORED_PIXELS and round(width / height, 2) == 1.33
    assert opened(saved(Image.new("L", (400, 9000)), "PNG")).size == (400, 9000)


@pytest.mark.parametrize("size", [(5001, 5001), (60_000, 60_000), (1, 2_000_000)])
def test_too_many_pixels_are_refused_by_the_header_alone(size):
    png = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    with pytest.raises(TooLarge, match="too many pixels"):
        cleaned(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.parametrize(
    "content", [b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>", b"<html>%PDF-1.4 %%EOF", b"GIF89a", b"PK"]
)
def test_a_name_does_not_make_it_a_photo(content):
    with pytest.raises(Unsupported, match="Send a photo"):
        cleaned(content, "photo.jpg")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIC", "PDF"])
def test_half_a_file_is_called_damaged(format):
    content = PDF if format == "PDF" else saved(Image.effect_noise((128, 128), 50).convert("RGB"), format)
    with pytest.raises(Unsupported, match="damaged"):
        cleaned(content[: len(content) // 2])


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, about broken metadata.
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIC"])
def test_a_file_with_wrong_bytes_is_refused_or_gives_an_image(format):
    chance, original = random.Random(1), sideways(format)
    for _ in range(100):
        content = bytearray(original)
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.randrange(256)
        try:
            assert opened(bytes(content)).format in ("JPEG", "PNG")
        except (Unsupported, TooLarge):
            continue


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("Rechnung März 1.2.PDF", "Rechnung März 1.2.pdf"),
        ("C:\\Users\\ana\\bill.html", "bill.pdf"),
        ("../../a\u202eexe\r\n.pdf", "aexe.pdf"),
        ("", "file.pdf"),
        ("x" * 5000, "x" * 100 + ".pdf"),
    ],
)
def test_a_name_is_plain_and_ends_as_its_content_is(given, name):
    upload = cleaned(PDF, given)
    assert (upload.name, upload.content) == (name, PDF)
