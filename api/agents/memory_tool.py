"""Back ends for the memory tool of Anthropic's SDK. Results are worded as Claude expects them."""

import posixpath
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types import beta
from anyio.to_thread import run_sync
from pydantic import BaseModel

from ...memory.core.checks import parse
from ...results import DocumentDetail
from ...runtime.errors import HithertoError, OutcomeUnknown
from ..adapters import Backing, document_or_none, every_document, rewrite, version_of

F = TypeVar("F", bound=Callable[..., str])

_ROOT = "/memories"
_SNIPPET_LINES = 2


class Folder:
    """Documents as a tree of files. A directory exists for as long as it holds a file."""

    def __init__(self, memory: Backing, extract: bool) -> None:
        self._memory = memory
        self._extract = extract

    def read(self, path: str) -> DocumentDetail | None:
        return document_or_none(self._memory, path)

    def sizes_under(self, directory: str) -> dict[str, int]:
        return {each.id: each.size for each in every_document(self._memory, f"{directory}/")}

    def edit(self, path: str, change: Callable[[DocumentDetail | None], str]) -> tuple[str, str]:
        """Returns the text before and after."""

        def write(old: DocumentDetail | None) -> tuple[str, str]:
            self.write(path, text := change(old), version_of(old))
            return old.text if old else "", text

        return rewrite(self._memory, path, write)

    def write(self, path: str, text: str, over: int = 0, renamed_from: str | None = None) -> None:
        """Raises `Conflict` unless the file is at the version `over`, or for 0 is not there."""
        self._memory.add_document(
            text,
            id=path,
            role="assistant",
            metadata={"renamed_from": renamed_from} if renamed_from else None,
            source="memory-tool",
            extract=self._extract,
            if_version=over,
            wait=False,
        )

    def remove(self, path: str) -> None:
        self._memory.delete_document(path)

    def move(self, paths: dict[str, str]) -> None:
        """All are copied before any is removed, so a failure midway loses nothing."""
        files = {old: self._memory.document(old) for old in paths}
        for old, file in files.items():
            self.write(paths[old], file.text, renamed_from=old)
        for old, file in files.items():
            self._memory.delete_document(old, if_version=version_of(file))


