"""Documents seen as a tree of files: a file's path is its document's id."""

from ...runtime.errors import NotFound
from ..paging import Backing, every_document


class Folder:
    """A directory exists for as long as it holds a file."""

    def __init__(self, memory: Backing, extract: bool) -> None:
        self._memory = memory
        self._extract = extract

    def read(self, path: str) -> str | None:
        try:
            return self._memory.document(path).text
        except NotFound:
            return None

    def sizes_under(self, directory: str) -> dict[str, int]:
        return {each.id: each.size for each in every_document(self._memory, f"{directory}/")}

    def write(self, path: str, text: str, renamed_from: str | None = None) -> None:
        self._memory.add_document(
            text,
            id=path,
            role="assistant",
            metadata={"renamed_from": renamed_from} if renamed_from else None,
            source="memory-tool",
            extract=self._extract,
            wait=False,
        )

    def remove(self, path: str) -> None:
        self._memory.delete_document(path)

    def move(self, paths: dict[str, str]) -> None:
        """All are copied before any is removed, so a failure midway loses nothing."""
        for old, new in paths.items():
            self.write(new, self._memory.document(old).text, old)
        for old in paths:
            self.remove(old)
