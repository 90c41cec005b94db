"""An index as one file, which is mapped into memory rather than read.

The file holds each column with room to grow, then a JSON table of them, the table's length and a
checksum of the table. The table has a checksum of each column.
"""

import json
import math
import mmap
import os
import struct
import sys
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np

from ...events import claims
from .columns import Parts
from .index import Index

_TRAILER = struct.Struct("<II")
_ALIGNMENT = 64
_SPARE_SHARE = 16
_READ_BYTES = 1 << 18

Label = dict[str, Any]
"""What the caller knows of where the index came from."""


class Unusable(Exception):
    """The file is damaged, or other code wrote it."""


def save(index: Index, label: Label, file: BinaryIO) -> None:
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


def load(index: Index, file: BinaryIO) -> Label:
    """Fills a new index. Raises Unusable, and then leaves it empty."""
    end = file.seek(0, os.SEEK_END) - _TRAILER.size
    if end < 0:
        raise Unusable
    file.seek(end)
    length, checksum = _TRAILER.unpack(file.read())
    if not 0 < length <= end or _checksum(file, end - length, length) != checksum:
        raise Unusable
    file.seek(end - length)
    header = json.loads(file.read(length))
    if header["code"] != _CODE + index.cues.version:
        raise Unusable
    parts = index.parts()
    for name, (offset, rows, shape, checksum) in header["columns"].items():
        size = rows * math.prod(shape[1:]) * parts[name].values.itemsize
        if _checksum(file, offset, size) != checksum:
            raise Unusable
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
    own = Path(__file__)
    digest = blake2b(sys.byteorder.encode(), digest_size=16)
    for path in (*sorted(own.parents[1].rglob(f"*{own.suffix}")), Path(claims.__file__)):
        digest.update(path.read_bytes())
    return digest.hexdigest()


_CODE = _code()
"""Taken now, as the files may be upgraded while this process runs."""
