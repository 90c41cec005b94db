"""What storing documents takes, and what follows once their chunks are in the log."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...runtime.batches import batched
from ..core.namespace import Namespace
from ..extraction.queue import Extractions
from ..messages.chat_files import Progress
from .settings import DocumentSettings

_CHUNKS_PER_STEP = 50


@dataclass(frozen=True)
class DocumentWriter:
    namespace: Namespace
    extractions: Extractions
    settings: DocumentSettings
    log_is_shared: bool
    """Whether other homes, which hold uploads of their own, may write to the log."""

    def extract_and_index(
        self, chunks: Sequence[str], indexed_upto: int, progress: Progress | None = None
    ) -> tuple[int, list[str]]:
        """Returns the position reached, and notices.

        Vectors take about ten times as long as the local extractor, and far less than a model that
        extracts. So whichever is quicker goes first.
        """
        namespace, extractions = self.namespace, self.extractions
        report: Progress = progress or (lambda done, total: None)
        steps = list(batched(chunks, _CHUNKS_PER_STEP))
        total = 2 * len(steps) + 1
        positions = [indexed_upto, namespace.catch_up()]
        notices: list[str] = []
        done = 0

        def make_vectors() -> None:
            nonlocal done
            while len(positions) > 1:
                notices.extend(extractions.index(namespace, positions.pop(0), positions[0]).notices)
                report(done := done + 1, total)

        # Lest a resumption in this process take the later ones for abandoned.
        with extractions.underway.undertaking(namespace.name, chunks):
            report(0, total)
            for some in steps:
                if extractions.reader.extractor.get().window is not None:
                    make_vectors()
                extractions.extract(namespace, some)
                positions.append(namespace.catch_up())
                report(done := done + 1, total)
        make_vectors()
        return positions[0], list(dict.fromkeys(notices))
