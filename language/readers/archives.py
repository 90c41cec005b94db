"""DOCX and XLSX are ZIP archives. They are checked before a library unpacks them."""

import io
import zipfile
import zlib

from .blocks import BadFile, DocumentType

MAX_XML_BYTES = 128 << 20
MAX_UNPACKED_BYTES = 512 << 20


def office_type(data: bytes) -> DocumentType:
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
