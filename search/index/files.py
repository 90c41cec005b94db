"""The saved indexes of a home: a disposable cache, which processes share and map into memory.

A file holds each column with room to grow, then a JSON table of them, the table's length and a
checksum of the table. The table has a checksum of each column.
"""

import inspect
import json
import logging
import math
import mmap
import os
import secrets
import struct
import sys
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np

from ...events.claims import name_key
from ...events.log import Log
from ...events.records import spelled
from ...graph.records import values_of
from ...graph.store import GraphStore
from ...language import english
from ...runtime.caches import Caches, FileCache
from ...runtime.files import for_owner
from .columns import Parts
from .index import SearchIndex

_DRAFT = ".draft"
_ABANDONED_S = 3_600
_TRAILER = struct.Struct("<II")
_ALIGNMENT = 64
_SPARE_SHARE = 16
_READ_BYTES = 1 << 18

_logger = logging.getLogger("hitherto")

Label = dict[str, Any]
"""Where an index came from."""


class UnusableFile(Exception):
    """It is damaged, or other code wrote it."""


class IndexFiles(FileCache):
    """A file is never changed, only replaced, so a process may go on using one that is gone."""

    def __init__(self, caches: Caches, log: Log, graph: GraphStore) -> None:
        super().__init__(caches, "index")
        self._log = log
        self._graph = graph

    def load(
        self, namespace: str, generation: int, index: SearchIndex
    ) -> tuple[SearchIndex, str | None] | None:
        """The new `index` filled, if a sound file of this generation is there, and the tag of the
        model that made its vectors."""
        path = self._path(namespace, index)
        try:
            with path.open("rb") as file:
                label = read_index(index, file)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, UnusableFile):
            _logger.info("A saved search index is damaged or of another version. Building it anew.")
        else:
            if label["generation"] == generation:
                if index.position > self._graph.checkpoint(namespace).position:
                    return None
                if label["hash"] == self._last_hash(namespace, index):
                    return index, label["model"]
        with suppress(OSError):
            path.unlink()
        return None

    def save(self, namespace: str, generation: int, index: SearchIndex, model: str | None) -> None:
        """A failure is logged: it costs the next process only time."""
        draft = self.path(namespace, f".{secrets.token_hex(8)}{_DRAFT}")
        last_hash = self._last_hash(namespace, index)
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            self._remove_abandoned_drafts()
            with open(draft, "x+b", opener=for_owner) as file:
                # An erasure changes the generation and then removes drafts. So now that the draft
                # exists, either the change shows here or its removal is still to come.
                if self._graph.checkpoint(namespace).generation != generation:
                    return
                label = {"generation": generation, "model": model, "hash": last_hash}
                write_index(index, label, file)
            with suppress(FileNotFoundError):
                draft.replace(self._path(namespace, index))
        except OSError as error:
            _logger.warning("Cannot save a search index in %s: %s.", self.folder, error.strerror)
        finally:
            with suppress(OSError):
                draft.unlink()

    def _path(self, namespace: str, index: SearchIndex) -> Path:
        return self.path(namespace, ".vectors" if index.with_vectors else ".words")

    def _last_hash(self, namespace: str, index: SearchIndex) -> str:
        """Of the last commit that the index read. It tells a home from an older copy of it that
        was put back and then written to, which has the same generation."""
        head = self._log.head_at(namespace, index.position)
        return head.hash if head else ""

    def _remove_abandoned_drafts(self) -> None:
        for draft in self.folder.glob(f"*{_DRAFT}"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _ABANDONED_S:
                    draft.unlink()


def write_index(index: SearchIndex, label: Label, file: BinaryIO) -> None:
    """Writes a new file, and moves the index's columns into it. No row may wait for a vector."""
    parts, columns, offset = index.parts(), dict[str, Any](), 0
    for name, column in parts.items():
        values = column.values
        room = len(values) + len(values) // _SPARE_SHARE
        file.seek(offset)
        file.write(data := values.reshape(-1).view(np.uint8).data)
        columns[name] = [offset, len(values), [room, *values.shape[1:]], crc32(data)]
        offset += -(-(values.nbytes + values.nbytes // _SPARE_SHARE) // _ALIGNMENT) * _ALIGNMENT
    code = _CODE + index.cues.version
    header = {"code": code, "position": index.position, "label": label, "columns": columns}
    table = json.dumps(header).encode()
    file.seek(offset)
    file.write(table + _TRAILER.pack(len(table), crc32(table)))
    file.flush()
    _map(parts, columns, file)


def read_index(index: SearchIndex, file: BinaryIO) -> Label:
    """Fills a new index. Raises UnusableFile, and then leaves it empty."""
    end = file.seek(0, os.SEEK_END) - _TRAILER.size
    if end < 0:
        raise UnusableFile
    file.seek(end)
    length, checksum = _TRAILER.unpack(file.read())
    if not 0 < length <= end or _checksum(file, end - length, length) != checksum:
        raise UnusableFile
    file.seek(end - length)
    header = json.loads(file.read(length))
    if header["code"] != _CODE + index.cues.version:
        raise UnusableFile
    parts = index.parts()
    for name, (offset, rows, shape, checksum) in header["columns"].items():
        size = rows * math.prod(shape[1:]) * parts[name].values.itemsize
        if _checksum(file, offset, size) != checksum:
            raise UnusableFile
    _map(parts, header["columns"], file)
    index.position = header["position"]
    return header["label"]


def _map(parts: Parts, columns: dict[str, Any], file: BinaryIO) -> None:
    # Changes stay in this process, and cost it only the pages that they touch.
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    for name, (offset, rows, shape, _) in columns.items():
        parts[name].adopt(np.ndarray(shape, parts[name].values.dtype, mapped, offset), rows)


def _checksum(file: BinaryIO, offset: int, size: int) -> int:
    """Through a small buffer, so that what no search touches never counts as our memory."""
    file.seek(offset)
    checksum = 0
    for done in range(0, size, _READ_BYTES):
        checksum = crc32(file.read(min(_READ_BYTES, size - done)), checksum)
    return checksum


def _code() -> str:
    """A digest of the code that decides what an index holds, so no change to it is forgotten."""
    folders = (Path(each).parent for each in (__file__, english.__file__))
    paths = [path for folder in folders for path in sorted(folder.glob("*.py"))]
    paths += [Path(inspect.getfile(each)) for each in (name_key, spelled, values_of)]
    source = b"".join(map(Path.read_bytes, paths))
    return blake2b(sys.byteorder.encode() + source, digest_size=16).hexdigest()


_CODE = _code()
"""Taken now, as the files may be upgraded while this process runs."""
