"""Text in pictures, read by the Tesseract program."""

import io
import os
import re
import shutil
import subprocess
import warnings
from datetime import datetime

from PIL import ExifTags, Image, ImageOps, ImageSequence

from ...runtime.errors import Unavailable
from .blocks import BadFile, Block, NeedsRecognition, ParsedFile, ReadOptions, iso_date
from .characters import clean
from .text import paragraphs

MAX_PIXELS = 80_000_000
MAX_FRAMES = 1_000

_TIMEOUT_S = 120
_SMALL_PIXELS = 1200
_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "AVIF")
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")


def program() -> str:
    if path := shutil.which("tesseract"):
        return path
    raise Unavailable(
        "OCR needs the Tesseract program. Install it with: apt install tesseract-ocr, "
        "or brew install tesseract"
    )


def read_image(data: bytes, options: ReadOptions) -> ParsedFile:
    program()
    blocks: list[Block] = []
    with _opened(data) as image:
        at = _taken_at(image)
        has_pages = image.format == "TIFF" and getattr(image, "n_frames", 1) > 1
        for number, frame in enumerate(ImageSequence.Iterator(image) if has_pages else [image], 1):
            if frame.width * frame.height > MAX_PIXELS or number > MAX_FRAMES:
                raise _too_large()
            picture = _upright_on_white(frame)
            if not options.recognise:
                raise NeedsRecognition
            page = number if has_pages else None
            blocks += [block._replace(page=page) for block in recognise(picture, options)]
    return ParsedFile(blocks, at=at)


def recognise(picture: Image.Image, options: ReadOptions) -> list[Block]:
    if max(picture.size) < _SMALL_PIXELS:  # Screen text is too small for it.
        picture = picture.resize((picture.width * 2, picture.height * 2), Image.Resampling.LANCZOS)
    plain = io.BytesIO()
    picture.save(plain, "PPM")
    try:
        done = subprocess.run(
            [program(), "stdin", "stdout", "-l", options.ocr_languages],
            input=plain.getvalue(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired as error:
        raise BadFile(f"OCR of one page took over {_TIMEOUT_S} seconds") from error
    complaint = " ".join(done.stderr.decode(errors="replace").split())
    if missing := re.search(r"Failed loading language '([^']*)'", complaint):
        raise Unavailable(
            f"Tesseract lacks the language {missing[1]}. Install it with: "
            f"apt install tesseract-ocr-{missing[1].replace('_', '-')}"
        )
    if done.returncode:
        raise BadFile(f"OCR failed ({complaint[-200:]})")
    return paragraphs(_BROKEN_WORD.sub("", clean(done.stdout.decode(errors="replace"))))


def _opened(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    return image


def _too_large() -> BadFile:
    return BadFile(f"it expands to over {MAX_PIXELS:,} pixels a page, or {MAX_FRAMES:,} pages")


def _upright_on_white(image: Image.Image) -> Image.Image:
    upright = ImageOps.exif_transpose(image)
    if not upright.has_transparency_data:
        return upright.convert("L")
    white = Image.new("RGBA", upright.size, "white")
    return Image.alpha_composite(white, upright.convert("RGBA")).convert("L")


def _taken_at(image: Image.Image) -> datetime | None:
    tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    taken = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).replace(":", "-", 2)
    return iso_date(taken + str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")))
