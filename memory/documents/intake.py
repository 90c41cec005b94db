"""Adding documents: their chunks go into the log first; vectors and facts follow."""

import codecs
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import tzinfo
from typing import cast

from ...events.documents import DocumentQueued, UploadEnded, document_event_id
from ...events.times import from_micros, to_micros
from ...events.types import EpisodeRecorded, Event
from ...graph.rows import DocumentRow
from ...language.readers.blocks import NeedsRecognition
from ...runtime.errors import (
    Conflict,
    HithertoError,
    InvalidInput,
    OutcomeUnknown,
    TooLarge,
    Unavailable,
)
from ...runtime.threads import NamespaceLocks
from ..core.checks import MAX_BATCH, check_text
from ..core.namespace import Namespace
from ..messages.chat_files import Progress
from . import results, revisions, uploads
from .changes import commit
from .chunks import Cut, cut
from .reads import show_latest
from .requests import MAX_ID_CHARS, DocumentRequest, checked, request_of
from .revisions import DocumentPlan, StoredDocument, new_change, revise
from .writer import DocumentWriter

_COMMIT_BYTES = 4 << 20
_COMMIT_DOCUMENTS = 200
_REJECTED = DocumentPlan("rejected")
_LOST = "Its upload is not in this home. Send the file again."

_reading = NamespaceLocks()


@dataclass(slots=True)
class _Job:
    id: str | None
    request: DocumentRequest | None = None
    cut: Cut | None = None
    upload: str | None = None
    plan: DocumentPlan = _REJECTED
    error: HithertoError | None = None


class _Unread(Exception):
    """The document changed after we found that its content need not be read."""


def add_one(
    writer: DocumentWriter,
    fields: Mapping[str, object],
    wait: bool,
    progress: Progress | None = None,
) -> results.DocumentAdded:
    job = _job(fields, writer.namespace.zone)
    added = _add(writer, [job], wait, progress)
    (change,) = added.documents
    if job.error:
        raise job.error
    if change.document is None:
        raise Conflict("The document was erased as soon as it was stored.")
    return results.DocumentAdded(
        position=added.position,
        outcome=change.outcome,
        document=change.document,
        chunks_added=change.chunks_added,
        chunks_removed=change.chunks_removed,
        notices=change.notices + added.notices,
    )


def add_many(
    writer: DocumentWriter, documents: Iterable[object], wait: bool
) -> results.DocumentsAdded:
    given = list(documents)
    if len(given) > MAX_BATCH:
        raise TooLarge(f"A batch holds up to {MAX_BATCH:,} documents, not {len(given):,}.")
    return _add(writer, (_job(fields, writer.namespace.zone) for fields in given), wait)


def add_fetched(
    writer: DocumentWriter, fields: Mapping[str, object], wait: bool
) -> results.DocumentAdded:
    from .fetcher import Fetcher, networks

    url = check_text(fields["url"], "url", MAX_ID_CHARS).strip().partition("#")[0]
    encoding = checked(fields).encoding
    fetched = Fetcher(networks(writer.settings.allowed_networks)).get(url)
    encoding = encoding or _as_browsers_read(fetched.charset)
    found = {"url": url, "content": fetched.body or b"", "encoding": encoding}
    return add_one(writer, {**fields, **found}, wait)


def _as_browsers_read(charset: str | None) -> str | None:
    """What a server calls Latin-1 has Windows' quotes and euro sign. An unknown name is ignored."""
    try:
        name = codecs.lookup(charset or "").name
    except (LookupError, ValueError):
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else charset


def _job(fields: object, zone: tzinfo) -> _Job:
    try:
        request = request_of(fields, zone)
    except InvalidInput as error:
        id = cast(Mapping[str, object], fields).get("id") if isinstance(fields, Mapping) else None
        return _Job(id if isinstance(id, str) and id.isprintable() else None, error=error)
    return _Job(request.id, request)


def _add(
    writer: DocumentWriter,
    jobs: Iterable[_Job],
    wait: bool,
    progress: Progress | None = None,
) -> results.DocumentsAdded:
    namespace = writer.namespace
    before = position = namespace.head().position
    done: list[_Job] = []
    chunks: list[str] = []
    for group in _groups(jobs):
        position, unfinished = _store(writer, group, wait)
        chunks += unfinished
        done += group
    notices: list[str] = []
    if any(job.plan.outcome == "queued" for job in done):
        namespace.later(lambda: read_waiting(writer))
    if not wait and (chunks or position > before):
        namespace.later(lambda: writer.extract_and_index(chunks, before))
    elif wait:
        position, notices = writer.extract_and_index(chunks, before, progress)
    ids = [job.id for job in done if job.id and not job.error]
    shown = namespace.read_at(position, lambda now: show_latest(now, ids))
    changes = [
        results.DocumentChange(
            id=job.id,
            outcome=job.plan.outcome,
            document=None if job.error else shown.get(job.id or ""),
            error=job.error and str(job.error),
            chunks_added=job.plan.added,
            chunks_removed=job.plan.removed,
            notices=list(job.plan.notices),
        )
        for job in done
    ]
    return results.DocumentsAdded(position=position, documents=changes, notices=notices)


