"""A file's type, from its content. Its name decides only between kinds of plain text."""

import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath

from .blocks import BadFile, DocumentType
from .characters import opening
from .tables import looks_like_csv

_OPENING_BYTES = 16 << 10
_SIGNATURES: dict[DocumentType, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-"),
    "image": re.compile(
        rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0"
        rb"|....ftypavif",
        re.DOTALL,
    ),
    "audio": re.compile(
        rb"RIFF....WAVE|ID3[\2-\4]|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|fLaC[\0\x80]|OggS\0"
        rb"|FORM....AIF|\0...ftyp(?!hei|mif)|\x1aE\xdf\xa3|#!AMR",
        re.DOTALL,
    ),
}
_REFUSED = {
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh.1AY|\xfd7zXZ": "it is an archive. Unpack it first",
    rb"\{\\rtf": "RTF is not supported. Save it as DOCX or PDF",
    rb"....ftyp": "HEIC is not supported. Save it as JPEG or PNG",
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HTML = re.compile(
    r"\s*+(?:(?:<\?xml.*?\?>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)\b", re.I | re.S
)
_FRAGMENT = re.compile(
    r"\s*<(p|div|h[1-6]|article|main|section|table|ul|title)\b.*</\1>", re.I | re.S
)
_XML = re.compile(r"\s*(?:<\?xml\s|<[\w:.-]+\s[^<>]*?\bxmlns[:=])")
_REFUSED_XML = {
    r"<office:document\b": "OpenDocument is not supported. Save it as DOCX, XLSX or PDF",
    r"<\?mso-application\b": "Office's XML is not supported. Save it as DOCX, XLSX or PDF",
    r"\A(?:\s*<[?!][^<>]*>)*\s*<svg\b": "SVG is not supported. Save it as PNG or PDF",
}
_SUBTITLES = re.compile(r"\s*(?:WEBVTT\b|\[Script Info\]|(?:\d+ *\n+)?[\d:]+[,.]\d+ *--> *\d)")
_HEADER = re.compile(r"([!-9;-~]+):")
_MAIL_HEADERS = {"date", "subject", "to", "message-id", "received", "mime-version"}
_MARKDOWN = re.compile(r"\A\s*---\n|^#{1,6} +\S|^```|^\S.*\n={3,} *$", re.MULTILINE)
_BY_SUFFIX: dict[str, DocumentType] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "csv",
    ".tsv": "csv",
    ".html": "html",
    ".htm": "html",
}
MAX_XML_BYTES = 128 << 20
MAX_UNPACKED_BYTES = 512 << 20


def detect(data: bytes, name: str) -> DocumentType:
    for found, signature in _SIGNATURES.items():
        if signature.match(data):
            return found
    if data.startswith(b"PK\3\4"):
        return office_type(data)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise BadFile("it is encrypted. Save a copy without its password")
        raise BadFile("old Office formats are not supported. Save it as DOCX, XLSX or PDF")
    for refused, cause in _REFUSED.items():
        if re.match(refused, data, re.DOTALL):
            raise BadFile(cause)
    text = opening(data, _OPENING_BYTES)
    if _CONTROL.search(text):
        raise BadFile("its format is not supported, or it is text with NUL or control bytes")
    found = text_type(text, name)
    if found == "text" and is_xml(text):
        for refused, cause in _REFUSED_XML.items():
            if re.search(refused, text):
                raise BadFile(cause)
    return found


def is_xml(text: str) -> bool:
    return bool(_XML.match(text[:_OPENING_BYTES]))


def text_type(text: str, name: str) -> DocumentType:
    text = text[:_OPENING_BYTES]
    if _HTML.match(text):
        return "html"
    if _SUBTITLES.match(text):
        return "subtitles"
    start = text.lstrip()
    if start.startswith("From ") and _is_mail(start.partition("\n")[2]):
        return "mbox"
    if _is_mail(start):
        return "email"
    if named := _BY_SUFFIX.get(PurePosixPath(name).suffix.lower()):
        return named
    if _MARKDOWN.search(text) and not is_xml(text):
        return "markdown"
    if _FRAGMENT.match(text):
        return "html"
    if is_xml(text):
        return "text"
    return "csv" if looks_like_csv(text) else "text"


def _is_mail(text: str) -> bool:
    lines = text.partition("\n\n")[0].split("\n")
    names: set[str] = set()
    for line in lines:
        if header := _HEADER.match(line):
            names.add(header[1].lower())
        elif line[:1] not in " \t" and line is not lines[-1]:
            return False
    # A memo has From, To and Subject too, but no address and none of a mail program's headers.
    is_sent = (
        bool(re.search(r"^from:.*(?:\n[ \t].*)*@", text, re.I | re.M)) or "message-id" in names
    )
    return "from" in names and bool(names & _MAIL_HEADERS) and is_sent


def office_type(data: bytes) -> DocumentType:
    """DOCX and XLSX are ZIP archives, which are checked here before a library unpacks them."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            found = _type_of(archive.namelist())
            _check_sizes(archive.infolist())
            # A member that unpacks to more than it declares fails its checksum here.
            if damaged := archive.testzip():
                raise BadFile(f"it is damaged ({damaged} fails its checksum)")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise BadFile("it is truncated or damaged (not a whole ZIP archive)") from error
    return found


def _type_of(names: list[str]) -> DocumentType:
    if any(name.startswith("word/document") for name in names):
        return "docx"
    if "xl/workbook.xml" in names:
        return "xlsx"
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise BadFile("its format is not supported. Save it as DOCX, XLSX or PDF")
    raise BadFile("it is an archive. Unpack it first")


def _check_sizes(members: list[zipfile.ZipInfo]) -> None:
    if any(member.flag_bits & 1 for member in members):
        raise BadFile("it is encrypted. Save a copy without its password")
    markup = [member for member in members if "/media/" not in member.filename]
    for some, limit in ((markup, MAX_XML_BYTES), (members, MAX_UNPACKED_BYTES)):
        if (size := sum(member.file_size for member in some)) > limit:
            raise BadFile(f"it expands to {size >> 20:,} MiB; the limit is {limit >> 20} MiB")
