"""Writing the records of a file: CSV, JSON or JSON Lines."""

from collections.abc import Sequence
from typing import TypeVar, cast

from ...events.records import RecordType
from ...runtime.batches import batched
from ...runtime.errors import InvalidInput
from ..access.fields import sight_of
from ..core.checks import MAX_FILE_BYTES
from ..core.namespace import Namespace
from ..files.jsonfiles import objects_in
from ..files.textfiles import File, read_text, reading
from .results import AcceptedRecord, RecordsWritten, RejectedRecord
from .spreadsheets import FileRecord, is_our_id, read_csv
from .values import type_named
from .writes import MAX_RECORDS, WriteOptions, write

R = TypeVar("R", AcceptedRecord, RejectedRecord)


def load(
    namespace: Namespace, file: File, type: str | None, encoding: str | None, by: WriteOptions
) -> RecordsWritten:
    """The whole file is read first. It is then written a commit at a time."""
    with reading(file) as (name, stream):
        text = read_text(name, stream, MAX_FILE_BYTES, encoding)
    kind = None
    if type is not None:
        sight = namespace.read(lambda graph: sight_of(namespace.home, graph, by.key))
        kind = type_named(sight.schema, type)
    lines = _lines(name, text, kind, namespace.home.times.day_first)
    sound = [index for index, line in enumerate(lines) if not isinstance(line.record, InvalidInput)]
    rejected = [
        RejectedRecord(index=index, type=type, reason=str(line.record))
        for index, line in enumerate(lines)
        if isinstance(line.record, InvalidInput)
    ]
    accepted: list[AcceptedRecord] = []
    parts: list[RecordsWritten] = []
    for number, some in enumerate(list(batched(sound, MAX_RECORDS)) or [[]]):
        later = by._replace(episode=by.episode and f"{by.episode}.{number}", if_position=None)
        done = write(namespace, [lines[index].record for index in some], later if number else by)
        accepted += (_renumbered(each, some) for each in done.accepted)
        rejected += (_renumbered(each, some) for each in done.rejected)
        parts.append(done)
    return RecordsWritten(
        position=parts[-1].position,
        episodes=[episode for part in parts for episode in part.episodes],
        accepted=accepted,
        rejected=[
            each.model_copy(update={"reason": f"{lines[each.index].where}: {each.reason}"})
            for each in sorted(rejected, key=lambda each: each.index)
        ],
        changed=[change for part in parts for change in part.changed],
    )


def _renumbered(result: R, places: Sequence[int]) -> R:
    """From its place in a commit to its place in the file."""
    place = places[result.index]
    return result if place == result.index else result.model_copy(update={"index": place})


def _lines(
    name: str, text: str, kind: RecordType | None, day_first: bool | None
) -> list[FileRecord]:
    if text.lstrip().startswith(("{", "[")):
        return [
            FileRecord(where, value if kind is None else _from_row(kind, value))
            for where, value in objects_in(name, text, ["records"])
        ]
    if kind is None:
        raise InvalidInput(f"{name} is not JSON. To read it as CSV, name the records' type.")
    return read_csv(name, text, kind, day_first)


def _from_row(kind: RecordType, row: object) -> dict[str, object]:
    if not isinstance(row, dict):
        return {"type": kind.name, "values": row}
    values = dict(cast(dict[str, object], row))
    heading = next((name for name in values if is_our_id(kind, name)), None)
    return {"type": kind.name, "id": heading and values.pop(heading), "values": values}