def _command(method: F) -> F:
    """Checks the command, which the SDK does not, and gives the model the cause of a failure."""

    @wraps(method)
    def run(tool: Any, command: BaseModel) -> str:
        try:
            given = {name: value for name, value in command if value is not None}
            if given.get("command") == "str_replace":
                given.setdefault("new_str", "")  # Claude leaves it out to delete the old text.
            checked = parse(type(command), given)
            # Claude may send several edits of one file at once.
            with tool._lock:
                return method(tool, checked)
        except OutcomeUnknown as error:
            # A blind retry would insert twice.
            advice = "The change may have been made: view the path before you repeat it."
            raise ToolError(f"{error} {advice}") from error
        except HithertoError as error:
            raise ToolError(str(error)) from error

    return cast(F, run)


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps each file as a document of a `Memory` or a `Client`, with its path as the id.

    With `extract=False` the files are searchable, but no facts are drawn from them.
    """

    def __init__(
        self,
        memory: Backing,
        *,
        extract: bool = True,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._files = Folder(memory, extract)
        self._lock = threading.Lock()

    @_command
    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = _resolved(command.path)
        if (sizes := self._files.sizes_under(path)) or path == _ROOT:
            return _listing(command.path, path, sizes)
        lines = self._text(command.path, self._files.read(path)).split("\n")
        wanted = command.view_range or []
        first, last = wanted if len(wanted) == 2 else (1, -1)
        shown = _numbered(lines, first, len(lines) if last == -1 else last)
        return f"Here's the content of {command.path} with line numbers:\n{shown}"

    @_command
    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path = _resolved(command.path)
        self._check_free(path, f"File {command.path} already exists")
        self._files.write(path, command.file_text)
        return f"File created successfully at: {command.path}"

    @_command
    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        old = command.old_str

        def replaced(file: DocumentDetail | None) -> str:
            text = self._text(command.path, file)
            if old not in text:
                raise ToolError(
                    f"No replacement was performed, old_str `{old}` did not appear verbatim in "
                    f"{command.path}."
                )
            if text.count(old) > 1:
                raise ToolError(
                    f"No replacement was performed. Multiple occurrences of old_str `{old}` in "
                    f"lines: {', '.join(map(str, _lines_with(old, text)))}. Please ensure it is "
                    "unique"
                )
            return text.replace(old, command.new_str)

        text, edited = self._files.edit(_resolved(command.path), replaced)
        line = text.count("\n", 0, text.index(old)) + 1
        return (
            "The memory file has been edited. Here is the snippet showing the change (with line "
            "numbers):\n"
        ) + _numbered(edited.split("\n"), line - _SNIPPET_LINES, line + _SNIPPET_LINES)

    @_command
    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        def inserted(file: DocumentDetail | None) -> str:
            text, after = self._text(command.path, file), command.insert_line
            lines = text.removesuffix("\n").split("\n") if text else []
            if not 0 <= after <= len(lines):
                raise ToolError(
                    f"Invalid `insert_line` parameter: {after}. It should be within the range "
                    f"[0, {len(lines)}]."
                )
            edited = "\n".join((*lines[:after], command.insert_text.rstrip("\n"), *lines[after:]))
            return edited.removesuffix("\n") + "\n"

        self._files.edit(_resolved(command.path), inserted)
        return f"The file {command.path} has been edited."

    @_command
    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        for path in self._files_at(command.path, "delete"):
            self._files.remove(path)
        return f"Successfully deleted {command.path}"

    @_command
    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = _resolved(command.old_path), _resolved(command.new_path)
        paths = self._files_at(command.old_path, "rename")
        self._check_free(new, f"The destination {command.new_path} already exists")
        if new.startswith(f"{old}/"):
            raise ToolError(f"Cannot move {command.old_path} into itself")
        self._files.move({path: new + path.removeprefix(old) for path in paths})
        return f"Successfully renamed {command.old_path} to {command.new_path}"

    def clear_all_memory(self) -> str:
        with self._lock:
            for path in self._files.sizes_under(_ROOT):
                self._files.remove(path)
        return "All memory cleared"

    def _text(self, given: str, file: DocumentDetail | None) -> str:
        if file:
            return file.text
        if (path := _resolved(given)) == _ROOT or self._files.sizes_under(path):
            raise ToolError(f"The path {given} is not a file.")
        raise ToolError(f"The path {given} does not exist. Please provide a valid path.")

    def _files_at(self, given: str, verb: str) -> list[str]:
        if (path := _resolved(given)) == _ROOT:
            raise ToolError(f"Cannot {verb} the {_ROOT} directory itself")
        if self._files.read(path):
            return [path]
        if inside := list(self._files.sizes_under(path)):
            return inside
        raise ToolError(f"The path {given} does not exist")

    def _check_free(self, path: str, refusal: str) -> None:
        if path == _ROOT or self._files.read(path) or self._files.sizes_under(path):
            raise ToolError(refusal)
        while (path := posixpath.dirname(path)) != _ROOT:
            if self._files.read(path):
                raise ToolError(f"The path {path} is a file, not a directory")


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """For the async tool runner. It takes the same arguments, and works in a thread."""

    def __init__(
        self,
        memory: Backing,
        *,
        extract: bool = True,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._tool = MemoryTool(memory, extract=extract)

    async def _in_thread(self, command: beta.BetaMemoryTool20250818Command) -> Any:
        return await run_sync(self._tool.execute, command)

    view = create = str_replace = insert = delete = rename = _in_thread

    async def clear_all_memory(self) -> str:
        return await run_sync(self._tool.clear_all_memory)


def _resolved(given: str) -> str:
    if given != _ROOT and not given.startswith(f"{_ROOT}/"):
        raise ToolError(f"Path must start with {_ROOT}, got: {given}")
    inner = posixpath.normpath(given.removeprefix(_ROOT).lstrip("/"))
    if inner.partition("/")[0] == "..":
        raise ToolError(f"Path {given} would escape {_ROOT} directory")
    if not inner.isprintable() or any(part != part.strip() for part in inner.split("/")):
        raise ToolError(f"Path {given!r} has a control character, or a space at the end of a name")
    return _ROOT if inner == "." else f"{_ROOT}/{inner}"


def _numbered(lines: list[str], first: int, last: int) -> str:
    first = max(first, 1)
    return "\n".join(f"{n:6}\t{line}" for n, line in enumerate(lines[first - 1 : last], first))


def _lines_with(part: str, text: str) -> Iterable[int]:
    line, seen = 1, 0
    start = text.find(part)
    while start >= 0:
        line, seen = line + text.count("\n", seen, start), start
        yield line
        start = text.find(part, start + 1)


def _listing(given: str, directory: str, sizes: dict[str, int]) -> str:
    """A directory's size is that of its files."""
    totals = Counter[tuple[str, ...]]()
    for path, size in sizes.items():
        parts = tuple(path.removeprefix(f"{directory}/").split("/"))
        for entry in {parts[:1], parts[:2]}:
            if not any(part.startswith(".") for part in entry):
                totals[entry] += size
    lines = [f"{_size(sum(sizes.values()))}\t{given}"]
    for entry, size in sorted(totals.items()):
        path = "/".join((directory, *entry))
        lines.append(f"{_size(size)}\t{path}{'' if path in sizes else '/'}")
    return (
        f"Here're the files and directories up to 2 levels deep in {given}, excluding hidden "
        "items:\n"
    ) + "\n".join(lines)


def _size(size: float) -> str:
    units = "BKMG"
    while size >= 1024 and len(units) > 1:
        size, units = size / 1024, units[1:]
    return f"{size:.{0 if size == int(size) else 1}f}{units[0]}"
