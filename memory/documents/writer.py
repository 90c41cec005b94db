"""What follows once chunks are in the log: their facts and their vectors."""

from collections.abc import Sequence

from ..core.namespace import Namespace
from ..messages.chat_files import Progress

_CHUNKS_PER_STEP = 50


def follow(
    namespace: Namespace,
    chunks: Sequence[str],
    indexed_upto: int,
    progress: Progress | None = None,
) -> tuple[int, list[str]]:
    """Returns the position reached, and notices.

    Vectors take about ten times as long as the local extractor, and far less than a model that
    extracts. So whichever is quicker goes first.
    """
    report: Progress = progress or (lambda done, total: None)
    steps = [chunks[n : n + _CHUNKS_PER_STEP] for n in range(0, len(chunks), _CHUNKS_PER_STEP)]
    total = 2 * len(steps) + 1
    positions = [indexed_upto, namespace.catch_up()]
    notices: list[str] = []
    done = 0

    def make_vectors() -> None:
        nonlocal done
        while len(positions) > 1:
            notices.extend(
                namespace.home.searcher.index(namespace.name, positions.pop(0), positions[0])
            )
            report(done := done + 1, total)

    # Lest a resumption in this process take the later ones for abandoned.
    with namespace.home.extractions.underway.undertaking(namespace.name, chunks):
        report(0, total)
        for some in steps:
            if namespace.home.extractions.reader.extractor.get().window is not None:
                make_vectors()
            namespace.home.extractions.extract(namespace, some)
            positions.append(namespace.catch_up())
            report(done := done + 1, total)
    make_vectors()
    return positions[0], list(dict.fromkeys(notices))
