"""Reading the uploads that wait for OCR or transcription."""

from collections.abc import Mapping, Sequence

from ...events.documents import DocumentQueued, UploadEnded, document_event_id
from ...events.times import from_micros
from ...events.types import EpisodeRecorded, Event
from ...graph.rows import DocumentRow
from ...runtime.errors import InvalidInput, Unavailable
from ...runtime.threads import NamespaceLocks
from ..core.namespace import Namespace
from . import uploads
from .changes import commit
from .chunks import cut
from .requests import request_of
from .revisions import StoredDocument, new_change, revise
from .writer import DocumentWriter

_LOST = "Its upload is not in this home. Send the file again."

_reading = NamespaceLocks()


def read_waiting(writer: DocumentWriter) -> None:
    """Also tries again those that failed for want of a program or a model."""
    namespace = writer.namespace
    with _reading[f"{namespace} {namespace.home.folder}"]:
        for row in namespace.read(uploads.waiting):
            _read(writer, row)
        uploads.sweep(namespace)


def _read(writer: DocumentWriter, row: DocumentRow) -> None:
    namespace, identity = writer.namespace, document_event_id(row.upload or "")
    queued = namespace.find([identity]).get(identity)
    if not isinstance(queued, DocumentQueued):
        return
    try:
        content = uploads.path_of(namespace.home.folder, namespace.name, queued.change).read_bytes()
        request = request_of({**queued.request, "content": content}, namespace.zone)
        request = request._replace(fingerprint=queued.fingerprint)
        found = cut(request, writer.settings, namespace.zone, recognise=True)
    except FileNotFoundError:
        if not writer.log_is_shared:  # Or another home may be holding it.
            _fail(namespace, row, _LOST, can_retry=False)
        return
    except OSError as error:
        _fail(namespace, row, f"Cannot read its upload: {error.strerror}.", can_retry=True)
        return
    except (InvalidInput, Unavailable) as error:
        _fail(namespace, row, str(error), can_retry=isinstance(error, Unavailable))
        return

    def plan(old: Mapping[str, StoredDocument]) -> tuple[Sequence[Event], list[str]]:
        if not _still_waits(old[row.id], row):
            return [], []
        now = from_micros(namespace.now()).astimezone(namespace.zone)
        # It dates from when it was sent, however long it had to wait.
        events = revise(old[row.id], request, found._replace(at=found.at or queued.at), now).events
        return events, [each.episode for each in events if isinstance(each, EpisodeRecorded)]

    position, chunks = commit(namespace, {row.id}, plan)
    writer.extract_and_index(chunks, position - 1)


def _fail(namespace: Namespace, row: DocumentRow, error: str, can_retry: bool) -> None:
    def plan(old: Mapping[str, StoredDocument]) -> tuple[list[Event], None]:
        ended = UploadEnded(change=new_change(), document=row.id, error=error, can_retry=can_retry)
        return [ended] if _still_waits(old[row.id], row) and error != row.error else [], None

    commit(namespace, {row.id}, plan)


def _still_waits(old: StoredDocument, row: DocumentRow) -> bool:
    return old.standing is not None and old.standing.upload == row.upload
