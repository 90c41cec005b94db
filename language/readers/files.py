"""The one way in: bytes and a name to a typed, titled, dated list of blocks."""

from functools import partial

from ...runtime import children
from ...runtime.errors import HithertoError, TooLarge
from ...runtime.extras import needing_extra
from . import mail, pages, subtitles, tables, text
from .blocks import (
    MAX_DOCUMENT_BYTES,
    BadFile,
    DocumentType,
    NeedsRecognition,
    ParsedFile,
    ReadOptions,
    check_length,
    errors_naming,
)
from .characters import clean, decode
from .detection import detect, is_xml, text_type
from .isolation import in_child

_MAX_NESTING = 3
_NATIVE = ("pdf", "docx", "xlsx", "image", "audio")


def read(content: bytes | str, name: str, options: ReadOptions) -> tuple[DocumentType, ParsedFile]:
    """Raises `InvalidInput` with the name and the cause, or `Unavailable` for a missing part."""
    check_size(len(content), name)
    with errors_naming(name):
        if isinstance(content, str):
            content = clean(content)
            found = text_type(content, name)
        else:
            found = detect(content, name)
        reading = _read(found, content, options, depth=0)
        size = sum(len(block.text) for block in reading.blocks)
        if not size:
            raise BadFile("it is empty" if not content.strip() else "it holds no text")
        check_length(size)
    return found, reading


def check_size(size: int, name: str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"{name} is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB. Split it.")


def _read(
    found: DocumentType, content: bytes | str, options: ReadOptions, depth: int
) -> ParsedFile:
    def attachment(data: bytes, name: str, inner: ReadOptions) -> ParsedFile:
        if depth >= _MAX_NESTING:
            raise BadFile("it is nested too deeply")
        return _read(detect(data, name), data, inner, depth + 1)

    try:
        if found in ("email", "mbox"):
            data = content if isinstance(content, bytes) else content.encode()
            reader = mail.read_message if found == "email" else mail.read_mailbox
            return reader(data, options, attachment)
        if isinstance(content, str):
            return _read_text(found, content)
        if found in _NATIVE and children.serving.is_set():
            # A speech model may be of any size.
            return in_child(partial(_read, found, content, options, depth), found != "audio")
        return _read_bytes(found, content, options)
    except (HithertoError, NeedsRecognition):
        raise
    except MemoryError as error:
        raise BadFile("it needs too much memory. Split it") from error
    except Exception as error:  # Each parser has errors of its own for a malformed file.
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise BadFile(f"it is truncated or damaged ({cause})") from error


def _read_bytes(found: DocumentType, data: bytes, options: ReadOptions) -> ParsedFile:
    match found:
        case "pdf":
            with needing_extra("documents"):
                from .pdf import read_pdf
            return read_pdf(data, options)
        case "docx":
            with needing_extra("documents"):
                from .word import read_docx
            return read_docx(data)
        case "xlsx":
            with needing_extra("documents"):
                from .workbooks import read_xlsx
            return read_xlsx(data)
        case "image":
            with needing_extra("ocr"):
                from .ocr import read_image
            return read_image(data, options)
        case "audio":
            with needing_extra("audio"):
                from .audio import read_audio
            return read_audio(data, options)
        case _:
            own = pages.own_encoding(data) if found == "html" else None
            return _read_text(found, clean(decode(data, options.encoding or own)))


def _read_text(found: DocumentType, content: str) -> ParsedFile:
    match found:
        case "html":
            return pages.read_page(content)
        case "markdown":
            return text.read_markdown(content)
        case "csv":
            return tables.read_csv(content)
        case "subtitles":
            return subtitles.read_subtitles(content)
        case _ if is_xml(content):
            return ParsedFile([block._replace(prose=False) for block in text.paragraphs(content)])
        case _:
            return ParsedFile(text.paragraphs(content))
