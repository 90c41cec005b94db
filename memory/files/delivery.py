"""Writing a file whole or not at all: an export where the caller asked, or a file of the home."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile

from ...runtime.errors import Unavailable
from ...runtime.files import sync_folder
from .textfiles import File, user_path


def deliver(content: Iterable[bytes], file: File) -> None:
    try:
        if not isinstance(file, str | os.PathLike):
            file.writelines(content)
            file.flush()
        elif (path := user_path(file)).exists() and not path.is_file():
            with path.open("wb") as pipe:
                pipe.writelines(content)
        else:
            _replace(path.resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = file if isinstance(file, str | os.PathLike) else "the export"
        raise Unavailable(f"Cannot write {name}: {error.strerror or error}.") from error


def keep(home: Path, path: Path, content: bytes) -> None:
    """A private file in a folder of the home, safe on the disk with the folders above it."""
    make_folders(home, path.parent)
    deliver([content], path)


def make_folders(home: Path, folder: Path) -> None:
    if folder == home:
        return
    make_folders(home, folder.parent)
    try:
        folder.mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise Unavailable(f"Cannot create {folder}: {error.strerror}.") from error
    sync_folder(folder.parent)


def _replace(path: Path, content: Iterable[bytes]) -> None:
    """An earlier file at `path` stays until the new one is whole and on the disk."""
    with ExitStack() as unless_done:
        with NamedTemporaryFile(dir=path.parent, prefix=".export-", delete=False) as partial:
            unless_done.callback(Path(partial.name).unlink)
            partial.writelines(content)
            partial.flush()
            os.fsync(partial.fileno())
        Path(partial.name).chmod(0o600)
        Path(partial.name).replace(path)
        unless_done.pop_all()
    sync_folder(path.parent)
