"""What storing documents takes, and what follows once their chunks are in the log."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.namespace import Namespace
from ..extraction.queue import Extractions, Steps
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
        total = 2 * math.ceil(len(chunks) / _CHUNKS_PER_STEP) + 1
        positions = [indexed_upto, namespace.catch_up()]
        notices: list[str] = []
        done = 0

        def make_vectors() -> None:
            nonlocal done
            while len(positions) > 1:
                notices.extend(extractions.index(namespace, positions.pop(0), positions[0]).notices)
                report(done := done + 1, total)

        def after_step() -> None:
            nonlocal done
            positions.append(namespace.catch_up())
            report(done := done + 1, total)
            if is_slow:
                make_vectors()

        report(0, total)
        if is_slow := bool(chunks) and extractions.reader.extractor.get().window is not None:
            make_vectors()
        paused = extractions.extract(namespace, chunks, Steps(_CHUNKS_PER_STEP, after_step))
        make_vectors()
        # What a pause cut short, or others extracted, made no step.
        if (head := namespace.catch_up()) > positions[0]:
            notices += extractions.index(namespace, positions[0], head).notices
        if done < total:
            report(total, total)
        return head, list(dict.fromkeys(paused + notices))
