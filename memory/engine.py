"""The parts behind a `Memory`, wired together here and nowhere else."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..graph.sql.pool import SqlPool
from ..language.extraction import Extractor
from ..language.llm.settings import LlmSettings
from ..runtime.errors import InvalidInput
from ..runtime.leases import ThreadLeases
from ..runtime.threads import Lazy
from .core.home import Home
from .core.namespace import Namespace
from .documents.writer import DocumentWriter
from .erasure.scrubber import Scrubber
from .extraction.attempts import EpisodeReader
from .extraction.backlog import Reminders
from .extraction.holdings import Holdings
from .extraction.pauses import Pauses
from .extraction.queue import Extractions
from .operations.backups.scratch import BackupRemains
from .operations.copies import Copier
from .operations.health import ReadinessProbe, Tallies
from .operations.privacy import keep_private, make_home
from .reads.census import Census
from .records.from_text import RecordFiller
from .settings import Settings
from .storage import EXTRACTION_FOLDER, Storage, embedded

if TYPE_CHECKING:
    from ..language.llm.model import LanguageModel
    from ..search.searcher import Searcher
    from .dreams.run import Dreamer

_LOOK_EVERY_S = 5


class Engine(Home):
    """Shared by the handles on all namespaces of a home. Each part opens when first used."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        make_home(folder)
        self.settings = settings
        self.storage = Storage(folder, settings)
        super().__init__(
            self.storage.caches, settings, self.storage.open_log(), self.storage.open_graph
        )
        keep_private(folder)
        self.opened.callback(keep_private, folder)
        self.copies = SqlPool(self.caches)
        self.opened.callback(self.copies.close)
        self.census = Census(self.caches)
        BackupRemains(self.caches)
        self.is_closing = False
        self.tallies = Tallies()
        self.listeners.append(self.tallies.add)
        self.probe = ReadinessProbe(self)
        self._searcher = self.caches.lazy(self._open_searcher)
        self.model = Lazy(partial(self._open_model, llm)) if (llm := settings.llm) else None
        self.pauses = Pauses(folder / EXTRACTION_FOLDER, settings.llm)
        self.extractions = self._wire_extractions()
        self.scrubber = Scrubber(self, self.extractions)
        self.copier = Copier(self.scrubber, self._open_other)

    @property
    def searcher(self) -> "Searcher":
        return self._searcher.get()

    @property
    def dreamer(self) -> "Dreamer":
        from .dreams.run import Dreamer

        return Dreamer(self.settings, self.model, self._searcher)

    def namespace(self, name: str) -> Namespace:
        return Namespace(self, name)

    def document_writer(self, namespace: Namespace) -> DocumentWriter:
        return DocumentWriter(
            namespace, self.extractions, self.settings, self.storage.log_is_shared
        )

    def watch_backlog(self) -> None:
        if self.model:
            self.background.repeat(self._resume_reminded, _LOOK_EVERY_S)

    def wind_down(self) -> None:
        self.probe.is_stopping = True
        self.background.wind_down()

    def close(self) -> None:
        self.is_closing = True
        super().close()

    @contextmanager
    def _open_other(self, folder: Path) -> Generator[Scrubber]:
        if folder.resolve() == self.folder.resolve() and not self.storage.log_is_shared:
            raise InvalidInput(f"{folder} is this home. Name a separate one.")
        with closing(Engine(folder, embedded(self.settings))) as other:
            yield other.scrubber

    def _wire_extractions(self) -> Extractions:
        records = RecordFiller(self.copies, self._searcher)
        extractor = Lazy(self._open_extractor)
        reader = EpisodeReader(
            extractor, self._searcher, Holdings(self.caches), records, self.pauses
        )
        if not self.model:  # Local reading is free, so other processes may repeat it.
            return Extractions(reader, ThreadLeases(), None, self._read_uploads)
        reminders = Reminders(self.folder / EXTRACTION_FOLDER)
        leases = self.storage.open_leases(self.log)
        return Extractions(reader, leases, reminders, self._read_uploads)

    def _resume_reminded(self) -> None:
        self.extractions.resume_reminded(self)

    def _read_uploads(self, namespace: Namespace) -> None:
        from .documents import uploads

        # One whose file is gone, as after an import, must not stay queued for ever.
        if uploads.files_of(self.folder, namespace.name) or namespace.read(uploads.waiting):
            from .documents.intake import read_waiting

            read_waiting(self.document_writer(namespace))

    def _open_searcher(self) -> "Searcher":
        from ..search.searcher import Searcher
        from .recall.cues import CUES

        searcher = Searcher(self.log, self.graph, self.caches, self.settings, CUES)
        self.opened.callback(searcher.close)
        return searcher

    def _open_model(self, settings: LlmSettings) -> "LanguageModel":
        from ..language.llm.model import LanguageModel

        model = LanguageModel(settings)
        self.opened.callback(model.close)
        return model

    def _open_extractor(self) -> Extractor:
        if self.model:
            from ..language.llm.extractor import ModelExtractor

            return ModelExtractor(self.model.get(), self.settings.date_order)
        from ..language.local import LocalExtractor

        return LocalExtractor(self.settings.date_order)
