"""A backup's ZIP file: the log as SQLite, the settings, uploads, sync bookmarks and the heads."""

import json
import re
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from ....events.claims import Frozen
from ....events.commits import Head
from ....events.journal import Journal
from ....events.log import RESERVED, Log
from ....runtime.errors import InvalidInput
from ....runtime.files import FORMAT
from ...documents import bookmarks, uploads
from ...files.textfiles import rewindable
from ...settings import CONFIG_FILE
from ...storage import LOG_FILE
from ..results import Backup
from .ledger_file import LEDGER_FILE

MANIFEST_FILE = "backup.json"
CARRIED = re.compile(f"{uploads.PLACE.pattern}|{bookmarks.PLACE.pattern}")
"""The places of a home's files that cannot be made again from the log."""

_CHUNK_BYTES = 1 << 20
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, TypeError)


class Manifest(Frozen):
    hitherto_backup: int = FORMAT
    taken_at: datetime
    heads: dict[str, Head]

    def result(self, log: str, notices: list[str], until: datetime | None = None) -> Backup:
        positions = {name: head.position for name, head in self.heads.items() if name != RESERVED}
        return Backup(
            taken_at=self.taken_at,
            log=log,
            namespaces=positions,
            erasures_until=until or self.taken_at,
            notices=notices,
        )


def heads_of(log: Log) -> dict[str, Head]:
    return {namespace: log.head(namespace) for namespace in log.namespaces()}


def check_whole(journal: Journal) -> None:
    """Follows every chain and opens every event."""
    for namespace, head in heads_of(journal.log).items():
        deque(journal.read(namespace, 0, head.position), maxlen=0)


def files_in(home: Path, places: re.Pattern[str]) -> list[Path]:
    paths = sorted(home.glob("*/*/*"))
    return [path for path in paths if places.fullmatch(path.relative_to(home).as_posix())]


def zipped(members: list[Path], folder: Path) -> Iterator[bytes]:
    with TemporaryFile(dir=folder) as spool:
        with zipfile.ZipFile(spool, "w") as archive:
            for path in members:
                name = path.relative_to(folder) if path.is_relative_to(folder) else path.name
                info = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
                info.external_attr = 0o100600 << 16
                with path.open("rb") as content, archive.open(info, "w") as member:
                    shutil.copyfileobj(content, member, _CHUNK_BYTES)
        spool.seek(0)
        while chunk := spool.read(_CHUNK_BYTES):
            yield chunk


def unpack(name: str, stream: BinaryIO, folder: Path) -> Manifest:
    try:
        with rewindable(stream, folder) as source, zipfile.ZipFile(source) as archive:
            if any(info.header_offset < 0 for info in archive.infolist()):
                raise zipfile.BadZipFile("Bytes are missing")  # Or the failed seek blames the disk.
            inside = _folder_in(archive)
            fields = json.loads(archive.read(inside + MANIFEST_FILE))
            if not isinstance(found := fields["hitherto_backup"], int):
                raise ValueError(f"the format in {MANIFEST_FILE} is not a whole number")
            if found <= FORMAT:
                _extract(archive, inside, folder)
                return Manifest.model_validate(fields)
    except _BROKEN as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInput(
            f"{name} is not a whole Hitherto backup ({cause}). For an export, use "
            "`hitherto import`."
        ) from error
    raise InvalidInput(f"{name} has format {found}; upgrade Hitherto to restore it.")


def _extract(archive: zipfile.ZipFile, inside: str, folder: Path) -> None:
    places = (each.removeprefix(inside) for each in archive.namelist() if each.startswith(inside))
    others = [p for p in places if p in (LEDGER_FILE, CONFIG_FILE) or CARRIED.fullmatch(p)]
    for place in (LOG_FILE, *others):
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(inside + place) as content, (folder / place).open("wb") as out:
            shutil.copyfileobj(content, out, _CHUNK_BYTES)


def _folder_in(archive: zipfile.ZipFile) -> str:
    """One that was unpacked and zipped again may have its files in a folder."""
    found = [name for name in archive.namelist() if name.rpartition("/")[2] == MANIFEST_FILE]
    return found[0].removesuffix(MANIFEST_FILE) if len(found) == 1 else ""
