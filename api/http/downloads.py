"""A file as a response."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from fastapi.responses import StreamingResponse

_CHUNK_BYTES = 1 << 16


def download(
    write: Callable[[BinaryIO], object],
    scratch: Path,
    media_type: str,
    headers: Mapping[str, str] | None = None,
) -> StreamingResponse:
    def chunks() -> Iterator[bytes]:
        with TemporaryFile(dir=scratch) as spool:
            write(cast(BinaryIO, spool))
            spool.seek(0)
            while chunk := spool.read(_CHUNK_BYTES):
                yield chunk

    # The first chunk is taken here, so that a failure is still answered as a problem.
    rest = chunks()
    return StreamingResponse(chain([next(rest)], rest), media_type=media_type, headers=headers)
