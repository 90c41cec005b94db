"""The saved search indexes of a home: a disposable cache, which processes share."""

import logging
import secrets
import time
from contextlib import suppress
from pathlib import Path

from ...events.log import Log
from ...graph.store import GraphStore
from ...runtime.errors import Unavailable
from ...runtime.files import file_name, for_owner
from ..vectors.cache import Origin
from . import file_format
from .index import Cues, Index

_DRAFT = ".draft"
_ABANDONED_S = 3_600

_logger = logging.getLogger("hitherto")


class IndexFiles:
    """A file is never changed, only replaced, so a process may go on using one that is gone."""

    def __init__(
        self, log: Log, graph: GraphStore, folder: Path, *, with_vectors: bool, cues: Cues
    ) -> None:
        self._log = log
        self._graph = graph
        self._cues = cues
        self._folder = folder
        self._with_vectors = with_vectors

    def load(self, origin: Origin) -> tuple[Index, str | None] | None:
        """The index, if a sound one of this generation is there, and its model's tag."""
        index, path = (
            Index(with_vectors=self._with_vectors, cues=self._cues),
            self._path(origin.namespace),
        )
        try:
            with path.open("rb") as file:
                label = file_format.load(index, file)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, file_format.Unusable):
            _logger.info("A saved search index is damaged or of another version. Building it anew.")
        else:
            if label["generation"] == origin.generation:
                if index.position > self._graph.checkpoint(origin.namespace).position:
                    return None
                if label["landmark"] == self._landmark(origin, index):
                    return index, label["model"]
        with suppress(OSError):
            path.unlink()
        return None

    def save(self, origin: Origin, index: Index, model: str | None) -> None:
        """A failure is logged: it costs the next process only time."""
        path = self._path(origin.namespace)
        draft = path.with_suffix(f".{secrets.token_hex(8)}{_DRAFT}")
        landmark = self._landmark(origin, index)
        label = {"generation": origin.generation, "model": model, "landmark": landmark}
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._sweep()
            with open(draft, "x+b", opener=for_owner) as file:
                # An erasure changes the generation and then removes drafts. So now that the draft
                # exists, either the change shows here or its removal is still to come.
                if self._graph.checkpoint(origin.namespace).generation != origin.generation:
                    return
                file_format.save(index, label, file)
            with suppress(FileNotFoundError):
                draft.replace(path)
        except OSError as error:
            _logger.warning("Cannot save a search index in %s: %s.", self._folder, error.strerror)
        finally:
            with suppress(OSError):
                draft.unlink()

    def purge(self, namespace: str) -> None:
        """Removes its files, whichever settings made them. The generation must have changed."""
        path = self._path(namespace)
        try:
            # Drafts go first, as one may become the file meanwhile.
            drafts = list(self._folder.glob(f"{path.stem}.*{_DRAFT}"))
            for each in (*drafts, path.with_suffix(".words"), path.with_suffix(".vectors")):
                with suppress(FileNotFoundError, NotADirectoryError):
                    each.unlink()
        except OSError as error:
            raise Unavailable(
                f"Cannot remove a search index from {self._folder}: {error.strerror}."
            ) from error

    def _path(self, namespace: str) -> Path:
        return (
            self._folder / f"{file_name(namespace)}.{'vectors' if self._with_vectors else 'words'}"
        )

    def _landmark(self, origin: Origin, index: Index) -> str:
        """The hash of the last commit that the index read. It tells a home from an older copy of
        it that was put back and then written to, which has the same generation."""
        head = self._log.head_at(origin.namespace, index.position)
        return head.hash if head else ""

    def _sweep(self) -> None:
        """Removes what killed processes left."""
        for draft in self._folder.glob(f"*{_DRAFT}"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _ABANDONED_S:
                    draft.unlink()
