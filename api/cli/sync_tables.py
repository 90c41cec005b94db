"""A sync as a person reads it."""

from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from ...memory.documents.results import SourceSynced, Synced
from .layout import Part


def parts(result: BaseModel) -> Iterable[Part] | None:
    return lines(result) if isinstance(result, Synced) else None


def lines(result: Synced) -> list[str]:
    return [line for source in result.sources for line in _lines(source)]


def _lines(done: SourceSynced) -> Iterator[str]:
    yield (
        f"{done.source}: {done.added} added, {done.revised} revised, {done.deleted} deleted, "
        f"{done.unchanged} unchanged, {len(done.failures)} failed."
    )
    if done.kept_out:
        yield (
            f"Kept out: {done.kept_out}, erased or deleted here and unchanged at the source. "
            "--again brings them back."
        )
    yield from (f"Failed: {failure.error}" for failure in done.failures)
