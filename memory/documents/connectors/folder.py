"""A folder and everything under it, but for hidden files and links that lead out of it."""

import os
from functools import partial
from os import PathLike
from pathlib import Path

from ....language.readers.files import check_size
from ....runtime.errors import InvalidInput
from ...files.textfiles import user_path
from .interface import Listing, SourceItem, always, never, printable

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__", "node_modules")


class LocalFolder:
    def __init__(self, path: str | PathLike[str], home: Path | None = None) -> None:
        """`home` is left out, should it lie inside."""
        if not os.fspath(path):  # An unset variable in a script must not mean "here".
            raise InvalidInput("The folder's name is empty.")
        self.root = user_path(path).resolve()
        self.name = path_name(self.root)
        self.prefix = self.name.rstrip(os.sep) + os.sep
        self._home = home and home.resolve()

    def list(self, cursor: str) -> Listing:
        if not self.root.is_dir():
            raise InvalidInput(f"{self.name} is not a folder.")
        if self.root == self._home:
            raise InvalidInput(f"{self.name} is Hitherto's own data folder.")
        items: list[SourceItem] = []
        problems: list[tuple[str, str]] = []

        def note(error: OSError) -> None:
            name = path_name(Path(error.filename))
            problems.append((name, f"Cannot read {name}: {error.strerror}."))

        for parent, folders, files in os.walk(self.root, onerror=note):
            if Path(parent) == self._home:
                folders.clear()
                continue
            folders[:] = sorted(filter(_is_wanted, folders))
            for path in (Path(parent, name) for name in sorted(filter(_is_wanted, files))):
                try:
                    is_inside = not path.is_symlink() or path.resolve().is_relative_to(self.root)
                    if is_inside and path.is_file():
                        items.append(_item(path))
                except OSError as error:
                    note(error)
                except RuntimeError:  # A link that leads to itself holds nothing.
                    continue
        return Listing(items, would_list=never if problems else always, problems=problems)

    def close(self) -> None:
        pass


def path_name(path: Path) -> str:
    """Fit for an id, whatever bytes the file system holds."""
    return printable(str(path))


def read_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path_name(path))
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"Cannot read {path_name(path)}: {error.strerror}.") from error


def _item(path: Path) -> SourceItem:
    found, name = path.stat(), os.fsencode(path).decode(errors="backslashreplace")
    # A program can set the time of modification back, but not that of the last change.
    stamp = f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"
    return SourceItem(path_name(path), name, stamp, partial(read_file, path))


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _CLUTTER