def _groups(jobs: Iterable[_Job]) -> Iterator[list[_Job]]:
    """Each is one commit, which names a document once."""
    group: list[_Job] = []
    size = 0
    for job in jobs:
        is_full = size >= _COMMIT_BYTES or len(group) == _COMMIT_DOCUMENTS
        if is_full or any(job.id == other.id for other in group if job.id):
            yield group
            group, size = [], 0
        group.append(job)
        size += job.request.size if job.request else 0
    if group:
        yield group


def _store(writer: DocumentWriter, group: Sequence[_Job], wait: bool) -> tuple[int, list[str]]:
    """Returns the position, and the chunks that are yet to be extracted."""
    namespace = writer.namespace
    requests = [(job, job.request) for job in group if job.request]
    ids = {request.id for _, request in requests}

    def plan(old: Mapping[str, StoredDocument]) -> tuple[list[Event], list[str]]:
        events: list[Event] = []
        unfinished: list[str] = []
        for job, request in (pair for pair in requests if not pair[0].error):
            was = old[request.id]
            try:
                was.check_version(request.id, request.given.if_version)
            except Conflict as error:
                job.plan, job.error = _REJECTED, error
                continue
            job.plan = _plan(namespace, job, request, was, wait)
            events += job.plan.events
            statuses = (was.statuses.get(part.episode) for part in was.parts)
            unfinished += [s.episode for s in statuses if s and s.status in ("pending", "failed")]
        return events, unfinished + [e.episode for e in events if isinstance(e, EpisodeRecorded)]

    while True:
        known = namespace.read(lambda now: revisions.stored(now, ids))
        for job, request in requests:
            old = known[request.id]
            is_read = job.cut or job.upload or job.error or old.holds(request)
            if not (is_read or _is_queued(namespace, request, old, wait)):
                _read(writer, job, request, wait)
        try:
            stored = commit(namespace, ids, plan)
        except _Unread:
            continue
        except HithertoError as error:
            if not isinstance(error, OutcomeUnknown):
                with suppress(Unavailable):  # A later sweep removes them.
                    _discard_unlogged(namespace, group)
            raise
        _discard_unlogged(namespace, group)
        for job in group:
            job.request, job.cut, job.plan = None, None, job.plan._replace(events=())
        return stored


def _discard_unlogged(namespace: Namespace, jobs: Iterable[_Job]) -> None:
    """An upload is written before its event. Without that, no erasure would find it."""
    for upload in filter(None, (job.upload for job in jobs)):
        if not namespace.positions([document_event_id(upload)]):
            uploads.discard(uploads.path_of(namespace.home.folder, namespace.name, upload))


def _is_queued(
    namespace: Namespace, request: DocumentRequest, old: StoredDocument, wait: bool
) -> bool:
    """Not if its file is gone: sending it again is the remedy for that."""
    row = old.standing
    if wait or row is None or row.upload is None or row.awaited != request.fingerprint:
        return False
    return uploads.path_of(namespace.home.folder, namespace.name, row.upload).exists()


def _read(writer: DocumentWriter, job: _Job, request: DocumentRequest, wait: bool) -> None:
    try:
        job.cut = cut(request, writer.settings, writer.namespace.zone, recognise=wait)
    except NeedsRecognition:
        job.upload = revisions.new_change()
    except (InvalidInput, Unavailable) as error:
        job.error = error


def _plan(
    namespace: Namespace, job: _Job, request: DocumentRequest, old: StoredDocument, wait: bool
) -> DocumentPlan:
    now = from_micros(namespace.now()).astimezone(namespace.zone)
    if old.standing and old.holds(request):
        return revisions.keep(old.standing, request.given, to_micros(now))
    if old.standing and _is_queued(namespace, request, old, wait):
        return DocumentPlan(
            "queued", revisions.relabel(old.standing, request.given, to_micros(now))
        )
    if job.cut:
        return revisions.revise(old, request, job.cut, now)
    if job.upload is None or isinstance(request.content, str):
        raise _Unread
    uploads.keep(namespace.home.folder, namespace.name, job.upload, request.content)
    return revisions.queue(old, request, job.upload, now)


def read_waiting(writer: DocumentWriter) -> None:
    """Reads the uploads that wait for OCR or transcription, and again those that failed for want
    of a program or a model."""
    namespace = writer.namespace
    with _reading[f"{namespace} {namespace.home.folder}"]:
        for row in namespace.read(uploads.waiting):
            _read_upload(writer, row)
        uploads.sweep(namespace)


def _read_upload(writer: DocumentWriter, row: DocumentRow) -> None:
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
